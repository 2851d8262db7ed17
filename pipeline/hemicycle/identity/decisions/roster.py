"""What is known of people once the log's facts have been applied in order."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace

from hemicycle.errors import UsageError
from hemicycle.identity.decisions.facts import (
    ALWAYS,
    Apart,
    Cleared,
    Disputed,
    Fact,
    Identity,
    Merged,
    Named,
    Party,
    Role,
    name_key,
)
from hemicycle.identity.register.members import Member, Register


@dataclass
class Person:
    """The dictionaries are by session. What a user gave is held apart from what lists and records gave, and wins."""

    identity: Identity | None = None
    parties: dict[str, str] = field(default_factory=dict)
    listed_parties: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    listed_roles: dict[str, str] = field(default_factory=dict)
    apart_from: set[int] = field(default_factory=set)
    refused: set[Identity] = field(default_factory=set)  # names that a user took off

    def party_in(self, days: Mapping[str, date | None]) -> Callable[[str], str | None]:
        """For a session: as given for it; else as in the last session before it, or else the first after."""
        given = {session: party for session, party in (self.listed_parties | self.parties).items() if party}
        parties = set(given.values())
        dated = sorted((day, party) for session, party in given.items() if (day := days.get(session)))

        def party(session: str) -> str | None:
            own = self.parties.get(session, self.parties.get(ALWAYS, self.listed_parties.get(session)))
            if own is not None:
                return own or None
            if len(parties) <= 1:
                return next(iter(parties), None)
            if not (today := days.get(session)) or not dated:
                return None
            return dated[max(bisect_right(dated, today, key=lambda pair: pair[0]) - 1, 0)][1]

        return party

    def party_beside(self, member: Member, session: str, day: date | None, register: Register) -> str | None:
        """The register's party for a session, or None where the user's or a list's word goes before it."""
        if session in self.parties or ALWAYS in self.parties:
            return None
        is_dated = any(term.since or term.until for term in member.terms)
        return member.party_on(day) if is_dated or self.listed_parties.get(session) not in register.parties else None

    def role_in(self, session: str) -> str | None:
        return self.roles.get(session, self.listed_roles.get(session)) or None


@dataclass
class Roster:
    """People of whom nothing has been said are not in it."""

    people: dict[int, Person] = field(default_factory=dict)
    merged: dict[int, int] = field(default_factory=dict)  # each id that was given up, and the one that took over
    forgotten: set[int] = field(default_factory=set)
    disputes: dict[tuple[str, int, str], Disputed] = field(default_factory=dict)  # by session, speaker and name
    register: Register = field(default_factory=Register, compare=False)
    _index: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set), compare=False, repr=False)
    _members: dict[tuple[str, str | None], Member | None] = field(default_factory=dict, compare=False, repr=False)

    def resolve(self, person: int) -> int:
        return self.merged.get(person, person)

    def ids_of(self, people: Collection[int]) -> set[int]:
        """These ids, and those that were merged into them."""
        return {*people, *(other for other, kept in self.merged.items() if kept in people)}

    def identity(self, person: int | None) -> Identity | None:
        return self.people[person].identity if person in self.people else None

    def member(self, identity: Identity | None) -> Member | None:
        if not (identity and self.register):
            return None
        if (given := (identity.name, identity.official_id)) not in self._members:
            self._members[given] = self.register.find(*given)
        return self._members[given]

    def canonical(self, identity: Identity) -> Identity:
        """With the register's spelling and official id, if it is one member's."""
        if not (member := self.member(identity)):
            return identity
        return replace(identity, name=member.name, official_id=member.official_id or identity.official_id)

    def label(self, person: int) -> str:
        """The person in words, such as "Member 1 (person 7)"."""
        if person in self.forgotten:
            return "someone who was forgotten"
        known = self.identity(self.resolve(person))
        return f"{known.name} (person {self.resolve(person)})" if known else f"person {self.resolve(person)}"

    def with_official_id(self, official_id: str) -> int | None:
        return min(self._index[f"id {official_id}"], default=None)

    def bearers(self, name: str, official_id: str | None = None) -> list[int]:
        """The people whom this may mean. A known official id decides; otherwise they are all of that name."""
        if member := self.member(Identity(name, "user", None, official_id)):
            name, official_id = member.name, member.official_id or official_id
        if official_id and (same := self.with_official_id(official_id)):
            return [same]
        namesakes = sorted(self._index[f"name {name_key(name)}"])
        return [one for one in namesakes if not (official_id and (known := self.identity(one)) and known.official_id)]

    def find(self, name: str, official_id: str | None = None) -> int | None:
        """The only one of the `bearers`, if there is any. Raises if there are several."""
        if len(possible := self.bearers(name, official_id)) > 1:
            raise UsageError(f"People {possible[0]} and {possible[1]} are both {name}; give an official id")
        return next(iter(possible), None)

    def are_apart(self, first: int, second: int) -> bool:
        pairs = ((first, second), (second, first))
        return any(a in self.people and b in map(self.resolve, self.people[a].apart_from) for a, b in pairs)

    def refuses(self, person: int, identity: Identity) -> bool:
        return person in self.people and any(map(self.canonical(identity).is_same, self.people[person].refused))

    def apply(self, fact: Fact) -> None:
        if isinstance(fact, Named) and self._repeats(fact):
            return
        if isinstance(fact, Disputed):
            fact = replace(fact, identity=self.canonical(fact.identity))
            self.disputes[fact.session, fact.speaker, fact.identity.key] = fact
            return
        record = self.people.setdefault(person := self.resolve(fact.person), Person())
        match fact:
            case Named():
                new = self.canonical(fact.identity)
                old = record.identity or new
                first, second = (new, old) if new.source == "user" else (old, new)
                # A member's id would turn another name back into theirs.
                self._identify(
                    person,
                    first if self.member(second) and not first.is_same(second) else first.with_id(second.official_id),
                )
            case Cleared():
                record.refused.update([record.identity] if record.identity else [])
                record.listed_parties.clear()  # they came with the name
                record.listed_roles.clear()
                self._identify(person, None)
            case Party():
                if fact.by_user and fact.session == ALWAYS:
                    record.parties.clear()
                (record.parties if fact.by_user else record.listed_parties)[fact.session] = fact.party
            case Role():
                (record.roles if fact.by_user else record.listed_roles)[fact.session] = fact.role
            case Apart():
                record.apart_from.add(fact.other)
            case Merged() if self.resolve(fact.other) != person:
                self._merge(person, self.resolve(fact.other))

    def _repeats(self, fact: Named) -> bool:
        """Apply a name that the person has already, if that is all it says. Lists give it for every session."""
        record, new = self.people.get(fact.person), self.canonical(fact.identity) if self.register else fact.identity
        if not (record and (old := record.identity) and old.name == new.name and old.official_id == new.official_id):
            return False
        if new.source == "user":
            record.identity = new
        return True

    def _identify(self, person: int, identity: Identity | None) -> None:
        for known, update in ((self.identity(person), set.discard), (identity, set.add)):
            if known:
                update(self._index[known.key], person)
                update(self._index[f"name {name_key(known.name)}"], person)
        self.people[person].identity = identity

    def _merge(self, kept: int, other: int) -> None:
        record, given_up = self.people[kept], self.people.setdefault(other, Person())
        if known := given_up.identity:
            self._identify(other, None)
            self._identify(kept, (record.identity or known).with_id(known.official_id))
        del self.people[other]
        self.merged = {old: kept if new == other else new for old, new in self.merged.items()} | {other: kept}
        for name in ("parties", "listed_parties", "roles", "listed_roles", "apart_from", "refused"):
            setattr(record, name, getattr(given_up, name) | getattr(record, name))
        record.apart_from = {rival for rival in record.apart_from if self.resolve(rival) != kept}
