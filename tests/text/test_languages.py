"""Two languages and a silence within one of Whisper's windows."""

import numpy as np
import pytest

from hemicycle.core.excerpt import Excerpt
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.text.whisper.models import WhisperSource
from tests.made_up import turns_of


@pytest.mark.slow
def test_each_speech_keeps_its_language_and_only_speech_is_decoded(bench, sample):
    from hemicycle.text.whisper.recogniser import Recogniser
    from hemicycle.text.whisper.transcription import transcribe

    english = read_sound(probe(str(sample)), 1, 10)
    catalan = read_sound(probe(str(bench / "real/catalonia-2013-06-05.opus")), 54, 64)
    noise = np.random.default_rng(0).normal(0, 0.1, 20 * 16_000).astype(np.float32)
    sound, speech = Excerpt(np.r_[english, noise, catalan], 0), [(0, 9), (29, 39)]
    model = Recogniser(WhisperSource("openai/whisper-tiny").fetch(None), "cpu")
    words = transcribe(model, sound, speech, turns_of((0, 9, 1, 1), (29, 39, 2, 1)), None)
    assert {(word.language, word.end <= 9, word.start >= 29) for word in words} == {
        ("en", True, False),
        ("ca", False, True),
    }
    assert "libraries." in [word.word for word in words]
