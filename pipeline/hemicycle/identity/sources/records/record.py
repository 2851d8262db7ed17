"""A record as its readers give it, and what the label of a speech says of its speaker."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from hemicycle.core.names import fold

_CHAIR = re.compile(
    r"(vice|vize|alters|misto|wice|onder)?"
    r"(speaker|chair(man|woman|person)?|convener|presiding|pra?e?sid[ea]nt(e|a|in|essa)?|voorzitter|predsed(a|kyne|ajici|nik)"
    r"|marszalek|talman(nen)?|formand(en)?|puhemies|elnok|comhairle)"
)
_AROUND_CHAIR = frozenset(
    word
    for line in (
        "the mr madam madame deputy acting temporary first second third vice officer pro tempore of house in an ceann",
        "el la le il o a de del della du da der die m mme monsieur sr sra senor senora senyor senyora herr frau psp",
        "primer primera primero segon segona segundo segunda tercer tercera mesa edat dedat edad seance",
        "parlament parlamento parliament camara camera congreso senado senat assemblee lassemblee",
    )
    for word in line.split()
)
_OFFICE = re.compile(r"(the|el|la|le|il|der|die|l)[ '\u2019]", re.IGNORECASE)
_REMARK = re.compile(r"(.*?)\s*\(([^()]*)\)")


class RecordedSpeech(NamedTuple):
    name: str  # as the record has it, which may be an office; empty if it has none
    text: str
    place: str  # for messages
    is_chair: bool = False
    party: str | None = None
    official_id: str | None = None


@dataclass(frozen=True)
class Record:
    name: str  # of its file
    speeches: list[RecordedSpeech]
    day: date | None = None
    unlisted: Sequence[str] = ()  # the ids of speakers whom no list of persons describes


def is_chair(label: str) -> bool:
    """Whether this is a title of whoever presides, such as "Mr. Deputy Speaker". A head of government is not."""
    rest = [word for word in fold(label).split() if word not in _AROUND_CHAIR]
    return bool(rest) and all(map(_CHAIR.fullmatch, rest))


def is_office(name: str) -> bool:
    """Whether this names an office and not its holder, such as "El president de la Generalitat"."""
    article = _OFFICE.match(name)
    is_common_noun = bool(article and (name[article.end() :][:1].islower() or article[1].lower() == "the"))
    return is_chair(name) or is_common_noun


def from_label(label: str) -> tuple[str, bool]:
    """The name in a label, and whether it speaks from the chair.

    Labels are like "Member 1:", "The Speaker (Member 1)", "Member 1 (Presidente)" and "Präsidentin Member 1".
    """
    label = " ".join(label.split()).rstrip(" :.-\u2013\u2014")
    if remark := _REMARK.fullmatch(label):
        before, inside = remark.groups()
        if is_chair(inside):
            return before or inside, True
        is_name = len(inside.split()) > 1 and inside[0].isupper()
        return (inside if is_name else before, is_chair(before)) if is_office(before) else (label, False)
    words = label.split()
    for count in range(len(words) - 2, 0, -1):
        if (
            not is_chair(label)
            and is_chair(" ".join(words[:count]))
            and all(word[0].isupper() for word in words[count:])
        ):
            if fold(words[count - 1]) not in ("of", "the", "de", "del", "la", "der", "du", "della"):
                return " ".join(words[count:]), True
            break
    return label, is_chair(label)
