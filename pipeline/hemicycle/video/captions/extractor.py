"""The extractor of the `captions` table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np

from hemicycle.core.extras import missing_extra
from hemicycle.core.intervals import as_rows
from hemicycle.core.rows import Array, Features, Rows, touches
from hemicycle.core.settings import Settings
from hemicycle.core.storage import local_path
from hemicycle.interfaces.extractor import ChunkInput, OptionalExtractor
from hemicycle.models.files import ModelFile, ModelSource, UserFile, from_file

_LEAST_CONFIDENCE = 0.8
_PACE = 0.008  # measured at 360p with a caption in every turn, and at 720p without text
_LINGERING = 1.0  # seconds after a forgotten person's turn in which a caption that appears may still be theirs


@dataclass(frozen=True, eq=False)
class CaptionLines(Rows):
    """Each showing of a line of text. Its ends lie half way between the looks that did and did not see it."""

    stored_as = "caption_lines"

    text: Array
    place: Array  # (rows, 4): left, top, width and height, as shares of the picture


@dataclass(frozen=True)
class BundledRecogniser:
    """PP-OCRv6 small, from RapidOCR's wheel. The package is never imported, so it downloads nothing."""

    sha256: str = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"

    def fetch(self, folder: Path | None) -> ModelFile:
        package = find_spec("rapidocr")
        path = Path(package.origin).parent / "models/PP-OCRv6_rec_small.onnx" if package and package.origin else None
        if not (path and path.is_file()) or (found := from_file(path)).sha256 != self.sha256:
            raise missing_extra("--captions", "captions")
        return found


@dataclass(frozen=True)
class CaptionExtractor(OptionalExtractor):
    model: ModelSource

    name = "captions"
    version = 2
    streams = ("picture",)
    keeps_features = False  # so that erasing a name from the table erases it altogether

    @classmethod
    def spelt_in_full(cls, setting: str, value: str) -> str | None:
        """A user's model is remembered as PATH#SHA256, so that a finished archive does not need the file."""
        if setting != "caption_model":
            return value
        if value == "auto":
            return None
        path = local_path(value).absolute()
        return f"{path}#{from_file(path).sha256}"

    @classmethod
    def wanted_by(cls, settings: Settings) -> Self | None:
        if not settings.captions:
            return None
        path, _, sha256 = (settings.caption_model or "").rpartition("#")
        return cls(UserFile(path, sha256, "--caption-model") if settings.caption_model else BundledRecogniser())

    def models(self) -> Sequence[ModelSource]:
        return [self.model]

    def pace(self) -> float:
        return _PACE

    def prepare(self, folder: Path | None) -> None:
        file = self.model.fetch(folder)
        if isinstance(self.model, UserFile):
            from hemicycle.video.captions.recognition import recognise

            recognise(file, np.zeros((16, 64), np.uint8), _LEAST_CONFIDENCE)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        from hemicycle.video.captions.following import LineFollower, TextLine  # only workers need OpenCV
        from hemicycle.video.captions.lines import HEIGHT
        from hemicycle.video.captions.recognition import recognise
        from hemicycle.video.captions.sampling import looks

        chunk = source.chunk
        follower = LineFollower(
            partial(recognise, source.models[self.model.sha256], least_confidence=_LEAST_CONFIDENCE)
        )
        rows: list[list] = []
        showing: dict[TextLine, list] = {}
        last = None
        for frame, later in looks(chunk):
            between, last = chunk.start if last is None else (last + frame.time) / 2, frame.time
            lines = follower.shown(frame, later)
            for gone in showing.keys() - lines:
                showing.pop(gone)[1] = between
            for line in (line for line in lines if line not in showing):
                box = np.divide([*line.box[:2], line.box.width, line.box.height], frame.size(HEIGHT) * 2)
                rows.append(showing.setdefault(line, [between, chunk.end, line.text, box]))
        found = CaptionLines.of(list(map(tuple, rows)))
        return [found[~touches(found, as_rows((start, end + _LINGERING) for start, end in source.erased))]]

    def tabulate(self, features: Features) -> Mapping[str, Mapping[str, object]]:
        """A line that goes on in the next chunk, or was read again, is one row."""
        lines = features[CaptionLines]
        rows: list[int] = []
        latest: dict[str, int] = {}
        ends = lines.end.copy()
        for row in np.argsort(lines.start, kind="stable"):
            earlier = latest.get(text := lines.text[row])
            if earlier is not None and lines.start[row] <= ends[earlier]:
                ends[earlier] = max(ends[earlier], ends[row])
            else:
                rows.append(row)
                latest[text] = row
        kept = lines[np.array(rows, int)]
        times = {"start": kept.start.round(3), "end": ends[rows].round(3)}
        return {"captions": times | {"text": kept.text.tolist(), "box": kept.place.tolist()}}
