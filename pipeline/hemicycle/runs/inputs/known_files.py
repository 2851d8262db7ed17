"""Looking up the catalog's recordings that an input may be, or may have replaced."""

from bisect import bisect_left
from collections import defaultdict

from hemicycle.archive.catalog import Catalog
from hemicycle.archive.entry import Entry
from hemicycle.runs.inputs.recognise import ProbedInput

_SAME_LENGTH_SECONDS = 1.0
_MOST_SIMILAR = 8


class KnownFiles:
    """Each look-up takes at most logarithmic time in the size of the archive."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_address = {entry.file.address: entry for entry in catalog}
        self._by_sample: dict[str, list[Entry]] = defaultdict(list)
        for entry in catalog:
            self._by_sample[entry.file.sampled].append(entry)
        self._kept = sorted(catalog.kept(), key=_duration)
        self._forgotten = sorted((entry for entry in catalog if entry.erasure.whole), key=_duration)

    def twins(self, seen: ProbedInput) -> list[Entry]:
        """Those whose files have the same samples."""
        return self._by_sample.get(seen.sample, [])

    def in_place(self, seen: ProbedInput) -> Entry | None:
        """The session with the id that a manifest gives the input, or else the one at its address."""
        given = seen.input.session
        return self._catalog.get(given) if given else self._by_address.get(seen.input.address)

    def similar(self, seen: ProbedInput) -> list[Entry]:
        """A few sessions of its name or length, the likeliest first. For an input with an id, only forgotten ones."""
        duration, namesake = seen.recording.duration, self._catalog.get(seen.input.stem)
        found = [namesake] if namesake and (namesake.erasure.whole or not seen.input.session) else []
        for entries in (self._forgotten, [] if seen.input.session else self._kept):
            at = bisect_left(entries, duration, key=_duration)
            near = entries[max(at - _MOST_SIMILAR, 0) : at + _MOST_SIMILAR]
            near.sort(key=lambda one: abs(_duration(one) - duration))
            found += [one for one in near if one is not namesake and is_as_long(one, seen)]
        return found[:_MOST_SIMILAR]


def is_as_long(entry: Entry, seen: ProbedInput) -> bool:
    return abs(_duration(entry) - seen.recording.duration) < _SAME_LENGTH_SECONDS


def _duration(entry: Entry) -> float:
    return entry.recording.duration
