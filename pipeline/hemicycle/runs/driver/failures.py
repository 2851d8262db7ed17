"""Keeping the `failures` table true from one run to the next."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from hemicycle.archive.failures import Failure, Failures, read_failures, told_apart, write_failures
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer
from hemicycle.core.addresses import is_web, readable, redact
from hemicycle.core.storage import Location, Place
from hemicycle.runs.inputs.manifest import Input


class FailureLog:
    """What earlier runs reported, less the files that have since been deleted or taken out of their manifest."""

    def __init__(self, archive: Archive, places: Sequence[Place]) -> None:
        self._reported = read_failures(archive)
        self._began = datetime.now(UTC)
        self._found_in = {address: failure.found_in for address, failure in self._reported.items()}
        folders = [place.uri for place in map(Location.of, _stored(places))]
        self.standing = {
            address: failure for address, failure in self._reported.items() if not is_deleted(failure.source, folders)
        }

    def trying(self, sources: Iterable[str]) -> None:
        """This run's own outcome counts for these. A signed address changes, so query strings are ignored."""
        places = {redact(source) for source in sources}
        self.standing = {address: fault for address, fault in self.standing.items() if fault.source not in places}

    def searched(self, inputs: Sequence[Input]) -> None:
        """These are all that their folders and manifests hold now, so earlier failures from there no longer stand."""
        found_in = {item.address: item.found_in for item in inputs if item.found_in}
        self._found_in |= found_in
        places = set(found_in.values())
        self.standing = {address: fault for address, fault in self.standing.items() if fault.found_in not in places}

    def listed(self, failures: Failures) -> list[Failure]:
        """This run's failures, with the new ones first."""
        return sorted(self._marked(failures).values(), key=lambda failure: (not failure.new, failure.source))

    def save(self, archive: Writer, failures: Failures) -> None:
        write_failures(archive, self.standing | self._marked(failures))

    def _marked(self, failures: Failures) -> Failures:
        placed = {address: replace(one, found_in=self._found_in.get(address)) for address, one in failures.items()}
        return told_apart(placed, self._reported, self._began)


def is_deleted(source: str, folders: Sequence[str] = ()) -> bool:
    """Whether a file is gone, and not just on a volume that is away: its folder, or one of `folders`, is there."""
    with suppress(OSError):
        if not is_web(source) and not (file := Location(source)).exists():
            within = any(source.startswith(f"{folder}/") for folder in folders)
            return within or not file.is_local or Path(source).parent.exists()
    return False


def _stored(places: Sequence[Place]) -> list[Place]:
    return [place for place in places if not is_web(str(place)) and readable(str(place)) == str(place)]
