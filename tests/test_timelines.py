import numpy as np
import pytest

from hemicycle.core.labelling import Turns, bridge
from hemicycle.core.rows import Features, Rows, coinciding, touches


class StoredTurns(Turns):
    stored_as = "turns"


def turns(*rows):
    start, end, speaker = np.transpose(rows)
    return Turns(start, end, speaker.astype(int), np.ones(len(rows)))


def listed(found):
    return list(zip(found.start.tolist(), found.end.tolist(), found.speaker.tolist(), strict=True))


def random_turns(seed, count=40):
    rng = np.random.default_rng(seed)
    start = rng.integers(0, 1000, count) / 10
    return Turns(start, start + rng.integers(1, 40, count) / 10, rng.integers(3, size=count), rng.random(count))


def test_a_turn_runs_through_short_silences_only():
    assert listed(bridge(turns((0, 1, 0), (2.9, 4, 0), (6, 7, 0)))) == [(0, 4, 0), (6, 7, 0)]


def test_a_reply_in_the_gap_ends_the_turn():
    spoken = turns((0, 1, 0), (1.2, 1.8, 1), (2, 3, 0))
    assert listed(bridge(spoken)) == listed(spoken)


@pytest.mark.parametrize("seed", range(20))
def test_bridging_loses_no_speech_and_leaves_no_speaker_overlapping_itself(seed):
    before = random_turns(seed)
    after = bridge(before)
    for start, end, speaker in listed(before):
        assert ((after.speaker == speaker) & (after.start <= start) & (after.end >= end)).sum() == 1
    for speaker in range(3):
        own = after[after.speaker == speaker]
        assert (own.start[1:] > own.end[:-1]).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_searches_for_overlap_agree_with_comparing_every_pair(seed):
    rows, spans = random_turns(seed), random_turns(seed + 100, count=seed)
    expected = (rows.start[:, None] < spans.end) & (rows.end[:, None] > spans.start)
    assert (touches(rows, spans) == expected.any(1)).all()
    assert sorted(np.transpose(coinciding(rows, spans)[:2]).tolist()) == np.argwhere(expected).tolist()


def test_features_survive_storage_joining_and_erasure():
    parts = [turns((0, 1, 0), (2, 3, 1)), Turns.empty(), turns((10, 11, 2))]
    chunks = [Features(StoredTurns(**part.columns())) for part in parts]
    joined = Features.join(Features.from_bytes(chunk.to_bytes()) for chunk in chunks)
    assert listed(joined.without(Rows(np.array([2.5]), np.array([4.0])))[StoredTurns]) == [(0, 1, 0), (10, 11, 2)]
