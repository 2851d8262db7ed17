"""Transcribing a chunk: two languages and a silence in one window, and several cores."""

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


@pytest.mark.slow
def test_words_do_not_depend_on_the_cores(sample):
    from hemicycle.text.whisper.recogniser import Recogniser
    from hemicycle.text.whisper.transcription import transcribe

    sound = Excerpt(read_sound(probe(str(sample)), 0, 62), 0)  # three windows, in two streams
    model = Recogniser(WhisperSource("openai/whisper-tiny").fetch(None), "cpu")
    one, three = (transcribe(model, sound, [(0, 62)], turns_of((0, 62, 1, 1)), "en", cores) for cores in (1, 3))
    assert one == three and one[0].start < 2 and one[-1].end > 58
