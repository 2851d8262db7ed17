"""Tables of timed rows, held column by column: what the stages pass to each other."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Rows:
    """Every field is an array with one entry per row. Times are seconds from the start of the recording.

    Rows are joined across chunks and may be removed, so one row never refers to another by position.
    """

    stored_as: ClassVar[str]  # the name under which a table of features is stored

    start: Array
    end: Array

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(**{name: column[chosen] for name, column in self.columns().items()})

    @property
    def seconds(self) -> Array:
        return self.end - self.start

    def columns(self) -> Columns:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def of(cls, rows: Sequence[tuple]) -> Self:
        """From one tuple for each row, in the order of the fields."""
        return cls(*(np.array([row[column] for row in rows]) for column in range(len(fields(cls)))))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The parts one after another. An empty part may have columns of any shape."""
        return cls(**_join_columns([part.columns() for part in parts]))


R = TypeVar("R", bound=Rows)


class Features:
    """What was extracted from a chunk or a whole session: at most one table of each kind."""

    def __init__(self, *tables: Rows) -> None:
        self._tables = {table.stored_as: table.columns() for table in tables}

    def __contains__(self, kind: type[Rows]) -> bool:
        return kind.stored_as in self._tables

    def __getitem__(self, kind: type[R]) -> R:
        return kind(**self._tables[kind.stored_as])

    def without(self, spans: Rows, having: str | None = None) -> "Features":
        """The same features less every row that touches one of the spans.

        `having` limits this to the tables with that column. A table of bare times, such as cuts, describes nobody and
        stays whole.
        """
        tables = dict(self._tables)
        for kind, table in self._tables.items():
            if having in table if having else table.keys() > {"start", "end"}:
                kept = ~touches(Rows(table["start"], table["end"]), spans)
                tables[kind] = {name: column[kept] for name, column in table.items()}
        return Features._of(tables)

    def to_bytes(self) -> bytes:
        arrays = {f"{kind}.{name}": column for kind, table in self._tables.items() for name, column in table.items()}
        return pack(arrays)

    @staticmethod
    def from_bytes(data: bytes, renamed: Mapping[str, str] | None = None) -> "Features":
        """`renamed` gives the present names of tables that were stored under others."""
        tables: dict[str, Columns] = {}
        for label, column in unpack(data).items():
            kind, name = label.split(".")
            tables.setdefault((renamed or {}).get(kind, kind), {})[name] = column
        return Features._of(tables)

    @staticmethod
    def join(chunks: Iterable["Features"]) -> "Features":
        """The tables of each kind, one after another."""
        parts: dict[str, list[Columns]] = {}
        for chunk in chunks:
            for kind, table in chunk._tables.items():
                parts.setdefault(kind, []).append(table)
        return Features._of({kind: _join_columns(tables) for kind, tables in parts.items()})

    @staticmethod
    def _of(tables: dict[str, Columns]) -> "Features":
        features = Features()
        features._tables = tables
        return features


def touches(rows: Rows, spans: Rows) -> Array:
    """Whether each row shares any time with one of the spans."""
    order = np.argsort(spans.start)
    furthest_end = np.r_[-np.inf, np.maximum.accumulate(spans.end[order])]
    return furthest_end[np.searchsorted(spans.start[order], rows.end)] > rows.start


def coinciding(rows: Rows, others: Rows) -> tuple[Array, Array, Array]:
    """Each row and each of the others that share time: their positions, and the seconds shared; in the rows' order."""
    order = np.argsort(others.start, kind="stable")
    first = np.searchsorted(np.maximum.accumulate(others.end[order]), rows.start, "right")
    counts = (np.searchsorted(others.start[order], rows.end) - first).clip(0)
    row = np.repeat(np.arange(len(rows)), counts)
    other = order[np.arange(len(row)) + np.repeat(first - np.cumsum(counts) + counts, counts)]
    seconds = np.minimum(rows.end[row], others.end[other]) - np.maximum(rows.start[row], others.start[other])
    return row[seconds > 0], other[seconds > 0], seconds[seconds > 0]


def pack(arrays: Columns) -> bytes:
    """As an .npz file, which `unpack` reads."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> Columns:
    with np.load(io.BytesIO(data)) as arrays:
        return dict(arrays)


def _join_columns(parts: Sequence[Columns]) -> Columns:
    filled = [part for part in parts if len(part["start"])] or parts[:1]
    return {name: np.concatenate([part[name] for part in filled]) for name in filled[0]}
