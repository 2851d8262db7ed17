"""Reading SubRip and WebVTT."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError
from webvtt.models import Timestamp

from hemicycle.core.terms import split_words
from hemicycle.errors import UsageError
from hemicycle.text.transcripts.cues import Cue
from hemicycle.text.words import TimedWord

_TIME = r"(?:\d+:)?[0-5]?\d:[0-5]?\d[.,]\d{1,3}"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?!\d)")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d\S*\s*(?:-+>|[\u2013\u2014]>)|\s*\d+:\d+:\d+[.,]\d+|.*-->\s*\d+:\d")
_NEW_SPEAKER = re.compile(r"\s*(?:[-\u2013\u2014]|>>|\[SPEAKER_\d+\]:)\s*")
_NOT_SPEECH = re.compile(r"\{\\[^}]*\}|\[[^\]]*\]|^\s*\([^)]*\)\s*$")  # styles, and notes such as [Applause]
_WORD_TIME = re.compile(rf"<{_TIME}>")


def read_subtitles(text: str, kind: str, name: str) -> list[Cue]:
    """`kind` is srt or vtt, and `name` names the file in messages."""
    lines = re.split(r"\r\n|\r|\n", text)
    timings = [number for number, line in enumerate(lines, 1) if _MEANT_AS_TIMING.match(line)]
    for number in timings:  # the library passes over a cue that it cannot read
        if not _TIMING.match(lines[number - 1]):
            raise UsageError(f"{name}, line {number}: {lines[number - 1].strip()!r} is not a cue's start --> end")
    if not text.strip():
        return []
    if kind == "srt":  # read as WebVTT, of which it is nearly a part, so that cues need no numbers
        for number in timings:
            lines[number - 1] = lines[number - 1].replace(",", ".")
        lines = ["WEBVTT", "", *(line.strip() for line in lines)]
    try:
        captions = webvtt.from_string("\n".join(lines).lstrip()).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise UsageError(f"{name}, line 1: it is not {kind.upper()} ({error})") from error
    if kind == "srt" and not timings:
        raise UsageError(f"{name}, line 1: it is not SRT, as no line has a cue's start --> end")
    cues = list(_cues(captions, is_rolling=bool(_WORD_TIME.search(text))))
    if backwards := next((caption for caption in captions if _seconds(caption.end) < _seconds(caption.start)), None):
        raise UsageError(f"{name}: the cue at {backwards.start} ends before it starts, at {backwards.end}")
    return cues


def _cues(captions: Iterable[webvtt.Caption], is_rolling: bool) -> Iterator[Cue]:
    """Automatic captions repeat the line before, and Whisper's highlighting repeats the cue for each word."""
    held: Cue | None = None
    shown: list[str] = []
    was_highlighted = False
    for caption in captions:
        start, end = _seconds(caption.start), _seconds(caption.end)
        lines = [html.unescape(line).strip() for line in caption.text.split("\n")]
        voiced = [raw.lstrip().startswith("<v") for raw in caption.raw_text.split("\n")]
        is_highlighted = "<u>" in caption.raw_text
        if held and lines == shown and (is_highlighted or was_highlighted):
            held = replace(held, end=end)
        else:
            if held and held.words:
                yield held
            fresh = [pair for pair in zip(lines, voiced, strict=True) if not (is_rolling and pair[0] in shown)]
            held = _cue(start, end, fresh)
        shown, was_highlighted = lines, is_highlighted
    if held and held.words:
        yield held


def _cue(start: float, end: float, lines: Iterable[tuple[str, bool]]) -> Cue:
    words: list[TimedWord] = []
    marked = set()
    for line, has_voice_tag in lines:
        mark = _NEW_SPEAKER.match(line)
        if mark or has_voice_tag:
            marked.add(len(words))
        spoken = _NOT_SPEECH.sub(" ", line[mark.end() if mark else 0 :])
        words += [TimedWord(np.nan, np.nan, word) for word in split_words(spoken)]
    return Cue(start, end, words, frozenset(marked))


def _seconds(stamp: str) -> float:
    return Timestamp.from_string(stamp).in_milliseconds() / 1000
