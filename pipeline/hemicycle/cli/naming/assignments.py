"""hemicycle name --csv"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_csv(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.identity.sources.assignments import name_from_assignments

    click.echo(name_from_assignments(archive, given["csv"], given["session"]))
    show_tally(archive)


WAY = Way(
    "--csv",
    _from_csv,
    [click.option("--csv", metavar="FILE", help="Assignments: a name, with a person, a speaker or times.")],
    {"--session"},
)
