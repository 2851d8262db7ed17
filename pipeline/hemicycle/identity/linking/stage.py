"""Link: replay the log on the labels, give every other speaker a person by voice, and bring the tables up to date.

Each step is safe to repeat, and the ledger is written last. So any later command finishes an interrupted one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from hemicycle.archive.entry import digest
from hemicycle.archive.replaced import follow_replacements
from hemicycle.archive.writer import Writer
from hemicycle.core.rows import Array
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.format_1 import migrate
from hemicycle.identity.decisions.log import Log, locked
from hemicycle.identity.decisions.sessions import Replayed, StoredPart, talking_at_once
from hemicycle.identity.decisions.state import (
    Ledger,
    Link,
    SessionLinks,
    linked_parts,
    read_ledger,
    read_log,
    voice_model_of,
    write_ledger,
    write_links,
)
from hemicycle.identity.erasure.stores import erase_from_stores, erase_more
from hemicycle.identity.linking import groups as linking
from hemicycle.identity.linking.corrected import SpeakerRows, speaker_rows, write_corrections
from hemicycle.identity.linking.faceprints import FaceEvidence, read_faceprints
from hemicycle.identity.linking.groups import Group
from hemicycle.identity.linking.tables import write_people
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.identity.sources.records.texts import publish_texts


def link(archive: Writer) -> None:
    """Do whatever is left to do: sessions with new labels or new decisions, and changed names, parties or dates."""
    with locked(archive.root) as lock:
        apply_log(archive, read_log(archive, lock))


def apply_log(archive: Writer, log: Log) -> None:
    """The same, for a caller who holds the log's lock."""
    migrate(archive, log)
    follow_replacements(archive)
    erase_from_stores(archive, log)
    ledger, days = read_ledger(archive), archive.days()
    versions = {session: key + log.version(session) for session, key in archive.finished_keys().items()}
    lost = archive.lost_parts()
    parts = {archive.catalog[session].part for session in versions}.difference(linked_parts(archive))
    waiting = _waiting(archive, log, ledger, versions, parts | {part for table, part in lost if table == "turns"})
    state = digest(versions, days, len(log.decisions))
    if not (waiting or lost) and (ledger.tabulated == state or not (versions or ledger.linked or log.decisions)):
        return
    linker = _Linker(archive, log, waiting, max(ledger.highest_id, log.highest_id))
    write_people(archive, set(waiting), linker.run(), log.roster, days)
    write_ledger(archive, Ledger(versions, state, linker.highest_id, len(log.decisions), log.roster.merged))


def _waiting(archive: Writer, log: Log, ledger: Ledger, versions: Mapping[str, str], lost: set[str]) -> list[str]:
    """The sessions to replay. `lost` has the parts whose turns or links are missing.

    They have new labels or decisions, or have lost rows, or hold someone whose merge was undone or who was forgotten.
    """
    parted = {kept for other, kept in ledger.merged.items() if log.roster.resolve(other) != log.roster.resolve(kept)}
    rows, people = archive.table("speakers"), pa.array([*parted, *log.roster.forgotten], pa.int32())
    is_stale = pc.or_(rows["linked_by"].is_null(), pc.is_in(rows["person"], people))
    stale, sessions = set(rows["session"].filter(is_stale).to_pylist()), archive.table("sessions")
    has_speakers = sessions["session"].filter(pc.greater(sessions["speakers"], 0))
    stale |= set(has_speakers.to_pylist()).difference(rows["session"].unique().to_pylist())
    return [
        session
        for session, version in versions.items()
        if ledger.linked.get(session) != version or session in stale or archive.catalog[session].part in lost
    ]


@dataclass
class _Linker:
    archive: Writer
    log: Log
    waiting: Sequence[str]
    highest_id: int
    rows: SpeakerRows = field(default_factory=dict)  # of every speaker of the waiting sessions
    pages: dict[str, SessionLinks] = field(default_factory=dict)
    linked: dict[Speaker, int] = field(default_factory=dict)  # by voice, just now
    rivals: dict[Speaker, list[Speaker]] = field(default_factory=lambda: defaultdict(list))  # who talk at once
    by_old_model: set[str] = field(default_factory=set)  # sessions that were last linked by other models

    def run(self) -> SpeakerRows:
        parts = self.archive.catalog.by_part(self.waiting)
        for part, sessions in parts.items():
            self._replay(StoredPart(self.archive, part), sessions)
        if self.by_old_model or any(row["linked_by"] is None for row in self.rows.values()):
            self._link_by_voice()
        for part, sessions in parts.items():
            write_links(self.archive, part, {session: self._page(session) for session in sessions})
        return self.rows

    @cached_property
    def _voices(self) -> ArchiveVoices:
        return ArchiveVoices(self.archive)

    @cached_property
    def _faceprints(self) -> dict[Speaker, Array]:
        return read_faceprints(self.archive)

    @cached_property
    def _voice_model(self) -> str:
        """All the models that links depend on."""
        recipe, voice = self.archive.recipe, voice_model_of(self.archive)
        return f"{voice}+{recipe.face_model}" if recipe and "face_detector" in recipe.models else voice

    def _replay(self, stored: StoredPart, sessions: Sequence[str]) -> None:
        replays = {}
        for session in sessions:
            replayed = stored.replay(self.archive.catalog[session], self.log, self._voices.unlike_in)
            replays[session] = replayed.replay
            self._note(session, replayed, stored)
        write_corrections(self.archive, stored, replays)
        erase_more(self.archive, self.log, replays)
        publish_texts(self.archive, self.log, stored.part, sessions)

    def _note(self, session: str, replayed: Replayed, stored: StoredPart) -> None:
        replay, seen = replayed.replay, stored.seen(session)
        self.rows |= speaker_rows(session, replay)
        links = [Link(one, replayed.links.get(one), spans, seen.get(one, [])) for one, spans in replay.found.items()]
        recording = self.archive.catalog[session].identity
        self.pages[session] = SessionLinks(recording, replayed.labels, links, self._voice_model, replay.highest)
        self.highest_id = max([self.highest_id, *replayed.links.values()])
        if replayed.links and replayed.earlier and replayed.earlier.voice_model != self._voice_model:
            self.by_old_model.add(session)
        for first, second in talking_at_once(replay.timeline):
            self.rivals[session, first].append((session, second))
            self.rivals[session, second].append((session, first))

    def _page(self, session: str) -> SessionLinks:
        page = self.pages[session]
        links = [replace(one, person=self.linked.get((session, one.speaker), one.person)) for one in page.links]
        return replace(page, links=links)

    def _link_by_voice(self) -> None:
        calibration, groups = self._voices.calibrated(), self._groups()
        order = {speaker: index for index, speaker in enumerate(self.rows)}
        joined = linking.link(groups, calibration, FaceEvidence.of(self._faceprints)) if calibration else groups
        linked = [group for group in joined if group.members]
        for group in sorted(linked, key=lambda group: min(map(order.__getitem__, group.members))):
            if group.person is None:
                group.person = self.highest_id = self.highest_id + 1
            for speaker in group.members:
                if self.log.roster.resolve(self.rows[speaker]["person"]) != group.person:
                    self.rows[speaker] |= {"person": group.person, "linked_by": "voice"}
                    self.linked[speaker] = group.person

    def _groups(self) -> Iterator[Group]:
        """The people so far, and then each speaker who has none."""
        roster = self.log.roster
        people = self._voices.people(roster, besides=set(self.waiting))
        if self._faceprints:
            for row in self.archive.table("speakers").select(["session", "speaker", "person"]).to_pylist():
                speaker, person = (row["session"], row["speaker"]), roster.resolve(row["person"])
                if speaker in self._faceprints and speaker not in self.rows and person in people:
                    people[person].add_faceprint(self._faceprints[speaker])
        for speaker, row in self.rows.items():
            if (person := roster.resolve(row["person"])) is not None:
                group = people.setdefault(person, Group(person=person))
                # A new model may join nameless people whom the old one had to leave apart.
                is_open = (
                    speaker[0] in self.by_old_model and row["linked_by"] == "voice" and person not in roster.people
                )
                group.settled |= not is_open
                self._add(speaker, group)
        yield from sorted(people.values(), key=lambda group: not group.settled)
        for speaker, row in self.rows.items():
            if row["linked_by"] is None:
                yield self._add(speaker, Group())

    def _add(self, speaker: Speaker, group: Group) -> Group:
        group.admit(speaker, self.rivals.get(speaker, ()))
        if (placed := self._voices.placed.get(speaker)) is not None:
            group.add_voiceprint(placed, self.rows[speaker]["seconds"])
        if speaker in self._faceprints:
            group.add_faceprint(self._faceprints[speaker])
        return group
