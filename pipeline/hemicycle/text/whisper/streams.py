"""Decoding several runs of windows side by side, each window with the text before it as context."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from hemicycle.core.rows import Array
from hemicycle.text.whisper.recogniser import Decoding, Prompted, Recogniser
from hemicycle.text.whisper.windows import Window

_CLEAR_LOG_PROBABILITY = -0.25  # of clear speech, which is expected until the chunk shows otherwise
_DOUBTFUL_BY = 0.2  # a window that is this much less probable than the chunk's usual one is decoded again


class EncodedWindow(NamedTuple):
    stream: int
    window: Window
    states: Array
    language: str


@dataclass
class StreamDecoder:
    """Half of a decoder's step goes to reading its weights, which the windows of a batch share.

    They cannot be neighbours, since without the text before it a window is more often misspelt or partly skipped.
    """

    recogniser: Recogniser
    _contexts: dict[tuple[int, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    _scores: list[float] = field(default_factory=lambda: [_CLEAR_LOG_PROBABILITY])

    def usual_log_probability(self) -> float:
        return median(self._scores)

    def decode(self, windows: Sequence[EncodedWindow], usual: float) -> list[Decoding]:
        """The next windows of some streams. Each result is the same whichever others are decoded with it."""
        prompted = [Prompted(one.states, one.language, self._contexts[one.stream, one.language]) for one in windows]
        decodings, least = self.recogniser.decode(prompted), usual - _DOUBTFUL_BY
        self._scores.extend(one.log_probability for one in decodings)
        for at, (one, quick) in enumerate(zip(windows, decodings, strict=True)):
            if quick.is_silent:
                continue
            if quick.is_looping or quick.log_probability < least:
                decodings[at] = _better(quick, self.recogniser.decode_carefully(prompted[at]))._replace(is_final=True)
            context = prompted[at].context + decodings[at].tokens
            self._contexts[one.stream, one.language] = context if decodings[at].is_trusted else []
        return decodings


def _better(first: Decoding, second: Decoding) -> Decoding:
    return max(first, second, key=lambda one: (not one.is_looping, one.log_probability))
