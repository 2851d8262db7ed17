"""Matching people's names, regardless of accents, case, order and titles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Generic, TypeVar

from anyascii import anyascii

T = TypeVar("T")
Words = tuple[str, ...]

_TITLES = frozenset(
    word
    for line in (
        "dr dra drs prof professor professeur doctor docteur dott dottssa doc ing dipl mag med rer nat phil habil hc",
        "phd bc mgr judr mudr phdr rndr paeddr csc mba avv lic obe mbe cbe kc qc",
        "mr mrs ms miss mx sir dame lord lady baroness rev the rt right hon honourable honorable",
        "mp mep msp mla td mdb mdl mdep senator sen rep deputy minister president speaker chair madam",
        "herr frau abg abgeordnete abgeordneter prasident prasidentin vizeprasident vizeprasidentin",
        "ministerin bundesminister bundesministerin mme mlle monsieur madame depute deputee ministre presidente",
        "sr sra srta senor senora senyor senyora senhor senhora don dona diputado diputada diputat deputado deputada",
        "ministro ministra presidenta conseller consellera on onorevole sig signor signora dhr mevr mevrouw",
        "pan pani posel poslanka poslanec poslankyne",
        "representative congressman congresswoman councillor cllr senador senadora senateur senatrice senatore",
        "senatorin staatssekretar staatssekretarin staatsminister staatsministerin bundeskanzler bundeskanzlerin",
        "vicepresidente vicepresidenta deputato deputata secretario secretaria dna excmo excma ilmo ilma",
    )
    for word in line.split()
)
_ALSO_NAMES = frozenset({"lord", "don", "dona", "dame", "herr", "pan", "pani", "sen", "hon", "ing", "sig"})
_TITLE_OF_TWO_WORDS = re.compile(r"\b(?:el senor|la senora|el senyor|la senyora|de heer|prime minister|ph d)\b")
_PARTICLES = frozenset(
    {"de", "del", "della", "di", "da", "do", "dos", "das", "du", "la", "le", "el", "al", "van", "von"}
    | {"der", "den", "ter", "ten", "zu", "und", "af", "av", "bin", "ben"}
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LOOK_ALIKES = str.maketrans("l10", "iio")
_LETTERS_PER_SLIP = 9
_MOST_WORDS = 8  # of a name whose shorter forms are sought


@lru_cache(1 << 16)
def fold(text: str) -> str:
    """In lower case, without accents or apostrophes, and with single spaces for all other punctuation."""
    return " ".join("".join(map(_folded, unicodedata.normalize("NFKD", text.casefold()))).split())


@cache
def _folded(character: str) -> str:
    category = unicodedata.category(character)
    if "\u0300" <= character <= "\u036f" or character in "'`\u2018\u2019\u02bc\u00b7" or category == "Cf":
        return ""
    if category[0] not in "LMN":  # the marks that remain are the vowels of other scripts
        return " "
    return anyascii(character).lower() if unicodedata.name(character, "").startswith("LATIN") else character


@lru_cache(1 << 16)
def name_words(name: str) -> Words:
    """The folded words of a name, given names first if a comma tells, less titles and remarks in brackets.

    A word such as Lord or Don is a title only where two other words remain.
    """
    family, _, given = (re.sub(r"\(.*?\)|\[.*?\]", " ", name).strip() or name).partition(",")
    words = fold(f"{given} {family}").split()
    if len(untitled := _TITLE_OF_TWO_WORDS.sub("", " ".join(words)).split()) >= 2:
        words = untitled
    for word in sorted((word for word in words if word in _TITLES), key=lambda word: word in _ALSO_NAMES):
        if len(words) > 2:
            words.remove(word)
    return tuple(words)


def is_title(word: str) -> bool:
    return fold(word).replace(" ", "") in _TITLES


def is_particle(word: str) -> bool:
    """Such as van or de, which is not written with a capital."""
    return fold(word) in _PARTICLES or word in ("i", "y", "e")


def same_name(first: str, second: str) -> bool:
    """Whether both have the same words, in any order, apart from case, accents and titles."""
    return sorted(name_words(first)) == sorted(name_words(second))


class NameIndex(Generic[T]):
    """Finds what was filed under a name. One value may be filed under several names."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._values: list[T] = []
        self._words: list[Words] = []
        self._exact: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._holding: dict[str, set[int]] = defaultdict(set)
        self._names: list[str] = []
        for number, (name, value) in enumerate(entries):
            self._values.append(value)
            self._names.append(name)
            self._words.append(words := name_words(name))
            for key in _keys(name):
                self._exact[key].append(number)
            for word in words:
                self._holding[word].add(number)

    @cached_property
    def _shapes(self) -> dict[str, set[int]]:
        """The ways in which each name may be read from a screen, with any of its words first."""
        shapes = defaultdict(set)
        for number, name in enumerate(self._names):
            for words in (name_words(name), *without_an_accented_letter(name)):
                for turn in range(len(words)):
                    shapes[_shape(words[turn:] + words[:turn])].add(number)
        return shapes

    def find(self, name: str, shortened: bool = True, misread: bool = False) -> list[T]:
        """The values under the closest names: none, one, or several if the name is ambiguous.

        A whole name may be followed by a comma and an office or a party.
        With `shortened`, a name may lack middle names or a second family name, or have initials for given names.
        With `misread`, as on a screen, it may lack spaces or an accented letter, and have one wrong letter in nine.
        """
        words = name_words(name)
        if not words:
            return []
        found: Iterable[int] = next((self._exact[key] for key in _keys(name) if key in self._exact), ())
        if not found and shortened:
            found = self._lengthened(words)
        if not found and "," in name and len(before := name_words(name.partition(",")[0])) > 1:
            found = self._exact.get((1, " ".join(before)), ())
        if not found and misread:
            found = self._nearest(_shape(words))
        values = [self._values[number] for number in sorted(found)]
        return [value for place, value in enumerate(values) if value not in values[:place]]

    def with_family_name(self, label: str) -> T | None:
        """The only value whose name ends in these words, which may follow titles, as in "Mr Speaker Ebro".

        It is None if they are also among another's family names. "The Bishop" is an office, so it fits nobody.
        """
        words = _TITLE_OF_TWO_WORDS.sub("", fold(label)).split()
        while len(words) > 1 and words[0] in _TITLES and words[0] != "the":
            del words[0]
        if not words or (words[-1] in _TITLES and words[-1] not in _ALSO_NAMES):
            return None
        bearers = [number for number in self._holding.get(words[-1], ()) if set(words) <= set(self._words[number][1:])]
        values = [self._values[number] for number in bearers]
        ends_so = any(self._words[number][-len(words) :] == tuple(words) for number in bearers)
        return values[0] if ends_so and values.count(values[0]) == len(values) else None

    def _lengthened(self, words: Words) -> list[int]:
        full = [word for word in words if len(word) > 1 and word not in _PARTICLES]
        initials = [word for word in words if len(word) == 1]
        if not full or len(full) + len(initials) < 2:
            return []

        def fits(known: Words) -> bool:
            others = [word for word in known if word not in full]
            if len(full) > 1:  # an initial may be a middle name that is not on file, or the French M.
                return len(known) <= _MOST_WORDS and known[0] in full
            return bool(others) and others[0][0] == initials[0]

        holders = set.intersection(*(self._holding.get(word, set()) for word in full))
        return [number for number in holders if fits(self._words[number])]

    def _nearest(self, shape: str) -> set[int]:
        """All within one slip of the nearest, so that a close second makes the name ambiguous."""
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import extract

        if shape in self._shapes:
            return self._shapes[shape]
        allowed = min(len(shape) // _LETTERS_PER_SLIP, 2)
        near = extract(shape, self._shapes.keys(), scorer=Levenshtein.distance, score_cutoff=allowed + 1, limit=None)
        if not near or near[0][1] > allowed:
            return set()
        return {number for other, slips, _ in near if slips <= near[0][1] + 1 for number in self._shapes[other]}


def _keys(name: str) -> Iterator[tuple[int, str]]:
    """From the strictest to the loosest, so that Müller is Müller before it is Muller or Mueller."""
    lower = " ".join(unicodedata.normalize("NFC", name.casefold()).split())
    words = name_words(name)
    yield 0, lower
    yield 1, " ".join(words)
    yield 2, " ".join(sorted(words))
    yield 2, " ".join(sorted(name_words(lower.translate(_SPELT_OUT))))


def without_an_accented_letter(name: str) -> Iterator[Words]:
    """The name's words with each such letter missing in turn, as a recogniser leaves out one that it seldom met."""
    name = unicodedata.normalize("NFC", name)
    for place, letter in enumerate(name):
        if not letter.isascii() and fold(letter).isascii():
            yield name_words(name[:place] + name[place + 1 :])


def _shape(words: Words) -> str:
    return "".join(words).translate(_LOOK_ALIKES)
