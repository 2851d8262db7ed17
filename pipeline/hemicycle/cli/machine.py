"""Output for scripts."""

from collections.abc import Sequence
from typing import Any

import click

_INTERNAL = ("address", "stamp", "found_in")  # a failure's digests

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show_json(result: object, omit: Sequence[str] = (), **more: object) -> None:
    """One line of UTF-8 on standard output. `omit` names fields of the result's failures."""
    import msgspec

    plain: Any = msgspec.to_builtins(result)
    if isinstance(plain, dict):
        plain |= more
        for failure in plain.get("failures", ()):
            for name in (*_INTERNAL, *omit):
                del failure[name]
    click.echo(msgspec.json.encode(plain))
