"""Whose name a line of text gives.

A name caption begins with the name, perhaps after titles or a party. Topic lines and announcements, such as "Question
by ..." or "Next: ...", do not, and so name nobody.
"""

import re
from collections.abc import Mapping
from datetime import date

from hemicycle.core.names import fold, is_particle, is_title, name_words, without_an_accented_letter
from hemicycle.identity.register.members import Member, Register

_SEPARATORS = re.compile(r"[,;:()\[\]|/\u2013\u2014\u2022]|\s[-\u00b7]\s")
_LOGO = re.compile(r"^[\W\d]+")  # what an emblem or a number beside the name is read as
_SMALL_L = re.compile(r"(?<=\b[A-Z])I(?=[a-z])")  # many typefaces draw l and I alike
_ABBREVIATION = re.compile(r"[A-Z][A-Za-z]?[A-Z]{0,3}")
# An office, or a party that cannot be a word. Ng is a family name.
_SUFFIX = re.compile(r"(?!NG$)[B-DF-HJ-NP-TV-XZ]{2,}|MEP|MLA|Md[BL]|MdEP")
_ACCENT_ODDS = 4  # the recogniser drops an accent far more often than it invents one


class CaptionReader:
    def __init__(self, register: Register) -> None:
        self._register = register
        parties = sorted(map(fold, register.parties), key=len, reverse=True)
        self._parties = [party for party in parties if party]

    def members_in(self, text: str, day: date | None) -> list[Member]:
        """None, one, or the namesakes whom neither the day nor a party in the text tells apart."""
        fields = [field for field in _fields(text) if fold(field) not in self._parties]
        if not fields:
            return []
        spellings = [", ".join(fields[:2]), fields[0], self._less_party(fields[0])]
        for misread in (False, True):
            for spelling in dict.fromkeys(spellings):
                if found := self._register.named(spelling, day, misread=misread):
                    words = f" {fold(text)} "
                    return [one for one in found if f" {fold(one.party_on(day) or '?')} " in words] or found
        return []

    def _less_party(self, field: str) -> str:
        words = fold(field)
        for party in self._parties:
            if (rest := words.removeprefix(f"{party} ").removesuffix(f" {party}")) != words:
                return rest
        name, _, last = field.rpartition(" ")
        return (
            name if " " in name and not name.isupper() and last.isupper() and _ABBREVIATION.fullmatch(last) else field
        )


def likely_name(text: str) -> str | None:
    """The start of a line, if it is written as names are. A family name in capitals is put last, in ordinary case."""
    fields = _fields(_SMALL_L.sub("l", text))
    if len(fields) > 1 and len(fields[0].split()) == 1 and re.match(r"[^,(:|]+,", text):
        fields[0] = f"{fields[1]} {fields[0]}"
    words = fields[0].split() if fields else []
    while len(words) > 2 and is_title(words[0]):
        del words[0]
    while len(words) > 2 and _SUFFIX.fullmatch(words[-1]):
        del words[-1]
    proper = [word for word in words if not is_particle(word)]
    if not 2 <= len(proper) <= 4 or not proper[0][0].isalpha() or any(word[0].islower() for word in proper):
        return None
    capitals = [word for word in words if word.isupper() and len(word.strip(".")) > 1]
    if words[0] in capitals:
        words = [word for word in words if word not in capitals] + capitals
    return " ".join(word.title() if word in capitals else word for word in words)


def best_spellings(readings: Mapping[str, int]) -> dict[str, str]:
    """For each reading of a name, with its count, the likeliest of those that differ only in accented letters."""

    def weight(name: str) -> int:
        return readings[name] * int(_ACCENT_ODDS ** sum(letter.isalpha() and not letter.isascii() for letter in name))

    best: dict[frozenset[str], str] = {}
    for name in sorted(readings, key=weight, reverse=True):
        chosen = best.setdefault(frozenset(name_words(name)), name)
        for words in without_an_accented_letter(name):
            best.setdefault(frozenset(words), chosen)
    return {name: best[frozenset(name_words(name))] for name in readings}


def _fields(text: str) -> list[str]:
    fields = (field.strip() for field in _SEPARATORS.split(_LOGO.sub("", text)))
    return [field for field in fields if fold(field) and not all(map(is_title, field.split()))]
