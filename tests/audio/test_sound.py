"""Sound in, turns out, with both kinds of voice features."""

import numpy as np
import pytest
from scipy.signal import resample_poly

from hemicycle.audio.segments import Segments
from hemicycle.core.labelling import Turns
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.scoring.compare import Reference, compare
from tests.audio.voices import model_named, segments_of

pytestmark = pytest.mark.slow


def der(truth, found):
    return compare(Reference(truth), found).figures()["der"]


def count(turns):
    return len(set(turns.speaker))


def at(turns, time):
    return set(turns.speaker[(turns.start < time) & (time < turns.end)])


def cut(samples, start, seconds):
    return samples[int(start * SAMPLE_RATE) :][: int(seconds * SAMPLE_RATE)]


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 1e-3, int(seconds * SAMPLE_RATE))


def music(seconds):
    """Plucked chords, four a second."""
    time = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    chords = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12, 16], (4 * seconds, 3, 1, 1)) / 12)
    overtones = np.arange(1, 6)[:, None]
    return ((np.sin(2 * np.pi * chords * overtones * time) / overtones).sum((1, 2)) * np.exp(-6 * time)).ravel() / 10


def applause(seconds):
    rng = np.random.default_rng(0)
    clap = rng.normal(size=300) * np.exp(-np.arange(300) / 60)
    return np.convolve(rng.random(seconds * SAMPLE_RATE) < 0.003, clap, "same") / 20


def test_the_sample(diarize, sound, truth):
    found = diarize(sound)
    assert count(found) == 3
    assert der(truth, found) < 1
    assert np.average(found.confidence, weights=found.seconds) > 0.8


@pytest.mark.parametrize("chunk_seconds", [10, 70])
def test_chunks_leave_no_trace(voice_model, sound, chunk_seconds):
    whole = segments_of(sound, 0, voice_model)
    starts = range(0, 90, chunk_seconds)
    joined = Segments.join([segments_of(cut(sound, s, chunk_seconds), s, voice_model) for s in starts])
    np.testing.assert_equal(joined.columns(), whole.columns())


@pytest.mark.parametrize(
    "degrade",
    [
        pytest.param(lambda x: resample_poly(resample_poly(x, 1, 2), 2, 1), id="8 kHz"),
        pytest.param(lambda x: np.round(x * 200) / 32768, id="very quiet"),
        pytest.param(lambda x: x + 0.5 * np.roll(x, 3500), id="echo"),
        pytest.param(lambda x: (10 * x).clip(-1, 1), id="clipped"),
    ],
)
def test_degraded_sound_gives_the_same_answer(diarize, sound, truth, degrade):
    found = diarize(degrade(sound))
    assert count(found) == 3
    assert der(truth, found) < 2


@pytest.mark.parametrize(
    "samples",
    [np.zeros(30 * SAMPLE_RATE), hiss(30), music(30), applause(30), hiss(0.5), hiss(0.001), np.empty(0)],
    ids=["silence", "hiss", "music", "applause", "half a second", "an instant", "nothing"],
)
def test_sound_without_speech_has_no_speakers(diarize, samples):
    assert len(diarize(samples)) == 0


@pytest.mark.parametrize("seconds", [0.5, 1.5, 5])
def test_a_scrap_of_speech_has_at_most_one_speaker(diarize, speech_of, seconds):
    found = diarize(cut(speech_of[0], 0, seconds))
    assert count(found) == (1 if seconds > 1 else count(found[:1]))
    assert (found.end <= seconds).all()


@pytest.mark.parametrize("speaker", range(3))
def test_one_voice_is_one_speaker(diarize, speech_of, speaker):
    assert count(diarize(np.resize(speech_of[speaker], 200 * SAMPLE_RATE))) == 1


def test_a_recording_played_twice_has_the_same_speakers(diarize, sound):
    assert count(diarize(np.r_[sound, np.zeros(20_000), sound])) == 3


def test_speech_over_held_chords_is_kept(speech_of):
    speech = cut(speech_of[0], 0, 20)
    time = np.arange(len(speech)) / SAMPLE_RATE
    chord = sum(np.sin(2 * np.pi * pitch * k * time) / k for pitch in (147, 185, 220, 294) for k in range(1, 13))
    assert segments_of(speech + 0.5 * chord * speech.std() / chord.std(), 0, model_named("mfcc")).seconds.sum() > 17


def test_a_recess_adds_no_speaker(diarize, sound, truth):
    recess = np.concatenate([applause(15), hiss(42), music(40), np.zeros(2303 * SAMPLE_RATE)])
    found = diarize(np.concatenate([cut(sound, 0, 33.7), recess, cut(sound, 33.7, 60)]))
    later = 2400 * (truth.start > 33.7)
    assert count(found) == 3
    assert der(Turns(truth.start + later, truth.end + later, truth.speaker, truth.confidence), found) < 2


def test_a_murmuring_crowd_is_nobody(bench):
    recess = read_sound(probe(str(bench / "audio" / "plenary-2.opus")), 1780, 1825)
    assert len(segments_of(np.tile(recess[1234:], 6), 0, model_named("mfcc"))) == 0


def test_short_replies_are_kept(diarize, speech_of):
    """Those of over half a second are also given to the right speaker."""
    parts, replies = [speech_of[1], hiss(0.6)], {}
    for number, seconds in enumerate([0.3, 0.5, 0.7, 1.0]):
        parts += [cut(speech_of[0], 7 * number, 7), hiss(0.6)]
        replies[seconds] = sum(map(len, parts)) / SAMPLE_RATE + seconds / 2
        parts += [cut(speech_of[1], 0.05, seconds), hiss(0.6)]
    found = diarize(np.concatenate(parts))
    assert count(found) == 2
    assert all(at(found, time) for time in replies.values())
    assert at(found, replies[0.7]) == at(found, replies[1.0]) == at(found, 1)


def test_a_heckle_overlaps_the_turn_that_it_interrupts(diarize, sound, speech_of):
    mixed = sound.copy()
    cut(mixed, 24, 2)[:] += cut(speech_of[2], 0, 2)
    found = diarize(mixed)
    assert len(at(found, 25)) == 2
    assert at(found, 22) == at(found, 28) < at(found, 25)


@pytest.mark.parametrize("speakers", [1, 2, 5])
def test_the_count_can_be_fixed(diarize, sound, speakers):
    assert count(diarize(sound, speakers=speakers)) == speakers
