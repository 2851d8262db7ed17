"""SQL over an archive's tables, with DuckDB."""

import glob
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import PUBLIC_TABLES, SCHEMAS, SESSION_TABLES
from hemicycle.archive.views import VIEWS, views_with
from hemicycle.errors import TransientError, UsageError

T = TypeVar("T")
Files = dict[str, dict[str, tuple[int, int]]]
"""The size and time of each file of each table."""

_TRIES = 10
_SEALED: dict[str, Any] = dict.fromkeys(
    ["autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements"], False
) | {"extension_directory": os.devnull}  # ATTACH would load an installed one all the same


def query(archive: Archive, sql: str) -> pa.Table:
    """The answer to a query over the tables and VIEWS."""
    answer = read_answer(archive, sql, lambda rows: rows.to_arrow_table())
    return pa.table({}) if answer is None else answer


def read_answer(archive: Archive, sql: str, read: Callable[[duckdb.DuckDBPyRelation], T]) -> T | None:
    """What `read` makes of the answer; None for a statement that has none, such as COPY.

    DuckDB opens a file more than once, and misreads it if a run has replaced it in between. So neither an answer nor
    an error counts unless the files stayed as they were, and `read` may be called again.
    """
    archive.require_whole()
    for _ in range(_TRIES):
        files = _files(archive)
        try:
            answer = _read_once(archive, files, sql, read)
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if _files(archive) == files:
                hint = f"\nTables and views: {', '.join([*PUBLIC_TABLES, *VIEWS])}"
                raise UsageError(f"{error}{hint if isinstance(error, duckdb.CatalogException) else ''}") from error
        else:
            if _files(archive) == files:
                return answer
    raise TransientError(f"{archive.root} was being written during each of {_TRIES} tries at the query; try it later")


def _files(archive: Archive) -> Files:
    files: Files = {}
    for table in PUBLIC_TABLES:
        own = {archive.part_file(table, part).name for part in archive.parts(table)}
        entries = (archive.root / table).entries()
        files[table] = {file.path: (file.size, file.mtime_ns) for file in entries if file.base_name in own}
    return files


def _read_once(archive: Archive, files: Files, sql: str, read: Callable[[duckdb.DuckDBPyRelation], T]) -> T | None:
    with (
        tempfile.TemporaryDirectory() as spill,
        duckdb.connect(config=_SEALED | {"temp_directory": spill}) as connection,
    ):
        if any(map(_loads_extension, connection.extract_statements(sql))):
            raise UsageError("Queries cannot install or load extensions; open the tables in DuckDB itself")
        connection.execute("SET TimeZone = 'UTC'; SET allowed_configs = ['TimeZone']; SET lock_configuration = true")
        for table in PUBLIC_TABLES:
            rows = _stored(connection, archive, table, list(files[table]))
            if table != "sessions" and table in SESSION_TABLES:
                finished = "session IN (SELECT session FROM sessions)"
                rows = rows.filter(f"{finished} OR session IS NULL" if table == "metrics" else finished)
            rows.create_view(table)
        columns = connection.sql("SELECT DISTINCT unnest(map_keys(register)) FROM speakers ORDER BY 1").fetchall()
        for view, definition in views_with(column for (column,) in columns).items():
            connection.execute(f"CREATE VIEW {view} AS {definition}")
        answer = connection.sql(sql)
        return None if answer is None else read(answer)


def _loads_extension(statement: duckdb.Statement) -> bool:
    with suppress(ValueError):  # the client has no name for some kinds, such as UPDATE EXTENSIONS
        return statement.type == duckdb.StatementType.LOAD
    return False


def _stored(
    connection: duckdb.DuckDBPyConnection, archive: Archive, table: str, paths: list[str]
) -> duckdb.DuckDBPyRelation:
    if not paths:
        return connection.from_arrow(SCHEMAS[table].empty_table())
    if archive.root.is_local and archive.header.is_present:
        return connection.read_parquet([glob.escape(path) for path in paths], hive_partitioning=False)
    # Arrow reads S3 without an extension, and fills in missing columns. Its import is too slow for every query.
    from pyarrow.dataset import dataset

    return connection.from_arrow(dataset(paths, SCHEMAS[table], "parquet", archive.root.filesystem))
