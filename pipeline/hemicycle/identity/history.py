"""The log in words, and the conflicts between sources that it holds."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from hemicycle.archive.reader import Archive
from hemicycle.identity.decisions.claims import Source
from hemicycle.identity.decisions.facts import Identity, Named
from hemicycle.identity.decisions.log import Decision, Log
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.decisions.state import read_log


@dataclass(frozen=True)
class HistoryItem:
    number: int
    time: datetime  # UTC
    source: Source
    text: str
    undone_by: int | None  # the number of the decision that took it back
    can_undo: bool


@dataclass(frozen=True)
class Conflict:
    """A speaker whom two automatic sources name differently. A user's decision on that speaker settles it."""

    session: str
    speaker: int
    person: int
    present: Identity | None  # None where the proposed name is held by someone who talks at the same time
    proposed: Identity

    def __str__(self) -> str:
        present = f"{self.present.name} ({self.present.source})" if self.present else "unnamed"
        proposed = f"{self.proposed.name} ({self.proposed.source})"
        return f"Speaker {self.speaker} of {self.session} is {present}, but may be {proposed}"


def history(archive: Archive) -> list[HistoryItem]:
    """Every decision, the oldest first. People are called what they were called then."""
    return _items(read_log(archive))


def last_described(log: Log) -> str:
    return _items(log)[-1].text


def conflicts(archive: Archive) -> list[Conflict]:
    """Those that are still open."""
    roster = read_log(archive).roster
    speakers = defaultdict(list)
    for row in archive.table("speakers", {session for session, _, _ in roster.disputes}).to_pylist():
        speakers[row["session"]].append(row)
    found = {}
    for one in roster.disputes.values():
        person = roster.resolve(one.person)
        speaker, known = _open_speaker(speakers[one.session], one.speaker, person), roster.identity(person)
        is_settled = known and (known.source == "user" or known.is_same(one.identity))
        if speaker and not (is_settled or roster.refuses(person, one.identity)):
            found[one.session, speaker, one.identity.key] = Conflict(one.session, speaker, person, known, one.identity)
    return list(found.values())


def _open_speaker(rows: list[dict[str, Any]], number: int, person: int) -> int | None:
    """The disputed speaker's present number, which new labels may have changed. None once a user has placed them."""
    same = [row for row in rows if row["speaker"] == number and (row["person"] == person or row["linked_by"] == "user")]
    row = next(iter(same or [row for row in rows if row["person"] == person]), None)
    return row["speaker"] if row and row["linked_by"] != "user" else None


def _items(log: Log) -> list[HistoryItem]:
    roster, items = Roster(forgotten=log.roster.forgotten), list[HistoryItem]()
    for decision in log.decisions:
        undone_by = log.undone.get(decision.number)
        text = _text(decision, roster, is_applied=undone_by is None)
        if decision.undoes:
            text = f"Took back {decision.undoes} ({items[decision.undoes - 1].text})"
        can_undo = not (undone_by or decision.forgetting)
        items.append(HistoryItem(decision.number, decision.time, decision.source, text, undone_by, can_undo))
    return items


def _text(decision: Decision, roster: Roster, is_applied: bool) -> str:
    """`roster` is as it was before the decision, and is brought up to date with it."""
    labels = {person: roster.label(person) for person in decision.wording if isinstance(person, int)}
    for fact in decision.facts:
        if isinstance(fact, Named) and fact.person in labels and fact.identity.source == "user":
            old = roster.identity(roster.resolve(fact.person))
            formerly = f", formerly {old.name}" if old and old.name != fact.identity.name else ""
            labels[fact.person] = f"{fact.identity.name} (person {fact.person}{formerly})"
    for fact in decision.facts if is_applied else ():
        roster.apply(fact)
    return "".join(labels[part] if isinstance(part, int) else part for part in decision.wording) or "Changed names"
