"""The data of the archive's page and the people's pages: who spoke how long in which session.

The browser adds it up, so that every figure can follow the filters.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import pyarrow.compute as pc

from hemicycle.archive.by_session import Row
from hemicycle.archive.links import without_secrets
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.report.pages import session_link
from hemicycle.report.people import People, Sample
from hemicycle.scoring.tally import HEADINGS

T = TypeVar("T")
_STAGES = ("extract", "thread", "label")


class Overview:
    def __init__(self, archive: Archive, sessions: Collection[str], people: People) -> None:
        self._archive, self._people = archive, people
        finished, speakers = archive.table("sessions"), archive.table("speakers")
        self._sessions = {row["session"]: row for row in finished.filter(in_sessions(finished, sessions)).to_pylist()}
        self._is_whole = len(self._sessions) == len(finished)
        self._speakers = speakers.filter(in_sessions(speakers, self._sessions))

    def archive_facts(self) -> dict[str, object]:
        whole = self._metrics.get(None, {})
        data = self._speaking_time(list(self._sessions), self._speakers.to_pylist())
        for session in data["sessions"]:
            session["scores"] = self._scores(session["id"])
        data |= {
            "score_headings": HEADINGS,
            "total_scores": self._scores(None) if self._is_whole else None,
            "failures": self._archive.table("failures").select(["source", "stage", "reason"]).to_pylist(),
            "stages": self._stages(),
            "latest_run": {name: whole.get(name) for name in ("run_seconds", "run_media_seconds")},
        }
        return {"name": self._archive.root.name, "recipe": self._archive.recipe, "whole": whole, "data": data}

    def person_facts(self, person: int, sample: Sample) -> dict[str, object]:
        rows = self._speakers.filter(pc.field("person") == person).to_pylist()
        data = self._speaking_time(list(dict.fromkeys(row["session"] for row in rows)), rows)
        return {
            "person": self._people.describe(person),
            "official_id": self._people.rows.get(person, {}).get("official_id"),
            "details": _details(data["memberships"]),
            "data": data | {"sample": vars(sample)},
        }

    def _speaking_time(self, sessions: Sequence[str], speakers: Sequence[Row]) -> Row:
        """What `SpeakingTime` in filters.js reads. A row of `spoken` refers to the other lists by position."""
        session_at = {session: at for at, session in enumerate(sessions)}
        person_at = _positions(row["person"] for row in speakers if row["person"])
        membership_at = _positions(map(_membership, speakers))
        return {
            "sessions": [_describe_session(self._sessions[session]) for session in sessions],
            "people": [self._people.describe(person) for person in person_at],
            "memberships": [{"party": party, "extra": _shown(extra)} for party, extra in membership_at],
            "spoken": [
                (
                    session_at[row["session"]],
                    row["speaker"],
                    person_at.get(row["person"]),
                    membership_at[_membership(row)],
                    int(row["role"] == "chair"),
                    row["turns"],
                    round(row["seconds"], 3),
                )
                for row in speakers
            ],
        }

    @cached_property
    def _metrics(self) -> dict[str | None, dict[str, float]]:
        """By session, and under None those of the whole archive."""
        metrics: dict[str | None, dict[str, float]] = {}
        for row in self._archive.table("metrics").to_pylist():
            if row["value"] is not None and math.isfinite(row["value"]):
                metrics.setdefault(row["session"], {})[row["metric"]] = row["value"]
        return metrics

    def _scores(self, session: str | None) -> dict[str, float] | None:
        return {name: value for name, value in self._metrics.get(session, {}).items() if name in HEADINGS} or None

    def _stages(self) -> list[Row]:
        timed = [self._metrics.get(session, {}) for session in self._sessions]
        spent = {stage: sum(figures.get(f"{stage}_seconds", 0) for figures in timed) for stage in _STAGES}
        return [{"label": stage.title(), "seconds": seconds} for stage, seconds in spent.items() if seconds]


def _positions(values: Iterable[T]) -> dict[T, int]:
    return {value: at for at, value in enumerate(dict.fromkeys(values))}


def _membership(speaker: Row) -> tuple[str | None, tuple[tuple[str, str], ...]]:
    """The party and the register's other columns, as on the day of the session."""
    return speaker["party"], tuple(speaker["register"] or ())


def _details(memberships: Sequence[Row]) -> list[str]:
    """Each party that a person has had, and each value of the register's columns."""
    parties = [one["party"] for one in memberships if one["party"]]
    others = [f"{column}: {value}" for one in memberships for column, value in one["extra"].items()]
    return list(dict.fromkeys(parties + others))


def _shown(columns: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A manifest's or a register's columns, for pages that may be passed on."""
    return {column: without_secrets(value) for column, value in columns}


def _describe_session(row: Row) -> Row:
    return {
        "id": row["session"],
        "link": session_link(row["session"]),
        "date": row["date"] and row["date"].isoformat(),
        "duration": row["duration"],
        "incomplete": row["incomplete"],
        "extra": _shown(row["extra"] or ()),
    }
