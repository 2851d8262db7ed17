"""A copy of the tables that can be given to anyone."""

import re

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.dictionary import TABLES, meaning_of
from hemicycle.archive.header import HEADER, Recipe, write_header
from hemicycle.archive.links import without_secrets
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.schemas import PUBLIC_TABLES, REPORT_FOLDER, SCHEMAS
from hemicycle.core.addresses import redact
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

DICTIONARY = "README.md"
_TITLE = "# Who spoke when: data dictionary"
_LEFT_OUT = ("failures",)  # of use only to whoever has the files
# Tables whose text may come from the user's own file names, manifests and registers, and not from a recording.
_WITH_PLACES = ("sessions", "speakers", "people")
_PLACE = re.compile(r"~?/|[A-Za-z]:[/\\]|\\\\|(?i:s3|file|smb|nfs)://")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<=[\s"'(])(?:{_PLACE.pattern})(?!\d+/)(?:[^\s/\\]+[/\\])+""")


def write_public_copy(archive: Archive, folder: Location) -> dict[str, int]:
    """Write the finished sessions' public tables, in place of any earlier copy. Returns each table's count of rows."""
    if folder.info().is_file or (folder.names() and not _is_public_copy(folder)):
        raise UsageError(f"{folder} holds other files; publish to a new or empty folder, or over an earlier copy")
    if f"{folder}/".startswith(f"{archive.root}/"):
        raise UsageError(f"{folder} is inside the archive; publish to a folder outside it")
    tables = [table for table in PUBLIC_TABLES if table not in _LEFT_OUT]
    (folder / DICTIONARY).write(_dictionary(tables).encode())  # first, so that an interrupted copy can be replaced
    (folder / HEADER).delete()
    (folder / "private").delete()  # a report of the earlier copy, which may name people who are now forgotten
    finished = archive.select()
    counts = {table: _copy(archive, table, finished, folder / table) for table in tables}
    write_header(folder, archive.recipe and _without_paths(archive.recipe))
    return counts


def _is_public_copy(folder: Location) -> bool:
    marked = (folder / DICTIONARY).exists() and (folder / DICTIONARY).read().startswith(_TITLE.encode())
    private = {f"private/{name}" for name in (folder / "private").names()}
    return marked and "state" not in folder.names() and private <= {REPORT_FOLDER}


def _copy(archive: Archive, table: str, finished: list[str], folder: Location) -> int:
    folder.delete()
    count = 0
    for part in archive.parts(table) or [FIRST_PART]:
        rows = archive.read_part(table, part)
        if "session" in rows.column_names:
            rows = rows.filter(pc.or_(in_sessions(rows, finished), pc.is_null(rows["session"])))
        if table in _WITH_PLACES:
            rows = pa.table(list(map(_public_column, rows.column_names, rows.columns)), SCHEMAS[table])
        buffer = pa.BufferOutputStream()
        pq.write_table(rows, buffer, compression="zstd")
        (folder / f"{part}.parquet").write(buffer.getvalue().to_pybytes())
        count += len(rows)
    return count


def _public_column(name: str, column: pa.ChunkedArray) -> pa.Array:
    """Each distinct text is looked at once."""
    values = column.combine_chunks()
    if pa.types.is_map(values.type):
        items = _public_column("", pa.chunked_array([values.items]))
        return pa.MapArray.from_arrays(values.offsets, values.keys, items, values.type, mask=values.is_null())
    if not pa.types.is_string(values.type):
        return values
    coded = values.dictionary_encode()
    return pa.array([_public(name, text) for text in coded.dictionary.to_pylist()], pa.string()).take(coded.indices)


def _public(column: str, text: str) -> str:
    """A source, and any other path, is cut down to the file's name. Other links stay, less their secrets."""
    if column == "source" or _PLACE.match(text):
        return re.split(r"[/\\]", redact(text).rstrip("/\\"))[-1]
    return _FOLDERS_IN_TEXT.sub("", without_secrets(text))


def _without_paths(recipe: Recipe) -> Recipe:
    return replace(recipe, models={role: replace(model, path=None) for role, model in recipe.models.items()})


def _dictionary(tables: list[str]) -> str:
    lines = [
        _TITLE,
        "",
        "Hemicycle found these results in recordings. Most are automatic, so some are wrong.",
        "Each table is a folder of Parquet files, which pandas, R's arrow, DuckDB and `hemicycle query` read.",
        "A *session* is one recording, a *speaker* one voice within a session, and a *person* the same human across",
        "sessions. Times are seconds from the start of the recording.",
    ]
    for table in tables:
        lines += ["", f"## {table}", "", TABLES.get(table, ""), "", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{one.name}` | `{one.type}` | {meaning_of(table, one.name)} |" for one in SCHEMAS[table]]
    return "\n".join(lines) + "\n"
