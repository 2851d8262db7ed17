"""The ways of `hemicycle name`. Each source of names has a module here, and a line in `cli.name`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from hemicycle.cli.options import Command


@dataclass(frozen=True)
class Way:
    """One thing that the command can do."""

    chosen_by: str  # an option, as the help spells it
    run: Callable[[str, dict[str, Any]], None]  # takes ARCHIVE, and the values of all parameters
    options: Sequence[Callable[[Command], Command]] = ()  # that it adds to the command
    goes_with: Collection[str] = ()  # the other options that it accepts
