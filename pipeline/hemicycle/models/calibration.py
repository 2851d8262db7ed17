"""What the clustering and the linking need to know of each voice model's embeddings.

docs/method-voice.md gives the formulas. `python -m benchmarks.fit_voices` fits the values of `Evidence`.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from hemicycle.core.rows import Array

CAMPPLUS_CHANNELS = Path(__file__).with_name("campplus_channels.npy")
MFCC_WHITENING = Path(__file__).with_name("mfcc_whitening.npy")


@dataclass(frozen=True)
class Evidence:
    """The fitted constants of the model of evidence. Similarities are cosines, and all odds are natural logarithms."""

    noise: float  # the usual power of a whole segment's noise, relative to its voice
    midpoint: float  # the similarity at which two long groups are as likely one speaker as two
    cohort_pull: float  # the midpoint rises by this share of the similarity of the nearest other voices
    most_cohort: float  # nearer voices than this are taken for parts of the same speaker
    leniency: float  # it falls by this much per unit of variance, as a short group is more often a known voice
    channel_allowance: float  # and by this much per unit of squared distance between channels
    channel_similarity: float  # it rises by this much per unit of channel that the two have in common
    slope: float  # log odds per unit of similarity, at a variance of 1
    drift: float  # the variance that no length of speech averages away
    member: float  # the midpoint between a segment and a speaker
    neighbours: float  # the similarity above which neighbours in time are one voice
    change_weight: float  # how much the odds against a change of speaker count beside a segment's scores
    new_voice_cost: float  # log odds against there being one more speaker
    echo: float  # log odds against a second voice in an overlapped segment, which may be the talker's echo
    unknown_heckler: float  # log odds against a heckler who says nothing else
    shrinkage: float  # the least share by which the within-thread scatter is moved toward a sphere
    least_spread: float  # for centred features, the power of the voices, relative to the noise, in a session of several
    temperature: float  # the factor that turns scores into the log odds of `confidence`
    error_floor: float  # the share of turns that are wrong however clear the scores are


@dataclass(frozen=True)
class VoiceCalibration:
    evidence: Evidence
    centred: bool  # directions are taken from the mean of the data, as the model's own origin is no average voice
    most_shared: float  # the highest similarity between strangers that a session may prove to have; 0 if it is known
    mistaken_share: float  # of one speaker's pairs of turns, those expected to be two people's
    most_against_faces: float  # log odds that the voice may give for one speaker, against two faces
    stranger_quantiles: tuple[float, float]  # the 90th and 99th percentiles between voiceprints, in Fisher's z
    least_link: float  # the lowest similarity at which voiceprints are ever linked
    farthest_link: float  # the mean squared distance, in one voice's variance, beyond which directions prove nothing
    link_shrinkage: float  # as `Evidence.shrinkage`, for the projection in which voiceprints are compared
    channels_file: Path | None = None
    whitening_file: Path | None = None

    def whitening(self, width: int) -> Array:
        """(width, width): makes one voice's usual variation equal in all directions. A network has done so itself."""
        known = _load(self.whitening_file) if self.whitening_file else np.empty((0, 0))
        return known if len(known) == width else np.eye(width, dtype=np.float32)

    def channels(self, width: int) -> Array:
        """(width, k) orthonormal directions in which links, halls and noise move an embedding, the strongest first."""
        known = _load(self.channels_file) if self.channels_file else np.empty((0, 0))
        return known if len(known) == width else np.empty((width, 0), np.float32)


@cache
def _load(path: Path) -> Array:
    return np.load(path).astype(np.float32)


CAMPPLUS = VoiceCalibration(
    Evidence(
        noise=0.7,
        midpoint=0.46,
        cohort_pull=0.58,
        most_cohort=0.73,
        leniency=0.12,
        channel_allowance=0.7,
        channel_similarity=0.6,
        slope=15.0,
        drift=0.5,
        member=0.38,
        neighbours=0.75,
        change_weight=1.0,
        new_voice_cost=3.0,
        echo=2.0,
        unknown_heckler=2.8,
        shrinkage=0.85,
        least_spread=0.0,
        temperature=1.7,
        error_floor=0.01,
    ),
    centred=False,
    most_shared=0.0,
    mistaken_share=0.0,
    most_against_faces=math.inf,
    stranger_quantiles=(0.31, 0.52),
    least_link=0.5,
    farthest_link=math.inf,
    link_shrinkage=0.85,
    channels_file=CAMPPLUS_CHANNELS,
)
"""CAM++."""

SUPPLIED = replace(CAMPPLUS, most_shared=0.9, channels_file=None)
"""Any other network, whose scale of similarity is measured on the recordings."""

CEPSTRA = VoiceCalibration(
    Evidence(
        noise=0.7,
        midpoint=0.55,
        cohort_pull=0.42,
        most_cohort=0.85,
        leniency=0.1,
        channel_allowance=0.0,
        channel_similarity=0.0,
        slope=15.0,
        drift=0.5,
        member=0.35,
        neighbours=0.55,
        change_weight=2.0,
        new_voice_cost=2.5,
        echo=2.5,
        unknown_heckler=2.5,
        shrinkage=0.85,
        least_spread=1.0,
        temperature=0.7,
        error_floor=0.08,
    ),
    centred=True,
    most_shared=0.0,
    mistaken_share=0.35,
    most_against_faces=1.3,
    stranger_quantiles=(0.48, 0.87),
    least_link=0.6,
    farthest_link=0.6,
    link_shrinkage=0.1,
    whitening_file=MFCC_WHITENING,
)
"""The built-in `mfcc`."""
