"""What strangers reach in an archive. Two speakers of one session are nearly always two people."""

from collections.abc import Iterable

import numpy as np

from hemicycle.core.rows import Array

_MOST_PAIRS = 200_000


def stranger_scores(sessions: Iterable[Array]) -> Array:
    """Fisher's z of each pair within a session, from its (n, d) unit vectors. It takes only as many as it needs."""
    cosines, count = [np.empty(0)], 0
    for vectors in sessions:
        cosines.append((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)])
        if (count := count + len(cosines[-1])) > _MOST_PAIRS:
            break
    return fisher_z(np.concatenate(cosines))


def fisher_z(cosines: Array) -> Array:
    return np.arctanh(cosines.clip(-0.9999, 0.9999))
