"""Reading the JSON of Whisper, faster-whisper and WhisperX."""

import json
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from hemicycle.core.terms import is_unspaced, split_words
from hemicycle.errors import UsageError
from hemicycle.text.transcripts.cues import Cue, without_notes
from hemicycle.text.words import TimedWord, whole_words

_Seconds = Annotated[float, Meta(ge=-1, le=1e7)]  # aligners sometimes start a little before zero


class _JsonWord(Struct):
    word: str | None = None
    text: str = ""  # whisper-timestamped's name for it
    start: float | None = None
    end: float | None = None
    probability: float | None = None
    score: float | None = None  # WhisperX's
    confidence: float | None = None


class _JsonSegment(Struct):
    start: _Seconds
    end: _Seconds
    text: str = ""
    words: list[_JsonWord] | None = None


class _JsonTranscript(Struct):
    segments: list[_JsonSegment] | None = None
    words: list[_JsonWord] | None = None  # OpenAI's service lists them apart from the segments
    language: str | None = None


def read_whisper_json(text: str, name: str) -> list[Cue]:
    """An object with `segments`, or a list of segments. `name` names the file in messages."""
    try:
        parsed = json.loads(text)  # unlike msgspec, it reads the NaN that WhisperX writes
        found = msgspec.convert({"segments": parsed} if isinstance(parsed, list) else parsed, _JsonTranscript)
    except json.JSONDecodeError as error:
        raise UsageError(f"{name}, line {error.lineno}, column {error.colno}: it is not JSON ({error.msg})") from error
    except msgspec.ValidationError as error:
        raise UsageError(f"{name} is not a transcript of Whisper's: {error}") from error
    if found.words:
        first, last = found.words[0].start or 0, found.words[-1].end or 0
        found.segments = [_JsonSegment(first, max(first, last), words=found.words)]
    if found.segments is None:
        raise UsageError(f"{name} is not a transcript of Whisper's, as it has no `segments`")
    has_spaces = any((one.word or "").startswith(" ") for segment in found.segments for one in segment.words or ())
    cues = []
    for number, segment in enumerate(found.segments):
        spoken = without_notes(segment.text)
        if segment.text.strip() and not spoken.strip():
            continue
        words = _words(segment.words or (), has_spaces, found.language or "") or [
            TimedWord(np.nan, np.nan, word, language=found.language or "") for word in split_words(spoken)
        ]
        if segment.end < segment.start or any(word.end < word.start for word in words):
            raise UsageError(f"{name}: `segments[{number}]`, or one of its words, ends before it starts")
        cues.append(Cue(max(segment.start, 0), max(segment.end, 0), words))
    return cues


def _words(given: Sequence[_JsonWord], has_spaces: bool, language: str) -> list[TimedWord]:
    pieces = []
    for one in given:
        times = np.array([one.start, one.end], float).clip(0)
        start, end = times.tolist() if np.isfinite(times).all() else (np.nan, np.nan)
        sure = next((value for value in (one.probability, one.score, one.confidence) if value is not None), np.nan)
        text = one.text if one.word is None else one.word
        pieces.append(TimedWord(start, end, text if has_spaces or is_unspaced(text) else f" {text}", sure, language))
    return whole_words(pieces)
