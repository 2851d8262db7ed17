"""Transcribing the speech of one chunk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Interval, Intervals
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array
from hemicycle.text.whisper.languages import LanguageTracker
from hemicycle.text.whisper.recogniser import UNSURE_LOG_PROBABILITY, Decoding, Recogniser
from hemicycle.text.whisper.windows import Window, packed
from hemicycle.text.words import TimedWord

_CLEAR_LOG_PROBABILITY = -0.25  # of clear speech, which is expected until the chunk shows otherwise
_DOUBTFUL_BY = 0.2  # a window that is this much less probable than the chunk's usual one is decoded carefully
_SKIPPED_SECONDS = 4  # of speech without a word's end, which Whisper must have passed over
_WORD_SECONDS, _LETTER_SECONDS = 0.25, 0.08  # the longest that a word lasts: so much, and so much for each letter


def transcribe(
    recogniser: Recogniser, sound: Excerpt, speech: Intervals, floor: Turns, language: str | None
) -> list[TimedWord]:
    """The words in `speech`, in order. Without a language, that of each speech in `floor` is detected.

    A window in two languages is taken apart, as Whisper would translate one of them.
    """
    tracker, transcriber = LanguageTracker(recogniser, floor), _Transcriber(recogniser, sound)
    language = language if recogniser.is_multilingual else "en"
    words: list[TimedWord] = []
    for window in packed(speech, sound):
        states = recogniser.encode(window.samples(sound))
        for spoken, part in ({language: window} if language else tracker.parts(window, states)).items():
            own = states if part is window else recogniser.encode(part.samples(sound))
            words += _placed(transcriber.words(part, own, spoken), part)
    return sorted(words, key=lambda word: word.start)


class _Transcriber:
    """Decodes windows one after another, each with the text before it as context.

    Batches would be a little quicker, but cannot have that context. Without it, Whisper invents or skips much of a
    window that starts in mid-sentence.
    """

    def __init__(self, recogniser: Recogniser, sound: Excerpt) -> None:
        self._recogniser, self._sound = recogniser, sound
        self._context: dict[str, list[int]] = {}  # by language
        self._scores = [_CLEAR_LOG_PROBABILITY]

    def words(self, window: Window, states: Array, language: str) -> list[TimedWord]:
        """With times from the window's start."""
        context = self._context.get(language, [])
        decoding = self._decode(states, language, context)
        if decoding.is_silent:
            return []
        is_sound = not decoding.is_looping and decoding.log_probability > UNSURE_LOG_PROBABILITY
        self._context[language] = context + decoding.tokens if is_sound else []
        words = self._recogniser.words(states, window.seconds, language, decoding.tokens)
        for start, end in _skipped(words, window.seconds):
            outside = [word for word in words if not start < word.end <= end]
            found = self._again(window.part(start, end), language, [word for word in outside if word.end <= start])
            if len(outside) + len(found) > len(words):
                moved = [word._replace(start=word.start + start, end=word.end + start) for word in found]
                words = sorted(outside + moved, key=lambda word: word.end)
        return words

    def _decode(self, states: Array, language: str, context: Sequence[int]) -> Decoding:
        quick, usual = self._recogniser.decode(states, language, context), median(self._scores)
        self._scores.append(quick.log_probability)
        if quick.is_silent or not (quick.is_looping or quick.log_probability < usual - _DOUBTFUL_BY):
            return quick
        careful = self._recogniser.decode(states, language, [], careful=True)  # the context may be what misled it
        return max(quick, careful, key=lambda one: (not one.is_looping, one.log_probability))

    def _again(self, stretch: Window, language: str, before: Sequence[TimedWord]) -> list[TimedWord]:
        """The words of a stretch that Whisper passed over, if it is sure of them when given that stretch alone."""
        states = self._recogniser.encode(stretch.samples(self._sound))
        decoding = self._recogniser.decode(states, language, self._recogniser.tokens_of(before, language))
        if decoding.is_looping or decoding.log_probability < UNSURE_LOG_PROBABILITY:
            return []
        return self._recogniser.words(states, stretch.seconds, language, decoding.tokens)


def _skipped(words: Sequence[TimedWord], seconds: float) -> list[Interval]:
    ends = [0.0, *(word.end for word in words), seconds]
    return [(before, end) for before, end in pairwise(ends) if words and end - before > _SKIPPED_SECONDS]


def _placed(words: Iterable[TimedWord], window: Window) -> Iterator[TimedWord]:
    """With times in the recording. The alignment gives a word the pause before it, which is taken off."""
    for word in words:
        longest = _WORD_SECONDS + _LETTER_SECONDS * len(word.word)
        start, end = window.in_recording(max(word.start, word.end - longest), word.end)
        yield word._replace(start=start, end=end)
