"""Which segments of a window are embedded, with made-up spectra and a model that counts them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from hemicycle.audio.segments import Segments
from hemicycle.audio.steady import embedded
from hemicycle.audio.voice_models import MFCC, VoiceModel
from hemicycle.models.calibration import SUPPLIED


@dataclass(frozen=True)
class Counting(VoiceModel):
    """A spectrum's first value is the number of its voice."""

    heard: list = field(default_factory=list)
    calibration = SUPPLIED
    skips_steady_speech = True

    def embed(self, spectra, files):
        self.heard.extend(spectra)
        return np.eye(4, dtype=np.float32)[[int(spectrum[0, 0]) for spectrum in spectra]]


def window(voices=(0,) * 5, timbres=(0,) * 5):
    """Segments of 1.8 s, one every 2 s, and their spectra."""
    rng, start, ones = np.random.default_rng(0), 2.0 * np.arange(len(voices)), np.ones(len(voices))
    spectra = rng.normal(size=(len(voices), 180, 80)) + rng.normal(0, 3, (2, 1, 80))[list(timbres)]
    spectra[:, 0, 0] = voices
    return Segments(start, start + 1.8, 0 * start.astype(int), 1.8 * ones, ones, np.empty((len(start), 0))), spectra


def test_two_segments_stand_for_steady_speech_and_keep_its_time():
    found = embedded(*window(), model := Counting(MFCC), {})
    assert len(model.heard) == 2
    assert [found.start[0], found.start[1] - found.end[0], found.end[1]] == pytest.approx([0, 0.2, 9.8])
    assert found.heard.sum() == pytest.approx(9)
    assert found.heard * found.share == pytest.approx([1.8, 1.8])


@pytest.mark.parametrize(
    ("made", "changes"),
    [
        pytest.param({"voices": (0, 0, 0, 1, 1), "timbres": (0, 0, 0, 1, 1)}, {}, id="a change"),
        pytest.param({"voices": (0, 1, 0, 1, 0), "timbres": (0, 1, 0, 1, 0)}, {}, id="an exchange"),
        pytest.param({"voices": (0, 0, 1, 0, 0), "timbres": (0, 0, 1, 0, 0)}, {}, id="a reply inside"),
        pytest.param({"voices": (0,) * 4, "timbres": (0,) * 4}, {}, id="a brief speech"),
        pytest.param({}, {"local": np.r_[0, 0, 1, 0, 0]}, id="another local speaker"),
        pytest.param({}, {"heard": np.r_[1.8, 1.8, 1, 1.8, 1.8]}, id="an overlap"),
    ],
)
def test_any_doubt_has_every_segment_embedded_once(made, changes):
    segments, spectra = window(**made)
    segments = replace(segments, **changes)
    found = embedded(segments, spectra, model := Counting(MFCC), {})
    assert len(model.heard) == len(segments)
    np.testing.assert_equal(replace(found, voice=segments.voice).columns(), segments.columns())
    np.testing.assert_array_equal(found.voice.argmax(1), spectra[:, 0, 0])
