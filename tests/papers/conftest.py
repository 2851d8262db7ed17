from functools import cache

import pytest

from hemicycle.archive.header import Recipe
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from tests.extracting import extracted


@pytest.fixture(scope="session")
def extract(sample):
    """One chunk's features of the sample, or all of them."""
    recording = probe(str(sample))

    @cache
    def call(method, start=0, end=recording.duration):
        return extracted(Recipe(method).method_with({}), Chunk(recording, start, end))

    return call
