"""The extractor that both baselines use to find speech."""

from collections.abc import Sequence

from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.papers.levels import measure_levels


class LevelExtractor(Extractor):
    name = "levels"
    version = 1
    streams = ("sound",)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        return [measure_levels(source.samples, source.chunk.start)]
