"""What the archive's page and the people's pages show."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.by_session import Row, person_names
from hemicycle.archive.labels import person_labels
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.report.charts import GREY, Share, calendar, colour, leading, seating
from hemicycle.report.pages import session_link
from hemicycle.scoring.tally import HEADINGS

_PEOPLE_CHARTED = 10
_STAGES = ("extract", "thread", "label")
_SPOKEN = {"Turns": "count", "Speaking time": "time"}

Linked = tuple[str | None, list[Any]]
"""A row of a table: where its first cell leads, and its cells."""


class Overview:
    def __init__(self, archive: Archive, sessions: Collection[str]) -> None:
        self._archive = archive
        self._sessions = {row["session"]: row for row in _only(archive.table("sessions"), sessions).to_pylist()}
        self._metrics: dict[str | None, dict[str, float]] = {}
        for row in archive.table("metrics").to_pylist():
            if row["session"] in self._sessions or row["session"] is None:
                self._metrics.setdefault(row["session"], {})[row["metric"]] = row["value"]
        self._is_whole = len(sessions) == len(archive.table("sessions"))
        self._speakers = _only(archive.table("speakers"), sessions)
        self._names = person_names(archive)
        self._labels = person_labels(self._names)
        linked = self._speakers.filter(pc.is_valid(self._speakers["person"]))
        lists = [(column, "list") for column in ("session", "speaker", "party", "seconds", "turns")]
        totals = [("seconds", "sum"), ("turns", "sum"), ("session", "count_distinct")]
        self._people = linked.group_by("person", use_threads=False).aggregate(lists + totals)
        self._people = self._people.sort_by([("seconds_sum", "descending"), ("person", "ascending")])

    def facts(self) -> dict[str, object]:
        sessions = self._sessions.values()
        people = [self._summary(person) for person in self._each_person()]
        shares = [Share(one["label"], one["seconds"], colour(at), one["link"]) for at, one in enumerate(people)]
        parties = self._parties()
        return {
            "name": self._archive.root.name,
            "recipe": self._archive.recipe,
            "is_whole": self._is_whole,
            "recorded": sum(row["duration"] for row in sessions),
            "speech": sum(row["speech_seconds"] for row in sessions),
            "named": sum(bool(self._names.get(person)) for person in self._people["person"].to_pylist()),
            "leaders": shares[:_PEOPLE_CHARTED],
            "seated_by": "party" if parties else "person",
            "seating": seating(leading(parties or shares)),
            "calendar": _calendar((row["date"], row["speech_seconds"]) for row in sessions),
            "sessions": self._session_listing(),
            "people": _listing(
                ["Person", "Party"],
                {"Sessions": "count", **_SPOKEN},
                (
                    (one["link"], [one[key] for key in ("label", "party", "sessions", "turns", "seconds")])
                    for one in people
                ),
            ),
            "failures": _listing(
                ["Source", "Stage", "Reason"],
                {},
                ((None, [row["source"], row["stage"], row["reason"]]) for row in self._archive.failures.to_pylist()),
            ),
            "stages": self._stages(),
            "whole": self._metrics.get(None, {}),
            "scores": self._score_listing(),
        }

    def returning_people(self) -> Iterator[tuple[int, dict[str, object]]]:
        for person in self._each_person():
            if person["session_count_distinct"] < 2:
                continue
            columns = (person[f"{name}_list"] for name in ("session", "speaker", "party", "turns", "seconds"))
            rows: list[Linked] = [
                (f"../{session_link(session, speaker)}", [session, _day(self._sessions[session]), *figures])
                for session, speaker, *figures in zip(*columns, strict=True)
            ]
            days = [self._sessions[session]["date"] for session in person["session_list"]]
            yield (
                person["person"],
                {
                    "person": self._summary(person),
                    "sessions": _listing(["Session", "Date", "Party"], _SPOKEN, _newest_first(rows)),
                    "calendar": _calendar(zip(days, person["seconds_list"], strict=True)),
                },
            )

    def _each_person(self) -> Iterator[Row]:
        for batch in self._people.to_batches(max_chunksize=100):
            yield from batch.to_pylist()

    def _summary(self, person: Row) -> Row:
        number, sessions = person["person"], person["session_count_distinct"]
        only_page = session_link(person["session_list"][0], person["speaker_list"][0])
        return {
            "number": number,
            "label": self._labels.get(number, f"Person {number}"),
            "party": ", ".join(dict.fromkeys(filter(None, person["party_list"]))) or None,
            "sessions": sessions,
            "turns": person["turns_sum"],
            "seconds": round(person["seconds_sum"], 1),
            "link": f"people/{number}.html" if sessions > 1 else only_page,
        }

    def _parties(self) -> list[Share]:
        totals = self._speakers.group_by("party").aggregate([("seconds", "sum")])
        rows = totals.sort_by([("seconds_sum", "descending"), ("party", "ascending")]).to_pylist()
        known = [
            Share(row["party"], row["seconds_sum"], colour(at)) for at, row in enumerate(r for r in rows if r["party"])
        ]
        unknown = [Share("No party given", row["seconds_sum"], GREY) for row in rows if not row["party"]]
        return known and known + unknown

    def _session_listing(self) -> dict[str, list]:
        rows: list[Linked] = []
        for session, row in sorted(self._sessions.items()):
            note = "incomplete file" if row["incomplete"] else None
            cells = [session, _day(row), note, row["speakers"], row["speech_seconds"], row["duration"]]
            rows.append((session_link(session), cells))
        return _listing(
            ["Session", "Date", "Note"], {"Speakers": "count", "Speech": "time", "Length": "time"}, _newest_first(rows)
        )

    def _stages(self) -> list[Share]:
        timed = [figures for session, figures in self._metrics.items() if session]
        spent = {stage: sum(figures.get(f"{stage}_seconds", 0) for figures in timed) for stage in _STAGES}
        return [Share(stage.title(), seconds, colour(0)) for stage, seconds in spent.items() if seconds]

    def _score_listing(self) -> dict[str, list]:
        scored = {session: figures for session, figures in self._metrics.items() if "der" in figures}
        total = scored.pop(None, None)
        rows: list[Linked] = [
            (session_link(session), [session, *map(figures.get, HEADINGS)])
            for session, figures in scored.items()
            if session
        ]
        if total and rows and self._is_whole:
            rows.insert(0, (None, ["All scored sessions", *map(total.get, HEADINGS)]))
        kinds = {heading: "count" if key.endswith("speakers") else "figure" for key, heading in HEADINGS.items()}
        return _listing(["Session"], kinds, rows)


def _only(rows: pa.Table, sessions: Collection[str]) -> pa.Table:
    return rows.filter(in_sessions(rows, sessions))


def _day(session: Row) -> str | None:
    return session["date"] and str(session["date"])


def _calendar(days: Iterable[tuple[Any, float]]) -> tuple[str, dict[str, float]] | None:
    dated = [(day, seconds) for day, seconds in days if day and seconds]
    return calendar(dated) if len({day for day, _ in dated}) > 1 else None


def _newest_first(rows: list[Linked]) -> list[Linked]:
    """For rows whose second cell is the date."""
    return sorted(rows, key=lambda row: row[1][1] or "", reverse=True)


def _listing(texts: Sequence[str], numbers: dict[str, str], rows: Iterable[Linked]) -> dict[str, list]:
    """A table for tables.js, less its empty columns: first those of text, then those of numbers with their kinds."""
    kinds = dict.fromkeys(texts, "text") | numbers
    filled = [
        (link, [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells])
        for link, cells in rows
    ]
    kept = [at for at in range(len(kinds)) if any(cells[at] is not None for _, cells in filled)]
    columns = [{"heading": heading, "kind": kind} for heading, kind in kinds.items()]
    return {
        "columns": [columns[at] for at in kept],
        "rows": [{"link": link, "cells": [cells[at] for at in kept]} for link, cells in filled],
    }
