"""Which portrait, if any, each speaking face belongs to: the probabilities of a partial one-to-one matching."""

from typing import NamedTuple

import numpy as np

from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array

# Cosines between a faceprint and a portrait, once both are centred and strangers' median is moved to 0.
_OWN_MEAN, _OWN_DEVIATION, _STRANGER_DEVIATION = 0.48, 0.115, 0.1
_PRIOR_FACES = 20  # the weight of the model's own origin in the centre
_USUAL_MEDIAN, _PRIOR_PAIRS = 0.05, 10  # of strangers' cosines, and its weight against the archive's own
_ONE_FACE = 0.52  # the cosine from which two faceprints may be one person's; strangers' were seen to reach 0.48
_SURE, _WORTH_SUGGESTING = 0.75, 0.2  # probabilities
_MOST_ODDS = 25.0  # log odds; sums of larger ratios would lose the small ones to rounding
_ROUNDS = 12


class PortraitMatch(NamedTuple):
    face: int
    portrait: int
    cosine: float
    is_sure: bool


def match_portraits(faces: Array, portraits: Array) -> list[PortraitMatch]:
    """The likeliest portrait of each face that has a likely one, the best first. Rows are unit embeddings."""
    if not (len(faces) and len(portraits)):
        return []
    cosines, ratios = faces @ portraits.T, _likelihood_ratios(faces, portraits)
    # Linking may have left one member as two people, who then must not compete for that member's portrait.
    together = faces @ faces[ratios.argmax(0)].T > _ONE_FACE
    probabilities = _probabilities(ratios, together)
    best, probability = probabilities.argmax(1), probabilities.max(1)
    return [
        PortraitMatch(face, int(best[face]), float(cosines[face, best[face]]), bool(probability[face] >= _SURE))
        for face in np.argsort(-cosines.max(1), kind="stable").tolist()
        if probability[face] >= _WORTH_SUGGESTING
    ]


def _likelihood_ratios(faces: Array, portraits: Array) -> Array:
    """(faces, portraits), of one person against two. Centring removes what a chamber's members have in common."""
    centre = (faces.sum(0) + portraits.sum(0)) / (len(faces) + len(portraits) + _PRIOR_FACES)
    cosines = unit(faces - centre) @ unit(portraits - centre).T
    pairs = cosines.size - min(cosines.shape)  # the others may all be matches
    strangers = np.sort(cosines, axis=None)[:pairs]
    median = ((np.median(strangers) * pairs if pairs else 0) + _USUAL_MEDIAN * _PRIOR_PAIRS) / (pairs + _PRIOR_PAIRS)
    shifted = (cosines.astype(float) - median) / (1 - median)
    log_ratios = ((shifted / _STRANGER_DEVIATION) ** 2 - ((shifted - _OWN_MEAN) / _OWN_DEVIATION) ** 2) / 2
    return np.exp(log_ratios.clip(max=_MOST_ODDS)) * _STRANGER_DEVIATION / _OWN_DEVIATION


def _probabilities(ratios: Array, together: Array) -> Array:
    """(faces, portraits), by belief propagation over all matchings (Williams and Lau's, for data association).

    The faces that are `together` in a column may share its portrait. The prior odds of a pair follow from the number
    of matches, which is estimated along the way: where most portraits have found their sitters, the rest likely will.
    """
    count, sitters = ratios.shape
    free, matched, seated = np.ones_like(ratios), 0.0, 0.0
    for _ in range(_ROUNDS):
        odds = ratios * (seated + 1) / ((count - matched + 1) * (sitters - seated + 1))
        weights = odds * free
        claims = odds / (1 + _of_others(weights, axis=1))
        free = 1 / (1 + np.where(together, (claims * ~together).sum(0), _of_others(claims, axis=0)))
        probabilities = weights / (1 + weights.sum(1, keepdims=True))
        matched, seated = probabilities.sum(), probabilities.sum(0).clip(max=1).sum()
    return probabilities


def _of_others(values: Array, axis: int) -> Array:
    return (values.sum(axis, keepdims=True) - values).clip(0)
