"""The search index of one part of `words`: where each term occurs.

It is a Parquet file sorted by term, so that a search reads only the row groups that hold its terms.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hemicycle.archive.words import by_session, numbers_in
from hemicycle.core.rows import Array
from hemicycle.core.terms import terms

INDEX_FOLDER = "search"

_GROUP_ROWS = 1 << 15
_PHRASE_GAP_SECONDS = 10  # no phrase runs across a longer pause, or from one session into the next


class Postings(NamedTuple):
    """The occurrences of a term, in order."""

    position: Array  # counts terms, so that those of a phrase are consecutive
    row: Array  # in the part's file of `words`


def index_bytes(words: pa.Table) -> bytes:
    vocabulary, term, found = _all_postings(words)
    order = np.argsort(term, kind="stable")
    column = pa.DictionaryArray.from_arrays(term[order], pa.array(vocabulary, pa.string())).cast(pa.string())
    counts = {"sessions": json.dumps(row_counts(words))}
    buffer = pa.BufferOutputStream()
    pq.write_table(
        pa.table({"term": column, "position": found.position[order], "row": found.row[order]}, metadata=counts),
        buffer,
        row_group_size=_GROUP_ROWS,
        compression="zstd",
        use_dictionary=["term"],
        write_statistics=["term"],
        column_encoding=dict.fromkeys(Postings._fields, "DELTA_BINARY_PACKED"),
    )
    return bytes(buffer.getvalue())


def row_counts(words: pa.Table) -> dict[str, int]:
    """How many rows each session has, in the part's order."""
    return {session: len(own) for session, own in by_session(words)}


def indexed_sessions(index: pq.ParquetFile) -> dict[str, int]:
    """The `row_counts` of the words that were indexed."""
    return dict(json.loads(index.metadata.metadata[b"sessions"]))


def look_up(index: pq.ParquetFile, wanted: Collection[str]) -> dict[str, Postings]:
    bounds = [index.metadata.row_group(group).column(0).statistics for group in range(index.num_row_groups)]
    ranges = [(one.min, one.max) if one and one.has_min_max else ("", "\U0010ffff") for one in bounds]
    found = {}
    for term in wanted:
        groups = [group for group, (low, high) in enumerate(ranges) if low <= term <= high]
        edges = [group for group in groups if ranges[group] != (term, term)]
        rows = index.read_row_groups(groups, Postings._fields, use_threads=False)
        first, after = 0, len(rows)
        if edges:  # only the first and the last group can hold other terms
            names = index.read_row_groups(edges, ["term"], use_threads=False)["term"]
            first += bisect_left(names, term, key=lambda name: name.as_py())
            after -= len(names) - bisect_right(names, term, key=lambda name: name.as_py())
        found[term] = Postings(*(numbers_in(column[first:after]).astype(int) for column in rows.columns))
    return found


def scan(words: pa.Table, wanted: Collection[str]) -> dict[str, Postings]:
    """What `look_up` would give, for a part that has no index."""
    vocabulary, term, found = _all_postings(words)
    chosen = {one: np.flatnonzero(term == (vocabulary.index(one) if one in vocabulary else -1)) for one in wanted}
    return {one: Postings(found.position[at], found.row[at]) for one, at in chosen.items()}


def _all_postings(words: pa.Table) -> tuple[list[str], Array, Postings]:
    """The sorted vocabulary, and for each occurrence of any term, its number there and its place."""
    encoded = words["word"].combine_chunks().dictionary_encode()
    spelt = [terms(word) for word in encoded.dictionary.to_pylist()]
    vocabulary = sorted(set(chain(*spelt)))
    numbers = {term: number for number, term in enumerate(vocabulary)}
    flat = np.array([numbers[term] for term in chain(*spelt)], np.int32)
    lengths = np.array([len(one) for one in spelt], np.int32)
    word: Array = np.from_dlpack(encoded.indices)
    counts = lengths[word]
    row = np.repeat(np.arange(len(word), dtype=np.int32), counts)
    position = np.arange(len(row), dtype=np.int32)
    term = flat[position + ((np.cumsum(lengths) - lengths)[word] - (np.cumsum(counts) - counts))[row]]

    session = np.from_dlpack(words["session"].combine_chunks().dictionary_encode().indices)
    pauses = numbers_in(words["start"])[1:] - numbers_in(words["end"])[:-1]
    breaks = np.cumsum(np.r_[False, (np.diff(session) != 0) | (pauses > _PHRASE_GAP_SECONDS)], dtype=np.int32)
    return vocabulary, term, Postings(position + breaks[row], row)
