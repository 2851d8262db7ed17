import numpy as np
import pytest

from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.diarization.method import FusedMethod
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.models import hub
from hemicycle.scoring.references import read_turns
from tests.audio.voices import NETWORK, model_named, segments_of


@pytest.fixture(scope="session")
def speech_model():
    return hub.SPEECH.fetch()


@pytest.fixture(scope="session", params=["mfcc", "campplus"])
def voice_model(request):
    return model_named("mfcc" if request.param == "mfcc" else request.getfixturevalue("campplus"))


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

    def call(segments, model=NETWORK, **options):
        features, method = Features(segments), FusedMethod(Settings(**options), {"voice": model})
        return method.label_within_bounds(
            features, method.fit(method.thread(features)) if method.settings.projection else {}
        )

    return call


@pytest.fixture(scope="session")
def diarize(voice_model, label):
    def call(samples, **options) -> Turns:
        return label(segments_of(samples, 0, voice_model), voice_model.choice, **options).turns

    return call
