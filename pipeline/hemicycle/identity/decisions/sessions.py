"""Reading what a session's replay starts from, and replaying it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.part import Part
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import FOUND_TURNS
from hemicycle.core.intervals import Intervals, Timeline, by_speaker, seconds, shared_seconds
from hemicycle.core.time_maps import UNCHANGED, carried, covered
from hemicycle.identity.decisions.claims import Claim
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.matching import SoundUnlike, successors
from hemicycle.identity.decisions.replay import Replay, ReplayedTurn, timeline_of
from hemicycle.identity.decisions.state import Link, SessionLinks, read_links, voice_model_of

FRAME_SECONDS = 0.05  # so that a track's first and last frames lie inside its span


@dataclass(frozen=True)
class Replayed:
    replay: Replay
    links: dict[int, int]  # by speaker as found, their person by voice
    earlier: SessionLinks | None
    labels: str  # a digest of the turns as found


class StoredPart:
    """The sessions of one part of the archive. Each file is read once."""

    def __init__(self, archive: Archive, name: str) -> None:
        self.archive, self.name, self.part = archive, name, Part(archive, name)

    def earlier(self, entry: Entry) -> SessionLinks | None:
        """The session as last linked. Without that record, the `speakers` table stands in."""
        if raw := self._links.get(entry.session):
            return msgspec.json.decode(raw, type=SessionLinks)
        rows = [row for row in self.part.rows("speakers", entry.session).to_pylist() if row["linked_by"]]
        if not rows:
            return None
        found, seen = timeline_of(self.found(entry.session)), self.seen(entry.session)
        people = {row["speaker"]: row["person"] for row in rows}
        links = [Link(one, people.get(one), spans, seen.get(one, [])) for one, spans in found.items()]
        return SessionLinks(entry.identity, digest(*found.items()), links, voice_model_of(self.archive), max(people))

    def found(self, session: str) -> list[ReplayedTurn]:
        """The turns before any correction. Format 1 kept only the corrected ones."""
        return self.turns(session, FOUND_TURNS) or self.turns(session)

    def turns(self, session: str, table: str = "turns") -> list[ReplayedTurn]:
        return list(
            map(ReplayedTurn, *self.part.rows(table, session).select(ReplayedTurn._fields).to_pydict().values())
        )

    def seen(self, session: str) -> Timeline:
        """By speaker, when their face is on screen."""
        tracks = self.part.rows("tracks", session).select(["start", "end", "speaker"]).to_pydict()
        return rounded_timeline(tracks["start"], tracks["end"], tracks["speaker"], FRAME_SECONDS)

    def replay(
        self,
        entry: Entry,
        log: Log,
        unlike: Callable[[Part, str], SoundUnlike],
        is_finished: bool = True,
        unsaved: Sequence[Claim] = (),
    ) -> Replayed:
        """A session that is between labels is replayed on the turns that it had when it was last linked."""
        earlier = self.earlier(entry)
        links, scope = links_within(earlier, entry)
        turns = (
            self.found(entry.session)
            if is_finished
            else [ReplayedTurn(*s, one.speaker) for one in links for s in one.spans]
        )
        replay = Replay(turns)
        labels, candidates = digest(*replay.found.items()), [(one.person, one.spans) for one in links if one.person]
        if is_same := bool(links and earlier and earlier.labels == labels):
            people = {one.speaker: one.person for one in links if one.person}
        else:
            people = _apart_if_at_once(successors(candidates, replay.found, scope), replay.found)
        replay.known = {speaker: (person, "voice") for speaker, person in people.items()}
        replay.highest = max(replay.highest, earlier.highest if earlier else 0)
        replay.apply([*log.claims(entry), *unsaved], are_unlike := unlike(self.part, entry.session))
        for speaker in () if is_same else _strangers(replay, are_unlike):
            del people[speaker], replay.known[speaker]
        if not is_same and replay.uncorrected != replay.found:  # what is left of a speaker may be someone known
            rest = {one: spans for one, spans in replay.uncorrected.items() if one not in replay.known}
            people |= (more := successors(candidates, rest, scope))
            replay.known |= {speaker: (person, "voice") for speaker, person in more.items()}
        replay.erase(log.erased(entry), log.roster.forgotten)
        return Replayed(replay, people, earlier, labels)

    @cached_property
    def _links(self) -> dict[str, msgspec.Raw]:
        return read_links(self.archive, self.name)


def links_within(earlier: SessionLinks | None, entry: Entry) -> tuple[list[Link], Intervals]:
    """The earlier speakers where the present recording has the same sound, and that scope; empty for everywhere."""
    same = entry.shared_with(earlier.recording) if earlier else []
    if not earlier or same == UNCHANGED:
        return (earlier.links if earlier else []), []
    cut = (Link(one.speaker, one.person, carried(one.spans, same), carried(one.seen, same)) for one in earlier.links)
    return [one for one in cut if one.spans], covered(same)


def rounded_timeline(
    starts: Sequence[float], ends: Sequence[float], speakers: Sequence[int | None], margin: float = 0.0
) -> Timeline:
    """Of rows that are given as columns, each widened on both sides, in whole milliseconds."""
    rows = zip(starts, ends, speakers, strict=True)
    return by_speaker((round(start - margin, 3), round(end + margin, 3), speaker) for start, end, speaker in rows)


def talking_at_once(timeline: Timeline) -> list[tuple[int, int]]:
    """The pairs of speakers who share some time."""
    numbers, spans = list(timeline), list(timeline.values())
    return [(numbers[i], numbers[j]) for i, j in np.argwhere(np.triu(shared_seconds(spans, spans), 1))]


def _strangers(replay: Replay, unlike: SoundUnlike) -> list[int]:
    """Speakers who inherited the person of a speaker whom a user named, and who are plainly another voice."""
    named = {person: speaker for speaker, (person, basis) in replay.known.items() if basis == "user"}
    by_voice = ((speaker, person) for speaker, (person, basis) in replay.known.items() if basis == "voice")
    return [speaker for speaker, person in by_voice if person in named and unlike(speaker, named[person])]


def _apart_if_at_once(people: dict[int, int], timeline: Timeline) -> dict[int, int]:
    """Of two speakers of one person who now talk at once, the shorter is linked anew."""
    for pair in talking_at_once(timeline) if people else ():
        if pair[0] in people and people[pair[0]] == people.get(pair[1]):
            del people[min(pair, key=lambda speaker: seconds(timeline[speaker]))]
    return people
