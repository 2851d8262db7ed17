"""What the extractors of both baselines share."""

from collections.abc import Sequence
from dataclasses import dataclass

from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.papers.levels import measure_levels


class LevelExtractor(Extractor):
    name = "levels"
    version = 1
    streams = ("sound",)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        return [measure_levels(source.samples, source.chunk.start)]


@dataclass(frozen=True)
class FrameExtractor(Extractor):
    """Looks at the picture so many times a second."""

    frame_rate: int

    streams = ("picture",)

    def settings_key(self) -> tuple[object, ...]:
        return (self.frame_rate,)
