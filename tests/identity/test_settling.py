"""Properties of carrying decisions over to other labels, on random timelines."""

import numpy as np
import pytest

from hemicycle.core.intervals import common, less, seconds, shared_seconds, united
from hemicycle.identity.decisions.claims import Claim, claim_on, with_correction
from hemicycle.identity.decisions.settle import settle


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


def recorded(settled):
    return [
        Claim(p, "voice", settled.timeline[speaker])
        for speaker, (p, basis) in settled.known.items()
        if basis == "voice"
    ]


@pytest.mark.parametrize("seed", range(200))
def test_decisions_hold_under_any_labels(seed):
    rng = np.random.default_rng(seed)
    old = random_timeline(rng)
    earlier = [Claim(speaker, "voice", spans) for speaker, spans in old.items() if speaker != 1]
    stretch = random_spans(rng, 1)
    decisions = with_correction([claim_on(old, 1, 1, "user")], Claim(99, "user", stretch, exact=True))

    settled = settle(random_timeline(rng) if seed % 4 else old, decisions, earlier, [], lambda *_: False)

    def time_of(person):
        return united(
            s for speaker, (who, _) in settled.known.items() if who == person for s in settled.timeline[speaker]
        )

    assert time_of(99) == stretch
    assert sum(seconds(common(spans, stretch)) for spans in settled.timeline.values()) == seconds(stretch)
    claimed = less(old[1], stretch)
    assert seconds(common(time_of(1), claimed)) >= seconds(claimed) / 4
    assert seconds(less(time_of(1), claimed)) <= seconds(time_of(1)) / 2
    for first, second in settled.at_once():
        who = [settled.known.get(speaker, (speaker + 1000,))[0] for speaker in (first, second)]
        assert who[0] != who[1]

    again = settle(settled.timeline, decisions, recorded(settled), [], lambda *_: False)
    assert (again.timeline, again.known) == (settled.timeline, settled.known)
