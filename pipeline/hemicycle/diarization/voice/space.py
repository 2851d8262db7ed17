"""Placing a session's segments in the FLsD space, and measuring there how much one voice varies."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.audio.spectrum import STEP_SECONDS
from hemicycle.audio.voice_models import MODEL_STEPS
from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.clustering import agglomerate, stretches
from hemicycle.diarization.voice.similarity import Groups, Scorer
from hemicycle.models.calibration import VoiceCalibration

_SAMPLES_PER_DIMENSION = 3  # with this many, the within-thread scatter is half trusted
_LEAST_WEIGHT = 0.02
_FULL = 0.5  # segments of less weight are too noisy to measure by
_PAIR_GAP = 1.0  # one local speaker's segments are taken for one voice across a shorter pause
_PRIOR_PAIRS = 10  # the usual noise counts as much as this many pairs
_USUAL_NOISE = 0.7
_COSINE_RANGE = (0.05, 0.99)  # keeps the noise finite and above zero


# Embeddings only.
_LEAST_RUN = 1.5  # in whole segments: shorter stretches tell little about the channel
_STRANGERS = 0.25  # this quantile of the similarity between clusters is that of strangers, even if some are not
_SHARED_RANGE = (0.1, 0.55)  # its value in clean sound, and the most that a channel explains

# Cepstra only. Distances and spreads are squared, in units of a whole segment's noise.
_LEAST_SEPARATION = 0.5  # credited to every axis, since an archive of few voices leaves most axes looking idle
_LIFT = 0.1
_ALIKE_WITHIN = 0.3  # different voices are seldom nearer
_LONE_SPREAD, _LONE_WIDENING = 0.35, 5.0  # one voice spreads less than this; the reach widens by the shortfall


def fit(total: Scatter, calibration: VoiceCalibration) -> Projection:
    """FLsD, shrunk the more the fewer the samples are."""
    width = len(total.mean)
    doubt = width / (width + (total.samples - total.threads) / _SAMPLES_PER_DIMENSION)
    least = calibration.shrinkage
    return solve(total, shrinkage=least + (1 - least) * doubt)


def measurable(segments: Segments) -> Array:
    """Which segments are long and clear enough to learn from; at least one is."""
    weight = _weights(segments)
    return weight >= min(_FULL, weight.max())


def place(segments: Segments, calibration: VoiceCalibration, projection: Projection | None) -> tuple[Groups, Scorer]:
    """Each segment as a group of its own, and the session's yardsticks."""
    return (_place_cepstra if calibration.centred else _place_embeddings)(segments, calibration, projection)


def _place_embeddings(
    segments: Segments, calibration: VoiceCalibration, projection: Projection | None
) -> tuple[Groups, Scorer]:
    """Directions from the model's own origin: that is the average voice, and the mean of a few speakers is not."""

    def placed_at(positions: Array) -> tuple[Groups, Scorer]:
        noise = _noise(segments, positions)
        return _grouped(segments, noise, positions, positions[:, :0]), Scorer(noise, calibration.neighbours)

    return placed_at(_without_channel(*placed_at(segments.voice @ projection.axes if projection else segments.voice)))


def _without_channel(placed: Groups, similarity: Scorer) -> Array:
    """A telephone line or distortion makes all voices alike. Shorten what they share until they are as usual."""
    runs = placed.merged(stretches(placed, np.ones(len(placed) - 1, bool), similarity))
    runs = runs[runs.weight >= min(_LEAST_RUN, runs.weight.max())]
    voices = similarity.voices(runs.merged(agglomerate(runs, similarity)))
    trust = 1 - 2 / max(len(voices), 2)  # what two voices share may be just that they are alike
    if not trust:
        return placed.direction
    shared = np.quantile((voices @ voices.T)[np.triu_indices(len(voices), 1)], _STRANGERS).clip(*_SHARED_RANGE)
    usual, axis = _SHARED_RANGE[0], unit(voices.sum(0))
    kept = np.sqrt(usual / (1 - usual) * (1 - shared) / shared)
    return placed.direction - trust * (1 - kept) * np.outer(placed.direction @ axis, axis)


def _place_cepstra(
    segments: Segments, calibration: VoiceCalibration, projection: Projection | None
) -> tuple[Groups, Scorer]:
    """Directions from the session's mean, in which the room cancels out. Axes count by how well they separate."""
    positions = centred = segments.voice - np.average(segments.voice, axis=0, weights=_weights(segments))
    share = np.ones(centred.shape[1])
    if projection:
        separation = projection.separation + _LEAST_SEPARATION
        share = separation / (separation + 1)
        positions = centred @ (projection.axes * np.sqrt(share))
    # One constant coordinate gives a direction to segments that lie at the mean itself.
    positions = np.pad(positions, ((0, 0), (0, 1)), constant_values=np.sqrt(_LIFT * share.sum()))
    first, second, weight = _pairs(segments)
    plain = centred / np.sqrt(_typical(((centred[first] - centred[second]) ** 2).sum(1) * weight / 2, len(share)))
    similarity = Scorer(_noise(segments, positions), calibration.neighbours, _alike_within(segments, plain))
    return _grouped(segments, similarity.noise, positions, plain), similarity


def _alike_within(segments: Segments, plain: Array) -> float:
    """Where one voice fills a session it lies at the mean, and its directions are noise. Distance must then decide."""
    full = measurable(segments)
    weight = _weights(segments)[full]
    power = ((plain[full] - np.median(plain[full], axis=0)) ** 2).sum(1)
    spread = float((np.median(power * weight) - 1) / weight.mean())
    return _ALIKE_WITHIN + _LONE_WIDENING * max(_LONE_SPREAD - max(spread, 0), 0)


def _weights(segments: Segments) -> Array:
    return (segments.heard / (MODEL_STEPS * STEP_SECONDS)).clip(_LEAST_WEIGHT, 1).astype(np.float32)


def _grouped(segments: Segments, noise: float, positions: Array, plain: Array) -> Groups:
    weight = _weights(segments)
    vectors = (column.astype(np.float32) * weight[:, None] for column in (unit(positions), plain))
    return Groups(weight, weight * np.sqrt(weight / (weight + noise)), *vectors)


def _noise(segments: Segments, positions: Array) -> float:
    first, second, weight = _pairs(segments)
    cosines = (unit(positions[first]) * unit(positions[second])).sum(1).clip(*_COSINE_RANGE)
    return _typical((1 / cosines - 1) * weight, _USUAL_NOISE)


def _pairs(segments: Segments) -> tuple[Array, Array, Array]:
    """The positions of neighbours that very likely share a voice, and the harmonic mean of their weights."""
    weight = _weights(segments)
    close = (np.diff(segments.local) == 0) & (segments.start[1:] - segments.end[:-1] < _PAIR_GAP)
    first = np.flatnonzero(close & (np.minimum(weight[1:], weight[:-1]) >= _FULL))
    return first, first + 1, 2 / (1 / weight[first] + 1 / weight[first + 1])


def _typical(values: Array, usual: float) -> float:
    """The median, drawn toward the usual value when there are few, and never next to nothing."""
    trust = len(values) / (len(values) + _PRIOR_PAIRS)
    return max(float(np.median(values)), usual / 100) ** trust * usual ** (1 - trust) if trust else usual
