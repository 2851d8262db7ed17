import itertools
import math
import runpy

import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Rows
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import HEADINGS, Tally


def turns(*rows):
    start, end, speaker = np.array(rows, float).reshape(-1, 3).T
    return Turns(start, end, speaker.astype(int), np.ones(len(rows)))


def random_turns(rng, speakers):
    """Speakers overlap each other, but never themselves."""
    rows = []
    for speaker in range(speakers):
        edges = np.sort(rng.choice(12_000, 2 * rng.integers(1, 12), replace=False)) / 100
        rows += [(start, min(end, start + 9), speaker) for start, end in edges.reshape(-1, 2)]
    return turns(*rows)


def exact(truth, found, regions=None):
    return compare(Reference(truth, regions), found, collar=0, bridge_seconds=0).figures()


def test_every_figure_on_a_worked_example():
    truth = turns((0, 10, 0), (10, 20, 1), (20, 30, 0), (30, 40, 1))
    found = turns((0, 20, 7), (20, 28, 7), (30, 44, 8))
    assert exact(truth, found) == pytest.approx(
        {
            "der": 40,
            "missed": 5,
            "false_alarm": 10,
            "confusion": 25,
            "jer": 100 * (12 / 30 + 14 / 24) / 2,
            "dar": 70,
            "acp": 100 * ((18**2 + 10**2) / 28 + 10) / 38,
            "asp": 100 * (18 + (10**2 + 10**2) / 20) / 38,
            "trr": 50,
            "tdr": 50,
            "f_reid": 50,
            "reference_speakers": 2,
            "found_speakers": 2,
        }
    )
    assert list(HEADINGS) == list(Tally().figures())


def test_the_collar_is_per_side():
    assert compare(Reference(turns((1, 11, 0))), turns((1.25, 11.25, 0))).figures()["der"] == 0
    assert compare(Reference(turns((1, 11, 0))), turns((1.35, 11, 0))).missed == pytest.approx(0.1)


def test_only_a_silence_is_bridged():
    found = turns((0, 10, 0))
    assert compare(Reference(turns((0, 4, 0), (5.9, 10, 0))), found, collar=0).false_alarm == 0
    assert compare(Reference(turns((0, 4, 0), (6, 10, 0))), found, collar=0).false_alarm == 2
    assert compare(Reference(turns((0, 4, 0), (4, 4.5, 1), (5, 10, 0))), found, collar=0).false_alarm == 0.5


def test_empty_sides():
    some = turns((0, 5, 0), (6, 9, 1), (10, 12, 0))
    silent = exact(some, Turns.empty())
    assert (silent["der"], silent["jer"], silent["trr"], silent["tdr"], silent["f_reid"]) == (100, 100, 0, 0, 0)
    assert compare(Reference(Turns.empty()), some, 0, 0).false_alarm == 10
    assert math.isnan(exact(Turns.empty(), Turns.empty())["der"])


def test_sessions_weigh_by_their_speech():
    right = compare(Reference(turns((0, 90, 0))), turns((0, 90, 0)), 0)
    wrong = compare(Reference(turns((0, 10, 0))), Turns.empty(), 0)
    assert (right + wrong).figures()["der"] == 10


def annotation(rows):
    result = Annotation()
    for track, (start, end, speaker) in enumerate(zip(rows.start, rows.end, rows.speaker, strict=True)):
        result[Segment(start, end), track] = str(speaker)
    return result


@pytest.mark.parametrize("seed", range(30))
def test_der_and_jer_agree_with_pyannote(seed):
    rng = np.random.default_rng(seed)
    truth, found = random_turns(rng, rng.integers(1, 6)), random_turns(rng, rng.integers(1, 6))
    collar = (0, 0.25, 0.1)[seed % 3]
    regions = Rows(np.array([5.0, 70.0]), np.array([61.5, 110.0])) if seed % 2 else None
    uem = Timeline([Segment(5, 61.5), Segment(70, 110)] if seed % 2 else [Segment(0, 200)])
    ours = compare(Reference(truth, regions), found, collar, bridge_seconds=0)
    theirs = DiarizationErrorRate(collar=2 * collar)(annotation(truth), annotation(found), uem=uem, detailed=True)
    assert (ours.speech, ours.missed, ours.false_alarm, ours.confusion) == pytest.approx(
        [theirs[part] for part in ("total", "missed detection", "false alarm", "confusion")], abs=1e-6
    )
    jer = JaccardErrorRate(collar=2 * collar)(annotation(truth), annotation(found), uem=uem)
    assert ours.figures()["jer"] == pytest.approx(100 * jer)


@pytest.mark.parametrize("seed", range(10))
def test_pair_rates_agree_with_counting_every_pair(seed):
    rng = np.random.default_rng(seed)
    speakers, labels = rng.integers(4, size=30), rng.integers(-1, 4, size=30)
    truth = turns(*[(3 * at, 3 * at + 2, speaker) for at, speaker in enumerate(speakers)])
    found = turns(*[(3 * at, 3 * at + 1, label) for at, label in enumerate(labels) if label >= 0])
    right = {True: [], False: []}
    for a, b in itertools.combinations(range(30), 2):
        same = speakers[a] == speakers[b]
        right[same].append(min(labels[a], labels[b]) >= 0 and (labels[a] == labels[b]) == same)
    figures = exact(truth, found)
    assert (figures["trr"], figures["tdr"]) == pytest.approx((100 * np.mean(right[True]), 100 * np.mean(right[False])))


@pytest.mark.parametrize("seed", range(10))
def test_the_defaults_agree_with_the_benchmark_scorer(seed, bench, tmp_path):
    rng = np.random.default_rng(seed)
    sides = {"truth": random_turns(rng, 1 + seed % 4), "found": random_turns(rng, 3)}
    for name, rows in sides.items():
        (tmp_path / name).mkdir()
        lines = zip(rows.start, rows.seconds, rows.speaker, strict=True)
        text = "".join(f"SPEAKER s 1 {start:.3f} {length:.3f} - - {who}\n" for start, length, who in lines)
        (tmp_path / name / "s.rttm").write_text(text)
    theirs = runpy.run_path(bench / "score.py")["score"](tmp_path / "truth", tmp_path / "found")["TOTAL"]
    ours = compare(Reference(sides["truth"]), sides["found"]).figures()
    assert {name: round(ours[name], 2) for name in theirs} == theirs
