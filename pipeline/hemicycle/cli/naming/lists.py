"""hemicycle name --list"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_list(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.core.wording import clock, counted, some
    from hemicycle.identity.sources.lists.naming import name_from_list

    with progress() as shown:
        change, results = name_from_list(archive, given["speaker_list"], given["session"], shown)
    for result in results:
        if result.offset is None:
            click.echo(f"{result.session}: the list's times do not fit this recording, so nobody was named")
            continue
        start = "-" * (round(result.offset) < 0) + clock(abs(result.offset))
        speakers = counted(result.verdicts["named"], "speaker")
        click.echo(f"{result.session}: named {speakers}; the recording starts at {start} by the list")
        if left := result.verdicts["overruled"] + result.verdicts["conflict"]:
            click.echo(f"  Left as they were, by earlier decisions: {counted(left, 'speaker')}")
        if result.unmatched:
            click.echo(f"  No sure match for: {some(result.unmatched)}")
    click.echo(change)
    show_tally(archive)
    if any(result.offset is None for result in results):
        raise SystemExit(1)


WAY = Way(
    "--list",
    _from_list,
    [click.option("--list", "speaker_list", metavar="FILE", help="An official speaker list: session, name, start.")],
    {"--session"},
)
