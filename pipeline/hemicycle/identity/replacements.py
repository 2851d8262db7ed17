"""Whether a file that took another's place holds the same recording, as it does after retagging or remuxing.

The bytes cannot tell, but the features of both are at hand: those of one recording rise and fall at the same times.
"""

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from hemicycle.archive.entry import Entry, Replacement
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.progress import log
from hemicycle.core.rows import Array, Features, Rows, coinciding
from hemicycle.errors import HemicycleError, StorageFault
from hemicycle.interfaces.method import Method

_LEAST_AGREEMENT = 0.75  # unrelated recordings get about 0.5, and a copy that is late by a codec's frame over 0.8
_FEWEST_CHANGES = 60  # so that chance does not reach it
_FEWEST_EQUAL = 5  # different values that recur exactly, as after retagging, which prove as much
_SHORTEST_SPAN = 0.3  # shorter rows are pooled, as such a delay would put them out of step
_STRETCH_SECONDS, _MOST_STRETCHES = 30, 20  # each must agree, or the file has been edited


def judge(old: Entry, new: Entry, archive: Archive) -> Entry:
    """The new entry, with the old one's names and corrections or without."""
    if archive.recipe and _holds_the_same(FeatureStore(archive.root), old, new, archive.recipe.method_with({})):
        return replace(new, replacement=Replacement(same_as=old.identity))
    log.warning("Session %s has a new recording, so it is named afresh", new.session)
    return replace(new, replacement=Replacement())


def _holds_the_same(store: FeatureStore, old: Entry, new: Entry, method: Method) -> bool:
    try:
        before, after = store.read_features(old), store.read_features(new)
    except StorageFault:
        raise
    except (FileNotFoundError, HemicycleError):  # never extracted, or damaged
        return False
    return agreement(before, after, method) >= _LEAST_AGREEMENT


def agreement(old: Features, new: Features, method: Method) -> float:
    """By the best evidence that both have. A picture counts only without sound, as two sittings can share a slate."""
    heard, seen = method.sound_signals, method.picture_signals
    evidence = heard if any(kind in features for kind, _ in heard for features in (old, new)) else seen
    shared = [(old[kind], new[kind], column) for kind, column in evidence if kind in old and kind in new]
    return max((_in_step(*tables) for tables in shared), default=0.0)


def _in_step(old: Rows, new: Rows, column: str) -> float:
    """The share of a column's changes that go the same way in both, in the stretch where it is lowest."""
    if not (old and new):
        return 0.0
    values = old.columns()[column]
    if np.array_equal(values, new.columns()[column]) and len(np.unique(values)) >= _FEWEST_EQUAL:
        return 1.0
    pooled = max(round(_SHORTEST_SPAN / np.median(old.seconds)), 1)
    spans = Rows(old.start, old.start + pooled * old.seconds)[::pooled]
    before, after = (np.sign(np.diff(_during(spans, rows, column), axis=0)) for rows in (old, new))
    if before.shape != after.shape or np.count_nonzero(before) < _FEWEST_CHANGES:
        return 0.0
    agrees = (before == after)[before != 0]
    stretches = min(spans.seconds.sum() // _STRETCH_SECONDS, len(agrees) // _FEWEST_CHANGES, _MOST_STRETCHES)
    return float(min(stretch.mean() for stretch in np.array_split(agrees, max(int(stretches), 1))))


def _during(spans: Rows, rows: Rows, column: str) -> Array:
    """The mean of a column in each span."""
    span, row, seconds = coinciding(spans, rows)
    weights = csr_array((seconds / np.bincount(span, seconds)[span], (span, row)), (len(spans), len(rows)))
    return weights @ rows.columns()[column]
