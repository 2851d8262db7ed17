"""hemicycle name --register, --portraits and --accept"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_register(archive: str, given: dict[str, Any]) -> None:
    """The portraits come second, so that they may be filed by official id."""
    from hemicycle.archive.writer import writing
    from hemicycle.core.progress import some
    from hemicycle.identity.register.applying import apply_register
    from hemicycle.identity.sources.on_screen import name_from_screen

    with writing(archive) as opened:
        change, outsiders = apply_register(opened, given["register"])
        click.echo(change if change.number else "The archive has this register already.")
        for later in name_from_screen(opened):
            click.echo(later)
    if outsiders:
        click.echo(f"Not in the register, or more than once: {some(outsiders)}")
    if given["portraits"] is None:
        show_tally(archive)
    else:
        _from_portraits(archive, given)


def _from_portraits(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.archive.writer import writing
    from hemicycle.cli.display import progress
    from hemicycle.core.progress import counted, some
    from hemicycle.core.storage import Location
    from hemicycle.errors import UsageError
    from hemicycle.identity.sources.on_screen import add_portraits
    from hemicycle.identity.sources.portraits.folder import describe_portraits
    from hemicycle.runs.driver.request import models_folder

    with writing(archive) as opened:
        with progress() as shown:
            folder, models = Location.of(given["portraits"]), models_folder(given["models"])
            portraits, skipped = describe_portraits(opened, folder, models, shown)
        if not portraits:
            raise UsageError(f"No photograph in {folder} shows exactly one face")
        change, unknown, outsiders = add_portraits(opened, portraits)
    click.echo(f"Kept {counted(len(portraits), 'portrait')} for this and later runs; skipped {skipped:,}.")
    click.echo(change if change.number else "They name nobody new.")
    if unknown:
        click.echo(f"Waiting for a register that says whose they are: {some(unknown)}")
    if outsiders:
        click.echo(f"Not in the register, and so named as filed: {some(outsiders)}")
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
