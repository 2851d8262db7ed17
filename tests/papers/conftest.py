from functools import cache

import pytest

from hemicycle.core.method import method_for
from hemicycle.core.recording import Chunk
from hemicycle.core.settings import Settings
from hemicycle.media.probe import probe
from hemicycle.models.files import Models


@pytest.fixture(scope="session")
def extract(sample):
    """One chunk's features of the sample, or all of them."""
    recording = probe(str(sample))

    @cache
    def call(method, start=0, end=recording.duration):
        settings = Settings(method=method)
        return method_for(settings).extract(Chunk(recording, start, end), settings, Models())

    return call
