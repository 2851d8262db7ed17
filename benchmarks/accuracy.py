"""The default method from the sound alone: DER, speakers found, a given count, the projection, and confidence.

Segments are extracted once and kept. The figures come from the same functions as the stages call.
"""

import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import heading, row
from benchmarks.voice_sets import FITTED, HELD_OUT, MODELS, Labelled, labelled_set, model_called
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization import voice as voices
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import Tally

_BINS = (0, 0.5, 0.7, 0.85, 0.95, 1.01)
_POOR = 10  # DER


def judged_turns(truth: Turns, found: Turns) -> Array:
    """Whether each found turn is right: for half of its time or more, its speaker's best match is really speaking."""
    turn, true, seconds = coinciding(found, truth)
    shared = np.zeros((found.speaker.max() + 1, truth.speaker.max() + 1))
    np.add.at(shared, (found.speaker[turn], truth.speaker[true]), seconds)
    matched = np.zeros_like(shared, bool)
    matched[linear_sum_assignment(shared, maximize=True)] = True
    right = np.bincount(turn, seconds * matched[found.speaker[turn], truth.speaker[true]], len(found))
    return right >= found.seconds / 2


def main(names: Sequence[str] = (*FITTED, *HELD_OUT)) -> None:
    for model in MODELS:
        print(f"\n### {model}")
        _measure(model, names)


def _measure(model: str, names: Sequence[str]) -> None:
    calibration = model_called(model).calibration
    files, verdicts = [], []
    ways = ("As a folder", "No projection", "Count given", "Worst cost of the count")
    heading("Set", "Fitted on", "DER, each alone", "Mean of files", "Worst file", "Count within one or a tenth", *ways)
    for name in names:
        recordings = labelled_set(name, model)
        scatters = [voices.scatter(one.segments, calibration) for one in recordings]
        alone = [
            voices.Voices.of(one.segments, calibration, voices.fit(scatter, calibration))
            for one, scatter in zip(recordings, scatters, strict=True)
        ]
        found = list(map(_turns, alone))
        scores = _scores(recordings, found)
        others = [
            _scores(recordings, (_turns(voices.Voices.of(one.segments, calibration, projection)) for one in recordings))
            for projection in (voices.fit(reduce(add, scatters), calibration), None)
        ]
        counted = _scores(recordings, map(_turns, alone, (len(set(one.truth.speaker)) for one in recordings)))
        each = np.array([_der([score]) for score in scores])
        cost = (np.array([_der([score]) for score in counted]) - each).max()
        counts = f"{sum(map(_is_well_counted, scores))} of {len(scores)}"
        fitted = "yes" if name in FITTED else "no"
        row(name, fitted, _der(scores), each.mean(), each.max(), counts, *map(_der, (*others, counted)), cost)
        for one, turns, score in zip(recordings, found, scores, strict=True):
            if not name[-1].isdigit() or (model != "mfcc" and _der([score]) > _POOR):
                files.append((name, one.name, score.figures()))
            if name not in FITTED:
                verdicts.append([turns.confidence, judged_turns(one.truth, turns)])

    heading("Set", "File", "DER", "Missed", "False alarm", "Confusion", "Speakers found", "Speakers")
    for name, file, figures in files:
        parts = (figures[part] for part in ("der", "missed", "false_alarm", "confusion"))
        row(name, file, *parts, round(figures["found_speakers"]), round(figures["reference_speakers"]))
    if verdicts:
        _show_confidence(*np.concatenate(verdicts, axis=1))


def _show_confidence(confidence: Array, right: Array) -> None:
    heading("Confidence from", "Turns not fitted on", "Mean confidence", "Share right")
    bins = np.digitize(confidence, _BINS) - 1
    for number in np.unique(bins):
        row(_BINS[number], (bins == number).sum(), confidence[bins == number].mean(), right[bins == number].mean())


def _turns(heard: voices.Voices, count: int | None = None) -> Turns:
    return voices.labelling(heard, heard.cluster(count), count).turns


def _scores(recordings: Sequence[Labelled], found: Iterable[Turns]) -> list[Tally]:
    return [compare(Reference(one.truth), turns) for one, turns in zip(recordings, found, strict=True)]


def _der(scores: Sequence[Tally]) -> float:
    return reduce(add, scores).figures()["der"]


def _is_well_counted(score: Tally) -> bool:
    return abs(score.found_speakers - score.reference_speakers) <= max(1, score.reference_speakers / 10)


if __name__ == "__main__":
    main(sys.argv[1:] or (*FITTED, *HELD_OUT))
