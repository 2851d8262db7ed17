"""What is kept of a chunk's picture. Boxes are left, top, width and height, as shares of the displayed picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array, Rows

PICTURE_VERSION = 7  # raised whenever these tables would differ
LAG_STEP = 0.02
LAGS = np.arange(-40, 41) * LAG_STEP  # seconds by which the sound may follow the lips


@dataclass(frozen=True, eq=False)
class Bounds(Rows):
    """Two instants for each chunk: where its picture begins and ends."""

    stored_as = "bounds"


@dataclass(frozen=True, eq=False)
class Cuts(Rows):
    """Changes of shot, each from its first instant to its last. A plain cut has no length."""

    stored_as = "cuts"


@dataclass(frozen=True, eq=False)
class FaceRows(Rows):
    face: Array  # equal for the rows of a face that was followed without a break; unique within a session
    box: Array


@dataclass(frozen=True, eq=False)
class Detections(FaceRows):
    """A face that the detector found, at one instant."""

    stored_as = "detections"

    score: Array  # about 1 for a clear face


@dataclass(frozen=True, eq=False)
class FaceEmbeddings(FaceRows):
    """Those of the detections that the face model described."""

    stored_as = "face_embeddings"

    embedding: Array  # (n, d)


@dataclass(frozen=True, eq=False)
class Lips(FaceRows):
    """A mouth that was watched for up to a few seconds."""

    stored_as = "lips"

    steps: Array  # pairs of frames compared
    motion: Array  # the mean speed at which it opens and closes, in face heights a second
    stir: Array  # the same measure about the eyes, which shows what noise and a moving head alone give
    sync: Array  # (n, len(LAGS)) the correlation of its opening with the rise of the sound; 0 without sound


@dataclass(frozen=True, eq=False)
class Thumbnails(FaceRows):
    """The best picture of a face in a shot, or in a part of a long one."""

    stored_as = "thumbnails"

    quality: Array
    jpeg: Array  # bytes


class Loudness(NamedTuple):
    """How open the speaker's mouth sounds, over time."""

    times: Array
    level: Array


class SpeechCues(NamedTuple):
    """What the sound says about when lips are worth watching."""

    loudness: Loudness
    speech: Rows  # in order of their starts
    murmur: Rows  # in order, the sound between that rises and falls as if it might be speech too
    handovers: Array  # times at which another speaker may begin
