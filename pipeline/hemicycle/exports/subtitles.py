"""SubRip and WebVTT: a session's words in cues of subtitle length, or else a cue for each turn."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import webvtt
from webvtt.models import Timestamp

from hemicycle.core.terms import ends_clause, ends_sentence, joined
from hemicycle.exports.labelled import LabelledSession

_LINE_LETTERS = 42
_LONGEST_SECONDS, _SHORTEST_SECONDS = 7.0, 1.0
_PAUSE_SECONDS = 1.5  # a cue does not stay up through a longer one
# SubRip has no escapes, so what a player would take for a tag, a style or a cue's times is replaced.
_SRT_LOOKALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "\\": "\u29f5"})


class _Subtitle(NamedTuple):
    start: float
    end: float
    label: str
    lines: list[str]


def vtt(session: LabelledSession) -> bytes:
    def text(cue: _Subtitle) -> str:
        voice = re.sub("-$", "&#45;", html.escape(cue.label, quote=False))  # or "--" and the tag's ">" make an arrow
        spoken = html.escape("\n".join(cue.lines), quote=False)
        return f"<v {voice}>{spoken}</v>"

    return _written([(cue, text(cue)) for cue in _subtitles(session, names_in_text=False)], "vtt")


def srt(session: LabelledSession) -> bytes:
    cues = _subtitles(session, names_in_text=True)
    return _written([(cue, "\n".join(cue.lines).translate(_SRT_LOOKALIKES)) for cue in cues], "srt")


def _written(cues: Sequence[tuple[_Subtitle, str]], kind: str) -> bytes:
    captions = [webvtt.Caption(_stamp(cue.start), _stamp(cue.end), text) for cue, text in cues]
    buffer = io.StringIO()
    webvtt.WebVTT(captions=captions).write(buffer, kind)
    return buffer.getvalue().rstrip().encode() + b"\n"


def _stamp(seconds: float) -> str:
    return str(Timestamp.from_seconds(seconds))


def _subtitles(session: LabelledSession, names_in_text: bool) -> Iterator[_Subtitle]:
    if not len(session.words):
        for turn in session.turns.to_pylist():
            yield _Subtitle(turn["start"], turn["end"], turn["label"], [turn["label"]])
        return
    starts, ends, words, speakers = session.words.select(["start", "end", "word", "speaker"]).to_pydict().values()
    labels = [session.label(speaker) for speaker in speakers]
    first, reached = 0, 0.0
    while first < len(words):
        is_new = names_in_text and (first == 0 or labels[first] != labels[first - 1])
        opening = [f"{labels[first]}:"] * is_new
        after, lines = first + 1, _wrapped([*opening, words[first]])
        while (
            after < len(words)
            and labels[after] == labels[first]
            and starts[after] - ends[after - 1] <= _PAUSE_SECONDS
            and ends[after] - starts[first] <= _LONGEST_SECONDS
            and len(lines := [*lines[:-1], *_wrapped([lines[-1], words[after]])]) <= 2
        ):
            after += 1
        if after < len(words) and labels[after] == labels[first] and starts[after] - ends[after - 1] <= _PAUSE_SECONDS:
            after = first + _best_break(words[first:after])
        start, following = max(starts[first], reached), starts[after] if after < len(words) else session.duration
        end = min(max(ends[after - 1], start + _SHORTEST_SECONDS), start + _LONGEST_SECONDS, following)
        reached = max(end, start + 0.001)
        yield _Subtitle(start, reached, labels[first], _balanced(opening + words[first:after]))
        first = after


def _best_break(words: Sequence[str]) -> int:
    """How many of the words that fit to show: up to the last full stop, else the last comma, unless that is too few."""
    counts = range(len(words), len(words) // 3, -1)
    breaks = (count for is_break in (ends_sentence, ends_clause) for count in counts if is_break(words[count - 1]))
    return next(breaks, len(words))


def _wrapped(words: Sequence[str]) -> list[str]:
    lines = [words[0]]
    for word in words[1:]:
        longer = joined([lines[-1], word])
        lines[-1:] = [longer] if len(longer) <= _LINE_LETTERS else [lines[-1], word]
    return lines


def _balanced(words: Sequence[str]) -> list[str]:
    """One line, or two of nearly equal length."""
    words = [" ".join(word.split()) for word in words]
    if len(whole := joined(words)) <= _LINE_LETTERS or len(words) == 1:
        return [whole]
    ends = accumulate(words[:-1], lambda end, word: whole.index(word, end) + len(word), initial=0)
    pairs = ([whole[:end], whole[end:].lstrip()] for end in list(ends)[1:])
    return min(pairs, key=lambda pair: max(map(len, pair)))
