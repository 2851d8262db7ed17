"""The language of each speech in a window."""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Intervals, as_rows, common, united
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array, Rows
from hemicycle.text.whisper.recogniser import STATES_PER_SECOND, Recogniser
from hemicycle.text.whisper.windows import Window

_TELLING_SECONDS = 2.5  # a shorter speech takes the language of the nearest longer one
_SWITCHING_ODDS = 10  # how much likelier another language must be than the one spoken before
_SURE_SECONDS = 6  # with less, Whisper is overconfident between related languages, and the odds must be higher


@dataclass
class LanguageTracker:
    """Follows the language through consecutive windows."""

    recogniser: Recogniser
    sound: Excerpt
    floor: Turns  # without overlap
    given: str | None  # the language of all speech, if the user named it
    latest: str | None = None

    def parts(self, window: Window, states: Array) -> dict[str, Window]:
        """The window's sound by language.

        Each speech is judged by its own run of the window's states, which costs no second pass of the encoder. Those
        states are coloured by the rest of the window, so speeches that seem to differ are then heard alone.
        """
        if language := self.given if self.recogniser.is_multilingual else "en":
            return {language: window}
        speeches = self._speeches(window)
        if len(speeches) < 2:
            return {self._judge(states, window.seconds): window}
        if not self.latest:  # a single short speech is too little to set the expectation
            self._judge(states, window.seconds)
        languages = [""] * len(speeches)
        for at in np.argsort(-speeches.seconds):  # so that the longest sets the expectation for the rest
            first, after = (round(time * STATES_PER_SECOND) for time in (speeches.start[at], speeches.end[at]))
            languages[at] = self._judge(states[first:after], speeches.seconds[at])
        if len(set(languages)) > 1:
            for at in np.flatnonzero(speeches.seconds >= _SURE_SECONDS):
                alone = window.part(speeches.start[at], speeches.end[at]).samples(self.sound)
                self.latest = None
                languages[at] = self._judge(self.recogniser.encode(alone), speeches.seconds[at])
        if len(set(languages)) == 1:
            return {languages[0]: window}
        edges = [0, *((speeches.end[:-1] + speeches.start[1:]) / 2), window.seconds]
        spans: dict[str, Intervals] = {}
        for language, start, end in zip(languages, edges, edges[1:], strict=False):
            spans[language] = united(spans.get(language, []) + window.part(start, end).spans)
        return {language: Window(own) for language, own in spans.items()}

    def _speeches(self, window: Window) -> Rows:
        """Each run of one speaker that is long enough to tell, in seconds from the window's start."""
        runs: list[list[float]] = []
        for start, end, speaker in zip(self.floor.start, self.floor.end, self.floor.speaker, strict=True):
            if common(window.spans, [(start, end)]):
                if not runs or runs[-1][2] != speaker:
                    runs.append([window.inside(start), 0, speaker])
                runs[-1][1] = window.inside(end)
        found = as_rows((start, end) for start, end, _ in runs)
        return found[found.seconds >= _TELLING_SECONDS]

    def _judge(self, states: Array, seconds: float) -> str:
        odds = _SWITCHING_ODDS ** min(max(_SURE_SECONDS / seconds, 1), 3)
        chances = self.recogniser.languages(states)
        self.latest = max(chances, key=lambda one: chances[one] * (odds if one == self.latest else 1))
        return self.latest
