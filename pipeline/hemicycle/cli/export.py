"""hemicycle export"""

from datetime import date

import click

from hemicycle.cli.options import session_filters

FORMATS = [
    "rttm",
    "txt",
    "srt",
    "vtt",
    "textgrid",
    "eaf",
    "tei",
    "csv",
    "jsonl",
    "clips",
    "lhotse",
    "nemo",
    "audiofolder",
]
_SHARE = click.FloatRange(0, 1)


@click.command(short_help="Write turns and words as files, clips or a corpus.")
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
@click.option("--official", is_flag=True, help="For txt and tei: the text of the official record.")
@click.option("--min-seconds", type=float, metavar="S", help="For a corpus: the shortest clip.  [default: 1]")
@click.option("--max-seconds", type=float, metavar="S", help="For a corpus: the longest clip.  [default: 30]")
@click.option("--min-confidence", type=_SHARE, metavar="C", help="For a corpus: leave out turns below this confidence.")
@click.option("--min-probability", type=_SHARE, metavar="P", help="For a corpus: and clips whose words average less.")
@session_filters
def export(
    archive: str,
    kind: str,
    to: str,
    label: str,
    official: bool,
    sessions: tuple[str, ...],
    since: date | None,
    until: date | None,
    **limits: float | None,
) -> None:
    """Write each session's turns and words to a file, or as clips of sound, or as a corpus for training."""
    from hemicycle.archive.reader import Archive
    from hemicycle.cli.display import progress, show_failures
    from hemicycle.core.storage import Location
    from hemicycle.core.wording import counted
    from hemicycle.exports.export import export
    from hemicycle.exports.utterances import ClipLimits

    given = {name: value for name, value in limits.items() if value is not None}
    opened, folder = Archive(archive), Location.of(to)
    chosen = opened.select(sessions, since, until)
    with progress() as shown:
        failures = export(
            opened, chosen, kind, folder, label == "person", shown, official, ClipLimits(**given) if given else None
        )
    show_failures(failures)
    click.echo(f"Exported {counted(len(chosen) - len(failures), 'session')} to {folder}")
    if failures:
        raise SystemExit(1)
