"""hemicycle name --record"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_records(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.core.wording import counted, some
    from hemicycle.identity.sources.records.naming import name_from_records

    with progress() as shown:
        result = name_from_records(archive, given["record"], [given["session"]] if given["session"] else [], shown)
    for report in result.sessions:
        speeches = f"{report.speeches:,} {'speech' if report.speeches == 1 else 'speeches'} of {some(report.records)}"
        click.echo(f"{report.session}: found {speeches}, and named {counted(report.verdicts['named'], 'speaker')}")
        if left := report.verdicts["overruled"] + report.verdicts["conflict"]:
            click.echo(f"  Left as they were, by earlier decisions: {counted(left, 'speaker')}")
        if report.moved:
            click.echo(f"  Given to the speaker that the record names: {counted(report.moved, 'passage')}")
        if report.unnamed:
            click.echo(f"  No speaker was named: {some(report.unnamed)}")
    if result.unused:
        click.echo(f"Nobody was named from these, which seem to report other sittings: {some(result.unused)}")
    if result.wordless:
        click.echo(f"No words to align with in {counted(len(result.wordless), 'session')}: {some(result.wordless)}")
    if not result.sessions:
        raise SystemExit(1)
    click.echo(result.change if result.change.number else "The archive had these speeches and names already.")
    show_tally(archive)


WAY = Way(
    "--record",
    _from_records,
    [click.option("--record", metavar="FILE|DIR", help="The verbatim report: CSV, ParlaMint TEI or Akoma Ntoso.")],
    {"--session"},
)
