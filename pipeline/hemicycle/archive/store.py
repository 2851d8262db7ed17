"""The intermediate results that tasks write and read for themselves: features, scatters and projections."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from hemicycle.archive.entry import Entry
from hemicycle.archive.migrations import RENAMED_FEATURES, scatter_name
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.intervals import Interval, Intervals, as_rows
from hemicycle.core.rows import Columns, Features, pack, unpack
from hemicycle.core.storage import Location
from hemicycle.errors import HemicycleError

T = TypeVar("T")

UNREADABLE = (EOFError, ValueError, BadZipFile)  # what `unpack` raises for a damaged file


@dataclass(frozen=True)
class Fit:
    """The newest projection version, and the sum that the next one starts from."""

    version: int
    members: frozenset[str]  # the scatter keys that were added up
    total: dict[str, Scatter]  # by MODALITY@SPACE


@dataclass(frozen=True)
class FeatureStore:
    root: Location

    def missing_spans(self, entry: Entry, keys: Iterable[str] | None = None) -> Intervals:
        """The chunks that lack features under any of the keys; by default, those of the method's extractors."""
        stored = [set((self._features / key).names()) for key in _or_methods(keys, entry)]
        return [span for span in entry.spans() if not all(_chunk_name(span) in names for names in stored)]

    def write_chunk(self, entry: Entry, key: str, span: Interval, features: Features) -> None:
        self._chunk(key, span).write(_less_erased(features, entry).to_bytes())

    def read_chunk(self, entry: Entry, key: str, span: Interval) -> Features:
        file = self._chunk(key, span)
        try:
            return _less_erased(Features.from_bytes(file.read(), RENAMED_FEATURES), entry)
        except UNREADABLE as error:
            file.delete()
            raise HemicycleError(f"{file} was damaged; the next run extracts it again") from error

    def read_features(self, entry: Entry, keys: Iterable[str] | None = None) -> Features:
        """A whole session's features under these keys; by default, those of the method's extractors."""
        return Features.join(
            self.read_chunk(entry, key, span) for key in _or_methods(keys, entry) for span in entry.spans()
        )

    def scatter_keys(self) -> set[str]:
        return {name.removesuffix(".npz") for name in self._scatters.names()}

    def write_scatters(self, key: str, scatters: Mapping[str, Scatter]) -> None:
        (self._scatters / f"{key}.npz").write(pack(_flatten(scatters)))

    def read_scatters(self, key: str) -> dict[str, Scatter]:
        file = self._scatters / f"{key}.npz"
        try:
            return _scatters_in(unpack(file.read()))
        except UNREADABLE as error:
            file.delete()
            raise HemicycleError(f"{file} was damaged; run again, and the projection is fitted without it") from error

    def latest_fit(self) -> Fit:
        """If its files are lost or damaged, its members match no set of scatters, so the next fit starts anew."""
        try:
            arrays = unpack(self._latest.read())
        except (FileNotFoundError, *UNREADABLE):
            if not self._latest.exists():
                return Fit(0, frozenset(), {})
            versions = [int(name[:5]) for name in (self.root / "private/projections").names() if name[:5].isdecimal()]
            return Fit(max(versions, default=1), frozenset(["damaged"]), {})
        version, members = int(arrays.pop("version")), frozenset(arrays.pop("members").tolist())
        try:
            self.read_projections(version)
        except (FileNotFoundError, *UNREADABLE):
            members |= {"damaged"}
        return Fit(version, members, _scatters_in(arrays))

    def write_fit(self, fit: Fit, projections: Mapping[str, Projection]) -> None:
        self._projection(fit.version).write(pack(_flatten(projections)))
        described = {"version": np.array(fit.version), "members": np.array(sorted(fit.members))}
        self._latest.write(pack(_flatten(fit.total) | described))

    def read_projections(self, version: int) -> dict[str, Projection]:
        return _rebuild(Projection, unpack(self._projection(version).read()))

    def discard_projections_before(self, version: int) -> None:
        for older in range(1, version):
            self._projection(older).delete()

    def discard_all_but(self, entries: Collection[Entry]) -> None:
        """Delete the features and scatters that none of these sessions uses."""
        used = {f"{entry.scatter_key}.npz" for entry in entries}
        used |= {key for entry in entries for key in entry.keys.stored}
        for folder in (self._features, self._scatters):
            for file in folder.entries():
                if file.base_name not in used:
                    (folder / file.base_name).delete()

    @property
    def _features(self) -> Location:
        return self.root / "private/features"

    @property
    def _scatters(self) -> Location:
        return self.root / "private/scatters"

    @property
    def _latest(self) -> Location:
        return self.root / "private/projections/latest.npz"

    def _projection(self, version: int) -> Location:
        return self.root / f"private/projections/{version:05}.npz"

    def _chunk(self, key: str, span: Interval) -> Location:
        return self._features / f"{key}/{_chunk_name(span)}"


def _chunk_name(span: Interval) -> str:
    return f"{span[0]:06.0f}-{span[1]:06.0f}.npz"


def _or_methods(keys: Iterable[str] | None, entry: Entry) -> Iterable[str]:
    return entry.keys.features.values() if keys is None else keys


def _scatters_in(arrays: Columns) -> dict[str, Scatter]:
    return {scatter_name(name): scatter for name, scatter in _rebuild(Scatter, arrays).items()}


def _less_erased(features: Features, entry: Entry) -> Features:
    if entry.erasure.seen:
        features = features.without(as_rows(entry.erasure.seen), having="box")
    return features.without(as_rows(entry.erasure.heard)) if entry.erasure.heard else features


def _flatten(records: Mapping[str, object]) -> Columns:
    return {f"{name}.{field}": value for name, record in records.items() for field, value in vars(record).items()}


def _rebuild(kind: Callable[..., T], arrays: Columns) -> dict[str, T]:
    records: dict[str, dict[str, Any]] = {}
    for label, value in arrays.items():
        name, field = label.rsplit(".", 1)
        records.setdefault(name, {})[field] = value if value.ndim else value.item()
    return {name: kind(**fields) for name, fields in records.items()}
