"""Reading a debate in Akoma Ntoso."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from hemicycle.core.names import fold
from hemicycle.identity.sources.records.labels import from_labels, is_chair
from hemicycle.identity.sources.records.markup import day_in, text_of
from hemicycle.identity.sources.records.record import Record, RecordedSpeech

_SPEECHES = ("speech", "question", "answer", "speechGroup")
_NOT_SPOKEN = ("from", "num", "heading", "remark", "recordedTime", "authorialNote", "narrative", "scene", "summary")


def read_akoma_ntoso(root: Element, name: str) -> Record:
    references = {
        one.get("eId") or one.get("id"): one.get("showAs", "") for one in root.iter() if one.tag.startswith("TLC")
    }
    written = {speech for section in root.iter("writtenStatements") for speech in section.iter()}
    elements = [
        one
        for one in root.iter()
        if one.tag in _SPEECHES and one not in written and not any(child.tag in _SPEECHES for child in one)
    ]
    # Some publishers point all whom they have not identified at one placeholder.
    surnames = defaultdict(set)
    for element in elements:
        surnames[_reference(element, "by")].update(fold(text_of(element.find("from/person"))).split()[:1])
    speeches = []
    labels = from_labels([text_of(element.find("from")) for element in elements])
    for number, (element, (labelled, presides)) in enumerate(zip(elements, labels, strict=True), 1):
        by = _reference(element, "by")
        shown = references.get(by) if len(surnames[by]) < 2 else None
        role = _reference(element, "as")
        speeches.append(
            RecordedSpeech(
                shown or text_of(element.find("from/person")) or labelled or by,
                text_of(element, _NOT_SPOKEN),
                f"{name}, speech {number}",
                presides or is_chair(references.get(role, role)) or is_chair(shown or ""),
            )
        )
    day = day_in(root.find(".//docDate"), "date") or day_in(root.find(".//FRBRWork/FRBRdate"), "date")
    return Record(name, speeches, day)


def _reference(element: Element, attribute: str) -> str:
    return element.get(attribute, "").lstrip("#")
