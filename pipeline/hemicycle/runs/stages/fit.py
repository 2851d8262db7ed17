"""Fit: add the partial scatters up a tree, in a fixed order, and solve one projection per modality."""

from collections.abc import Iterable, Sequence
from functools import partial

from hemicycle.archive.catalog import Entry
from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore, Fit
from hemicycle.core.flsd import Scatter
from hemicycle.core.method import method_for
from hemicycle.core.settings import Settings, settings_from
from hemicycle.engines.base import Engine
from hemicycle.runs.stages.job import settings_of

_FAN_IN = 16


def reads_fit(settings: Settings) -> bool:
    """Whether labelling uses the projections that are fitted over all sessions."""
    return settings.projection and (settings.method == "fused" or settings.flsd.scope == "archive")


def fit_settings(entries: Sequence[Entry], recipe: Recipe) -> Settings:
    """One fit serves all sessions, so it follows the last one that reads it."""
    backward = (settings_of(entry, recipe) for entry in reversed(entries) if entry.features_key)
    return next(filter(reads_fit, backward), settings_from({"method": recipe.method}))


def fit(work: FeatureStore, members: frozenset[str], settings: Settings, engine: Engine) -> int:
    """The version fitted on exactly these scatters. The last version's sum is built on, unless it has lost a member."""
    latest = work.latest_fit()
    if latest.version and latest.members == members:
        return latest.version
    growing = latest.members <= members
    keys = sorted(members - latest.members if growing else members)
    while len(keys) > _FAN_IN:
        groups = [keys[first : first + _FAN_IN] for first in range(0, len(keys), _FAN_IN)]
        for _, outcome in engine.map(partial(_add_group, work), groups):
            outcome.unwrap()
        keys = [_sum_key(group) for group in groups]
    return engine.call(partial(_solve, work, members, growing, settings), keys)


def _add_group(work: FeatureStore, keys: Sequence[str]) -> None:
    work.write_scatters(_sum_key(keys), added(map(work.read_scatters, keys)))


def _solve(work: FeatureStore, members: frozenset[str], growing: bool, settings: Settings, keys: Sequence[str]) -> int:
    latest = work.latest_fit()
    if latest.version and latest.members == members:  # a retry of a task that was lost after it had written
        return latest.version
    total = added([latest.total if growing else {}, *map(work.read_scatters, keys)])
    work.write_fit(Fit(latest.version + 1, members, total), method_for(settings).fit(total, settings))
    return latest.version + 1


def _sum_key(keys: Sequence[str]) -> str:
    return f"sum-{keys[0]}"


def added(partials: Iterable[dict[str, Scatter]]) -> dict[str, Scatter]:
    total: dict[str, Scatter] = {}
    for scatters in partials:
        for name, scatter in scatters.items():
            total[name] = total[name] + scatter if name in total else scatter
    return total
