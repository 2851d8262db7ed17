"""Finding forgotten people in the new part of a recording that grew, by the erased stretches of its old part."""

from collections.abc import Iterable

from hemicycle.archive.entry import Entry
from hemicycle.core.intervals import Intervals, Timeline, common, less, seconds, united
from hemicycle.core.labelling import Labelling, Tracks, Turns
from hemicycle.core.time_maps import carried, covered
from hemicycle.identity.decisions.claims import ErasedSpeaker, SpeakerClaim, TurnEdit, overlapped
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.sessions import FRAME_SECONDS, rounded_timeline

_LEAST_SECONDS = 1.0  # of new sound to be searched, and of erased speech to know a voice by
_LEAST_SHARE = 0.8  # of a voice's settled time that must be erased; with less, it is someone else's too


def unsearched(entry: Entry, log: Log) -> Intervals:
    """The times that an erasure in this session did not know, and that no later search has covered.

    Time that a decision gives to someone else is left out.
    """
    if not entry.erasure.heard:
        return []
    whole, new = [(0.0, entry.recording.duration)], Intervals()
    for erased, same in log.erasures(entry):
        known = carried(erased.scope, same) if erased.scope else covered(same)
        new = less(new, known) if erased.recording else united(new + less(whole, known))
    for claim in log.claims(entry):
        if isinstance(claim, SpeakerClaim | TurnEdit) and claim.person not in log.roster.forgotten:
            new = less(new, claim.spans)
    return new if seconds(new) >= _LEAST_SECONDS else []


def forgotten_in_new_part(entry: Entry, log: Log, found: Labelling) -> list[ErasedSpeaker]:
    """`found` labels the whole recording. If nobody is found, one erasure without times records the search."""
    new, erased = unsearched(entry, log), log.erased(entry)
    timeline, faces = _timeline(found.turns), _timeline(found.tracks, FRAME_SECONDS) if found.tracks else {}
    more = []
    for speaker, spans in timeline.items():
        crossed = overlapped(timeline, speaker)
        settled = less(less(spans, new), crossed)
        shared = [seconds(common(settled, one.spans)) for one in erased]
        inside = seconds(common(settled, united(span for one in erased for span in one.alone)))
        if inside >= max(_LEAST_SECONDS, _LEAST_SHARE * seconds(settled)) and (own := _rounded(common(spans, new))):
            number = erased[shared.index(max(shared))].speaker
            seen = _rounded(common(faces.get(speaker, []), new))
            more.append(ErasedSpeaker(number, own, common(crossed, own), seen, entry.identity))
    return more or [ErasedSpeaker(0, [], recording=entry.identity)]


def _timeline(rows: Turns | Tracks, margin: float = 0.0) -> Timeline:
    return rounded_timeline(rows.start.tolist(), rows.end.tolist(), rows.speaker.tolist(), margin)


def _rounded(spans: Iterable[tuple[float, float]]) -> Intervals:
    return united((round(start, 3), round(end, 3)) for start, end in spans)
