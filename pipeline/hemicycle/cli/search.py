"""hemicycle search"""

from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from hemicycle.cli.options import session_filters

if TYPE_CHECKING:
    from hemicycle.archive.search import Hit

_USUAL_LIMIT = 20


@click.command()
@click.argument("archive")
@click.argument("phrase")
@click.option("--person", metavar="WHO", help="A name or part of one, an official id, or a person's number.")
@click.option("--party", metavar="PARTY", help="The speaker's party on the day.")
@session_filters
@click.option("--limit", type=click.IntRange(0), metavar="N", help="0 for all.  [default: 20 as text, else all]")
@click.option("--format", "kind", type=click.Choice(["text", "csv", "jsonl"]), default="text", show_default=True)
def search(archive: str, phrase: str, limit: int | None, kind: str, **filters: Any) -> None:
    """Find who said a word or a phrase, and when. Case, accents and punctuation do not count."""
    import shlex

    from hemicycle.archive.reader import Archive
    from hemicycle.archive.schemas import REPORT_FOLDER
    from hemicycle.archive.search import search
    from hemicycle.report.pages import session_link

    opened = Archive(archive)
    limit = _USUAL_LIMIT if limit is None and kind == "text" else limit or None
    found = search(opened, phrase, limit=limit, **filters)
    report = opened.root / REPORT_FOLDER
    top = Path(report.uri).as_uri() if report.is_local else quote(report.uri, safe=":/")
    links = [f"{top}/{session_link(hit.session, at=hit.start)}" for hit in found.hits]
    if kind != "text":
        _write_rows(found.hits, links, kind)
        return
    for hit, link in zip(found.hits, links, strict=True):
        _show(hit, link)
    rest = f"; these are the first {len(found.hits):,}, and --limit 0 shows all" * (found.total > len(found.hits))
    click.echo(f"{found.total:,} {'match' if found.total == 1 else 'matches'}{rest}.")
    if found.hits and not report.exists():
        click.echo(f"The links work after: hemicycle report {shlex.quote(archive)}")


def _show(hit: "Hit", link: str) -> None:
    from hemicycle.core.wording import clock

    unnamed = f"Person {hit.person}" if hit.person else f"Speaker {hit.speaker}" if hit.speaker else "Unknown speaker"
    who = (hit.name or unnamed) + (f" ({hit.party})" if hit.party else "")
    when = ", ".join(str(part) for part in (hit.date, hit.session, clock(int(hit.start))) if part)
    before, phrase, after = map(_printable, hit.sentence.partition(hit.phrase))
    click.echo(f"{click.style(_printable(who), bold=True)}  {_printable(when)}")
    click.echo(f"  {before}{click.style(phrase, fg='cyan', bold=True)}{after}\n  {link}\n")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _write_rows(hits: list["Hit"], links: list[str], kind: str) -> None:
    import pyarrow as pa

    from hemicycle.archive.search import Hit
    from hemicycle.exports.tabular import csv_bytes, json_rows

    rows = pa.table({name: [getattr(hit, name) for hit in hits] for name in Hit._fields} | {"link": links})
    click.echo(csv_bytes(rows) if kind == "csv" else b"".join(row + b"\n" for row in json_rows(rows)), nl=False)
