"""Transcribing a chunk: two languages and a silence in one window, and several cores."""

import numpy as np
import pytest

from hemicycle.core.excerpt import Excerpt
from hemicycle.errors import UsageError
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.runs.stages.extract import Extraction, with_spare_cores
from hemicycle.text.whisper import transcription, windows
from hemicycle.text.whisper.models import WhisperSource
from hemicycle.text.whisper.recogniser import Recogniser
from hemicycle.text.words import TimedWord
from tests.made_up import turns_of


@pytest.mark.slow
def test_each_speech_keeps_its_language_and_only_speech_is_decoded(bench, sample):
    english = read_sound(probe(str(sample)), 1, 10)
    catalan = read_sound(probe(str(bench / "real/catalonia-2013-06-05.opus")), 54, 64)
    noise = np.random.default_rng(0).normal(0, 0.1, 20 * 16_000).astype(np.float32)
    sound, speech = Excerpt(np.r_[english, noise, catalan], 0), [(0, 9), (29, 39)]
    model = Recogniser(WhisperSource("openai/whisper-tiny").fetch(None), "cpu")
    words = transcription.transcribe(model, sound, speech, turns_of((0, 9, 1, 1), (29, 39, 2, 1)), None)
    assert {(word.language, word.end <= 9, word.start >= 29) for word in words} == {
        ("en", True, False),
        ("ca", False, True),
    }
    assert "libraries." in [word.word for word in words]


@pytest.mark.slow
def test_words_do_not_depend_on_the_cores(sample, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_SECONDS", 11)  # so that there are two rounds
    sound = Excerpt(read_sound(probe(str(sample)), 0, 36), 0)
    model = Recogniser(WhisperSource("openai/whisper-tiny").fetch(None), "cpu")
    one, three = (
        transcription.transcribe(model, sound, [(0, 36)], turns_of((0, 36, 1, 1)), "en", cores) for cores in (1, 3)
    )
    assert one == three and one[0].start < 2 and one[-1].end > 33


@pytest.mark.parametrize(
    ("lengths", "cores", "shares"),
    [([9, 8, 7], 2, [1, 1, 2]), ([9, 8], 2, [1, 1]), ([9, 1], 2, [2, 1]), ([5, 5], 8, [4, 4]), ([9, 8], 1, [1, 1])],
)
def test_the_last_chunks_get_the_cores_that_would_be_idle(lengths, cores, shares):
    tasks = [Extraction(None, Chunk(None, 0, length), {}) for length in lengths]
    assert [task.cores for task in with_spare_cores(tasks, cores)] == shares


@pytest.mark.parametrize(("level", "skipped"), [(0.1, [(3, 6)]), (0.001, [])])
def test_three_seconds_without_a_word_were_skipped_unless_they_are_a_pause(level, skipped):
    samples = np.random.default_rng(0).normal(size=8 * 16_000) * np.repeat([0.1] * 3 + [level] * 3 + [0.1] * 2, 16_000)
    words = [TimedWord(end - 0.5, end, "word", 1.0, "en") for end in (1, 2, 3, 6, 7, 8)]
    assert transcription._skipped(words, Excerpt(samples, 0)) == skipped


def test_a_missing_gpu_is_told_plainly(monkeypatch):
    from hemicycle.text.whisper import loading

    monkeypatch.setattr(loading.ctranslate2, "get_cuda_device_count", lambda: 0)
    with pytest.raises(UsageError, match=r"no NVIDIA GPU.*--device cpu"):
        loading.load_whisper(None, "cuda")
