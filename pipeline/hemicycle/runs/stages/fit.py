"""Fit: add the partial scatters up a tree, in a fixed order, and solve one projection per modality."""

from collections.abc import Iterable, Sequence
from functools import partial

from hemicycle.archive.entry import Entry
from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore, Fit
from hemicycle.core.flsd import Scatter
from hemicycle.engines.base import Engine
from hemicycle.interfaces.method import Method
from hemicycle.runs.stages.job import method_of

_FAN_IN = 16


def fitting_method(entries: Sequence[Entry], recipe: Recipe) -> Method:
    """One fit serves all sessions, so it follows the settings of the last one that uses it."""
    backward = (method_of(entry, recipe) for entry in reversed(entries) if entry.keys.settings)
    return next((method for method in backward if method.uses_archive_projection), recipe.method_with({}))


def fit(store: FeatureStore, members: frozenset[str], method: Method, engine: Engine) -> int:
    """Fit the projections on exactly these scatters, unless the latest are, and return their version.

    The last version's sum is built on, unless it has lost a member.
    """
    latest = store.latest_fit()
    if latest.version and latest.members == members:
        return latest.version
    growing = latest.members <= members
    keys = sorted(members - latest.members if growing else members)
    while len(keys) > _FAN_IN:
        groups = [keys[first : first + _FAN_IN] for first in range(0, len(keys), _FAN_IN)]
        for _, outcome in engine.map(partial(_add_group, store), groups):
            outcome.unwrap()
        keys = [_sum_key(group) for group in groups]
    return engine.call(partial(_solve, store, members, growing, method), keys)


def _add_group(store: FeatureStore, keys: Sequence[str]) -> None:
    store.write_scatters(_sum_key(keys), added(map(store.read_scatters, keys)))


def _solve(store: FeatureStore, members: frozenset[str], growing: bool, method: Method, keys: Sequence[str]) -> int:
    latest = store.latest_fit()
    if latest.version and latest.members == members:  # a retry of a task that was lost after it had written
        return latest.version
    total = added([latest.total if growing else {}, *map(store.read_scatters, keys)])
    store.write_fit(Fit(latest.version + 1, members, total), method.fit(method.usable(total)))
    return latest.version + 1


def _sum_key(keys: Sequence[str]) -> str:
    return f"sum-{keys[0]}"


def added(partials: Iterable[dict[str, Scatter]]) -> dict[str, Scatter]:
    """The sum of the scatters under each name, added in the order given."""
    total: dict[str, Scatter] = {}
    for scatters in partials:
        for name, scatter in scatters.items():
            total[name] = total[name] + scatter if name in total else scatter
    return total
