"""hemicycle name --list"""

from pathlib import PurePath
from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_list(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.core.progress import clock, counted, some
    from hemicycle.identity.edit import editing
    from hemicycle.identity.sources.lists.naming import apply_list
    from hemicycle.identity.sources.lists.reading import read_list

    path = given["speaker_list"]
    with editing(archive, "list") as editor, progress() as shown:
        results = apply_list(read_list(path, given["session"], editor.archive), editor, shown)
        named = sum(result.verdicts["named"] for result in results)
        editor.describe(f"Named {counted(named, 'speaker')} from {PurePath(path).name}")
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
    click.echo(editor.change)
    show_tally(archive)
    if any(result.offset is None for result in results):
        raise SystemExit(1)


WAY = Way(
    "--list",
    _from_list,
    [click.option("--list", "speaker_list", metavar="FILE", help="An official speaker list: session, name, start.")],
    {"--session"},
)
