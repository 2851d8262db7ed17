"""The levels of evidence that the picture's steps share, in log odds."""

import numpy as np

from hemicycle.core.rows import Array

SIGNIFICANT = 1.0  # below this, the picture changes nothing
FAMILIAR = 1.5  # from this, a face is taken for a speaker's by its embedding alone


def probability(odds: Array | float) -> Array:
    """The logistic function, without overflow."""
    return np.exp(-np.logaddexp(0, np.negative(odds)))
