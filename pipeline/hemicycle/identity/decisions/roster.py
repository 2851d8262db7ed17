"""What users have said about people: names, parties, and who is or is not who."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Claim

Source = Literal["user", "list", "clips"]
ALWAYS = ""  # in place of a session, for a party that holds in all


class Identity(Struct, frozen=True):
    """A name as it was given."""

    name: str
    source: Source
    origin: str | None = None  # the file or folder, and the line
    official_id: str | None = None

    def with_id(self, official_id: str | None) -> "Identity":
        """Unless it has one."""
        return replace(self, official_id=self.official_id or official_id)

    @property
    def key(self) -> str:
        return f"id {self.official_id}" if self.official_id else f"name {name_key(self.name)}"


class Person(Struct, omit_defaults=True):
    identity: Identity | None = None
    parties: dict[str, str] = {}  # by session, from the user
    listed_parties: dict[str, str] = {}  # by session, from speaker lists
    apart_from: list[int] = []

    def party_in(self, days: Mapping[str, date | None]) -> Callable[[str], str | None]:
        """For a session: as given for it; else as in the last session before it, or else the first after."""
        given = self.listed_parties | self.parties
        parties = set(given.values())
        dated = sorted((day, party) for session, party in given.items() if (day := days.get(session)))

        def party(session: str) -> str | None:
            if own := self.parties.get(session) or self.parties.get(ALWAYS) or self.listed_parties.get(session):
                return own
            if len(parties) <= 1:
                return next(iter(parties), None)
            if not (today := days.get(session)) or not dated:
                return None
            return dated[max(bisect_right(dated, today, key=lambda pair: pair[0]) - 1, 0)][1]

        return party


class Roster(Struct, dict=True):
    """People of whom nothing has been said are not in it."""

    people: dict[int, Person] = {}
    merged: dict[int, int] = {}  # each id that was given up, and the one that took over
    highest_id: int = 0  # of those that it gave out itself

    def resolve(self, person: int) -> int:
        return self.merged.get(person, person)

    def resolved(self, claims: Iterable[Claim]) -> list[Claim]:
        return [replace(old, person=self.merged[old.person]) if old.person in self.merged else old for old in claims]

    def identity(self, person: int | None) -> Identity | None:
        return self.people[person].identity if person in self.people else None

    def record(self, person: int) -> Person:
        return self.people.setdefault(person, Person())

    def new_id(self) -> int:
        self.highest_id += 1
        return self.highest_id

    def identify(self, person: int, identity: Identity | None) -> None:
        if identity != self.identity(person):
            self.record(person).identity = identity
            vars(self).clear()  # the index

    def find(self, name: str, official_id: str | None = None) -> int | None:
        """The official id decides; without one, the name must be one person's."""
        if official_id and (same := self._index.get(("id", official_id))):
            return same[0][0]
        namesakes = self._index.get(("name", name_key(name)), [])
        possible = [person for person, known in namesakes if not (official_id and known.official_id)]
        if len(possible) > 1:
            raise UsageError(f"People {possible[0]} and {possible[1]} are both {name}; give an official id")
        return next(iter(possible), None)

    @cached_property
    def _index(self) -> dict[tuple[str, str | None], list[tuple[int, Identity]]]:
        index = defaultdict(list)
        for person, record in self.people.items():
            if known := record.identity:
                index["id", known.official_id].append((person, known))
                index["name", name_key(known.name)].append((person, known))
        return index

    def are_apart(self, first: int, second: int) -> bool:
        pairs = ((first, second), (second, first))
        return any(a in self.people and b in map(self.resolve, self.people[a].apart_from) for a, b in pairs)

    def merge(self, kept: int, other: int) -> None:
        record, given_up = self.record(kept), self.people.pop(other, Person())
        self.merged = {old: kept if new == other else new for old, new in self.merged.items()} | {other: kept}
        if given_up.identity:
            record.identity = (record.identity or given_up.identity).with_id(given_up.identity.official_id)
            vars(self).clear()
        record.parties = given_up.parties | record.parties
        record.listed_parties = given_up.listed_parties | record.listed_parties
        record.apart_from = [rival for rival in record.apart_from + given_up.apart_from if self.resolve(rival) != kept]


def tidy_name(text: str) -> str:
    """On one line, with accents composed and no control characters."""
    visible = "".join(letter for letter in text if letter.isspace() or unicodedata.category(letter) != "Cc")
    return " ".join(unicodedata.normalize("NFC", visible).split())


@cache
def name_key(name: str) -> str:
    """The same for "FAMILY, Given" and "Given Family"."""
    family, _, given = name.casefold().partition(",")
    return " ".join(f"{given} {family}".split())
