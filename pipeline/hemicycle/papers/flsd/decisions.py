"""A modality's opinion at each step of time, its smoothing, and the core fusion of two opinions (section 5.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from hemicycle.core.labelling import NOBODY, Turns, bridge
from hemicycle.core.rows import Array, Rows
from hemicycle.core.viterbi import viterbi

_MEAN_TURN_SECONDS = 10
_EVIDENCE_SECONDS = 0.5  # the steps' windows overlap, so only about this much time makes one independent observation
_LEAST_PROBABILITY = 0.02  # so that no single step can veto a speaker
_VIDEO_DISCOUNT = 3  # the paper's divisor of Cl_w


@dataclass(frozen=True, eq=False)
class Decisions(Rows):
    probability: Array  # (steps, speakers)
    label: Array

    @property
    def confidence(self) -> Array:
        return self.probability[np.arange(len(self)), self.label]

    def turns(self) -> Turns:
        """Successive steps of one speaker, merged."""
        return bridge(Turns(self.start, self.end, self.label, self.confidence.astype(float)))


def smoothed(steps: Rows, probability: Array) -> Decisions:
    """The likeliest path of an HMM with one state for each speaker."""
    step_seconds, others = float(np.median(steps.seconds)), max(probability.shape[1] - 1, 1)
    leaving = step_seconds / _MEAN_TURN_SECONDS
    scores = np.log(probability + _LEAST_PROBABILITY) * (step_seconds / _EVIDENCE_SECONDS)
    return Decisions(steps.start, steps.end, probability, viterbi(scores, np.log((1 - leaving) * others / leaving)))


def agreement(video: Decisions, audio: Decisions) -> Array:
    """The table T, (faces, voices), of two opinions on the same steps."""
    table = np.zeros((video.probability.shape[1], audio.probability.shape[1]))
    np.add.at(table, (video.label, audio.label), (video.confidence + audio.confidence) / 2)
    return table


def voices_of_faces(table: Array) -> Array:
    """The Hungarian mapping L. A face that is left over, or never agrees with its partner, gets NOBODY."""
    faces, voices = linear_sum_assignment(table, maximize=True)
    mapping = np.full(len(table), NOBODY)
    mapping[faces] = np.where(table[faces, voices] > 0, voices, NOBODY)
    return mapping


def fused(video: Decisions, audio: Decisions, mapping: Array, cluster_weight: float) -> Decisions:
    """P_f, and the likeliest path through it."""
    share, mapped = cluster_weight / _VIDEO_DISCOUNT, mapping != NOBODY
    probability = audio.probability * (1 - share)
    probability[:, mapping[mapped]] += video.probability[:, mapped] * share
    return smoothed(audio, probability)
