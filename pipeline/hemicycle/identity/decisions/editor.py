"""Turning what a user, a speaker list or a reference clip says into changes to the roster, and claims."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from hemicycle.core.intervals import Interval, Intervals, Timeline, common, seconds, united
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Basis, Claim, claim_on, with_correction, with_speaker
from hemicycle.identity.decisions.roster import Identity, Roster
from hemicycle.identity.linking.groups import Speaker


class Editor:
    """Changes `roster` and fills `decisions`, in memory."""

    def __init__(
        self,
        roster: Roster,
        speakers: Iterable[tuple[Speaker, int | None, Basis, float]],
        timeline: Callable[[str], Timeline],
        stored_decisions: Callable[[str], list[Claim]],
    ) -> None:
        self.roster, self.timeline, self._stored_decisions = roster, timeline, stored_decisions
        self.decisions: dict[str, list[Claim]] = {}  # all the claims of each session that has new ones
        self.person_of: dict[Speaker, int | None] = {}
        self.basis: dict[Speaker, Basis] = {}
        self.speakers_of: dict[int | None, dict[Speaker, float]] = defaultdict(dict)  # with their seconds
        for speaker, person, basis, spoken in speakers:
            self.person_of[speaker], self.basis[speaker], self.speakers_of[person][speaker] = person, basis, spoken

    def person(self, text: str) -> int:
        """By id or by name."""
        found = self.roster.resolve(int(text)) if text.isdecimal() else self.roster.find(text)
        if found is None or not (self.speakers_of[found] or self.roster.identity(found)):
            raise UsageError(f"There is no person {text!r}; `hemicycle name ARCHIVE` lists them")
        return found

    def name_person(self, person: int, identity: Identity) -> int:
        """Giving someone another person's name makes the two one. Returns the id that is left."""
        namesake = self.roster.find(identity.name, identity.official_id)
        if namesake is not None and namesake != person:
            person = self.merge(namesake, person)
        self._name(person, identity)
        self._pin_longest(person)
        return person

    def name_speaker(self, speaker: Speaker, identity: Identity, pointed_at: Interval | None = None) -> int:
        """A nameless person takes the name in every session. From a named one, only this speaker leaves."""
        current = self.owner(speaker)
        known, target = self.roster.identity(current), self.roster.find(identity.name, identity.official_id)
        if target is None and known and known.source == "user" and len(self.speakers_of[current]) == 1:
            self.roster.identify(current, None)  # second thoughts
        person = self._adopt(current, identity) or target or self.roster.new_id()
        self._name(person, identity)
        self.assign(speaker, person, pointed_at)
        return person

    def name_listed(self, speaker: Speaker, identity: Identity) -> bool:
        """The same on a list's word, which yields to a user's. Returns whether the speaker now has the name."""
        if (current := self.person_of[speaker]) is None:
            return False
        known, person = self.roster.identity(current), self._adopt(current, identity)
        if person is None:
            person = self.roster.find(identity.name, identity.official_id)
            # A name that the roster lacks may be just another spelling of the one on the reference clips.
            is_vouched_for = known and (known.source == "user" or (known.source == "clips" and person is None))
            others = [one for one in self._in_session(person, speaker[0]) if person and self.basis[one] != "voice"]
            if (
                self.basis[speaker] == "user"
                or is_vouched_for
                or any(self._talk_at_once(speaker, one) for one in others)
            ):
                return False
            person = person or self.roster.new_id()
        self._name(person, identity)
        if self.basis[speaker] != "user":
            self._claim(speaker, person, "list")
        return True

    def name_heard(self, person: int, identity: Identity) -> bool:
        """For reference clips that sound like a person. Returns whether the person now has the name."""
        if named := self._adopt(self.roster.resolve(person), identity):
            self._name(named, identity)
        return named is not None

    def assign(self, speaker: Speaker, person: int, pointed_at: Interval | None = None) -> None:
        self.owner(speaker)
        self._claim(speaker, person, "user", pointed_at)

    def reassign(self, session: str, start: float, end: float, who: Identity | int) -> int:
        """Give a stretch to a person, whoever was found to speak in it."""
        erased = united(span for claim in self._claims(session) if claim.person is None for span in claim.spans)
        if seconds(common(erased, [(start, end)])) > (end - start) / 2:
            raise Forgotten(f"That stretch of {session} is of someone whom this archive was told to forget")
        person = self.person_named(who) if isinstance(who, Identity) else who
        correction = Claim(person, "user", [(start, end)], exact=True)
        self.decisions[session] = with_correction(self._claims(session), correction)
        return person

    def person_named(self, identity: Identity) -> int:
        person = self.roster.find(identity.name, identity.official_id) or self.roster.new_id()
        self._name(person, identity)
        return person

    def merge(self, kept: int, other: int) -> int:
        if kept == other:
            raise UsageError(f"Both are person {kept}")
        self._pin_longest(kept)
        self._pin_longest(other)
        for first, second in self._meetings(kept, other):
            if self._talk_at_once(first, second):  # linking would part them again
                self.assign(first, kept)
                self.assign(second, other)
        return self._merge(kept, other)

    def detach(self, speaker: Speaker) -> int:
        former = self.owner(speaker)
        if len(self.speakers_of[former]) == 1 and not self.roster.identity(former):
            raise UsageError(f"Speaker {speaker[1]} of {speaker[0]} is the only speaker of person {former} already")
        person = self.roster.new_id()
        self.roster.record(person).apart_from.append(former)
        self.assign(speaker, person)
        return person

    def clear(self, person: int) -> None:
        self.roster.identify(person, None)
        self.roster.record(person).listed_parties.clear()  # they came with the name

    def forget(self, person: int, unlabelled: Mapping[str, list[Intervals]]) -> None:
        """`unlabelled` has the times of their speakers in the sessions that are waiting for new labels."""
        for speaker in list(self.speakers_of[person]):
            self._claim(speaker, None, "forgotten")
        for session, speakers in unlabelled.items():
            self.decisions[session] = self._claims(session) + [Claim(None, "forgotten", spans) for spans in speakers]
        for session in self.decisions:
            self.decisions[session] = [claim for claim in self._claims(session) if claim.person != person]

    def owner(self, speaker: Speaker) -> int:
        if (person := self.person_of[speaker]) is None:
            raise Forgotten(f"Speaker {speaker[1]} of {speaker[0]} is someone whom this archive was told to forget")
        return person

    def _adopt(self, person: int, identity: Identity) -> int | None:
        """Let a whole person take a name, unless that goes against what is known. Returns their id from now on."""
        namesake = self.roster.find(identity.name, identity.official_id)
        if namesake == person:
            return person
        if self.roster.identity(person):
            return None
        if namesake is None:
            return person
        at_once = any(self._talk_at_once(first, second) for first, second in self._meetings(namesake, person))
        return None if at_once or self.roster.are_apart(namesake, person) else self._merge(namesake, person)

    def _name(self, person: int, identity: Identity) -> None:
        """Only a user changes a name that is there."""
        old = self.roster.identity(person) or identity
        first, second = (identity, old) if identity.source == "user" else (old, identity)
        self.roster.identify(person, first.with_id(second.official_id))

    def _merge(self, kept: int, other: int) -> int:
        if not self.speakers_of[kept]:  # known only by name so far: keep the id that the tables have
            kept, other = other, kept
            self.roster.identify(kept, self.roster.identity(other) or self.roster.identity(kept))
        self.roster.merge(kept, other)
        moved = self.speakers_of.pop(other, {})
        self.speakers_of[kept] |= moved
        self.person_of |= dict.fromkeys(moved, kept)
        return kept

    def _pin_longest(self, person: int) -> None:
        """So that a decision about a person has a place in some recording, whatever becomes of the links."""
        own = self.speakers_of[person]
        if own and not any(self.basis[speaker] == "user" for speaker in own):
            self.assign(max(own, key=own.__getitem__), person)

    def _claim(self, speaker: Speaker, person: int | None, basis: Basis, pointed_at: Interval | None = None) -> None:
        session, number = speaker
        former, timeline = self.person_of[speaker], self.timeline(session)
        self.speakers_of[person][speaker] = self.speakers_of[former].pop(speaker)
        self.person_of[speaker], self.basis[speaker] = person, basis
        kept = united(
            span for other in self._in_session(former, session) if other != speaker for span in timeline[other[1]]
        )
        claim = replace(claim_on(timeline, number, person, basis), pointed_at=pointed_at)
        self.decisions[session] = with_speaker(self._claims(session), claim, former, kept)

    def _claims(self, session: str) -> list[Claim]:
        return self.roster.resolved(
            self.decisions[session] if session in self.decisions else self._stored_decisions(session)
        )

    def _in_session(self, person: int | None, session: str) -> list[Speaker]:
        return [(session, number) for number in self.timeline(session) if self.person_of[session, number] == person]

    def _meetings(self, first: int, second: int) -> list[tuple[Speaker, Speaker]]:
        """The pairs of their speakers that share a session."""
        by_session: dict[str, list[Speaker]] = defaultdict(list)
        for speaker in self.speakers_of[second]:
            by_session[speaker[0]].append(speaker)
        return [(one, other) for one in self.speakers_of[first] for other in by_session.get(one[0], ())]

    def _talk_at_once(self, first: Speaker, second: Speaker) -> bool:
        timeline = self.timeline(first[0])
        return bool(common(timeline[first[1]], timeline[second[1]]))


class Forgotten(UsageError):
    """A name for someone who was forgotten."""
