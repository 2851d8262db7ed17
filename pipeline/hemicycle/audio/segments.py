"""The tables of speech segments and their speaker embeddings."""

from dataclasses import dataclass

from hemicycle.core.rows import Array, Rows

SEGMENTS_VERSION = 10  # raised whenever stored segments would differ


@dataclass(frozen=True, eq=False)
class Segments(Rows):
    """Up to a few seconds of one voice each, in order of their starts. Segments overlap where people do."""

    stored_as = "segments"

    local: Array  # equal for segments that the segmentation model gave to one speaker within one window
    heard: Array  # seconds in which nobody else speaks
    share: Array  # of those seconds, the share that was embedded; under 1 only in steady speech
    voice: Array  # (n, d) speaker embeddings


class DoubtfulSegments(Segments):
    """Sound that may be murmur or music. It counts as speech only if it has the voice of one of the speakers."""

    stored_as = "doubtful_segments"
