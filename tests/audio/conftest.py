import numpy as np
import pytest

from hemicycle.audio.segments import find_segments
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.diarization import method as fused
from hemicycle.media.audio import SAMPLE_RATE, read_sound
from hemicycle.media.probe import probe
from hemicycle.models import hub
from hemicycle.scoring.references import read_turns


@pytest.fixture(scope="session")
def speech_model():
    return hub.fetch(hub.SPEECH)


@pytest.fixture(scope="session", params=["mfcc", "campplus"])
def voice_model(request):
    return None if request.param == "mfcc" else hub.from_file(request.getfixturevalue("campplus"))


@pytest.fixture(scope="session")
def sound(sample):
    recording = probe(str(sample))
    return read_sound(recording, 0, recording.duration)


@pytest.fixture(scope="session")
def truth(sample):
    return read_turns(sample.with_suffix(".rttm"))


@pytest.fixture(scope="session")
def speech_of(sound, truth):
    """All that each of the sample's speakers says, the most talkative first."""
    said = [
        np.concatenate([sound[int(a * SAMPLE_RATE) : int(b * SAMPLE_RATE)] for a, b in zip(*spans, strict=True)])
        for own in (truth[truth.speaker == speaker] for speaker in np.unique(truth.speaker))
        for spans in [(own.start, own.end)]
    ]
    return sorted(said, key=len, reverse=True)


@pytest.fixture(scope="session")
def label():
    """The default method's steps after extraction, for one session alone."""

    def call(segments, **options):
        features, settings = Features(segments), Settings(**options)
        projections = fused.fit(fused.thread(features, settings), settings) if settings.projection else {}
        return fused.label(features, projections, settings)

    return call


@pytest.fixture(scope="session")
def diarize(speech_model, voice_model, label):
    def call(samples, **options) -> Turns:
        return label(find_segments(np.float32(samples), 0, speech_model, voice_model), **options).turns

    return call
