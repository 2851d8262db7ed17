"""Packing speech into Whisper's windows."""

from itertools import chain

import numpy as np
import pytest

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import seconds, united
from hemicycle.text.whisper.windows import Window, packed, quiet_edge


def noise(rng, length):
    return rng.normal(0, 0.1, length * 16_000).astype(np.float32)


def test_windows_hold_all_speech_once_and_fit_whisper():
    rng = np.random.default_rng(0)
    sound = Excerpt(noise(rng, 200), 100)
    for _ in range(20):
        speech = united(map(tuple, np.sort(rng.uniform(100, 300, 2 * rng.integers(1, 30))).reshape(-1, 2).round(2)))
        windows = packed(speech, sound)
        assert all(window.seconds <= 30 for window in windows)
        assert sum(window.seconds for window in windows) == pytest.approx(seconds(speech), abs=0.3)
        assert seconds(united(chain(*(window.spans for window in windows)))) == pytest.approx(seconds(speech), abs=0.3)


def test_windows_and_chunks_are_cut_at_a_pause():
    sound = Excerpt(noise(np.random.default_rng(0), 50), 0)
    sound.between(27, 27.4)[:] = 0
    assert 27 < packed([(0, 50)], sound)[0].spans[0][1] < 27.4
    assert 27 < quiet_edge(sound, 30) == quiet_edge(Excerpt(sound.between(26, 50), 26), 30) < 27.4


def test_a_word_is_never_placed_in_what_was_left_out():
    window = Window([(10, 12), (60, 65)])
    assert window.in_recording(0.5, 1) == (10.5, 11)
    assert window.in_recording(1.9, 2.5) == (60, 60.5)
    assert window.inside(61) == 3


def test_a_slightly_louder_pause_is_taken_if_it_saves_a_window():
    sound = Excerpt(noise(np.random.default_rng(0), 58), 0)
    for start, gain in ((20, 0.01), (29, 0.02), (45, 0.01)):
        sound.between(start, start + 0.6)[:] *= gain
    assert [round(window.seconds) for window in packed([(0, 58)], sound)] == [29, 29]
