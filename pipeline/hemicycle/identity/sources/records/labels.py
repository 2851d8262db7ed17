"""What the labels of a record's speeches say of their speakers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hemicycle.core.names import Words, fold, is_particle, is_title, name_words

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
_AFTER_COURTESY = re.compile(r"(?:el|la) seny?ora? (\w+)")
_REMARK = re.compile(r"(.*?)\s*\(([^()]*)\)")
_BRACKETED = re.compile(r"\s*\([^()]*\)")


def is_chair(label: str) -> bool:
    """Whether this is a title of whoever presides, such as "Mr. Deputy Speaker". A head of government is not."""
    rest = [word for word in fold(label).split() if word not in _AROUND_CHAIR]
    return bool(rest) and all(map(_CHAIR.fullmatch, rest))


def is_office(name: str) -> bool:
    """Whether this names an office and not its holder, such as "El president de la Generalitat"."""
    if after := _AFTER_COURTESY.match(fold(name)):
        return is_chair(name) or is_title(after[1])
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
        is_name = words[count][0].isupper() and all(word[0].isupper() or is_particle(word) for word in words[count:])
        if is_name and not is_chair(label) and is_chair(" ".join(words[:count])):
            if fold(words[count - 1]) not in ("of", "the", "de", "del", "la", "der", "du", "della"):
                return " ".join(words[count:]), True
            break
    return label, is_chair(label)


def from_labels(labels: Sequence[str]) -> list[tuple[str, bool]]:
    """`from_label` for all the labels of one record, with one spelling for each speaker.

    Records give a constituency, or the holder of an office, only the first time. An office that has had two holders
    in the record stands for neither.
    """
    holders: dict[str, set[str]] = defaultdict(set)
    found = [from_label(label) for label in labels]
    spellings = _plainest(name for name, _ in found)
    speakers = []
    for label, (given, presides) in zip(labels, found, strict=True):
        name, office = spellings[given], fold(label.partition("(")[0])
        if is_office(name):
            name = next(iter(holders[office])) if len(holders[office]) == 1 else name
        elif "(" in label:
            holders[office].add(name)
        speakers.append((name, presides))
    return speakers


def _plainest(names: Iterable[str]) -> dict[str, str]:
    """For each name, its first spelling without remarks. Namesakes keep theirs, which alone tell them apart."""
    alike: dict[Words, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[name_words(_bare(name))].append(name)
    spellings: dict[str, str] = {}
    for own in alike.values():
        remarks = [set(map(fold, _BRACKETED.findall(name))) for name in own]
        are_namesakes = set.union(*remarks) not in remarks
        spellings |= {name: name if are_namesakes else _bare(own[0]) for name in own}
    return spellings


def _bare(name: str) -> str:
    """Less remarks in brackets, and less an office after a comma. In "Family Name, Given" the comma stays."""
    plain = _BRACKETED.sub("", name).strip() or name
    before, _, after = plain.partition(", ")
    first, _, rest = after.partition(" ")
    is_remark = (first.islower() and not is_particle(first)) or (is_title(first) and not rest[:1].isupper())
    return before if is_remark and len(name_words(before)) > 1 else plain
