"""Finding the speakers of earlier labels among present ones, by the time that they share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from hemicycle.core.intervals import Intervals, Timeline, common, less, seconds, shared_seconds, united
from hemicycle.core.rows import Array
from hemicycle.identity.decisions.claims import SpeakerClaim, holder

_LEAST_SHARE = 0.25  # of an earlier speaker's time that their successor must hold

SoundUnlike = Callable[[int, int], bool]
"""Whether two speakers of the session are plainly two voices."""


class Overlaps:
    """Earlier speakers, each a key and their turns, against a timeline. Several may have one key."""

    def __init__(self, earlier: Sequence[tuple[int, Intervals]], timeline: Timeline) -> None:
        self.speakers, self._earlier, self._turns = list(timeline), earlier, list(timeline.values())
        self.shared = shared_seconds([spans for _, spans in earlier], self._turns)  # (earlier, speakers)
        self._spoken: dict[tuple, Array] = {}

    def spoken(self, scope: Intervals) -> Array:
        """Each speaker's seconds within the scope, or everywhere if that is empty."""
        if (key := tuple(scope)) not in self._spoken:
            self._spoken[key] = np.array([seconds(common(own, scope) if scope else own) for own in self._turns])
        return self._spoken[key]

    def similarity(self, index: int, scope: Intervals) -> Array:
        """Intersection over union with each speaker."""
        shared = self.shared[index]
        return shared / np.maximum(seconds(self._earlier[index][1]) + self.spoken(scope) - shared, 1e-9)

    def was_mostly(self, index: int, scope: Intervals) -> Array:
        """Whether most of each speaker's time belonged to this earlier speaker's key."""
        return self._by_key[self._earlier[index][0]] > self.spoken(scope) / 2

    def successor(self, index: int, scope: Intervals) -> int | None:
        """The most similar speaker, if most of their time was this key's and they hold a quarter of these turns."""
        if not self.speakers:
            return None
        best = self.similarity(index, scope).argmax()
        holds_enough = self.shared[index, best] >= max(_LEAST_SHARE * seconds(self._earlier[index][1]), 1e-9)
        return self.speakers[best] if holds_enough and self.was_mostly(index, scope)[best] else None

    @cached_property
    def _by_key(self) -> dict[int, Array]:
        times: dict[int, Intervals] = defaultdict(list)
        for key, spans in self._earlier:
            times[key] += spans
        return dict(zip(times, shared_seconds(list(map(united, times.values())), self._turns), strict=True))


def successors(earlier: Sequence[tuple[int, Intervals]], timeline: Timeline, scope: Intervals) -> dict[int, int]:
    """By present speaker, the key of the earlier one whom they succeed; the closest matches first."""
    if not (earlier and timeline):
        return {}
    overlaps, found = Overlaps(earlier, timeline), dict[int, int]()
    for index in sorted(range(len(earlier)), key=lambda index: -overlaps.similarity(index, scope).max()):
        if (speaker := overlaps.successor(index, scope)) is not None:
            found.setdefault(speaker, earlier[index][0])
    return found


def place_claims(
    claims: Sequence[SpeakerClaim], found: Timeline, unlike: SoundUnlike, new_number: Callable[[int], int]
) -> tuple[list[list[int]], Timeline]:
    """The speakers that each claim is about, and the timeline after cutting out those whom the labels have lost.

    Only a user's claim cuts a speaker out. `new_number` numbers that speaker, given the number in the claim.
    """
    timeline, placed = dict(found), list[list[int]]()
    overlaps: Overlaps | None = None
    held: dict[int, SpeakerClaim] = {}  # by speaker, the user's latest claim
    for index, claim in enumerate(claims):
        if not claim.spans or timeline.get(claim.speaker) == claim.spans:
            speakers = [claim.speaker] if claim.spans else []
        else:
            overlaps = overlaps or Overlaps([(one.person, one.spans) for one in claims], timeline)
            speakers = _matches(claim, index, overlaps, timeline, held, unlike)
            if not speakers and claim.basis == "user":
                alone, speakers, overlaps = less(claim.spans, claim.overlapped), [new_number(claim.speaker)], None
                timeline = {number: rest for number, own in timeline.items() if (rest := less(own, alone))}
                timeline[speakers[0]] = claim.spans
        if claim.basis == "user":
            held |= dict.fromkeys(speakers, claim)
        placed.append(speakers)
    return placed, timeline


def _matches(
    claim: SpeakerClaim,
    index: int,
    overlaps: Overlaps,
    timeline: Timeline,
    held: dict[int, SpeakerClaim],
    unlike: SoundUnlike,
) -> list[int]:
    """The claim's successor; and for a user's claim, the other parts of a split speaker, unless plainly another."""
    main = overlaps.successor(index, claim.scope)
    if claim.pointed_at and (pointed := holder(timeline, *claim.pointed_at)) is not None:
        main = pointed if overlaps.was_mostly(index, claim.scope)[overlaps.speakers.index(pointed)] else main
    if main is None or claim.basis != "user":
        return [] if main is None else [main]
    if (rival := held.get(main)) and rival.person != claim.person and rival.speaker != claim.speaker:
        return []  # the labels have joined two speakers whom the user told apart
    inside = np.array(overlaps.speakers)[overlaps.shared[index] > overlaps.spoken(claim.scope) / 2].tolist()
    parts = (part for part in inside if part != main and not common(timeline[part], timeline[main]))
    return [main, *(part for part in parts if not unlike(part, main))]
