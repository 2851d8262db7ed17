"""Any Arrow table as CSV or JSON."""

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from hemicycle.core.spreadsheet.formulas import GUARD, UNGUARD

_JSON = msgspec.json.Encoder(decimal_format="number")


def csv_bytes(rows: pa.Table, header: bool = True) -> bytes:
    """UTF-8, with an apostrophe before any text that looks like a formula."""
    buffer = pa.BufferOutputStream()
    csv.write_csv(_replace(rows, *GUARD), buffer, csv.WriteOptions(include_header=header))
    return bytes(buffer.getvalue())


def from_csv_bytes(data: bytes, schema: pa.Schema) -> pa.Table:
    """The inverse of `csv_bytes`."""
    types = csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True)
    rows = csv.read_csv(pa.BufferReader(data), None, csv.ParseOptions(newlines_in_values=True), types)
    return _replace(rows, *UNGUARD)


def json_rows(rows: pa.Table | pa.RecordBatch) -> list[bytes]:
    """One object for each row. NaN becomes null."""
    return [_JSON.encode(row) for row in rows.to_pylist(maps_as_pydicts="lossy")]


def _replace(rows: pa.Table, pattern: str, replacement: str) -> pa.Table:
    columns = [
        pc.replace_substring_regex(column, pattern, replacement) if pa.types.is_string(column.type) else column
        for column in rows.columns
    ]
    return pa.Table.from_arrays(columns, rows.column_names)
