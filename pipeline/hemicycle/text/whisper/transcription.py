"""Transcribing the speech of one chunk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Interval, Intervals
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array
from hemicycle.text.whisper.languages import LanguageTracker
from hemicycle.text.whisper.recogniser import Recogniser
from hemicycle.text.whisper.windows import Window, packed
from hemicycle.text.words import Word

_BATCH = 6  # windows that are decoded together, and so read the decoder's weights once for all
_BEAMS = 2
_CAREFUL_BEAMS, _LOOP_TOKENS = 5, 6  # for a window that went round in circles
_SKIPPED_SECONDS = 4  # of speech without a word's end, which Whisper must have passed over
_WORD_SECONDS, _LETTER_SECONDS = 0.25, 0.08  # the longest that a word lasts: so much, and so much for each letter


class _Encoded(NamedTuple):
    window: Window
    language: str
    states: Array


def transcribe(
    recogniser: Recogniser, sound: Excerpt, speech: Intervals, floor: Turns, language: str | None
) -> list[Word]:
    """The words in `speech`, in order. Without a language, that of each speech in `floor` is detected."""
    windows = _encoded(recogniser, sound, packed(speech, sound), floor, language)
    words: list[Word] = []
    while batch := list(islice(windows, _BATCH)):
        for encoded, found in zip(batch, _decode(recogniser, batch), strict=True):
            words += _placed(_with_skipped(recogniser, sound, encoded, found), encoded.window)
    return sorted(words, key=lambda word: word.start)


def _encoded(
    recogniser: Recogniser, sound: Excerpt, windows: Iterable[Window], floor: Turns, language: str | None
) -> Iterator[_Encoded]:
    """A window in two languages is taken apart, as Whisper would translate one of them."""
    tracker = LanguageTracker(recogniser, floor)
    language = language if recogniser.is_multilingual else "en"
    for window in windows:
        states = recogniser.encode(window.samples(sound))
        for spoken, part in ({language: window} if language else tracker.parts(window, states)).items():
            yield _Encoded(part, spoken, states if part is window else recogniser.encode(part.samples(sound)))


def _decode(recogniser: Recogniser, batch: Sequence[_Encoded]) -> Iterator[list[Word]]:
    """Each window's words, with times from its start."""
    decodings = recogniser.decode([one.states for one in batch], [one.language for one in batch], _BEAMS)
    for (window, language, states), decoding in zip(batch, decodings, strict=True):
        if decoding.is_looping:
            [decoding] = recogniser.decode([states], [language], _CAREFUL_BEAMS, _LOOP_TOKENS)
        yield [] if decoding.is_silent else recogniser.words(states, window.seconds, language, decoding.tokens)


def _with_skipped(recogniser: Recogniser, sound: Excerpt, encoded: _Encoded, words: list[Word]) -> list[Word]:
    """Whisper may leave out a sentence, or stop early. Such a stretch is decoded again by itself."""
    window, language, _ = encoded
    for start, end in _skipped(words, window.seconds) if words else ():
        part = window.part(start, end)
        [found] = _decode(recogniser, [_Encoded(part, language, recogniser.encode(part.samples(sound)))])
        outside = [word for word in words if not start < word.end <= end]
        if len(outside) + len(found) > len(words):
            moved = [word._replace(start=word.start + start, end=word.end + start) for word in found]
            words = sorted(outside + moved, key=lambda word: word.end)
    return words


def _skipped(words: Sequence[Word], seconds: float) -> list[Interval]:
    ends = [0.0, *(word.end for word in words), seconds]
    return [(before, end) for before, end in pairwise(ends) if end - before > _SKIPPED_SECONDS]


def _placed(words: Iterable[Word], window: Window) -> Iterator[Word]:
    """With times in the recording. The alignment gives a word the pause before it, which is taken off."""
    for word in words:
        longest = _WORD_SECONDS + _LETTER_SECONDS * len(word.word)
        start, end = window.in_recording(max(word.start, word.end - longest), word.end)
        yield word._replace(start=start, end=end)
