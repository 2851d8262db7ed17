"""Carrying what is known of a session over to its present labels, and correcting those where a user said so."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from hemicycle.core.intervals import Intervals, Timeline, common, less, seconds, shared_seconds, united
from hemicycle.identity.decisions.claims import RANK, Basis, Claim, holder

_LEAST_OF_CLAIM = 0.25  # what a speaker must hold of a claim to be its heir
_LONGEST_SEGMENT = 4.0  # erasing a stretch takes with it the features that reach this far into the turns around


@dataclass
class Settled:
    timeline: Timeline
    known: dict[int, tuple[int | None, Basis]] = field(default_factory=dict)  # by speaker; the rest are yet to link

    def at_once(self) -> list[tuple[int, int]]:
        """The pairs of speakers who talk at once."""
        numbers, spans = list(self.timeline), list(self.timeline.values())
        return [(numbers[i], numbers[j]) for i, j in np.argwhere(np.triu(shared_seconds(spans, spans), 1))]

    def remove(self, spans: Intervals) -> None:
        self.timeline = {speaker: less(own, spans) for speaker, own in self.timeline.items()}

    def give(self, spans: Intervals, person: int | None, basis: Basis, speaker: int | None = None) -> None:
        """Add time to that speaker; by default to the person's, or else to a new one."""
        if speaker is None:
            own = (other for other, (who, _) in self.known.items() if who == person and who is not None)
            speaker = next(own, max(self.timeline, default=0) + 1)
        self.timeline[speaker] = united(self.timeline.get(speaker, []) + spans)
        self.known.setdefault(speaker, (person, basis))


def settle(
    labelled: Timeline,
    decisions: Sequence[Claim],
    earlier: Sequence[Claim],
    erased: Intervals,
    sound_unlike: Callable[[int, int], bool],
) -> Settled:
    """`earlier` has the speakers as last linked, less those that a user decided. Settling again changes nothing."""
    settled = Settled(dict(labelled))
    if not (decisions or earlier):
        return settled
    forgotten = [claim.spans for claim in decisions if claim.basis == "forgotten"]
    earlier = [claim for claim in earlier if claim.spans not in forgotten]
    corrections = [claim for claim in decisions if claim.exact]
    corrected = united(span for claim in corrections for span in claim.spans)
    settled.remove(corrected)
    claims = [
        replace(claim, spans=spans)
        for claim in sorted([*decisions, *earlier], key=lambda claim: RANK[claim.basis])
        if (spans := less(claim.spans, corrected))
    ]
    heirs = _inherit(settled, claims)
    for claim, heir in zip(claims, heirs, strict=True):
        if claim.basis == "user" and heir is not None:
            _extend_to_parts(settled, claim, heir, sound_unlike)
    lost = [one for one, heir in zip(claims, heirs, strict=True) if heir is None and one.basis in ("forgotten", "user")]
    for claim in lost:  # the new labels miss this speaker, or have made them part of another
        settled.remove(claim.alone)
        settled.give(claim.spans, claim.person, claim.basis)
    if lost:
        heirs = _inherit(settled, claims)
    _fill_in(settled, claims, heirs, erased)
    for claim in corrections:
        settled.give(claim.spans, claim.person, claim.basis, _had_it(claim, labelled, settled))
    settled.timeline = {speaker: spans for speaker, spans in settled.timeline.items() if spans}
    settled.known = {speaker: who for speaker, who in settled.known.items() if speaker in settled.timeline}
    _part_those_who_overlap(settled)
    return settled


def _inherit(settled: Settled, claims: Sequence[Claim]) -> list[int | None]:
    """Each claim's heir: the speaker most like it, if most of that speaker's time was the same person's."""
    speakers, timelines = list(settled.timeline), list(settled.timeline.values())
    if not (speakers and claims):
        return [None] * len(claims)
    spoken = np.array([seconds(spans) for spans in timelines])
    shared = shared_seconds([claim.spans for claim in claims], timelines)
    times: dict[tuple[int | None, Basis], Intervals] = defaultdict(list)
    for claim in claims:
        times[claim.person, claim.basis] += claim.spans
    mostly = dict(zip(times, shared_seconds(list(map(united, times.values())), timelines) > spoken / 2, strict=True))
    claimed = np.array([seconds(claim.spans) for claim in claims])
    likeness = shared / (claimed[:, None] + spoken - shared)

    heirs: list[int | None] = [None] * len(claims)
    for index in sorted(range(len(claims)), key=lambda index: (RANK[claims[index].basis], -likeness[index].max())):
        who, best = (claims[index].person, claims[index].basis), likeness[index].argmax()
        is_heir = mostly[who][best] and shared[index, best] >= _LEAST_OF_CLAIM * claimed[index]
        if (stretch := claims[index].pointed_at) and (pointed := holder(settled.timeline, *stretch)) is not None:
            best, is_heir = (speakers.index(pointed), True) if mostly[who][speakers.index(pointed)] else (best, is_heir)
        if is_heir and settled.known.setdefault(speakers[best], who)[0] == who[0]:
            heirs[index] = speakers[best]
    return heirs


def _extend_to_parts(settled: Settled, claim: Claim, heir: int, sound_unlike: Callable[[int, int], bool]) -> None:
    """A user's word holds for every part of a speaker whom the new labels split, unless a part is plainly another."""
    for part, spans in settled.timeline.items():
        is_part = part not in settled.known and seconds(common(spans, claim.spans)) > seconds(spans) / 2
        if is_part and not common(spans, settled.timeline[heir]) and not sound_unlike(part, heir):
            settled.known[part] = claim.person, "user"


def _fill_in(settled: Settled, claims: Sequence[Claim], heirs: Sequence[int | None], erased: Intervals) -> None:
    """Keep the earlier turns of those who spoke during or right beside a forgotten person, and so lost features."""
    if not erased:
        return
    blind = united((start - _LONGEST_SEGMENT, end + _LONGEST_SEGMENT) for start, end in erased)
    heard = (spans for speaker, spans in settled.timeline.items() if settled.known.get(speaker) != (None, "forgotten"))
    holes = less(blind, united(span for spans in heard for span in spans))
    for claim, heir in zip(claims, heirs, strict=True):
        if claim.basis in ("user", "voice") and (lost := common(claim.spans, holes)):
            settled.give(lost, claim.person, claim.basis, heir)


def _had_it(correction: Claim, labelled: Timeline, settled: Settled) -> int | None:
    """The speaker who had this time and can keep it: the same person, or one who has no other time."""
    for speaker, spans in settled.timeline.items():
        held = seconds(common(labelled.get(speaker, []), correction.spans))
        can_keep = settled.known[speaker][0] == correction.person if speaker in settled.known else not spans
        if can_keep and held > seconds(correction.spans) / 2:
            return speaker
    return None


def _part_those_who_overlap(settled: Settled) -> None:
    """Only a user can make one person of two speakers who talk at once."""
    known = settled.known
    for pair in settled.at_once():
        if all(speaker in known for speaker in pair) and known[pair[0]][0] == known[pair[1]][0]:
            weaker = max(pair, key=lambda speaker: (RANK[known[speaker][1]], -seconds(settled.timeline[speaker])))
            if known[weaker][1] in ("list", "voice"):
                del known[weaker]
