"""hemicycle export"""

from datetime import date

import click

from hemicycle.cli.options import session_filters

FORMATS = ["rttm", "vtt", "textgrid", "csv", "jsonl", "clips"]


@click.command()
@click.argument("archive")
@click.option("--format", "kind", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("--to", required=True, metavar="DIR", help="A folder or an s3:// prefix.")
@click.option(
    "--label",
    type=click.Choice(["speaker", "person"]),
    default="speaker",
    show_default=True,
    help="Speaker numbers hold within a session. People, named or not, hold across the archive.",
)
@session_filters
def export(
    archive: str, kind: str, to: str, label: str, sessions: tuple[str, ...], since: date | None, until: date | None
) -> None:
    """Write each session's turns to a file, or as clips of sound."""
    from hemicycle.archive.reader import Archive
    from hemicycle.cli.display import progress, show_failures
    from hemicycle.core.progress import counted
    from hemicycle.core.storage import Location
    from hemicycle.exports.export import export

    opened, folder = Archive(archive), Location.of(to)
    chosen = opened.select(sessions, since, until)
    with progress() as shown:
        failures = export(opened, chosen, kind, folder, label == "person", shown)
    show_failures(failures)
    click.echo(f"Exported {counted(len(chosen) - len(failures), 'session')} to {folder}")
    if failures:
        raise SystemExit(1)
