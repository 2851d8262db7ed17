"""Fitting the gallery's threshold to shots whose people are known."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Array
from hemicycle.papers.reid import gallery
from hemicycle.scoring.compare import pair_tally

_QUANTILES = np.linspace(0.01, 0.6, 40)  # of all distances between shots: the thresholds tried
_PLATEAU = 5  # neighbouring thresholds are averaged, so that a lucky spike does not win


def best_threshold(models: Sequence[Array], people: Sequence[Array], distance: str) -> float:
    """Each session gives its shots' models, and the person in each shot or NOBODY."""

    def merit(threshold: float) -> float:
        tallies = (
            pair_tally(who[who != NOBODY], gallery.identify(shots, distance, threshold)[who != NOBODY])
            for shots, who in zip(models, people, strict=True)
        )
        return float(np.nan_to_num([tally.figures()["f_reid"] for tally in tallies]).mean())

    apart = [gallery.distances(shots, shots, distance)[np.triu_indices(len(shots), 1)] for shots in models]
    tried = np.quantile(np.concatenate(apart), _QUANTILES)
    return float(f"{tried[uniform_filter1d([merit(threshold) for threshold in tried], _PLATEAU).argmax()]:.4g}")
