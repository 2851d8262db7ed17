"""The inputs that failed, and why."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer, table_of


@dataclass(frozen=True)
class Failure:
    source: str  # redacted
    stage: str
    reason: str
    passing: bool  # the next run tries again
    address: str
    stamp: str  # of the file and the settings: a bad file is tried again when this changes
    since: datetime | None = field(default=None, compare=False)  # the first run in a row that failed in this way
    found_in: str | None = field(default=None, compare=False)  # as `Input.found_in`
    new: bool = field(default=False, compare=False)  # no earlier run reported it; not stored

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


Failures = dict[str, Failure]
"""By address."""


def told_apart(failures: Failures, earlier: Failures, now: datetime) -> Failures:
    """The failures, each marked as new or as reported before. A signed address differs from run to run."""
    reported = {(failure.source, failure.reason): failure.since for failure in earlier.values()}
    return {
        address: replace(one, since=reported.get(key := (one.source, one.reason), now), new=key not in reported)
        for address, one in failures.items()
    }


def read_failures(archive: Archive) -> Failures:
    return {row["address"]: Failure(**row) for row in archive.table("failures").to_pylist()}


def write_failures(archive: Writer, failures: Failures) -> None:
    ordered = sorted(failures.values(), key=lambda failure: (failure.source, failure.address))
    if (rows := table_of("failures", map(asdict, ordered))) != archive.table("failures"):
        archive.write_part("failures", FIRST_PART, rows)
