"""The log of decisions: the one part of an archive that cannot be computed again.

It is a single file, replaced atomically before any table changes. It has a lock of its own, so that a decision can be
saved while a run holds the archive's lease.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import msgspec
from msgspec import Raw, Struct

from hemicycle.archive.damage import Damaged
from hemicycle.archive.entry import Entry
from hemicycle.archive.lease import Lease
from hemicycle.core.storage import Location
from hemicycle.core.time_maps import UNCHANGED, TimeMap
from hemicycle.identity.decisions.claims import Claim, ErasedSpeaker, Source
from hemicycle.identity.decisions.facts import Fact, Identity
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.register.members import Member, Register

LOG_FILE = "state/decisions/log.json"
_THREADS = threading.Lock()  # threads of one process queue here, which is quicker than waiting for a lease

Wording = list[str | int]
"""Text in which people stand as their ids, so that an erasure leaves no name in it."""


class Forgetting(Struct, omit_defaults=True):
    people: list[int] = []
    sessions: list[str] = []
    identities: list[Identity] = []  # held only until every store has been searched for them
    is_done: bool = False


class Decision(Struct, omit_defaults=True):
    """One entry, which is undone as a whole. The dictionaries are by session."""

    number: int  # from 1
    time: datetime
    source: Source
    wording: Wording = []
    facts: list[Fact] = []
    claims: dict[str, Raw] = {}  # each a list[Claim], decoded only when its session is replayed
    erased: dict[str, list[ErasedSpeaker]] = {}  # these hold even if the decision is undone
    recordings: dict[str, str] = {}  # the `Entry.identity` that the times refer to
    forgetting: Forgetting | None = None
    register: list[Member] | None = None  # the last one in force applies to all decisions, earlier ones too
    undoes: int | None = None
    highest_id: int = 0  # of the people that it made


class Log:
    def __init__(self, file: Location, decisions: list[Decision], lock: Lease | None = None) -> None:
        self.file, self.decisions, self._lock = file, decisions, lock
        self.refresh()

    def refresh(self) -> None:
        """Derive `undone` and `roster` again, after `decisions` has changed."""
        self.undone: dict[int, int] = {}  # each decision that is not in force, and the one that took it back
        for decision in reversed(self.decisions):
            if decision.undoes and decision.number not in self.undone:
                self.undone[decision.undoes] = decision.number
        enrolling = [one for one in self.decisions if one.register is not None and one.number not in self.undone]
        self.register_number = enrolling[-1].number if enrolling else 0
        self.roster = Roster(register=Register(enrolling[-1].register or () if enrolling else ()))
        self._about: dict[str, list[Decision]] = defaultdict(list)
        for decision in self.decisions:
            self.roster.forgotten.update(decision.forgetting.people if decision.forgetting else ())
            for session in decision.recordings:
                self._about[session].append(decision)
            for fact in () if decision.number in self.undone else decision.facts:
                self.roster.apply(fact)

    def add(self, decision: Decision, replay_all: bool) -> None:
        """Make it the last decision, in memory. Without `replay_all`, it must be new, and `roster` have its facts."""
        self.decisions[decision.number - 1 :] = [decision]
        if replay_all:
            self.refresh()
        else:
            for session in decision.recordings:
                self._about[session].append(decision)

    def save(self) -> None:
        if not self._lock:
            raise RuntimeError("The log is written only under its lock")
        self._lock.confirm()
        self.file.write(msgspec.json.encode(self.decisions))

    @property
    def highest_id(self) -> int:
        return max((decision.highest_id for decision in self.decisions), default=0)

    def sessions(self) -> list[str]:
        """Those that any decision is about."""
        return list(self._about)

    def recordings(self, session: str) -> set[str]:
        """The `Entry.identity` of each of the session's files on which a decision was made."""
        return {decision.recordings[session] for decision in self._about.get(session, ())}

    def version(self, session: str) -> str:
        """Changes whenever the decisions that are in force for the session do."""
        return "".join(f"{'+-'[one.number in self.undone]}{one.number}" for one in self._about.get(session, ()))

    def claims(self, entry: Entry, undone_too: bool = False) -> list[Claim]:
        """Those on the session, in order, cut to where its present recording has the sound that they were made on."""
        found = []
        for decision in self._about.get(entry.session, ()):
            if undone_too or decision.number not in self.undone:
                same, own = entry.shared_with(decision.recordings[entry.session]), self.decoded(decision, entry.session)
                found += own if same == UNCHANGED else [cut for one in own if same and (cut := one.within(same))]
        return found

    def erasures(self, entry: Entry) -> Iterator[tuple[ErasedSpeaker, TimeMap]]:
        """The session's forgotten speakers in order, each with the map from its times to the present recording's."""
        for decision in self._about.get(entry.session, ()):
            for speaker in decision.erased.get(entry.session, ()):
                yield speaker, entry.shared_with(speaker.recording or decision.recordings[entry.session])

    def erased(self, entry: Entry) -> list[ErasedSpeaker]:
        """The session's forgotten speakers, in the times of its present recording."""
        return [cut for speaker, same in self.erasures(entry) if (cut := speaker.within(same))]

    def with_erasures(self, entry: Entry) -> Entry:
        """The entry with all that the log erases of its present recording."""
        erased = self.erased(entry)
        return entry.erasing(
            [span for one in erased for span in one.spans], [span for one in erased for span in one.seen]
        )

    def decoded(self, decision: Decision, session: str) -> list[Claim]:
        try:
            return _CLAIMS.decode(decision.claims[session]) if session in decision.claims else []
        except msgspec.DecodeError as error:
            raise Damaged(self.file, error) from error


_CLAIMS = msgspec.json.Decoder(list[Claim])


@contextmanager
def locked(root: Location) -> Iterator[Lease]:
    """The right to write the log and to give out ids of people. It waits for as long as its holder is alive."""
    with _THREADS, Lease(root / "state/decisions", "leases", waits="always") as lock:
        yield lock
