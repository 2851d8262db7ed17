"""What the clustering and the linking need to know of a voice model's embeddings."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class VoiceCalibration:
    centred: bool  # directions are taken from the mean of the data, as the model's own origin is no average voice
    shrinkage: float  # the least share by which the within-thread scatter is moved toward a sphere
    first_passes: int  # of fitting and clustering within a session, to find its threads
    neighbours: float  # the similarity above which neighbours in time are one speaker
    mistaken_share: float  # of one speaker's pairs of turns, those expected to be two people's
    most_against_faces: float  # log odds that the voice may give for one speaker, against two faces
    stranger_quantiles: tuple[float, float]  # the 90th and 99th percentiles between voiceprints, in Fisher's z
    least_link: float  # the lowest similarity at which voiceprints are ever linked
    farthest_link: float  # the mean squared distance, in one voice's variance, beyond which directions prove nothing


NEURAL = VoiceCalibration(False, 0.85, 0, 0.75, 0.0, math.inf, (0.31, 0.52), 0.5, math.inf)
CEPSTRA = VoiceCalibration(True, 0.1, 2, 0.55, 0.35, 1.3, (0.48, 0.87), 0.6, 0.6)
