"""hemicycle query"""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_ROWS_SHOWN = 1000
_BATCH_ROWS = 50_000
_UNLIMITED_WIDTH = 100_000  # a terminal wraps long lines, whereas DuckDB would leave columns out


@click.command()
@click.argument("archive")
@click.argument("sql")
@click.option("--format", "kind", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def query(archive: str, sql: str, kind: str) -> None:
    """Run SQL (DuckDB) over an archive's tables.

    \b
    Tables: sessions, turns, speakers, people, shots, tracks, captions, words, speeches, metrics, failures
    Views:  time_by_person, time_by_party, time_by_date, time_by_month, speaking_time, named_turns, interruptions

    \b
    hemicycle query ARCHIVE "SELECT * FROM time_by_person LIMIT 10"
    hemicycle query ARCHIVE "DESCRIBE turns"
    """
    from hemicycle.archive.queries import read_answer
    from hemicycle.archive.reader import Archive

    # The answer may be large, and may be withdrawn if a run changes the tables meanwhile, so it waits in a file.
    with tempfile.TemporaryFile() as held:

        def hold(answer: "DuckDBPyRelation") -> None:
            held.seek(0)
            held.truncate()
            held.writelines({"table": _table, "csv": _csv, "json": _json}[kind](answer))

        read_answer(Archive(archive), sql, hold)
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout.buffer)
        sys.stdout.flush()


def _table(answer: "DuckDBPyRelation") -> Iterator[bytes]:
    with redirect_stdout(io.StringIO()) as text:
        answer.show(max_rows=_ROWS_SHOWN, max_width=_UNLIMITED_WIDTH)
    yield text.getvalue().removesuffix("\n").encode()


def _csv(answer: "DuckDBPyRelation") -> Iterator[bytes]:
    import pyarrow as pa

    from hemicycle.exports.tabular import csv_bytes

    # Numbers stay numbers, or a negative one would be taken for a formula; lists, maps and times become text.
    kinds = answer.limit(0).to_arrow_reader().schema.types
    plain = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_date)
    columns = [
        f"#{at}" + ("" if any(test(kind) for test in plain) else "::VARCHAR") for at, kind in enumerate(kinds, 1)
    ]
    yield csv_bytes(pa.Table.from_arrays([pa.nulls(0)] * len(kinds), answer.columns))
    for batch in answer.project(", ".join(columns)).to_arrow_reader(_BATCH_ROWS):
        yield csv_bytes(pa.Table.from_batches([batch]), header=False)


def _json(answer: "DuckDBPyRelation") -> Iterator[bytes]:
    from hemicycle.exports.tabular import json_rows

    separator = b"\n"
    batches = answer.to_arrow_reader(_BATCH_ROWS)
    yield b"["
    for batch in batches:
        yield separator + b",\n".join(json_rows(batch))
        separator = b",\n"
    yield b"\n]\n"
