"""Link: give every speaker a person, and bring the `speakers` and `people` tables up to date."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import msgspec

from hemicycle.archive.entry import digest
from hemicycle.archive.part import Part
from hemicycle.archive.writer import FIRST_PART, Writer, table_of
from hemicycle.core.intervals import seconds, united
from hemicycle.identity.decisions.claims import Basis, Claim
from hemicycle.identity.decisions.corrections import corrected
from hemicycle.identity.decisions.records import Ledger, Page, Records, claims_on
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.decisions.settle import Settled, settle
from hemicycle.identity.linking import groups as linking
from hemicycle.identity.linking.groups import Group, Speaker
from hemicycle.identity.linking.voiceprints import ArchiveVoices

Links = dict[Speaker, tuple[int | None, Basis]]


def link(archive: Writer) -> None:
    """Do whatever is left to do: sessions with new labels or new decisions, and changed names, parties or dates."""
    records = Records(archive)
    ledger, roster = records.ledger(), records.roster()
    keys, days = archive.finished_keys(), archive.days()
    _judge_replacements(archive, keys)
    speakers = archive.table("speakers")
    unlinked = set(speakers["session"].filter(speakers["linked_by"].is_null()).unique().to_pylist())
    waiting = [session for session, key in keys.items() if ledger.linked.get(session) != key or session in unlinked]
    state = digest(keys, days, msgspec.json.encode(roster))
    if not waiting and (ledger.tabulated == state or not (keys or ledger.linked)):
        return
    linker = _Linker(archive, roster, waiting, max(ledger.highest_id, roster.highest_id))
    _tabulate(archive, linker.run(), roster, days)
    records.write_ledger(Ledger(keys, state, linker.highest_id))


def _judge_replacements(archive: Writer, keys: Mapping[str, str]) -> None:
    """Before any names reach the labels of a file that replaced another."""
    labelled = (entry for entry in archive.catalog if entry.had_labels(keys.get(entry.session, "")))
    if pairs := [(old, entry) for entry in labelled if (old := entry.replacement.previous)]:
        from hemicycle.identity.replacements import judge  # slow to import, and seldom needed

        for old, new in pairs:
            archive.catalog.put(judge(old, new, archive))
        archive.save_catalog()


@dataclass
class _Linker:
    archive: Writer
    roster: Roster
    waiting: Sequence[str]
    highest_id: int
    links: Links = field(default_factory=dict)
    seconds: dict[Speaker, float] = field(default_factory=dict)  # of every speaker of the waiting sessions
    rivals: dict[Speaker, list[Speaker]] = field(default_factory=lambda: defaultdict(list))
    by_old_model: set[str] = field(default_factory=set)  # sessions that were last linked by another voice model

    def run(self) -> Links:
        parts = self.archive.catalog.by_part(self.waiting)
        for part, sessions in parts.items():
            self._settle(part, sessions)
        if self.by_old_model or self.seconds.keys() - self.links.keys():
            self._link_by_voice()
        for part, sessions in parts.items():
            self._record(part, sessions)
        return self.links

    @cached_property
    def _voices(self) -> ArchiveVoices:
        return ArchiveVoices(self.archive)

    def _settle(self, name: str, sessions: Sequence[str]) -> None:
        records, part, corrections = Records(self.archive), Part(self.archive, name), {}
        decisions, earlier = records.pages("decisions", name), records.pages("links", name)
        for session in sessions:
            entry = self.archive.catalog[session]
            decided, inherited = (claims_on(entry, pages, self.roster) for pages in (decisions, earlier))
            unlike = self._voices.unlike_in(part, session)
            settled = settle(part.timeline(session), decided, inherited, united(entry.erasure.heard), unlike)
            forgotten = [speaker for speaker, (_, basis) in settled.known.items() if basis == "forgotten"]
            if (decided or entry.erasure.heard) and (rows := corrected(part, session, settled.timeline, forgotten)):
                corrections[session] = rows
            if inherited and earlier[session].voice_model != records.voice_model:
                self.by_old_model.add(session)
            self.highest_id = max([self.highest_id, *(claim.person or 0 for claim in inherited)])
            self._note(session, settled)
        if corrections:
            self.archive.publish(corrections)

    def _note(self, session: str, settled: Settled) -> None:
        self.links |= {(session, speaker): who for speaker, who in settled.known.items()}
        self.seconds |= {(session, speaker): seconds(spans) for speaker, spans in settled.timeline.items()}
        for first, second in settled.at_once():
            self.rivals[session, first].append((session, second))
            self.rivals[session, second].append((session, first))

    def _link_by_voice(self) -> None:
        calibration, groups = self._voices.calibrated(), self._groups()
        order = {speaker: index for index, speaker in enumerate(self.seconds)}
        linked = [group for group in (linking.link(groups, calibration) if calibration else groups) if group.members]
        for group in sorted(linked, key=lambda group: min(map(order.__getitem__, group.members))):
            if group.person is None:
                group.person = self.highest_id = self.highest_id + 1
            for speaker in group.members:
                self.links[speaker] = group.person, self.links.get(speaker, (None, "voice"))[1]

    def _groups(self) -> Iterator[Group]:
        """The people so far, and then each speaker who has none."""
        people = self._voices.people(self.roster, besides=set(self.waiting))
        for speaker, (person, basis) in self.links.items():
            if person is not None:
                group = people.setdefault(person, Group(person=person))
                # A new voice model may join nameless people whom the old one had to leave apart.
                group.settled |= speaker[0] not in self.by_old_model or basis != "voice" or person in self.roster.people
                self._add(speaker, group)
        yield from sorted(people.values(), key=lambda group: not group.settled)
        for speaker in self.seconds:
            if speaker not in self.links:
                yield self._add(speaker, Group())

    def _add(self, speaker: Speaker, group: Group) -> Group:
        group.admit(speaker, self.rivals.get(speaker, ()))
        if (placed := self._voices.placed.get(speaker)) is not None:
            group.hear(placed, self.seconds[speaker])
        return group

    def _record(self, name: str, sessions: Sequence[str]) -> None:
        records, part, pages = Records(self.archive), Part(self.archive, name), {}
        for session in sessions:
            claims = [
                Claim(person, "voice", spans)
                for speaker, spans in part.timeline(session).items()
                for person, basis in [self.links[session, speaker]]
                if basis in ("list", "voice")
            ]
            pages[session] = Page(self.archive.catalog[session].identity, claims, records.voice_model)
        records.write_pages("links", name, pages)


def _tabulate(archive: Writer, links: Links, roster: Roster, days: Mapping[str, date | None]) -> None:
    """Only files whose rows differ are written."""
    sessions, spoken = defaultdict(set), defaultdict[int, float](float)
    party_in = {person: record.party_in(days) for person, record in roster.people.items()}
    for part in archive.parts("speakers"):
        old = archive.read_part("speakers", part)
        rows = old.to_pylist()
        for row in (row for row in rows if row["session"] in days):
            person, row["linked_by"] = links.get((row["session"], row["speaker"]), (row["person"], row["linked_by"]))
            row["person"] = person = person and roster.resolve(person)
            row["party"] = party_in[person](row["session"]) if person in party_in else None
            if person:
                sessions[person].add(row["session"])
                spoken[person] += row["seconds"]
        if (new := table_of("speakers", rows)) != old:
            archive.write_part("speakers", part, new)
    people = table_of(
        "people",
        (
            {"person": person, "sessions": len(sessions[person]), "seconds": round(spoken[person], 3)}
            | _name_columns(roster, person)
            for person in sorted(sessions)
        ),
    )
    if people != archive.read_part("people", FIRST_PART):
        archive.write_part("people", FIRST_PART, people)


def _name_columns(roster: Roster, person: int) -> dict[str, object]:
    if not (known := roster.identity(person)):
        return {}
    return {"name": known.name, "official_id": known.official_id, "named_by": known.source, "named_from": known.origin}
