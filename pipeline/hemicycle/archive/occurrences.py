"""Where a phrase occurs in one part of `words`, and who said it."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hemicycle.archive.reader import Archive
from hemicycle.archive.word_index import INDEX_FOLDER, Postings, indexed_sessions, look_up, row_counts, scan
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.errors import TransientError, UsageError

_TRIES = 10


class WordsFile:
    """A part of `words`, of which only the row groups with hits are read."""

    def __init__(self, file: pq.ParquetFile, sessions: dict[str, int]) -> None:
        self._sessions = sessions  # how many rows each has, in order
        self.file, self.count = file, file.metadata.num_rows
        self._starts = np.cumsum([0, *(file.metadata.row_group(one).num_rows for one in range(file.num_row_groups))])
        self._group = lru_cache(2)(lambda group: file.read_row_group(group, use_threads=False))

    def rows(self, first: int, after: int) -> pa.Table:
        low, high = np.searchsorted(self._starts, [first, min(after, self.count) - 1], "right") - 1
        rows = pa.concat_tables(self._group(int(group)) for group in range(low, high + 1))
        return rows.slice(first - self._starts[low], after - first)

    def is_said_by(self, rows: Array, sessions: Collection[str], speakers: dict[str, list[int]] | None) -> Array:
        """Whether each of these rows, which are in order, is in one of the sessions and of one of their speakers."""
        counts = np.diff(np.searchsorted(rows, np.cumsum([0, *self._sessions.values()])))
        is_chosen = np.array(
            [one in sessions and (speakers is None or one in speakers) for one in self._sessions], bool
        )
        kept = np.repeat(is_chosen, counts)
        if speakers and kept.any():
            own = [speakers.get(session, []) for session in self._sessions]
            is_allowed = np.zeros((len(own), max(chain(*own)) + 2), bool)  # the last column is for all others
            is_allowed[np.repeat(np.arange(len(own)), list(map(len, own))), list(chain(*own))] = True
            numbers = self._speakers(rows[kept]).clip(max=is_allowed.shape[1] - 1)
            kept[kept] = is_allowed[np.repeat(np.arange(len(own)), counts * is_chosen), numbers]
        return kept

    def _speakers(self, rows: Array) -> Array:
        """-1 for nobody. The buffers are read directly, since Arrow's own conversions import pandas."""
        counts = np.diff(np.searchsorted(rows, self._starts))
        sizes = np.diff(self._starts) * (counts > 0)
        read = self.file.read_row_groups(np.flatnonzero(sizes).tolist(), ["speaker"], use_threads=False)["speaker"]
        valid, values = (read.chunk(0) if read.num_chunks == 1 else read.combine_chunks()).buffers()
        at = rows + np.repeat(np.cumsum(sizes) - sizes - self._starts[:-1], counts)
        numbers = np.frombuffer(values, np.int32)[at]
        if valid and read.null_count:
            numbers[np.frombuffer(valid, np.uint8)[at >> 3] >> (at & 7) & 1 == 0] = -1
        return numbers


def occurrences(archive: Archive, part: str, wanted: Sequence[str]) -> tuple[WordsFile, Array, Array]:
    """The part's words, and the first and last row of each match.

    A writer deletes the index, replaces the words and writes the index, so they agree if the words stayed the same.
    """
    file, index = archive.part_file("words", part), archive.part_file(INDEX_FOLDER, part)
    for _ in range(_TRIES):
        before = file.info()
        words = _open(file)
        try:
            opened = _open(index)
            sessions, postings = indexed_sessions(opened), look_up(opened, set(wanted))
        except (FileNotFoundError, KeyError, UsageError):
            whole = words.read(["session", "start", "end", "word"])
            sessions, postings = row_counts(whole), scan(whole, set(wanted))
        if (before.mtime_ns, before.size) == ((now := file.info()).mtime_ns, now.size):
            return WordsFile(words, sessions), *_consecutive([postings[term] for term in wanted])
    raise TransientError(f"{file} was being written during each of {_TRIES} tries at the search; try it later")


def _open(file: Location) -> pq.ParquetFile:
    try:
        opened = file.ask(lambda files: files.open_input_file(file.path))
        return pq.ParquetFile(opened, pre_buffer=False)
    except pa.ArrowInvalid as error:
        raise UsageError(f"{file} is damaged: {error}") from error


def _consecutive(postings: Sequence[Postings]) -> tuple[Array, Array]:
    rarest = min(range(len(postings)), key=lambda place: len(postings[place].position))
    starts = postings[rarest].position - rarest
    if len(postings) == 1:
        return postings[0].row, postings[0].row
    for place, (positions, _) in enumerate(postings):
        if place != rarest:
            at = np.searchsorted(positions, starts + place).clip(max=len(positions) - 1)
            starts = starts[positions[at] == starts + place]
    first, last = postings[0], postings[-1]
    ends = starts + len(postings) - 1
    return first.row[np.searchsorted(first.position, starts)], last.row[np.searchsorted(last.position, ends)]
