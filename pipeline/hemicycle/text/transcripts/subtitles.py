"""Reading SubRip and WebVTT."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
from webvtt.models import Timestamp

from hemicycle.core.terms import split_words
from hemicycle.errors import UsageError
from hemicycle.text.transcripts.cues import Cue, without_notes
from hemicycle.text.words import TimedWord

_TIME = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]?\d[.,]\d{1,3}"
_TIMING = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})(?!\d)")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d\S*\s*(?:-+>|[\u2013\u2014]>)|\s*\d+:\d+:\d+[.,]\d+|.*-->\s*\d+:\d")
_NEW_SPEAKER = re.compile(r"(?:(?:-(?!\d)|[\u2013\u2014]|>>)\s*)+")
_VOICE = re.compile(r"<v[ .][^<>]*>|\[?SPEAKER_\d+\]?:")  # WebVTT's tag, and the label of WhisperX
_WORD_TIME = re.compile(rf"<{_TIME}>")
_MARKUP = re.compile(rf"</?[A-Za-z][^<>]*>|<{_TIME}>|\{{\\[^}}]*\}}")


class _Subtitle(NamedTuple):
    start: float
    end: float
    text: str  # with its markup


def read_subtitles(text: str, kind: str, name: str) -> list[Cue]:
    """`kind` is srt or vtt, and `name` names the file in messages."""
    if not text.strip():
        return []
    subtitles = list(_subtitles(re.split(r"\r\n|\r|\n", text), kind, name))
    if kind == "vtt" and not text.lstrip().startswith("WEBVTT"):
        raise UsageError(f"{name}, line 1: it is not VTT, as it does not begin with WEBVTT")
    if kind == "srt" and not subtitles:
        raise UsageError(f"{name}, line 1: it is not SRT, as no line has a cue's start --> end")
    return list(_cues(subtitles, is_rolling=bool(_WORD_TIME.search(text))))


def _subtitles(lines: list[str], kind: str, name: str) -> Iterator[_Subtitle]:
    """Divided at their lines of times, since webvtt's reader silently drops text that is laid out loosely."""
    timings = [at for at, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    for at, following in pairwise([*timings, len(lines)]):
        if not (timing := _TIMING.match(lines[at])):
            raise UsageError(f"{name}, line {at + 1}: {lines[at].strip()!r} is not a cue's start --> end")
        start, end = map(_seconds, timing.groups())
        if end < start:
            raise UsageError(f"{name}, line {at + 1}: the cue ends before it starts")
        next_is_numbered = following < len(lines) and lines[following - 1].strip().isdecimal()
        own: Iterable[str] = lines[at + 1 : following - next_is_numbered]
        if kind == "vtt":  # an empty line ends the cue, and notes or the next one's identifier may follow
            own = takewhile(bool, own)
        yield _Subtitle(start, end, "\n".join(line for line in own if line.strip()))


def _cues(subtitles: Iterable[_Subtitle], is_rolling: bool) -> Iterator[Cue]:
    """Automatic captions repeat the line before, and Whisper's highlighting repeats the cue for each word."""
    held: Cue | None = None
    shown: list[str] = []
    was_highlighted = False
    for start, end, text in subtitles:
        plain = html.unescape(_MARKUP.sub("", _VOICE.sub("\n>> ", text)))
        lines = [line.strip() for line in without_notes(plain).split("\n")]
        is_highlighted = "<u>" in text
        if held and lines == shown and (is_highlighted or was_highlighted):
            held = replace(held, end=end)
        else:
            if held and held.words:
                yield held
            held = _cue(start, end, [line for line in lines if not (is_rolling and line in shown)])
        shown, was_highlighted = lines, is_highlighted
    if held and held.words:
        yield held


def _cue(start: float, end: float, lines: Iterable[str]) -> Cue:
    words: list[TimedWord] = []
    marked = set()
    for line in lines:
        if mark := _NEW_SPEAKER.match(line):
            marked.add(len(words))
        words += [TimedWord(np.nan, np.nan, word) for word in split_words(line[mark.end() if mark else 0 :])]
    return Cue(start, end, words, frozenset(marked))


def _seconds(stamp: str) -> float:
    return Timestamp.from_string(stamp.replace(",", ".")).in_milliseconds() / 1000
