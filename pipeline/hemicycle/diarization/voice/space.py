"""Placing a session's segments in the space where they are compared, and measuring there how much one voice varies."""

from dataclasses import replace

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.audio.voice_models import MODEL_SECONDS
from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.clustering import agglomerate, stretches
from hemicycle.diarization.voice.evidence import Groups, Scorer
from hemicycle.models.calibration import VoiceCalibration

_THREADS_TRUSTED = 50  # with this many, the within-thread scatter is half trusted
_LEAST_WEIGHT, _FULL = 0.02, 0.5  # segments of less than the second weight are too noisy to measure by
_PRIOR_PAIRS = 10  # the usual noise counts as much as this many pairs of neighbours
_TELLING_CHANNELS = 4  # the later channel directions hold as much of the voice as of the channel
_USUAL_SHARED = 0.1  # the similarity of strangers in clean sound
_LEAST_SHORTFALL = 0.2  # gives a direction to segments that lie at the mean itself
_LEAST_SEPARATION = 0.5  # credited to every axis, since an archive of few voices leaves most axes looking idle


def fit(total: Scatter, calibration: VoiceCalibration) -> Projection:
    """FLsD of the archive's threads, with the within-thread scatter shrunk toward the voice model's usual one."""
    whitening = calibration.whitening(len(total.mean))
    # A few threads would only vouch for the first pass: one that holds two people teaches that they are one.
    trust = total.threads / (total.threads + _THREADS_TRUSTED)
    found = solve(_transformed(total, whitening), shrinkage=1 - trust * (1 - calibration.evidence.shrinkage))
    return Projection(total.mean, whitening @ found.axes, found.separation)


def measurable(segments: Segments) -> Array:
    """Which segments are long and clear enough to learn from; at least one is."""
    weight = clear_weights(segments)
    return weight >= min(_FULL, weight.max())


def place(segments: Segments, calibration: VoiceCalibration, projection: Projection | None) -> tuple[Groups, Scorer]:
    """Each segment as a group of its own, and the session's scorer."""
    axes = calibration.channels(segments.voice.shape[1])
    channel = segments.voice @ axes
    # Overlap leaves some of a voice.
    weight = np.maximum(clear_weights(segments), _weights(segments.seconds * segments.share / 2))

    def placed_at(positions: Array) -> tuple[Groups, Scorer]:
        directions = unit(positions.astype(np.float32))
        noise = _noise(segments, directions, calibration.evidence.noise)
        vectors = (column * weight[:, None] for column in (directions, channel[:, :_TELLING_CHANNELS]))
        return Groups(weight, weight * np.sqrt(weight / (weight + noise)), *vectors), Scorer(
            calibration.evidence, noise
        )

    if calibration.centred:
        return placed_at(_around_the_mean(segments, calibration, projection))
    positions = segments.voice - channel @ axes.T
    positions = positions @ projection.axes.astype(np.float32) if projection else positions
    placed = placed_at(positions)
    return placed_at(_without_shared(*placed, calibration.most_shared)) if calibration.most_shared else placed


def _transformed(scatter: Scatter, matrix: Array) -> Scatter:
    """The scatter that the samples would have after multiplying each by the matrix."""
    outer, thread_outer = (matrix.T @ square @ matrix for square in (scatter.outer, scatter.thread_outer))
    return replace(scatter, total=scatter.total @ matrix, outer=outer, thread_outer=thread_outer)


def _without_shared(placed: Groups, scorer: Scorer, most_shared: float) -> Array:
    """Directions in which strangers are as unlike as usual, for a model that makes all voices alike."""
    # Where strangers may be very alike, only closer groups than those can be taken for one voice.
    wary = replace(scorer, model=replace(scorer.model, midpoint=most_shared, neighbours=most_shared, cohort_pull=0))
    runs = placed.merged(stretches(placed, np.ones(len(placed) - 1, bool), wary))
    runs = runs[runs.weight >= min(3 * _FULL, runs.weight.max())]
    voices, _ = scorer.voices(runs.merged(agglomerate(runs, wary)))
    trust = 1 - 2 / max(len(voices), 2)  # what two voices share may be just that they are alike
    if not trust:
        return placed.direction
    # The lower quartile is the similarity of strangers even if some pairs are one person.
    shared = np.quantile((voices @ voices.T)[np.triu_indices(len(voices), 1)], 0.25).clip(_USUAL_SHARED, most_shared)
    kept, axis = np.sqrt(_USUAL_SHARED / (1 - _USUAL_SHARED) * (1 - shared) / shared), unit(voices.sum(0))
    return placed.direction - trust * (1 - kept) * np.outer(placed.direction @ axis, axis)


def _around_the_mean(segments: Segments, calibration: VoiceCalibration, projection: Projection | None) -> Array:
    """Positions from the session's mean, in which the room cancels out. Axes count by how well they separate.

    Where one voice fills the session it lies at the mean, and its directions are noise. So a constant coordinate makes
    up the power by which the session's voices spread less than several usually do.
    """
    positions = segments.voice - np.average(segments.voice, axis=0, weights=clear_weights(segments))
    if projection:
        separation = projection.separation + _LEAST_SEPARATION
        positions = positions @ (projection.axes * np.sqrt(separation / (separation + 1)))
    else:
        positions = positions @ calibration.whitening(positions.shape[1])
    first, weight = _pairs(segments)
    powers = ((positions[first] - positions[first + 1]) ** 2).sum(1) * weight / 2
    noise = _typical(powers, positions.shape[1] / 2)
    full = measurable(segments)
    spread = np.mean(np.vecdot(positions[full], positions[full]) / noise - 1 / clear_weights(segments)[full])
    shortfall = max(calibration.evidence.least_spread - max(spread, 0), _LEAST_SHORTFALL)
    return np.pad(positions, ((0, 0), (0, 1)), constant_values=np.sqrt(shortfall * noise))


def clear_weights(segments: Segments) -> Array:
    """Each segment's embedded speech that is free of overlap, as a share of the 2 s that a network hears."""
    return _weights(segments.heard * segments.share)


def _weights(seconds: Array) -> Array:
    return (seconds / MODEL_SECONDS).clip(_LEAST_WEIGHT, 1).astype(np.float32)


def _noise(segments: Segments, directions: Array, usual: float) -> float:
    """From the cosines of neighbours. Those that differ by thrice the usual are left out, as mostly two people."""
    first, weight = _pairs(segments)
    cosines = np.vecdot(directions[first], directions[first + 1]).clip(0.05, 0.99)
    noises = (1 / cosines - 1) * weight
    return _typical(noises[noises < 3 * usual], usual)


def _pairs(segments: Segments) -> tuple[Array, Array]:
    """The segments whose next very likely shares their voice, and the harmonic mean of the two weights."""
    weight = clear_weights(segments)
    first = np.flatnonzero((np.diff(segments.local) == 0) & (np.minimum(weight[1:], weight[:-1]) >= _FULL))
    return first, 2 / (1 / weight[first] + 1 / weight[first + 1])


def _typical(values: Array, usual: float) -> float:
    """The median, drawn toward the usual value when there are few, and never next to nothing."""
    trust = len(values) / (len(values) + _PRIOR_PAIRS)
    return max(float(np.median(values)), usual / 100) ** trust * usual ** (1 - trust) if trust else usual
