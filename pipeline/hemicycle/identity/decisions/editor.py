"""The rules of naming: what it means to name, merge, detach and clear, for a user and for an automatic source."""

from collections import defaultdict
from typing import Literal

from hemicycle.core.intervals import Interval
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.draft import Draft
from hemicycle.identity.decisions.facts import ALWAYS, Apart, Cleared, Disputed, Identity, Merged, Named, Party, Role

Verdict = Literal["named", "overruled", "conflict"]
"""A proposed name was given; or it yields to a user's decision or an erasure; or another source says otherwise."""


class UnknownPerson(UsageError):
    """An id or a name that fits nobody."""


def two_people(number: str, by_id: str, by_official_id: str) -> UsageError:
    return UsageError(
        f"{number} fits two people: it is the id of {by_id}, and the official id of {by_official_id}. "
        f"Give the name, or write person:{number} or official:{number}"
    )


class Editor(Draft):
    def person(self, who: str | int) -> int:
        """The person with this id; or, for text, with this id, official id or name. Text that fits two is refused."""
        text = str(who)
        by_id = self.roster.resolve(int(text)) if text.isdecimal() else None
        if by_id in self.roster.forgotten or not (self.speakers_of.get(by_id) or self.roster.identity(by_id)):
            by_id = None
        official = self.roster.with_official_id(text) if isinstance(who, str) else None
        if by_id and official and by_id != official:
            raise two_people(text, self.roster.label(by_id), self.roster.label(official))
        kind, _, rest = text.partition(":")
        if kind == "person" and rest.isdecimal():
            return self.person(int(rest))
        found = (
            self.roster.with_official_id(rest) if kind == "official" else by_id or self.roster.find(text) or official
        )
        if found is None:
            raise UnknownPerson(f"There is no person {text!r}; `hemicycle name ARCHIVE` lists them")
        return found

    def name_person(self, person: int, identity: Identity) -> int:
        """Name or rename a person. Another person's name makes the two one. Returns the id that is left."""
        namesake = self.roster.find(identity.name, identity.official_id)
        if namesake is not None and namesake != person:
            person = self.merge(namesake, person)
        self.state(Named(person, identity))
        self._pin_longest(person)
        return person

    def name_speaker(self, speaker: Speaker, identity: Identity, pointed_at: Interval | None = None) -> int:
        """A nameless person takes the name in every session. From a named one, only this speaker leaves."""
        current = self.owner(speaker)
        known, target = self.roster.identity(current), self.roster.find(identity.name, identity.official_id)
        if target is None and known and known.source == "user" and len(self.speakers_of[current]) == 1:
            self.state(Cleared(current))  # the user is correcting their own entry
        person = self._adopt(current, identity) or target or self.new_id()
        self.state(Named(person, identity))
        self.assign(speaker, person, pointed_at)
        return person

    def propose(self, speaker: Speaker, identity: Identity) -> Verdict:
        """Name a speaker on the word of an automatic source. A conflict is noted, and changes no name."""
        self.timeline(speaker[0])
        if self.basis[speaker] == "forgotten" or self.roster.refuses(current := self.owner(speaker), identity):
            return "overruled"
        if len(bearers := self.roster.bearers(identity.name, identity.official_id)) > 1:
            if current not in bearers:
                self.state(Disputed(current, *speaker, identity))
            return "named" if current in bearers else "conflict"
        known, person, basis = self.roster.identity(current), self._adopt(current, identity), self.basis[speaker]
        if person is None:
            if basis == "user" or (known and known.source == "user"):
                return "overruled"
            person = self.roster.find(identity.name, identity.official_id)
            # A portrait matched this speaker's own face. A name that the roster lacks may be the clips', respelt.
            is_recognised = known and (known.source == "portraits" or (known.source == "clips" and person is None))
            holders = [one for one in self.in_session(person, speaker[0]) if person and self.basis[one] != "voice"]
            if (
                basis not in ("voice", identity.source)
                or is_recognised
                or any(self.talk_at_once(speaker, one) for one in holders)
            ):
                self.state(Disputed(current, *speaker, identity))
                return "conflict"
            person = person or self.new_id()
        self.state(Named(person, identity))
        if basis in ("voice", identity.source):
            self.claim(speaker, person, identity.source)
        return "named"

    def name_recognised(self, person: int, identity: Identity) -> bool:
        """Name a whole person whom reference clips or a portrait match. Returns whether they now have the name."""
        person = self.roster.resolve(person)
        if len(bearers := self.roster.bearers(identity.name, identity.official_id)) > 1:
            return person in bearers
        if not self.roster.refuses(person, identity) and (named := self._adopt(person, identity)):
            self.state(Named(named, identity))
            return True
        known, own = self.roster.identity(person), self.speakers_of[person]
        if own and known and known.source != "user":
            self.state(Disputed(person, *max(own, key=own.__getitem__), identity))
        return False

    def assign(self, speaker: Speaker, person: int, pointed_at: Interval | None = None) -> None:
        """Move one speaker to a person, on the user's word."""
        self.owner(speaker)
        for other in self.in_session(person, speaker[0]):
            if other != speaker and self.basis[other] != "user" and self.talk_at_once(speaker, other):
                self.claim(other, person, "user")  # linking by voice would never make these two one person
        self.claim(speaker, person, "user", pointed_at)

    def person_named(self, identity: Identity) -> int:
        """The person with this name, who is made if there is none."""
        person = self.roster.find(identity.name, identity.official_id) or self.new_id()
        self.state(Named(person, identity))
        return person

    def person_for(self, who: Identity | int | None) -> int:
        """By name, by id, or else a new and nameless one."""
        if who is None:
            return self.new_id()
        return self.person_named(who) if isinstance(who, Identity) else self.person(who)

    def merge(self, kept: int, other: int) -> int:
        """Returns the id that is left."""
        if kept == other:
            raise UsageError(f"Both are person {kept}")
        self._pin_longest(kept)
        self._pin_longest(other)
        for first, second in self._meetings(kept, other):
            if self.talk_at_once(first, second):
                self.claim(first, kept, "user")
                self.claim(second, other, "user")
        return self._merge(kept, other)

    def join_namesakes(self, kept: int, other: int) -> int | None:
        """Merge two people of one name, unless they talk at once or were kept apart. Returns the id that is left."""
        at_once = any(self.talk_at_once(first, second) for first, second in self._meetings(kept, other))
        return None if at_once or self.roster.are_apart(kept, other) else self._merge(kept, other)

    def detach(self, speaker: Speaker) -> int:
        """Returns the speaker's new person."""
        former = self.owner(speaker)
        if len(self.speakers_of[former]) == 1 and not self.roster.identity(former):
            raise UsageError(f"Speaker {speaker[1]} of {speaker[0]} is the only speaker of person {former} already")
        self.state(Apart(person := self.new_id(), former))
        self.assign(speaker, person)
        return person

    def clear(self, person: int) -> None:
        self.state(Cleared(person))

    def set_party(self, person: int, party: str | None, session: str | None = None) -> None:
        """In one session, or in all. None is no party."""
        self.state(Party(person, session or ALWAYS, party or "", self.source == "user"))

    def set_role(self, person: int, session: str, role: str | None) -> None:
        self.state(Role(person, session, role or "", self.source == "user"))

    def _adopt(self, person: int, identity: Identity) -> int | None:
        """Let a whole person take a name, unless that goes against what is known. Returns their id from now on."""
        namesake = self.roster.find(identity.name, identity.official_id)
        if namesake == person:
            return person
        if self.roster.identity(person):
            return None
        return person if namesake is None else self.join_namesakes(namesake, person)

    def _merge(self, kept: int, other: int) -> int:
        name = self.roster.identity(kept)
        if is_unheard := not self.speakers_of[kept]:  # known only by name so far: keep the id that the tables have
            kept, other = other, kept
        self.state(Merged(kept, other))
        if is_unheard and name:
            self.state(Named(kept, name))
        moved = self.speakers_of.pop(other, {})
        self.speakers_of[kept] |= moved
        self.person_of |= dict.fromkeys(moved, kept)
        return kept

    def _pin_longest(self, person: int) -> None:
        """Claim one speaker, so that a decision about a person has a place in a recording whatever links change."""
        own = {one: spoken for one, spoken in self.speakers_of[person].items() if one[0] in self.finished}
        if own and not any(self.basis[speaker] == "user" for speaker in own):
            self.claim(max(own, key=own.__getitem__), person, "user")

    def _meetings(self, first: int, second: int) -> list[tuple[Speaker, Speaker]]:
        """The pairs of their speakers that share a session."""
        by_session: dict[str, list[Speaker]] = defaultdict(list)
        for speaker in self.speakers_of[second]:
            if speaker[0] in self.finished:
                by_session[speaker[0]].append(speaker)
        return [(one, other) for one in self.speakers_of[first] for other in by_session.get(one[0], ())]
