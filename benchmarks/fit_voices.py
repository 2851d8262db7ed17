"""Fit a voice model's constants: `python -m benchmarks.fit_voices prior|evidence|overlap|confidence [CAM++|mfcc]`.

`prior` rewrites CAM++'s channel directions or mfcc's whitening. The others print values for
`hemicycle/models/calibration.py`. Only the sets in `voice_sets.FITTED` are read.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import product
from operator import add

import click
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import channels
from benchmarks.accuracy import judged_turns
from benchmarks.voice_sets import FITTED, MODELS, Labelled, labelled_set, model_called
from hemicycle.audio.extractor import SpeechExtractor
from hemicycle.core.flsd import Scatter
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization.voice import Voices, labelling
from hemicycle.diarization.voice.space import measurable
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.models.calibration import CAMPPLUS_CHANNELS, MFCC_WHITENING, Evidence, VoiceCalibration
from hemicycle.runs.driver.recipe import model_files
from hemicycle.scoring.compare import Reference, compare

_DIRECTIONS, _CHANNELS, _CLIPS_PER_CHANNEL = 16, 60, 24
_CLIP = SAMPLE_RATE * 5 // 2
_STEPS = {
    "midpoint": 0.03,
    "cohort_pull": 0.07,
    "most_cohort": 0.05,
    "leniency": 0.03,
    "member": 0.06,
    "neighbours": 0.06,
    "change_weight": 0.3,
    "new_voice_cost": 1.5,
}
_CHANNEL_STEPS = {"channel_allowance": 0.25, "channel_similarity": 0.2}
_CENTRED_STEPS = {"least_spread": 0.15}
_RAISING = ("cohort_pull", "channel_similarity")
_OVERLAP_STEPS = {"echo": 0.5, "unknown_heckler": 0.5}
_CONFIDENCE_STEPS = {"temperature": 0.1, "error_floor": 0.01}
_MISCOUNT = 2.0  # points of error for finding twice as many speakers as there are
_LEAST_GAIN = 0.001  # of the loss; less is chance


@click.command(help=__doc__)
@click.argument("part", type=click.Choice(["prior", "evidence", "overlap", "confidence"]))
@click.argument("model", type=click.Choice(list(MODELS)), default="CAM++")
@click.option("--sets", default=",".join(FITTED), show_default=True)
def main(part: str, model: str, sets: str) -> None:
    if part == "prior":
        path, values = (
            (MFCC_WHITENING, mfcc_whitening()) if model == "mfcc" else (CAMPPLUS_CHANNELS, channel_directions())
        )
        np.save(path, values.astype(np.float16))
        return
    calibration = model_called(model).calibration
    material = [labelled_set(name, model) for name in sets.split(",")]
    placed = _placer(calibration)
    if part == "evidence":
        steps = _STEPS | (_CENTRED_STEPS if calibration.centred else _CHANNEL_STEPS)
        print(descend(calibration.evidence, steps, lambda evidence: _error(material, placed, evidence)))
    elif part == "overlap":
        print(descend(calibration.evidence, _OVERLAP_STEPS, lambda evidence: _der(material, placed, evidence)))
    else:
        print(descend(calibration.evidence, _CONFIDENCE_STEPS, lambda evidence: _surprise(material, placed, evidence)))


def channel_directions() -> Array:
    """The principal axes of what random channels add to an embedding, from people who are in no difficult recording."""
    model, rng = model_called("CAM++"), np.random.default_rng(0)
    files = model_files([SpeechExtractor(model)], None)

    def embedded(clips: Array) -> Array:
        return model.embed([model.features(clip / np.abs(clip).max()) for clip in clips], files)

    speech = [channels.clean_speech()[who][: 2 * _CLIP] for who in channels.people(at_length=False)]
    clips = np.reshape(speech, (-1, _CLIP))
    clean, added = embedded(clips), []
    for _ in range(_CHANNELS):
        chosen = rng.permutation(len(clips))[:_CLIPS_PER_CHANNEL]
        heard = embedded(channels.any_channel(rng)(clips[chosen].ravel()).reshape(-1, _CLIP))
        added.append(heard - np.vecdot(heard, clean[chosen]).mean() * clean[chosen])
    return np.linalg.svd(np.concatenate(added), full_matrices=False)[2][:_DIRECTIONS].T


def mfcc_whitening() -> Array:
    """The inverse root of the covariance within true speakers, across the chamber's microphones and random channels."""
    scatters = []
    for one in (one for name in ("audio", "rooms-0") for one in labelled_set(name, "mfcc")):
        segment, turn, seconds = coinciding(one.segments, one.truth)
        whole = (seconds > 0.9 * one.segments.seconds[segment]) & measurable(one.segments)[segment]
        scatters.append(Scatter.of(one.segments.voice[segment[whole]], one.truth.speaker[turn[whole]]))
    variances, directions = np.linalg.eigh(reduce(add, scatters).within)
    return directions / np.sqrt(variances + 0.05 * variances.mean()) @ directions.T


def descend(start: Evidence, steps: dict[str, float], loss: Callable[[Evidence], float]) -> Evidence:
    """Coordinate descent on a coarse grid, which keeps the constants from fitting the quirks of a few recordings."""
    loss, best, before = cache(loss), start, None
    moves = [{name: step} for name, step in steps.items()]
    # What raises the midpoint in some sessions is also tried against a lower midpoint in all.
    moves += [{"midpoint": -steps["midpoint"], name: 2 * steps[name]} for name in _RAISING if name in steps]
    while best != before:
        before = best
        for move, sign in product(moves, (1, -1)):
            while True:
                values = {name: round(getattr(best, name) + sign * step, 3) for name, step in move.items()}
                if min(values.values()) <= 0 or loss(replace(best, **values)) > loss(best) * (1 - _LEAST_GAIN):
                    break
                best = replace(best, **values)
                print(f"{values}: {loss(best):.4f}", flush=True)
    return best


Placer = Callable[[Labelled, Evidence], Voices]


def _placer(calibration: VoiceCalibration) -> Placer:
    """A recording is placed again only for the constants that change its projection."""

    @cache
    def placed(one: Labelled, least_spread: float, shrinkage: float) -> Voices:
        return one.placed(
            replace(calibration, evidence=replace(calibration.evidence, least_spread=least_spread, shrinkage=shrinkage))
        )

    def with_evidence(one: Labelled, evidence: Evidence) -> Voices:
        heard = placed(one, evidence.least_spread, evidence.shrinkage)
        return replace(
            heard, calibration=replace(calibration, evidence=evidence), scorer=replace(heard.scorer, model=evidence)
        )

    return with_evidence


def _error(material: Sequence[Sequence[Labelled]], placed: Placer, evidence: Evidence) -> float:
    """The mean over sets of the share of speech in the wrong cluster, in points, plus a charge for a wrong count."""

    def of(one: Labelled) -> float:
        labels, truth = placed(one, evidence).cluster(), one.truth
        segment, turn, seconds = coinciding(one.segments, truth)
        shared = np.zeros((labels.max() + 1, truth.speaker.max() + 1))
        np.add.at(shared, (labels[segment], truth.speaker[turn]), seconds)
        wrong = 1 - shared[linear_sum_assignment(shared, maximize=True)].sum() / truth.seconds.sum()
        return 100 * wrong + _MISCOUNT * abs(np.log2(len(shared) / shared.shape[1]))

    return _mean(material, of)


def _der(material: Sequence[Sequence[Labelled]], placed: Placer, evidence: Evidence) -> float:
    """As `_error`, but of the finished turns, which takes longer."""

    def of(one: Labelled) -> float:
        heard = placed(one, evidence)
        score = compare(Reference(one.truth), labelling(heard, heard.cluster()).turns)
        return score.figures()["der"] + _MISCOUNT * abs(np.log2(score.found_speakers / score.reference_speakers))

    return _mean(material, of)


def _mean(material: Sequence[Sequence[Labelled]], of: Callable[[Labelled], float]) -> float:
    """Over the sets, each weighted within itself by the speech of its recordings."""
    means = [np.average(list(map(of, ones)), weights=[one.truth.seconds.sum() for one in ones]) for ones in material]
    return float(np.mean(means))


def _surprise(material: Sequence[Sequence[Labelled]], placed: Placer, evidence: Evidence) -> float:
    """The log loss of the turns' confidences."""
    chances = []
    for one in (one for recordings in material for one in recordings):
        heard = placed(one, evidence)
        turns = labelling(heard, heard.cluster()).turns
        chances.append(np.where(judged_turns(one.truth, turns), turns.confidence, 1 - turns.confidence))
    return float(-np.log(np.concatenate(chances).clip(1e-4)).mean())


if __name__ == "__main__":
    main()
