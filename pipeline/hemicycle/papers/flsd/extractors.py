"""The features of the flsd method."""

from collections.abc import Sequence

from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.papers.extractors import FrameExtractor
from hemicycle.papers.flsd.faces import DominantFaces, dominant_face
from hemicycle.papers.flsd.voices import measure_cepstra
from hemicycle.papers.levels import Levels
from hemicycle.papers.vision.watching import watch


class CepstraExtractor(Extractor):
    name = "cepstra"
    version = 1
    streams = ("sound",)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        return [measure_cepstra(source.samples, source.features(Levels)[Levels])]


class DominantFaceExtractor(FrameExtractor):
    name = "dominant faces"
    version = 1

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        changes, found = watch(source.chunk, self.frame_rate, dominant_face)
        return [changes, DominantFaces.of(found)] if found else [changes]
