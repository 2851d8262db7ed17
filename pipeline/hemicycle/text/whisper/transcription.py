"""Transcribing the speech of one chunk."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Interval, Intervals
from hemicycle.core.labelling import Turns
from hemicycle.text.whisper.languages import LanguageTracker
from hemicycle.text.whisper.loading import MOST_THREADS
from hemicycle.text.whisper.recogniser import Decoding, Prompted, Recogniser
from hemicycle.text.whisper.streams import EncodedWindow, StreamDecoder
from hemicycle.text.whisper.windows import Window, packed
from hemicycle.text.words import TimedWord

_MOST_STREAMS = 4
_SKIPPED_SECONDS = 4.5  # without a word's end, which Whisper must have passed over; loud seconds count double
_LOUD_WITHIN = 15  # decibels of the window's loudest tenth
_LESS_SURE_BY = 0.3  # than the first decoding, at most, for one that fills such a stretch to be kept
_WORD_SECONDS, _LETTER_SECONDS = 0.25, 0.08  # the longest that a word lasts: so much, and so much for each letter


def transcribe(
    recogniser: Recogniser, sound: Excerpt, speech: Intervals, floor: Turns, language: str | None, cores: int = 1
) -> list[TimedWord]:
    """The words in `speech`, in order. Without a language, that of each speech in `floor` is detected.

    The windows are divided into streams, and each round decodes the next window of every stream. More cores encode the
    next round and time the words of the one before meanwhile, and divide the last round. That changes no result.
    """
    if not (windows := packed(speech, sound)):
        return []
    # Two rounds or more give context, but are not worth a round with a single window.
    count = len(windows) if len(windows) < _MOST_STREAMS else min(math.ceil(len(windows) / 2), _MOST_STREAMS)
    tracker = partial(LanguageTracker, recogniser, sound, floor, language)
    streams = [
        _Stream(number, [windows[at] for at in own], recogniser, sound, tracker())
        for number, own in enumerate(np.array_split(np.arange(len(windows)), count))
    ]
    threads = min(cores, MOST_THREADS)
    decoder, timed, pool = StreamDecoder(recogniser), [], ThreadPoolExecutor(threads)

    def encode(step: int) -> list[Future[list[EncodedWindow]]]:
        return [pool.submit(stream.encode, step) for stream in streams if step < len(stream.windows)]

    try:
        encoding = encode(step := 0)
        while encoded := [part for future in encoding for part in future.result()]:
            ways = min(threads, len(encoded)) if step + 1 == len(streams[0].windows) else 1
            batches, usual = [encoded[first::ways] for first in range(ways)], decoder.usual_log_probability()
            decoding = {pool.submit(decoder.decode, batch, usual): batch for batch in batches}
            encoding = encode(step := step + 1)
            for future in as_completed(decoding):
                for one, decoded in zip(decoding[future], future.result(), strict=True):
                    timed.append(pool.submit(streams[one.stream].words, one, decoded))
        by_window = sorted(filter(None, (future.result() for future in timed)), key=lambda words: words[0][:3])
        return sorted(chain(*by_window), key=lambda word: word.start)
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Stream:
    """Consecutive windows."""

    number: int
    windows: list[Window]
    recogniser: Recogniser
    sound: Excerpt
    tracker: LanguageTracker

    def encode(self, step: int) -> list[EncodedWindow]:
        """A window in two languages is taken apart, as Whisper would translate one of them."""
        window, encode = self.windows[step], self.recogniser.encode
        states = encode(window.samples(self.sound))
        return [
            EncodedWindow(self.number, part, states if part is window else encode(part.samples(self.sound)), language)
            for language, part in self.tracker.parts(window, states).items()
        ]

    def words(self, encoded: EncodedWindow, decoding: Decoding) -> list[TimedWord]:
        """With times in the recording."""
        if decoding.is_silent:
            return []
        _, window, states, language = encoded
        words = self.recogniser.words(states, window.seconds, language, decoding.tokens)
        heard = Excerpt(window.samples(self.sound), 0)
        if _skipped(words, heard) and not decoding.is_final:
            careful = self.recogniser.decode_carefully(Prompted(states, language, []))
            if len(careful.tokens) > len(decoding.tokens) and _is_sure(careful, decoding):
                words = self.recogniser.words(states, window.seconds, language, careful.tokens)
        for start, end in _skipped(words, heard):
            outside = [word for word in words if not start < word.end <= end]
            found = self._again(window.part(start, end), language, decoding)
            if len(outside) + len(found) > len(words):
                moved = [word._replace(start=word.start + start, end=word.end + start) for word in found]
                words = sorted(outside + moved, key=lambda word: word.end)
        return list(_placed(words, window))

    def _again(self, stretch: Window, language: str, whole: Decoding) -> list[TimedWord]:
        """The words of a stretch that Whisper passed over, if it is sure of them when given that stretch alone.

        It gets no context, which Whisper tends to repeat here.
        """
        states = self.recogniser.encode(stretch.samples(self.sound))
        [found] = self.recogniser.decode([Prompted(states, language, [])])
        return self.recogniser.words(states, stretch.seconds, language, found.tokens) if _is_sure(found, whole) else []


def _is_sure(again: Decoding, first: Decoding) -> bool:
    return again.is_trusted and again.log_probability > first.log_probability - _LESS_SURE_BY


def _skipped(words: Sequence[TimedWord], heard: Excerpt) -> list[Interval]:
    times, levels = heard.levels()
    if not (words and len(times)):
        return []
    ends = np.array([0.0, *(word.end for word in words), heard.seconds])
    loud = levels > np.quantile(levels, 0.9) - _LOUD_WITHIN
    counted = np.diff(ends + np.interp(ends, times, np.cumsum(loud)) * heard.seconds / len(times))
    return [(float(ends[at]), float(ends[at + 1])) for at in np.flatnonzero(counted > _SKIPPED_SECONDS)]


def _placed(words: Iterable[TimedWord], window: Window) -> Iterator[TimedWord]:
    """With times in the recording. The alignment gives a word the pause before it, which is taken off."""
    for word in words:
        longest = _WORD_SECONDS + _LETTER_SECONDS * len(word.word)
        start, end = window.in_recording(max(word.start, word.end - longest), word.end)
        yield word._replace(start=start, end=end)
