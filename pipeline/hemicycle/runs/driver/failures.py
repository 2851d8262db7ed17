"""Keeping the `failures` table true from one run to the next."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hemicycle.archive.failures import Failure, Failures, read_failures, told_apart, write_failures
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer
from hemicycle.core.addresses import is_web, readable, redact
from hemicycle.core.storage import Location, Place


class FailureLog:
    """What earlier runs reported, less the files that have been deleted since."""

    def __init__(self, archive: Archive, places: Sequence[Place]) -> None:
        self._reported = read_failures(archive)
        self._began = datetime.now(UTC)
        folders = [place.uri for place in map(Location.of, _stored(places))]
        self.standing = {
            address: failure for address, failure in self._reported.items() if not is_deleted(failure.source, folders)
        }

    def trying(self, sources: Iterable[str]) -> None:
        """This run's own outcome counts for these. A signed address changes, so query strings are ignored."""
        places = {redact(source) for source in sources}
        self.standing = {address: fault for address, fault in self.standing.items() if fault.source not in places}

    def listed(self, failures: Failures) -> list[Failure]:
        """This run's failures, with the new ones first."""
        marked = told_apart(failures, self._reported, self._began)
        return sorted(marked.values(), key=lambda failure: (not failure.new, failure.source))

    def save(self, archive: Writer, failures: Failures) -> None:
        write_failures(archive, self.standing | told_apart(failures, self._reported, self._began))


def is_deleted(source: str, folders: Sequence[str] = ()) -> bool:
    """Whether a file is gone, and not just on a volume that is away: its folder, or one of `folders`, is there."""
    with suppress(OSError):
        if not is_web(source) and not (file := Location(source)).exists():
            within = any(source.startswith(f"{folder}/") for folder in folders)
            return within or not file.is_local or Path(source).parent.exists()
    return False


def _stored(places: Sequence[Place]) -> list[Place]:
    return [place for place in places if not is_web(str(place)) and readable(str(place)) == str(place)]
