"""Threads and labels from made-up segments, whose speakers are known."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from hemicycle.audio.segments import DoubtfulSegments, Segments
from hemicycle.audio.voice_models import MFCC
from hemicycle.core.grouping import unit
from hemicycle.diarization import voice as voices
from hemicycle.models.calibration import CAMPPLUS, CEPSTRA, SUPPLIED
from tests.audio.voices import NETWORK

WIDTH, CEPSTRAL_WIDTH = 192, 140


def speaking(who, shared=0.1, noise=0.6, seed=0):
    """A segment of 2 s for each entry of `who`. Strangers' voices have the cosine `shared`, as CAM++'s have 0.1."""
    rng = np.random.default_rng(seed)
    common, *own = unit(rng.normal(size=(who.max() + 2, WIDTH)))
    voice = np.sqrt(shared) * common + np.sqrt(1 - shared) * np.array(own)[who]
    voice = unit(voice + rng.normal(size=voice.shape) * np.sqrt(noise / WIDTH))
    start = 2.5 * np.arange(len(who))
    local, ones = 3 * (start // 10).astype(int), np.ones(len(who))
    return Segments(start, start + 2, local, 2 * ones, ones, np.float32(voice))


def debate(speakers, turns, seed=0):
    rng = np.random.default_rng(seed)
    return np.repeat(rng.permutation(np.arange(turns) % speakers), rng.integers(3, 12, turns))


def clustered(segments, count=None):
    return voices.Voices.of(segments, CAMPPLUS, voices.fit(voices.scatter(segments, CAMPPLUS), CAMPPLUS)).cluster(count)


@pytest.mark.parametrize("shared", [0.1, 0.4])
@pytest.mark.parametrize("speakers", [1, 2, 7, 60])
def test_any_number_of_speakers_is_found_on_a_clean_or_a_narrow_channel(speakers, shared):
    who = debate(speakers, 150)
    assert adjusted_rand_score(who, clustered(speaking(who, shared))) > 0.99


def test_twelve_hours_of_three_hundred_speakers_take_little_memory():
    who = debate(300, 2470)
    segments = speaking(who)
    tracemalloc.start()
    labels = clustered(segments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert labels.max() + 1 == 300
    assert adjusted_rand_score(who, labels) > 0.999
    assert peak < 250e6


def test_thirteen_minor_speakers_are_found_beside_a_dominant_one():
    who = np.concatenate([[0] * 30 + [minor] * 3 for minor in range(1, 14)])
    assert adjusted_rand_score(who, clustered(speaking(who))) == 1


def test_an_excerpt_keeps_its_speakers():
    segments, ten_minutes = speaking(debate(40, 300)), slice(700, 940)
    assert adjusted_rand_score(clustered(segments)[ten_minutes], clustered(segments[ten_minutes])) > 0.99


def test_the_projection_removes_what_varies_within_voices():
    rng, who = np.random.default_rng(1), debate(12, 200)
    wobble = 3 * rng.normal(size=(len(who), 6)) @ rng.normal(size=(6, CEPSTRAL_WIDTH)) / np.sqrt(6)
    cepstra = 2 * rng.normal(size=(12, CEPSTRAL_WIDTH))[who] + wobble + rng.normal(size=wobble.shape)
    segments = replace(speaking(who), voice=np.float32(cepstra @ np.linalg.inv(CEPSTRA.whitening(CEPSTRAL_WIDTH))))
    turn = np.cumsum(np.diff(who, prepend=0) != 0)
    plain, projected = (
        voices.Voices.of(segments, CEPSTRA, way)
        for way in (None, voices.fit(voices.scatter(segments, CEPSTRA, threads=turn), CEPSTRA))
    )
    assert adjusted_rand_score(who, plain.cluster()) < 0.9
    assert adjusted_rand_score(who, projected.cluster()) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_short_turns_in_noise_are_not_smoothed_away(seed):
    who = np.repeat(np.arange(60) % 2, np.random.default_rng(seed).integers(1, 3, 60))
    segments, start = speaking(who, shared=0.45, noise=2.0, seed=seed), np.arange(len(who), dtype=float)
    unbroken = replace(segments, start=start, end=start + 1, heard=segments.heard / 2, local=3 * (start // 10))
    assert adjusted_rand_score(who, clustered(unbroken)) > 0.9


@pytest.mark.parametrize(("turn", "found"), [(2, 2), (40, 1)])
def test_similar_voices_are_two_people_if_they_keep_taking_turns_and_else_one_who_drifts(turn, found):
    who = np.arange(80) // turn % 2
    labels = clustered(speaking(who, shared=0.66))
    assert adjusted_rand_score(who % found, labels) == 1


@pytest.mark.parametrize(("who", "kept"), [([0] * 8, 8), ([2] * 8, 0), ([1] * 8, 0), ([1] * 4, 4)])
def test_doubtful_sound_needs_the_voice_of_a_speaker_who_says_at_least_as_much(who, kept):
    segments = speaking(np.r_[[0] * 8, who, [0] * 4, [1] * 4])
    doubtful = np.isin(np.arange(len(segments)), 8 + np.arange(len(who)))
    speech = voices.with_confirmed(segments[~doubtful], DoubtfulSegments(**segments[doubtful].columns()), CAMPPLUS)
    assert len(speech) == 16 + kept
    assert (np.diff(speech.start) > 0).all()


def test_a_given_count_parts_two_voices_that_would_be_merged():
    who = debate(2, 60)
    segments = speaking(who, shared=0.62)
    assert clustered(segments).max() == 0
    assert adjusted_rand_score(who, clustered(segments, 2)) > 0.9


def test_a_true_count_does_not_split_the_main_voice(label):
    who = np.tile([0, 0, 0, 0], 25)
    who[3::8] = np.arange(1, 14)
    segments = speaking(who)
    seconds = np.where(who > 0, 0.3, 2)
    turns = label(replace(segments, end=segments.start + seconds, heard=seconds), speakers=14).turns
    assert len(set(turns.speaker)) == 14
    assert len(set(turns.speaker[turns.seconds > 1])) == 1


def overlapped_by(segments, voice, seconds):
    """With one more segment, spoken over the first."""
    over = Segments(np.r_[0.0], np.r_[seconds], np.r_[1], np.r_[0.0], np.r_[1.0], np.float32([voice]))
    return Segments.join([segments[:1], over, segments[1:]])


def test_a_missing_speaker_is_found_in_an_overlap_and_not_in_a_turn(label):
    segments = speaking(np.zeros(12, int))
    turns = label(overlapped_by(segments[1:], segments.voice[0], 0.4), speakers=2).turns
    assert sorted(turns.seconds) == pytest.approx([0.4, segments.end[-1] - segments.start[1]])


@pytest.mark.parametrize(("share", "talking"), [(0, 1), (0.55, 2)])
def test_a_long_overlap_is_a_second_voice_unless_it_is_purely_the_talkers(label, share, talking):
    segments = speaking(np.repeat([0, 1], 10))
    mixture = unit((1 - share) * segments.voice[5] + share * speaking(np.array([0]), seed=1).voice[0])
    turns = label(overlapped_by(segments[np.arange(20) % 10 != 5], mixture, 2.0)).turns
    assert (turns.start < 1).sum() == talking


@pytest.mark.parametrize(("least", "most", "found"), [(2, 9, 5), (7, None, 7), (None, 3, 3), (5, 5, 5)])
def test_bounds_on_the_count_hold(label, least, most, found):
    assert len(set(label(speaking(debate(5, 20)), min_speakers=least, max_speakers=most).turns.speaker)) == found


@pytest.mark.parametrize("noise", [0.6, 0.2])
@pytest.mark.parametrize("speakers", [1, 7])
def test_a_supplied_model_whose_voices_are_all_alike_is_calibrated(speakers, noise):
    who = debate(speakers, 60)
    segments = speaking(who, shared=0.7, noise=noise)
    assert adjusted_rand_score(who, voices.Voices.of(segments, SUPPLIED, None).cluster()) > 0.99


def test_a_link_neither_splits_a_speaker_nor_joins_strangers():
    who = debate(6, 36)
    segments, turn = speaking(who), np.cumsum(np.diff(who, prepend=0) != 0)
    on_link = (turn % 2)[:, None] * CAMPPLUS.channels(WIDTH)[:, 0]
    assert (
        adjusted_rand_score(who, clustered(replace(segments, voice=np.float32(unit(segments.voice + on_link))))) > 0.99
    )


def test_evidence_is_for_the_halves_of_a_speaker_and_against_strangers():
    who = debate(3, 30)
    halved = np.where((who == 0) & (np.arange(len(who)) > len(who) / 2), 3, who)
    evidence = voices.Voices.of(speaking(who), CAMPPLUS, None).merge_odds(halved)
    assert np.argwhere(np.triu(evidence, 1) > 0).tolist() == [[0, 3]]


def test_given_threads_are_used_less_the_segments_cut_at_an_abrupt_change():
    who = np.repeat([0, 1], 4)
    segments = speaking(who)
    assert voices.scatter(segments, CAMPPLUS, None, np.arange(8) // 2).threads == 4
    assert voices.scatter(segments, CAMPPLUS, np.array([1, 9.0]), who).samples == 8
    assert voices.scatter(replace(segments, end=segments.start + 2.5), CAMPPLUS, np.array([1, 9.0]), who).samples == 7


def test_a_change_inside_a_segment_is_placed_inside_it(label):
    segments = speaking(np.repeat([0, 1], 8), noise=0.1)
    segments.voice[7] = unit(0.6 * segments.voice[0] + 0.4 * segments.voice[-1])
    turns = label(replace(segments, end=segments.start + 2.5)).turns
    assert turns.end[0] == turns.start[1] == pytest.approx(17.5 + 0.6 * 2.5, abs=0.5)


def test_an_unknown_heckler_is_not_taken_for_a_member(label):
    who = np.r_[debate(40, 80), 40]
    segments = speaking(who, shared=0)
    segments.start[-1], segments.end[-1], segments.local[-1], segments.heard[-1] = 0.5, 1.5, 1, 0
    segments = segments[np.argsort(segments.start)]
    found = label(segments)
    [heckler] = found.turns.speaker[found.turns.start == 0.5]
    assert (found.turns.speaker == heckler).sum() == 1
    assert heckler not in found.voiceprints
    assert len(set(label(segments, speakers=40).turns.speaker)) == 40


@pytest.mark.parametrize("seed", range(60))
def test_any_segments_get_a_sound_labelling(label, seed):
    rng = np.random.default_rng(seed)
    size, width = rng.choice([1, 2, 3, 8, 40]), rng.choice([WIDTH, CEPSTRAL_WIDTH])
    start, seconds = np.sort(rng.uniform(0, 2 * size, size)).round(1), rng.uniform(0.1, 3, size).round(1)
    local = 3 * (start // 10).astype(int) + rng.integers(3, size=size)
    voice = rng.normal(size=(rng.choice([1, 3, size]), width))
    voice = np.float32(voice[rng.integers(len(voice), size=size)])  # often with exact repeats
    segments = Segments(start, start + seconds, local, seconds * rng.choice([0, 0.5, 1], size), np.ones(size), voice)
    options = {"speakers": [None, 1, 3, 300][rng.integers(4)], "projection": bool(rng.integers(2))}
    options["model"] = NETWORK if width == WIDTH else MFCC

    with np.errstate(divide="raise", invalid="raise"):
        found = label(segments, **options)
    turns = found.turns
    assert len(set(turns.speaker)) <= (options["speakers"] or size)
    assert (turns.seconds > 0).all()
    assert ((turns.confidence >= 0) & (turns.confidence <= 1)).all()
    middles = (segments.start + segments.end)[:, None] / 2
    assert ((turns.start <= middles) & (middles <= turns.end)).any(1).all()
    assert np.isfinite([*found.metrics.values(), *found.points.position.ravel()]).all()
    assert {voiceprint.shape for voiceprint in found.voiceprints.values()} == {(width,)}
    np.testing.assert_equal(label(segments, **options).turns.columns(), turns.columns())
