"""What a decision says about one session. It is said in the recording's times, so that it outlasts the labels."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from hemicycle.core.intervals import Interval, Intervals, Timeline, common, less, seconds, united
from hemicycle.core.time_maps import UNCHANGED, TimeMap, carried, covered

Source = Literal["user", "list", "clips", "captions", "portraits", "record"]
"""Who made a decision. It is shown as `people.named_by`."""
Basis = Source | Literal["voice", "forgotten"]
"""Why a speaker is a certain person. It is shown as `speakers.linked_by`."""
Speaker = tuple[str, int]
"""A session, and a number within it."""


class SpeakerClaim(Struct, frozen=True, omit_defaults=True, tag="speaker"):
    """A speaker is this person."""

    speaker: int
    person: int
    basis: Source
    spans: Intervals  # the speaker's turns before any correction; empty for a speaker whom corrections made
    overlapped: Intervals = []  # the parts of them in which someone else talks too
    pointed_at: Interval | None = None  # the stretch by which the user picked the speaker
    scope: Intervals = []  # set by `within`: the part of the present recording that the claim knew

    def within(self, same: TimeMap) -> "SpeakerClaim | None":
        """The claim in the times of a changed recording; None if nothing of it is left. So for every kind."""
        if not (spans := carried(self.spans, same)) and self.spans:
            return None
        pointed_at = next(iter(carried([self.pointed_at], same)), None) if self.pointed_at else None
        overlapped = carried(self.overlapped, same)
        return replace(self, spans=spans, overlapped=overlapped, pointed_at=pointed_at, scope=covered(same))


class TurnEdit(Struct, frozen=True, omit_defaults=True, tag="turn"):
    """A stretch is one turn of this speaker, or of nobody. Of the other speakers, only the spared keep time in it."""

    span: Interval
    speaker: int | None = None
    person: int | None = None
    spared: list[int] = []

    @property
    def spans(self) -> Intervals:
        return [self.span]

    def within(self, same: TimeMap) -> "TurnEdit | None":
        parts = carried(self.spans, same)
        return replace(self, span=max(parts, key=lambda part: part[1] - part[0])) if parts else None


class Split(Struct, frozen=True, tag="split"):
    """A speaker's turn ends at this time, and their next begins."""

    speaker: int
    at: float

    def within(self, same: TimeMap) -> "Split | None":
        times = (round(self.at + shift, 3) for start, end, shift in same if start < self.at < end)
        return next((replace(self, at=time) for time in times), None)


class ErasedSpeaker(Struct, frozen=True, omit_defaults=True):
    """The turns of someone who was forgotten, and when their face is seen."""

    speaker: int
    spans: Intervals
    overlapped: Intervals = []
    seen: Intervals = []
    recording: str = ""  # what the times refer to, if they were found after the decision was made
    scope: Intervals = []  # the part of the recording that had labels then, if it was not all of it

    @property
    def alone(self) -> Intervals:
        return less(self.spans, self.overlapped)

    def within(self, same: TimeMap) -> "ErasedSpeaker | None":
        if same == UNCHANGED:
            return self
        spans, seen = carried(self.spans, same), carried(self.seen, same)
        return ErasedSpeaker(self.speaker, spans, carried(self.overlapped, same), seen) if spans or seen else None


Claim = SpeakerClaim | TurnEdit | Split


def overlapped(timeline: Timeline, speaker: int) -> Intervals:
    """The parts of a speaker's turns in which someone else talks too."""
    others = united(span for other, spans in timeline.items() if other != speaker for span in spans)
    return common(timeline.get(speaker, []), others)


def holder(timeline: Timeline, start: float, end: float) -> int | None:
    """The speaker with most of a stretch; of two that fill it, the one whose turn it fits best."""
    fits = {
        speaker: (round(seconds(held), 2), -min(b - a for a, b in spans if a < end and start < b))
        for speaker, spans in timeline.items()
        if (held := common(spans, [(start, end)]))
    }
    return max(fits, key=fits.__getitem__, default=None)
