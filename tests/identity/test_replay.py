"""Properties of carrying decisions over to other labels, on random timelines."""

import numpy as np
import pytest

from hemicycle.core.intervals import common, less, seconds, shared_seconds, united
from hemicycle.identity.decisions.claims import SpeakerClaim, TurnEdit, overlapped
from hemicycle.identity.decisions.replay import Replay, ReplayedTurn


def random_spans(rng, count):
    starts = rng.integers(0, 200, count)
    return united(zip(starts.tolist(), (starts + rng.integers(1, 15, count)).tolist(), strict=True))


def random_timeline(rng):
    return {speaker: random_spans(rng, 4) for speaker in range(1, rng.integers(2, 7))}


def ticks(spans):
    return {tick for start, end in spans for tick in range(int(start), int(end))}


@pytest.mark.parametrize("seed", range(20))
def test_span_arithmetic_agrees_with_sets(seed):
    rng = np.random.default_rng(seed)
    sets = [random_spans(rng, count) for count in (0, 1, 6, 20)]
    assert shared_seconds(sets, sets).tolist() == [[len(ticks(a) & ticks(b)) for b in sets] for a in sets]
    for first in sets:
        for second in sets:
            assert ticks(common(first, second)) == ticks(first) & ticks(second)
            assert ticks(less(first, second)) == ticks(first) - ticks(second)


@pytest.mark.parametrize("seed", range(200))
def test_decisions_hold_under_any_labels(seed):
    rng = np.random.default_rng(seed)
    old, stretch = random_timeline(rng), random_spans(rng, 1)
    labels = random_timeline(rng) if seed % 4 else old
    replay = Replay(ReplayedTurn(*span, speaker) for speaker, spans in labels.items() for span in spans)
    replay.apply([SpeakerClaim(1, 1, "user", old[1], overlapped(old, 1)), TurnEdit(*stretch, 9, 99)], lambda *_: False)

    def time_of(person):
        speakers = [speaker for speaker, (who, _) in replay.known.items() if who == person]
        return united(span for speaker in speakers for span in replay.timeline.get(speaker, []))

    assert time_of(99) == stretch
    assert sum(seconds(common(spans, stretch)) for spans in replay.timeline.values()) == seconds(stretch)
    assert seconds(common(united(time_of(1) + stretch), old[1])) >= seconds(old[1]) / 4
    assert seconds(less(time_of(1), old[1])) <= seconds(old[1])
    assert len(set(replay.turns)) == len(replay.turns)
    assert sum(turn.end - turn.start for turn in replay.turns) == sum(map(seconds, replay.timeline.values()))
