"""Members, and finding one by name or id."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from msgspec import Struct

from hemicycle.core.names import NameIndex, name_words


class Term(Struct, frozen=True, omit_defaults=True):
    """One row of the register. Both days are included, and None leaves that end open."""

    name: str
    party: str | None = None
    since: date | None = None
    until: date | None = None
    extra: dict[str, str] = {}

    def covers(self, day: date) -> bool:
        return (self.since or date.min) <= day <= (self.until or date.max)


class Member(Struct, frozen=True):
    official_id: str | None
    terms: list[Term]  # by their first day

    @property
    def name(self) -> str:
        return self.terms[-1].name

    def term_on(self, day: date | None) -> Term | None:
        """Of those that cover the day, the one that began last."""
        return next((term for term in reversed(self.terms) if day and term.covers(day)), None)

    def party_on(self, day: date | None) -> str | None:
        """For an unknown day, the party only if there has never been another."""
        if day:
            return term.party if (term := self.term_on(day)) else None
        parties = {term.party for term in self.terms}
        return parties.pop() if len(parties) == 1 else None

    def extra_on(self, day: date | None) -> dict[str, str]:
        """That day's columns. For a day that no row covers, those on which all rows agree."""
        if term := self.term_on(day):
            return term.extra
        return dict(set.intersection(*(set(term.extra.items()) for term in self.terms)))


class Register:
    def __init__(self, members: Iterable[Member] = ()) -> None:
        self.members = list(members)

    def __bool__(self) -> bool:
        return bool(self.members)

    def with_id(self, official_id: str) -> Member | None:
        return self._by_id.get(id_key(official_id))

    def named(self, name: str, day: date | None = None, shortened: bool = True, misread: bool = False) -> list[Member]:
        """Those whom a name may mean. Of namesakes, those who sat on the day, if any did."""
        found = self._by_name.find(name, shortened, misread)
        return [member for member in found if member.term_on(day)] or found

    def find(self, name: str, official_id: str | None = None, day: date | None = None) -> Member | None:
        """A known official id decides, unless the name is wholly another member's. Else the name must be one member's.

        An unknown id in the register's own form is a namesake's. One in another form, as a corpus gives, is ignored.
        """
        if official_id and (member := self.with_id(official_id)):
            is_like = any(set(name_words(name)) & set(name_words(term.name)) for term in member.terms)
            others = [] if is_like else self.named(name, day, shortened=False)
            return others[0] if len(others) == 1 else member
        found = [member for member in self.named(name, day) if not _are_rival_ids(official_id, member.official_id)]
        return found[0] if len(found) == 1 else None

    def with_family_name(self, label: str) -> Member | None:
        """The only member with these family names, unless the label may be someone's whole name."""
        return None if self.named(label) else self._by_name.with_family_name(label)

    @cached_property
    def parties(self) -> set[str]:
        return {term.party for member in self.members for term in member.terms if term.party}

    @cached_property
    def _by_id(self) -> dict[str, Member]:
        return {id_key(member.official_id): member for member in self.members if member.official_id}

    @cached_property
    def _by_name(self) -> NameIndex[Member]:
        return NameIndex((name, member) for member in self.members for name in {term.name for term in member.terms})


def _are_rival_ids(first: str | None, second: str | None) -> bool:
    forms = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", one)) for one in (first or "", second or "")}
    return bool(first) and len(forms) == 1


def id_key(official_id: str) -> str:
    """Spreadsheets drop the zeros that lead a number."""
    return official_id.lstrip("0") if official_id.isdecimal() else official_id.casefold()
