"""From a speaker for each segment to a session's turns, with their confidence, and its voiceprints."""

import numpy as np

from hemicycle.core.grouping import renumbered, sums, unit
from hemicycle.core.labelling import Labelling, Points, Turns, bridge
from hemicycle.core.rows import Array
from hemicycle.diarization.voice import space
from hemicycle.diarization.voice.counts import fill_to
from hemicycle.diarization.voice.speakers import Voices

_WORDS_SECONDS = 0.6  # a shorter overlapped segment is mostly a cough or a word's tail


def labelling(voices: Voices, labels: Array, count: int | None = None) -> Labelling:
    """Turns, voiceprints, points and metrics, with the labels as speaker numbers.

    Further numbers, without voiceprints, go to the speakers who are missing from `count` or, if that is not known, to
    hecklers whom nobody else resembles.
    """
    segments, scores = voices.segments, voices.scores(labels)
    directions, weight = unit(voices.placed.direction), space.clear_weights(segments)
    confidence = _confidence(voices, labels, scores)
    if count:
        numbers = fill_to(count, labels, confidence * voices.sequence.at_stake())
        confidence = np.where(numbers == labels, confidence, np.minimum(confidence, 1 - confidence))
    else:
        numbers = _with_hecklers(voices, labels, scores)
    start, end = voices.sequence.bounds(labels, directions, unit(sums(labels, voices.placed.direction)))
    full = space.measurable(segments)
    return Labelling(
        bridge(Turns(start, end, numbers, confidence)),
        points=Points(start[full], end[full], _flattened(directions[full]), labels[full]),
        voiceprints=dict(enumerate(sums(labels, segments.voice * weight[:, None]) / sums(labels, weight)[:, None])),
        metrics={
            "voice_confidence": float(np.average(confidence, weights=segments.seconds)),
            "voice_noise": voices.scorer.noise,
            "voice_clear_seconds": float(segments.heard.sum()),
        },
    )


def _confidence(voices: Voices, labels: Array, scores: Array) -> Array:
    """The probability that each segment is its speaker's, and that this speaker is no part of a longer one."""
    model = voices.calibration.evidence
    odds = model.temperature * voices.sequence.in_context(scores, labels)
    own = odds[np.arange(len(labels)), labels] - np.logaddexp.reduce(odds, axis=1, initial=0)
    weight = sums(labels, voices.placed.weight)
    longer = np.where(weight[:, None] < weight, model.temperature * voices.merge_odds(labels), -np.inf)
    return (1 - model.error_floor) * np.exp(own - np.logaddexp(0, longer.max(1))[labels], dtype=float)


def _with_hecklers(voices: Voices, labels: Array, scores: Array) -> Array:
    """The more speakers there are, the better the best of them matches a stranger by chance."""
    overlapped = voices.sequence.overlapped
    said = overlapped[voices.segments.seconds[overlapped] >= _WORDS_SECONDS]
    odds = scores[said, labels[said]] - np.log(scores.shape[1])
    unknown = said[odds < -voices.calibration.evidence.unknown_heckler]
    labels = labels.copy()
    labels[unknown] = labels.max() + 1 + renumbered(voices.segments.local[unknown])
    return labels


def _flattened(positions: Array) -> Array:
    """On the plane in which they spread most."""
    along, spreads, _ = np.linalg.svd(positions - positions.mean(0), full_matrices=False)
    return np.pad(along[:, :2] * spreads[:2], ((0, 0), (0, 1)))[:, :2]  # a lone segment has only one axis
