"""hemicycle name --csv"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_csv(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.identity.edit import editing
    from hemicycle.identity.sources.assignments import apply_file

    with editing(archive) as editor:
        apply_file(given["csv"], given["session"], editor)
    click.echo(editor.change)
    show_tally(archive)


WAY = Way(
    "--csv",
    _from_csv,
    [click.option("--csv", metavar="FILE", help="Assignments: a name, with a person, a speaker or times.")],
    {"--session"},
)
