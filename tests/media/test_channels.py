"""Which of a track's channels is heard."""

import wave

import numpy as np
import pytest

from hemicycle.errors import BadInput
from hemicycle.media.audio import read_sound
from hemicycle.media.channels import with_channel
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE


@pytest.fixture(scope="module")
def floor(sample):
    return read_sound(probe(str(sample)), 2, 42)


@pytest.fixture(scope="module")
def booth(sample):
    return read_sound(probe(str(sample)), 45, 85)


@pytest.fixture
def stereo(tmp_path):
    def write(left, right):
        with wave.open(str(tmp_path / "two.wav"), "wb") as file:
            file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((np.c_[left, right] * 20_000).astype("<i2").tobytes())
        return probe(str(tmp_path / "two.wav"))

    return write


def test_of_two_programmes_the_first_is_heard_unless_another_is_asked_for(stereo, floor, booth):
    recording = stereo(floor, booth)
    for wanted, expected in [(None, floor), (1, booth), ("mix", (floor + booth) / 2)]:
        heard = read_sound(with_channel(recording, wanted), 0, 40)
        np.testing.assert_allclose(heard, expected * 20_000 / 32_768, atol=1e-3)


def test_a_late_repeat_is_left_out(stereo, floor):
    assert with_channel(stereo(floor, 0.7 * np.roll(floor, 5000)), None).sound.channel == 0


def test_one_programme_is_mixed(stereo, floor):
    mine = np.arange(len(floor)) // (3 * SAMPLE_RATE) % 2
    hum = 0.05 * np.sin(np.arange(len(floor)) / 50)
    pairs = [(floor, floor), (floor, np.roll(floor, 40) / 2), (floor * mine, floor * (1 - mine))]
    for left, right in [*pairs, (0 * floor, floor), (hum, floor)]:
        assert with_channel(stereo(left, right), None).sound.channel is None


def test_a_channel_that_is_not_there_is_refused(stereo, floor):
    with pytest.raises(BadInput, match="no audio channel 2"):
        with_channel(stereo(floor, floor), 2)
