"""The tables of what was said: whose each row is, which rows an erasure takes, and their words as passages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.schemas import RECORDED_SPEECHES
from hemicycle.core.floor import WORD_REACH_SECONDS, closeness, main_speakers, speakers_of_words
from hemicycle.core.intervals import Intervals, as_rows, less, united
from hemicycle.core.labelling import NOBODY, Turns
from hemicycle.core.rows import Array, Rows, coinciding, touches
from hemicycle.core.terms import ends_sentence, joined

SPOKEN_TABLES = ("words", "speeches", RECORDED_SPEECHES)

_ERASED_SHARE = 0.2  # of an official speech, for it to go with a forgotten voice. A heckle does not take it
_PARAGRAPH_WORDS = 80  # after which the next full stop ends a paragraph
_PARAGRAPH_PAUSE_SECONDS = 5


class Passage(NamedTuple):
    """Consecutive words of one speaker."""

    start: float
    end: float
    speaker: int | None
    text: str
    rows: slice  # in the session's words


def numbers_in(column: pa.ChunkedArray) -> Array:
    """A numeric column without nulls. `to_numpy` would import pandas, which takes longer than a search."""
    return np.from_dlpack(column.combine_chunks()) if len(column) else np.empty(0)


def spans_in(rows: pa.Table) -> Rows:
    return Rows(numbers_in(rows["start"]), numbers_in(rows["end"]))


def turns_in(rows: pa.Table) -> Turns:
    spans = spans_in(rows)
    return Turns(spans.start, spans.end, numbers_in(rows["speaker"]).astype(int), numbers_in(rows["confidence"]))


def by_session(part: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """The rows of each session in a part, which is sorted by session."""
    first = 0
    for counted in pc.value_counts(part["session"]).to_pylist():
        yield counted["values"], part.slice(first, counted["counts"])
        first += counted["counts"]


def with_speakers(table: str, rows: pa.Table, turns: Turns) -> pa.Table:
    """One session's words or speeches, with the speakers that its turns give them."""
    speakers = (speakers_of_words if table == "words" else main_speakers)(spans_in(rows), turns)
    column = pa.array(speakers, pa.int32(), mask=speakers == NOBODY)
    return rows.set_column(rows.schema.get_field_index("speaker"), "speaker", column)


def less_erased(table: str, rows: pa.Table, turns: Turns, erased: Intervals) -> pa.Table:
    """One session's rows in an optional table, less those of a voice that was forgotten.

    A word goes if it shares time with that voice, or lies in a pause and is no nearer to anybody else.
    """
    if not erased or not len(rows):
        return rows
    spans = spans_in(rows)
    if table == "words":
        others = as_rows(less(united(zip(turns.start.tolist(), turns.end.tolist(), strict=True)), erased))
        _, to_erased = closeness(spans, as_rows(erased), WORD_REACH_SECONDS)
        _, to_others = closeness(spans, others, WORD_REACH_SECONDS)
        goes = (to_erased > 0) | (np.isfinite(to_erased) & (to_erased >= to_others))
    elif table in SPOKEN_TABLES:
        row, _, shared = coinciding(spans, as_rows(erased))
        goes = np.bincount(row, shared, len(spans)) >= _ERASED_SHARE * spans.seconds
    else:
        goes = touches(spans, as_rows(erased))
    return rows.filter(pa.array(~goes))


def paragraphs(words: pa.Table) -> Iterator[Passage]:
    """One session's words, parted where the speaker changes, at long pauses, and at a full stop now and then."""
    starts, ends, texts, speakers = words.select(["start", "end", "word", "speaker"]).to_pydict().values()
    first = 0
    for after in range(1, len(texts) + 1):
        if (
            after == len(texts)
            or speakers[after] != speakers[first]
            or starts[after] - ends[after - 1] > _PARAGRAPH_PAUSE_SECONDS
            or (after - first >= _PARAGRAPH_WORDS and ends_sentence(texts[after - 1]))
        ):
            rows = slice(first, after)
            yield Passage(starts[first], max(ends[rows]), speakers[first], joined(texts[rows]), rows)
            first = after
