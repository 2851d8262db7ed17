"""A session as the exports see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from hemicycle.archive.by_session import StoredSession
from hemicycle.archive.labels import labelled_turns
from hemicycle.archive.words import Passage, paragraphs

UNKNOWN_SPEAKER = "Unknown speaker"


@dataclass(frozen=True)
class LabelledSession:
    stored: StoredSession
    people: Mapping[int, str] | None  # each person's label; None to label by speaker number
    is_official: bool = False  # running text comes from the official record

    @cached_property
    def turns(self) -> pa.Table:
        return labelled_turns(self.stored, self.people)

    @cached_property
    def words(self) -> pa.Table:
        return self.stored.table("words")

    @cached_property
    def _labels(self) -> dict[int | None, str]:
        return dict(zip(self.turns["speaker"].to_pylist(), self.turns["label"].to_pylist(), strict=True))

    @property
    def duration(self) -> float:
        ends = [*self.turns["end"].to_pylist(), *self.words["end"].to_pylist()]
        return float(max([round(self.stored.facts["duration"], 3), *ends]))

    def label(self, speaker: int | None) -> str:
        return self._labels.get(speaker, UNKNOWN_SPEAKER)

    def passages(self) -> list[Passage]:
        """Its running text. A session without words has its turns, with no text."""
        if not (self.is_official or len(self.words)):
            return [Passage(turn["start"], turn["end"], turn["speaker"], "", slice(0)) for turn in self.stored.turns]
        if not self.is_official:
            return list(paragraphs(self.words))
        speeches = self.stored.table("speeches").to_pylist()
        return [Passage(row["start"], row["end"], row["speaker"], row["text"], slice(0)) for row in speeches]
