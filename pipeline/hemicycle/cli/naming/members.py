"""hemicycle name --register, --portraits and --accept"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_register(archive: str, given: dict[str, Any]) -> None:
    """The portraits come second, so that they may be filed by official id."""
    from hemicycle.core.wording import some
    from hemicycle.identity.members import name_from_register

    result = name_from_register(archive, given["register"])
    click.echo(result.change if result.change.number else "The archive has this register already.")
    for later in result.followed:
        click.echo(later)
    if result.outsiders:
        click.echo(f"Not in the register, or more than once: {some(result.outsiders)}")
    if given["portraits"] is None:
        show_tally(archive)
    else:
        _from_portraits(archive, given)


def _from_portraits(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.core.wording import counted, some
    from hemicycle.identity.members import name_from_portraits
    from hemicycle.runs.driver.request import models_folder

    with progress() as shown:
        result = name_from_portraits(archive, given["portraits"], models_folder(given["models"]), shown)
    click.echo(f"Kept {counted(result.kept, 'portrait')} for this and later runs; skipped {result.skipped:,}.")
    click.echo(result.change if result.change.number else "They name nobody new.")
    if result.unknown:
        click.echo(f"Waiting for a register that says whose they are: {some(result.unknown)}")
    if result.outsiders:
        click.echo(f"Not in the register, and so named as filed: {some(result.outsiders)}")
    show_tally(archive)


def _accept(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.archive.writer import writing
    from hemicycle.identity.suggestions import accept_suggestions

    with writing(archive) as opened:
        click.echo(accept_suggestions(opened, given["person"]))
    show_tally(archive)


WAYS = [
    Way(
        "--register",
        _from_register,
        [click.option("--register", metavar="FILE", help="The members: id, name, party, from, to and other columns.")],
        {"--portraits", "--models"},
    ),
    Way(
        "--portraits",
        _from_portraits,
        [click.option("--portraits", metavar="DIR", help="Photographs, filed by name or official id.")],
        {"--models"},
    ),
    Way(
        "--accept",
        _accept,
        [click.option("--accept", is_flag=True, help="Take the clear suggested names, or that of one --person.")],
        {"--person"},
    ),
]
