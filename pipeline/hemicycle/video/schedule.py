"""When lips are watched. That takes most of the decoding, so a large picture is given less of it."""

import math
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Rows, touches
from hemicycle.media.recording import Picture
from hemicycle.video.speaking import in_doubt, may_speak
from hemicycle.video.tables import SpeechCues
from hemicycle.video.tracker import Tracker


class Budget(NamedTuple):
    """Times are in seconds."""

    is_tight: bool
    round_seconds: float  # of watching, after which the lips are judged
    most_rounds: int  # in a row, while they leave doubt
    sure: float  # the log odds of a speaking face at which lips need no more watching
    least_rest: float  # until they are watched again in the same shot, if another speaker may have begun
    rest: float  # and if not
    patience: float  # how quickly searches for further faces become rare

    @staticmethod
    def of(picture: Picture) -> "Budget":
        return _SMALL_PICTURE if picture.width * picture.height <= _SMALL_PIXELS else _LARGE_PICTURE


_SMALL_PICTURE = Budget(False, round_seconds=2.0, most_rounds=3, sure=6.0, least_rest=0.0, rest=8.0, patience=1.0)
_LARGE_PICTURE = Budget(True, round_seconds=1.4, most_rounds=2, sure=2.5, least_rest=8.0, rest=60.0, patience=1.6)
_SMALL_PIXELS = 400_000  # below standard definition, decoding costs less than what is done with the frames
_SOUNDLESS_REST = 3.0  # without sound, only lips show that a speaker has stopped
_FIRST_RETRY = 8.0  # seconds until lips that left doubt are watched again; it doubles each time
_AROUND_SPEECH = 0.4  # lips are watched from this long before speech until this long after
_UNBROKEN = 0.25  # frames that are further apart were not watched between


class WatchSchedule:
    """Lips are wanted as speech begins in a new shot, when another speaker may have begun, and now and then.

    A mouth that moves during murmur is watched throughout, since only its timing can show that this is speech.
    """

    def __init__(self, budget: Budget, heard: SpeechCues | None) -> None:
        self._budget = budget
        self._heard = heard
        spans = (
            Rows.join([Rows(rows.start, rows.end) for rows in (heard.speech, heard.murmur)]) if heard else Rows.of([])
        )
        self._sounds = spans[np.argsort(spans.start, kind="stable")]
        self._sound_until = np.maximum.accumulate(self._sounds.end)
        self.begin_shot()

    def begin_shot(self) -> None:
        self._left, self._rounds, self._since = self._budget.round_seconds, 0, math.inf
        self._last = self._resting_until = -math.inf
        self._retry = _FIRST_RETRY

    def next_wanted(self, time: float) -> float:
        """The first time from this one on at which lips should be watched."""
        earliest = max(time, self._resting_until)
        if self._heard is None:
            return earliest
        upcoming = self._sound_until.searchsorted(earliest - _AROUND_SPEECH)
        if upcoming == len(self._sound_until):
            return math.inf
        return max(earliest, float(self._sounds.start[upcoming]) - _AROUND_SPEECH)

    def watched(self, time: float, tracker: Tracker) -> None:
        """Count the frame at this time. After each round, the lips decide whether to go on or to rest."""
        self._left -= time - self._last if time - self._last < _UNBROKEN else 0
        self._last, self._since = time, min(self._since, time)
        if self._left > 0:
            return
        self._left, self._rounds = self._budget.round_seconds, self._rounds + 1
        lips = tracker.lips_since(self._since)
        doubt = in_doubt(lips, self._budget.sure) if self._heard else not self._budget.is_tight
        if not doubt or self._rounds == self._budget.most_rounds:
            self._rounds, self._since = 0, math.inf
            self._resting_until = self._end_of_rest(time, doubt, may_speak(lips.motion, lips.stir))

    def _end_of_rest(self, time: float, doubt: bool, moving: bool) -> float:
        heard, budget, lately = self._heard, self._budget, time - self._budget.round_seconds / 2
        if heard is None:
            return time + _SOUNDLESS_REST
        if touches(Rows.of([(lately, time)]), heard.murmur)[0]:
            rest = budget.least_rest if moving else budget.rest
            return float(heard.speech.start[heard.speech.start > time].min(initial=time + rest))
        rest = min(self._retry, budget.rest) if doubt else budget.rest
        self._retry *= 2 if doubt else 1
        return float(max(heard.handovers[heard.handovers > lately].min(initial=time + rest), time + budget.least_rest))
