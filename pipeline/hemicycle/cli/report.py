"""hemicycle report"""

from datetime import date

import click

from hemicycle.cli.options import session_filters


@click.command()
@click.argument("archive")
@click.option("--to", metavar="DIR", help="Where to write the pages.  [default: ARCHIVE/private/report]")
@session_filters
def report(archive: str, to: str | None, sessions: tuple[str, ...], since: date | None, until: date | None) -> None:
    """Write pages to see and hear who spoke when. They open from disk."""
    from pathlib import Path

    from hemicycle.archive.reader import Archive
    from hemicycle.archive.schemas import REPORT_FOLDER
    from hemicycle.cli.display import progress
    from hemicycle.core.storage import Location
    from hemicycle.report.site import write_report

    opened = Archive(archive)
    folder = Location.of(to) if to else opened.root / REPORT_FOLDER
    with progress() as shown:
        index = write_report(opened, opened.select(sessions, since, until), folder, shown, since, until)
    if index.is_local:
        click.echo(f"Open {Path(index.uri).as_uri()}")
    else:
        click.echo(f"Wrote {index}. For pages that open from disk, add --to DIR.")
