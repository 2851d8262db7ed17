"""A decision in the making, and the archive as it will be with it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property, lru_cache

import msgspec

from hemicycle.archive.reader import Archive
from hemicycle.core.intervals import Interval, Timeline, common, seconds
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.claims import Basis, Claim, Source, Speaker, SpeakerClaim, Split, TurnEdit, overlapped
from hemicycle.identity.decisions.facts import Fact
from hemicycle.identity.decisions.log import Decision, Log
from hemicycle.identity.decisions.replay import Replay
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.decisions.sessions import StoredPart
from hemicycle.identity.decisions.state import read_ledger
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.identity.register.members import Member

_SESSIONS_KEPT = 256


class Forgotten(UsageError):
    """A decision about someone who was forgotten."""


class Draft:
    """Collects facts and claims in memory. People are given by their present ids, after all merges."""

    def __init__(self, archive: Archive, log: Log, source: Source) -> None:
        self.archive, self.log, self.source = archive, log, source
        self.decision = Decision(len(log.decisions) + 1, datetime.now(UTC).replace(microsecond=0), source)
        self.change = Change()  # filled in once the decision is saved
        self.person_of: dict[Speaker, int | None] = {}  # None for someone forgotten, or not linked yet
        self.basis: dict[Speaker, Basis] = {}
        self.speakers_of: dict[int | None, dict[Speaker, float]] = defaultdict(dict)  # with their seconds
        self.finished = archive.finished_keys()
        self.replay = lru_cache(_SESSIONS_KEPT)(self._replay)
        self.stored = lru_cache(2)(lambda part: StoredPart(archive, part))
        self._numbers: dict[str, set[int]] = defaultdict(set)
        self._claims: dict[str, list[Claim]] = defaultdict(list)
        self._before: dict[str, tuple[int, int]] = {}
        self._changes_speakers = False
        ledger = read_ledger(archive)
        self._highest_id = max(ledger.highest_id, log.highest_id)
        rows = archive.table("speakers").select(["session", "speaker", "person", "linked_by", "seconds"]).to_pydict()
        for session, number, person, basis, spoken in zip(*rows.values(), strict=True):
            self._enter((session, number), person, basis, spoken)
        # While a run holds the lease, the tables lack the latest decisions.
        for decision in log.decisions[ledger.decisions :]:
            self.load(self.sessions_of(decision))

    @property
    def roster(self) -> Roster:
        return self.log.roster

    def timeline(self, session: str) -> Timeline:
        if session not in self.finished:
            raise UsageError(f"{self.archive.root} has no finished session {session!r}")
        return self.replay(session).timeline

    def owner(self, speaker: Speaker) -> int:
        """The speaker's person. Raises if there is no such speaker, or they were forgotten."""
        session, number = speaker
        if number not in self.timeline(session):
            raise UsageError(f"{session} has no speaker {number}")
        if self.basis[speaker] == "forgotten":
            raise Forgotten(f"Speaker {number} of {session} is someone whom this archive was told to forget")
        if (person := self.person_of[speaker]) is None:  # a run has yet to link them
            self.claim(speaker, person := self.new_id(), self.source)
        return person

    def in_session(self, person: int | None, session: str) -> list[Speaker]:
        return [(session, number) for number in self.timeline(session) if self.person_of[session, number] == person]

    def talk_at_once(self, first: Speaker, second: Speaker) -> bool:
        timeline = self.timeline(first[0])
        return bool(common(timeline[first[1]], timeline[second[1]]))

    def new_id(self) -> int:
        self.decision.highest_id = self._highest_id = self._highest_id + 1
        return self._highest_id

    def describe(self, *wording: str | int) -> None:
        """Say what the decision does, for the history. Give people as their ids, and never by name."""
        self.decision.wording = list(wording)

    def state(self, fact: Fact) -> None:
        self.decision.facts.append(fact)
        self.roster.apply(fact)

    def set_register(self, members: list[Member]) -> None:
        """Call it before stating any fact, since the roster is made again."""
        self.decision.register = members
        self.log.add(self.decision, replay_all=True)

    def claim(self, speaker: Speaker, person: int, basis: Source, pointed_at: Interval | None = None) -> None:
        """Say that a speaker is this person."""
        (session, number), replay = speaker, self.replay(speaker[0])
        if self.person_of[speaker] == person:  # keep the id from before any merge, so that the merge can be undone
            person = replay.known[number][0] or person
        self._changes_speakers |= replay.known.get(number) != (person, basis)
        shared = overlapped(replay.uncorrected, number) if basis == "user" else []
        claim = SpeakerClaim(number, person, basis, replay.uncorrected.get(number, []), shared, pointed_at)
        self._claims[session].append(claim)
        replay.assign(claim, [number])
        self._enter(speaker, *replay.known[number], seconds(replay.timeline[number]))

    def edit(self, session: str, claim: TurnEdit | Split) -> None:
        """Change a session's turns."""
        replay = self.replay(session)
        self.watch([session])
        near = claim.span if isinstance(claim, TurnEdit) else (claim.at, claim.at)
        before = replay.during(near)
        self._claims[session].append(claim)
        replay.edit(claim)
        self._changes_speakers |= replay.during(near) != before
        self._enter_session(session, replay)

    def concern(self, session: str) -> None:
        """Make it a decision about this session, even if it changes no speaker or turn."""
        self._claims.setdefault(session, [])
        self._changes_speakers = True

    def watch(self, sessions: Iterable[str]) -> None:
        """Note these sessions' counts as they are now, for `effects`."""
        for session in sessions:
            self._before.setdefault(session, self._counts(session))

    def effects(self) -> list[str]:
        """What has become of the sessions whose turns were edited, such as "monday: 43 speakers became 19"."""
        lines = []
        for session, before in self._before.items():
            pairs = zip(before, self._counts(session), ("speaker", "turn"), strict=True)
            if changes := [f"{counted(old, noun)} became {new:,}" for old, new, noun in pairs if old != new]:
                lines.append(f"{session}: {', and '.join(changes)}")
        return lines

    def finish(self) -> Decision | None:
        """Add the decision to the log in memory, unless it changes nothing."""
        decision = self.decision
        bears_on_others = bool(decision.undoes or decision.forgetting or decision.register)
        if not (bears_on_others or self._changes_speakers or self._changes_roster()):
            return None
        decision.claims = {session: msgspec.Raw(msgspec.json.encode(own)) for session, own in self._claims.items()}
        catalog = self.archive.catalog
        decision.recordings = {session: catalog[session].identity for session in (*self._claims, *decision.erased)}
        self._claims.clear()
        self.log.add(decision, replay_all=bears_on_others)
        return decision

    def _changes_roster(self) -> bool:
        return bool(self.decision.facts) and self.roster != Log(self.log.file, self.log.decisions).roster

    def sessions_of(self, decision: Decision) -> list[str]:
        """The sessions whose speakers or turns a decision changes, directly or by undoing another."""
        undone = self.sessions_of(self.log.decisions[decision.undoes - 1]) if decision.undoes else []
        return [*decision.recordings, *undone]

    def load(self, sessions: Iterable[str]) -> None:
        """Take these sessions' speakers from a replay, and not from the tables."""
        for session in sessions:
            self.replay(session)

    def load_unfinished(self) -> None:
        """Take in the speakers of sessions that are between labels, as they were when last linked."""
        self.load(entry.session for entry in self.archive.catalog.kept() if entry.session not in self.finished)

    @cached_property
    def _voices(self) -> ArchiveVoices:
        return ArchiveVoices(self.archive)

    def _counts(self, session: str) -> tuple[int, int]:
        return len(self.replay(session).timeline), len(self.replay(session).turns)

    def _replay(self, session: str) -> Replay:
        entry, unsaved = self.archive.catalog[session], self._claims.get(session, ())
        part: StoredPart = self.stored(entry.part)
        replay = part.replay(entry, self.log, self._voices.unlike_in, session in self.finished, unsaved).replay
        self._enter_session(session, replay)
        return replay

    def _enter_session(self, session: str, replay: Replay) -> None:
        for number in self._numbers.pop(session, ()):
            self.speakers_of[self.person_of.pop((session, number))].pop((session, number))
        for number, spans in replay.timeline.items():
            self._enter((session, number), *replay.known.get(number, (None, "voice")), seconds(spans))

    def _enter(self, speaker: Speaker, person: int | None, basis: Basis, spoken: float) -> None:
        if speaker in self.person_of:
            del self.speakers_of[self.person_of[speaker]][speaker]
        person = person and self.roster.resolve(person)
        self.person_of[speaker], self.basis[speaker], self.speakers_of[person][speaker] = person, basis, spoken
        self._numbers[speaker[0]].add(speaker[1])
