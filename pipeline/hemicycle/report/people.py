"""How the pages present people: one label, one address and one sample each, wherever they appear."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TypedDict

import pyarrow as pa

from hemicycle.archive.by_session import Row
from hemicycle.archive.labels import person_labels
from hemicycle.archive.reader import Archive


class Voice(TypedDict):
    """A stretch of a sound file."""

    src: str
    start: float
    end: float


@dataclass(frozen=True)
class Sample:
    """A speaker's face and voice, by addresses that hold on a page one folder below the top."""

    face: str | None = None
    voice: Voice | None = None

    @staticmethod
    def combined(samples: Iterable["Sample"]) -> "Sample":
        """The first face and the first voice."""
        face, voice = None, None
        for sample in samples:
            face, voice = face or sample.face, voice or sample.voice
        return Sample(face, voice)


class People:
    def __init__(self, archive: Archive, with_page: Collection[int] | None = None) -> None:
        """`with_page` are those who have a page of their own, by default everybody."""
        self.rows: Mapping[int, Row] = {row["person"]: row for row in archive.table("people").to_pylist()}
        self._labels = person_labels({person: row["name"] for person, row in self.rows.items()})
        self._with_page = with_page

    def label(self, person: int) -> str:
        return self._labels.get(person, f"Person {person}")

    def describe(self, person: int) -> Row:
        row = self.rows.get(person, {})
        has_page = self._with_page is None or person in self._with_page
        return {
            "person": person,
            "label": self.label(person),
            "name": row.get("name"),
            "sessions": row.get("sessions", 1),
            "link": f"people/{person}.html" if has_page else None,
        }


def returning_people(speakers: pa.Table) -> set[int]:
    """Those who speak in more than one session."""
    counts = speakers.group_by("person").aggregate([("session", "count_distinct")]).drop_null().to_pylist()
    return {row["person"] for row in counts if row["session_count_distinct"] > 1}
