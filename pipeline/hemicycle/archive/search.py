"""Finding a phrase in an archive's words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hemicycle.archive.by_session import person_names
from hemicycle.archive.reader import Archive
from hemicycle.archive.word_index import INDEX_FOLDER, Postings, indexed_sessions, look_up, rows_by_session, scan
from hemicycle.archive.words import numbers_in
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.terms import ends_sentence, joined, terms
from hemicycle.errors import TransientError, UsageError

_CONTEXT_WORDS = 30  # the most that is shown on each side of the phrase
_TRIES = 10


class Hit(NamedTuple):
    session: str
    date: date | None
    start: float  # of the phrase
    end: float
    speaker: int | None
    person: int | None
    name: str | None
    party: str | None
    sentence: str
    phrase: str  # as the sentence has it


@dataclass(frozen=True)
class Matches:
    hits: list[Hit]
    total: int  # which is more than the hits if there was a limit


def search(
    archive: Archive,
    phrase: str,
    *,
    person: str | int | None = None,
    party: str | None = None,
    sessions: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
    limit: int | None = 20,
) -> Matches:
    """Where these whole words were said in a row, whatever their case, accents and punctuation.

    `person` is a name or some words of it, an official id, or a person's number. Hits come in the order that their
    parts were added to the archive, and then by session and time.
    """
    if not (wanted := terms(phrase)):
        raise UsageError(f"{phrase!r} has no word to search for")
    chosen, days = set(archive.select(sessions, since, until)), archive.days()
    names, allowed = person_names(archive), _allowed_speakers(archive, person, party)
    hits: list[Hit] = []
    total = word_count = 0
    for part in archive.parts("words"):
        words, first, last = _find(archive, part, wanted)
        word_count += words.count
        if len(first):
            kept = words.is_said_by(first, chosen, allowed)
            total += int(kept.sum())
            shown = slice(None if limit is None else limit - len(hits))
            hits += _hits(archive, part, words, np.c_[first, last][kept][shown], days, names)
    if not word_count:
        raise UsageError(
            f"{archive.root} has no words yet; add them with `hemicycle run --transcribe` or --transcripts"
        )
    return Matches(hits, total)


class _WordsFile:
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
        bounds = np.searchsorted(rows, np.cumsum([0, *self._sessions.values()]))
        kept = np.repeat(
            [one in sessions and (speakers is None or one in speakers) for one in self._sessions], np.diff(bounds)
        )
        if speakers and kept.any():
            numbers = np.full(len(rows), -1)
            numbers[kept] = self._speakers(rows[kept])
            for session, first, after in zip(self._sessions, bounds, bounds[1:], strict=False):
                if after > first and kept[first]:
                    kept[first:after] = np.isin(numbers[first:after], speakers[session], kind="sort")
        return kept

    def _speakers(self, rows: Array) -> Array:
        """-1 for nobody. The buffers are read directly, since Arrow's own conversions import pandas."""
        group = np.searchsorted(self._starts, rows, "right") - 1
        sizes = np.diff(self._starts) * (np.bincount(group, minlength=len(self._starts) - 1) > 0)
        read = self.file.read_row_groups(np.flatnonzero(sizes).tolist(), ["speaker"], use_threads=False)["speaker"]
        valid, values = (read.chunk(0) if read.num_chunks == 1 else read.combine_chunks()).buffers()
        at = rows + (np.cumsum(sizes) - sizes - self._starts[:-1])[group]
        numbers = np.frombuffer(values, np.int32)[at]
        return np.where(np.frombuffer(valid, np.uint8)[at >> 3] >> (at & 7) & 1, numbers, -1) if valid else numbers


def _find(archive: Archive, part: str, wanted: Sequence[str]) -> tuple[_WordsFile, Array, Array]:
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
            sessions, postings = rows_by_session(whole), scan(whole, set(wanted))
        if (before.mtime_ns, before.size) == ((now := file.info()).mtime_ns, now.size):
            return _WordsFile(words, sessions), *_consecutive([postings[term] for term in wanted])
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


def _hits(
    archive: Archive,
    part: str,
    words: _WordsFile,
    matches: Array,
    days: dict[str, date | None],
    names: dict[int, str | None],
) -> Iterator[Hit]:
    if not len(matches):
        return
    speakers = {(row["session"], row["speaker"]): row for row in archive.read_part("speakers", part).to_pylist()}
    for first, last in matches.tolist():
        offset = max(first - _CONTEXT_WORDS, 0)
        near = words.rows(offset, last + 1 + _CONTEXT_WORDS).to_pydict()
        said = slice(first - offset, last + 1 - offset)
        voices = list(zip(near["session"], near["speaker"], strict=True))
        (session, speaker), about = voices[said.start], speakers.get(voices[said.start], {})
        yield Hit(
            session,
            days[session],
            near["start"][said.start],
            max(near["end"][said]),
            speaker,
            about.get("person"),
            names.get(about.get("person", 0)),
            about.get("party"),
            _sentence(near["word"], voices, said),
            joined(near["word"][said]),
        )


def _sentence(words: list[str], voices: Sequence[object], phrase: slice) -> str:
    def goes_on(after: int) -> bool:
        return 0 <= after < len(words) - 1 and voices[after] == voices[after + 1] and not ends_sentence(words[after])

    first, last = phrase.start, phrase.stop - 1
    while goes_on(first - 1):
        first -= 1
    while goes_on(last):
        last += 1
    is_cut = phrase.start - first == _CONTEXT_WORDS, last + 1 - phrase.stop == _CONTEXT_WORDS
    return "… " * is_cut[0] + joined(words[first : last + 1]) + " …" * is_cut[1]


def _allowed_speakers(archive: Archive, person: str | int | None, party: str | None) -> dict[str, list[int]] | None:
    """By session; None for everybody."""
    if person is None and party is None:
        return None
    rows = archive.table("speakers")
    kept = np.ones(len(rows), bool)
    if party is not None:
        parties = sorted(pc.unique(rows["party"]).drop_null().to_pylist())
        if not (same := [one for one in parties if terms(one) == terms(party)]):
            raise UsageError(f"Nobody is of the party {party!r}; the parties are: {'; '.join(parties) or 'none'}")
        kept &= _is_in(rows["party"], [party] if party in same else same)
    if person is not None:
        kept &= _is_in(rows["person"], _people(archive, str(person)))
    sessions, allowed = rows["session"].combine_chunks().dictionary_encode(), dict[str, list[int]]()
    names, codes = sessions.dictionary.to_pylist(), np.from_dlpack(sessions.indices)
    for code, speaker in zip(codes[kept].tolist(), numbers_in(rows["speaker"])[kept].tolist(), strict=True):
        allowed.setdefault(names[code], []).append(speaker)
    return allowed


def _is_in(column: pa.ChunkedArray, values: Collection[object]) -> Array:
    """As `pc.is_in`, which would import pandas to convert the values."""
    encoded = column.combine_chunks().dictionary_encode("encode")
    wanted: Array = np.array([value in values for value in encoded.dictionary.to_pylist()], bool)
    return np.take(wanted, np.from_dlpack(encoded.indices).astype(int))


def _people(archive: Archive, who: str) -> list[int]:
    """Those whom it fits exactly, or else all whose names have its words."""
    people, given = archive.table("people").select(["person", "name", "official_id"]).to_pylist(), terms(who)
    exact = [
        row["person"]
        for row in people
        if who in (row["official_id"], str(row["person"])) or given == terms(row["name"] or f"Person {row['person']}")
    ]
    if found := exact or [row["person"] for row in people if given and set(given) <= set(terms(row["name"] or ""))]:
        return found
    raise UsageError(f"Nobody in {archive.root} has the name, official id or number {who!r}")
