"""Who a speaker is, said in the recording's times, so that it outlasts the speaker's number."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from hemicycle.core.intervals import Interval, Intervals, Timeline, common, less, seconds, united

Basis = Literal["forgotten", "user", "list", "voice"]
RANK: dict[Basis, int] = {"forgotten": 0, "user": 1, "list": 2, "voice": 3}  # the lowest wins
_SLIVER_SECONDS = 1.0  # what two labellings of one speaker may differ by


class Claim(Struct, frozen=True, omit_defaults=True):
    person: int | None  # None for someone forgotten
    basis: Basis
    spans: Intervals  # the speaker's turns when the claim was made
    overlapped: Intervals = []  # the parts of them in which someone else talks too
    exact: bool = False  # it is about just these times, and not about whoever speaks in them
    pointed_at: Interval | None = None  # the stretch by which the user picked the speaker

    @property
    def alone(self) -> Intervals:
        return less(self.spans, self.overlapped)


def claim_on(timeline: Timeline, speaker: int, person: int | None, basis: Basis) -> Claim:
    others = united(span for other, spans in timeline.items() if other != speaker for span in spans)
    return Claim(person, basis, timeline[speaker], common(timeline[speaker], others))


def with_correction(claims: Sequence[Claim], correction: Claim) -> list[Claim]:
    kept = (replace(old, spans=less(old.spans, correction.spans)) for old in claims)
    return [*(claim for claim in kept if claim.spans), correction]


def with_speaker(claims: Sequence[Claim], new: Claim, former: int | None, former_keeps: Intervals) -> list[Claim]:
    """Add a claim on a speaker who was the person `former`, whose other speakers hold `former_keeps`."""
    kept = []
    for old in claims:
        if old.person != former or not common(old.spans, new.spans):
            kept.append(old)
        elif old.exact:  # the correction stands, under the speaker's new name
            kept.append(replace(old, person=new.person, basis=new.basis))
        elif seconds(rest := common(old.spans, former_keeps)) >= _SLIVER_SECONDS:
            kept.append(replace(old, spans=rest))
    return [*kept, new]


def holder(timeline: Timeline, start: float, end: float) -> int | None:
    """The speaker with most of a stretch; of two that fill it, the one whose turn it fits best."""
    fits = {
        speaker: (round(seconds(held), 2), -min(b - a for a, b in spans if a < end and start < b))
        for speaker, spans in timeline.items()
        if (held := common(spans, [(start, end)]))
    }
    return max(fits, key=fits.__getitem__, default=None)
