"""TEI in the manner of ParlaMint: utterances that point to a list of persons and to a timeline."""

import re
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hemicycle.archive.words import Passage
from hemicycle.exports.labelled import LabelledSession

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def tei(session: LabelledSession) -> bytes:
    root = Element("TEI", xmlns=_NAMESPACE)
    passages = session.passages()
    _header(_add(root, "teiHeader"), session, passages)
    body = _add(_add(root, "text"), "body")
    division = _add(body, "div", type="debateSection")
    languages = session.words["language"].to_pylist()
    for number, (speaker, run) in enumerate(groupby(passages, lambda passage: passage.speaker), 1):
        own = list(run)
        _add(division, "note", session.label(speaker), type="speaker")
        utterance = _add(division, "u", id=f"u{number}", start=f"#{_time(own[0].start)}", end=f"#{_time(own[-1].end)}")
        if speaker in session.stored.speakers:
            utterance.set("who", f"#{_person(session, speaker)}")
            is_chair = session.stored.speakers[speaker].get("role") == "chair"
            utterance.set("ana", "#chair" if is_chair else "#regular")
        for passage in (passage for passage in own if passage.text):
            segment = _add(utterance, "seg", passage.text, synch=f"#{_time(passage.start)}")
            if spoken := [
                language for language in languages[passage.rows] if re.fullmatch("[a-z]{2,3}", language or "")
            ]:
                segment.set("xml:lang", max(dict.fromkeys(spoken), key=spoken.count))
    timeline = _add(body, "timeline", unit="ms", origin="#t0", corresp="#recording")
    _add(timeline, "when", id="t0")
    for time in sorted({round(time * 1000) for passage in passages for time in passage[:2]} - {0}):
        _add(timeline, "when", id=f"t{time}", interval=str(time), since="#t0")
    indent(root)
    return bytes(tostring(root, "UTF-8", xml_declaration=True)) + b"\n"


def _header(header: Element, session: LabelledSession, passages: list[Passage]) -> None:
    facts = session.stored.facts
    description = _add(header, "fileDesc")
    _add(_add(description, "titleStmt"), "title", session.stored.id)
    origin = "the official record" if session.is_official else "a transcript"
    _add(_add(description, "publicationStmt"), "p", f"Text from {origin}. Speakers and times by Hemicycle.")
    recording = _add(_add(_add(description, "sourceDesc"), "recordingStmt"), "recording", type="audio")
    _add(
        recording,
        "media",
        id="recording",
        mimeType="application/octet-stream",
        url=re.split(r"[/\\]", facts["source"])[-1],
    )
    taxonomy = _add(_add(_add(header, "encodingDesc"), "classDecl"), "taxonomy", id="speaker_types")
    for role, meaning in (("chair", "In the chair"), ("regular", "Any other speaker")):
        _add(_add(taxonomy, "category", id=role), "catDesc", meaning)
    profile = _add(header, "profileDesc")
    if day := facts["date"]:
        _add(_add(_add(profile, "settingDesc"), "setting"), "date", str(day), when=str(day))
    heard = [passage.speaker for passage in passages if passage.speaker in session.stored.speakers]
    if people := {_person(session, speaker): speaker for speaker in heard}:
        listed = _add(_add(profile, "particDesc"), "listPerson")
        for identifier, speaker in people.items():
            person = _add(listed, "person", id=identifier)
            _add(person, "persName", session.label(speaker))
            if session.people is not None and (party := session.stored.speakers[speaker]["party"]):
                _add(_add(person, "affiliation", role="member"), "orgName", party)


def _person(session: LabelledSession, speaker: int | None) -> str:
    person = session.stored.speakers[speaker or 0]["person"]
    return f"speaker{speaker}" if session.people is None or person is None else f"person{person}"


def _time(seconds: float) -> str:
    return f"t{round(seconds * 1000)}"


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    named = {"xml:id" if name == "id" else name: xml_text(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = xml_text(text) or None
    return element
