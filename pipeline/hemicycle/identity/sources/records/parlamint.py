"""Reading a sitting in ParlaMint's TEI, with its list of persons."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from xml.etree.ElementTree import Element

from hemicycle.core.names import fold
from hemicycle.identity.sources.records.labels import from_label
from hemicycle.identity.sources.records.markup import day_in, text_of
from hemicycle.identity.sources.records.record import Record, RecordedSpeech

Persons = Mapping[str, Element]
"""By xml:id."""

_NOT_SPOKEN = ("note", "vocal", "kinesic", "incident", "gap", "head", "linkGrp")
_PARTY_PREFIXES = ("parliamentarygroup", "party", "politicalparty", "group")  # in order of preference


def persons_in(root: Element) -> Persons:
    return {person.get("id", ""): person for person in root.iter("person")}


def read_parlamint(root: Element, name: str, listed: Callable[[], Persons]) -> Record:
    """`listed` gives the persons of the corpus, and is called only if the file does not describe its own."""
    day = day_in(root.find(".//setting/date"), "when")
    persons = dict(persons_in(root))
    wanted = {utterance.get("who", "").lstrip("#") for utterance in root.iter("u")} - {""}
    if wanted - persons.keys():
        persons = dict(listed()) | persons
    names = {who: _name(persons[who], day) for who in wanted & persons.keys()}
    holders = Counter(names.values())
    speeches, label = list[RecordedSpeech](), ""
    for element in root.iter():
        if element.tag == "note" and element.get("type") == "speaker":
            label = text_of(element)
        elif element.tag == "u":
            who, (labelled, is_chair) = element.get("who", "").lstrip("#"), from_label(label)
            speeches.append(
                RecordedSpeech(
                    names.setdefault(who, _spelt_as_in(who, label)) if who else labelled,
                    text_of(element, _NOT_SPOKEN),
                    f"{name}, utterance {len(speeches) + 1}",
                    is_chair or "chair" in element.get("ana", "").replace("#", " ").split(),
                    _party(persons[who], day) if who in persons else None,
                    who if holders[names.get(who, "")] > 1 else None,  # only an id keeps namesakes apart
                )
            )
            label = ""
    return Record(name, speeches, day, sorted(wanted - persons.keys()))


def _name(person: Element, day: date | None) -> str:
    """Given names first, whichever order the list has."""
    written = next(iter(_valid(person.findall("persName"), day) or person.findall("persName")), None)
    if written is None:
        return person.get("id", "")
    parts = [part for part in written if part.tag in ("forename", "surname", "nameLink")]
    return " ".join(text_of(part) for part in sorted(parts, key=lambda part: part.tag != "forename")) or text_of(
        written
    )


def _spelt_as_in(who: str, label: str) -> str:
    """The words of a label that an id such as #SurnameForename is made of; else the id."""
    words = [word.strip("(),:") for word in label.split()]
    return " ".join(word for word in words if word[:1].isupper() and len(word) > 2 and fold(word) in fold(who)) or who


def _party(person: Element, day: date | None) -> str | None:
    """None where the list gives several for the day."""
    memberships = [one for one in _valid(person.findall("affiliation"), day) if one.get("role") == "member"]
    references = [one.get("ref", "").lstrip("#").partition(".") for one in memberships]
    for wanted in _PARTY_PREFIXES:
        if found := {party for prefix, _, party in references if prefix.lower() == wanted}:
            return found.pop() if len(found) == 1 else None
    return next((text_of(one.find("orgName")) for one in memberships if not one.get("ref")), None) or None


def _valid(elements: Iterable[Element], day: date | None) -> list[Element]:
    """`from` and `to` may give only a year or a month."""
    now = day.isoformat() if day else ""
    return [one for one in elements if not day or (one.get("from", "")[:10] <= now <= one.get("to", "9")[:10] + "~")]
