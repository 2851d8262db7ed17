"""What `diarize` returns."""

from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

from hemicycle.api.arguments import check_choice
from hemicycle.api.timeline import timeline_svg
from hemicycle.archive.labels import one_word
from hemicycle.core.rows import Array
from hemicycle.core.storage import Place, local_path
from hemicycle.core.wording import clock, counted
from hemicycle.errors import UsageError

if TYPE_CHECKING:
    from pandas import DataFrame
    from pyannote.core import Annotation


class Turn(NamedTuple):
    start: float
    end: float
    speaker: int
    confidence: float
    on_screen: bool | None


class Word(NamedTuple):
    start: float
    end: float
    word: str
    speaker: int | None
    probability: float | None


@dataclass(frozen=True, repr=False)
class Diarization:
    """Who spoke when in one recording, in seconds. A notebook shows it as a timeline."""

    turns: list[Turn]
    speakers: dict[int, float]  # each one's seconds
    duration: float
    voice_model: str
    words: list[Word]  # empty unless asked for, by `transcribe` or `transcripts`
    name: str = field(compare=False)  # the file's, without its extension
    embeddings: dict[int, Array] = field(compare=False)  # by speaker, for those who speak long enough to have one
    rttm: str = field(compare=False)

    def __repr__(self) -> str:
        amounts = f"{counted(len(self.turns), 'turn')} by {counted(len(self.speakers), 'speaker')}"
        return f"<Diarization of {self.name!r}, {clock(self.duration)}: {amounts}>"

    def to_pandas(self, rows: Literal["turns", "words"] = "turns") -> "DataFrame":
        check_choice("table", rows, ["turns", "words"])
        return _needed("pandas").DataFrame(getattr(self, rows), columns=(Turn if rows == "turns" else Word)._fields)

    def to_annotation(self) -> "Annotation":
        """For pyannote's metrics and tools, with the name and the labels of `rttm`."""
        core = _needed("pyannote.core")
        annotation = core.Annotation(uri=one_word(self.name))
        for number, turn in enumerate(self.turns):
            annotation[core.Segment(turn.start, turn.end), number] = f"Speaker_{turn.speaker}"
        return annotation

    def write_rttm(self, path: Place) -> None:
        local_path(path).write_bytes(self.rttm.encode())

    def _repr_svg_(self) -> str:
        return timeline_svg([turn[:3] for turn in self.turns], self.speakers, self.duration)


def _needed(library: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError as error:
        raise UsageError(f"This needs {library}: run `pip install {library}`") from error
