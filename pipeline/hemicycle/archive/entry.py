"""What the catalog holds of one session."""

import hashlib
import math
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hemicycle.core.dated_names import date_in
from hemicycle.core.intervals import Intervals, united
from hemicycle.core.settings import Choices, Settings, merged, without_defaults
from hemicycle.core.time_maps import UNCHANGED, TimeMap, has_moved
from hemicycle.interfaces.registry import labelling_choices
from hemicycle.media.recording import GRID_SECONDS, Recording

_TAPERED_CHUNKS, _TAPERED_SECONDS = 3, 160  # the fewest chunks, and the shortest, of which the last is divided


class SourceFile(Struct, frozen=True):
    """What identifies the file that a session came from."""

    address: str  # a digest of the full source, whose query string is never stored
    stamp: str  # of its size and time, or its ETag
    fingerprint: str  # of samples of its content; and of its sound too, if another file had the same samples
    copies: dict[str, str] = {}  # the address and stamp of each duplicate
    sample: str = ""  # the fingerprint of the samples alone; format 1 had no other

    @property
    def sampled(self) -> str:
        return self.sample or self.fingerprint


class Details(Struct, frozen=True):
    """What a manifest said of a session."""

    started_at: datetime | None = None
    extra: dict[str, str] = {}


class CacheKeys(Struct, frozen=True):
    """The names under which a session's work is stored. Each dictionary is by the name of an extractor."""

    features: dict[str, str] = {}  # of the method's extractors
    optional: dict[str, str] = {}  # of the optional ones
    published: dict[str, str] = {}  # those of `optional` from which the archive's tables were last filled
    settings: str = ""  # a digest of the choices that the labels follow; empty until it is scheduled
    models: list[str] | None = None  # the checksums of the recipe's models that `features` used; None in format 1
    generation: int = 0  # counts requests to relabel
    chunk_seconds: float = Settings().chunk_seconds
    tapered: bool = True  # whether its last chunk is divided, which in format 1 it was not
    erased_in_format_1: Intervals = []  # that format made the erased times part of the labels' key

    @property
    def stored(self) -> list[str]:
        return [*self.features.values(), *self.optional.values()]


class Erasure(Struct, frozen=True):
    """What of a session was forgotten."""

    heard: Intervals = []  # stretches of which no features may be kept
    seen: Intervals = []  # and those of which no faces may be; it grows only when `heard` does
    whole: bool = False
    is_pending: bool = False  # the stored features and the projection may still hold some of it


class Replacement(Struct, frozen=True):
    """The session has a new file, and the tables have yet to follow."""

    former: str  # the `identity` that their rows refer to
    times: dict[str, str] = {}  # by table, a digest of those rows' times before they are moved


class Entry(Struct, frozen=True):
    session: str
    part: str  # the file of each table that holds its rows
    file: SourceFile
    recording: Recording  # with its source redacted
    choices: Choices = {}  # the settings that the user gave it, which last until given again
    details: Details = Details()
    keys: CacheKeys = CacheKeys()
    erasure: Erasure = Erasure()
    earlier: dict[str, TimeMap] = {}  # by the fingerprint of each file that it replaced, where the sound is the same
    replacement: Replacement | None = None

    @property
    def identity(self) -> str:
        """What the times of new decisions refer to."""
        return self.file.fingerprint

    @property
    def is_reachable(self) -> bool:
        """Whether the stored source is the whole address, with nothing redacted."""
        return digest(self.recording.source) == self.file.address

    @property
    def start(self) -> datetime | None:
        """A file's own tag often tells when it was digitised, so it counts only if nothing contradicts it."""
        if self.details.started_at or not self.recording.started_at:
            return self.details.started_at
        tagged = datetime.fromisoformat(self.recording.started_at)
        tagged = tagged.replace(tzinfo=tagged.tzinfo or UTC)
        return tagged if self._named_day in (None, tagged.date()) else None

    @property
    def day(self) -> date | None:
        return self.start.date() if self.start else self._named_day

    @property
    def _named_day(self) -> date | None:
        return date_in(self.session) or date_in(unquote(self.recording.source.rpartition("/")[2]))

    @property
    def settings_digest(self) -> str:
        return digest(labelling_choices(self.choices))

    @property
    def scatter_key(self) -> str:
        return self._work_key(self.erasure.heard)

    @property
    def labels_key(self) -> str:
        """Stored in the session's row of `sessions`. An erasure does not change it, so it causes no relabelling."""
        work = self._work_key(self.keys.erased_in_format_1)
        return f"{self.file.fingerprint[:8]}-{digest(work, self.keys.generation)}"

    def _work_key(self, erased: Intervals) -> str:
        return digest("+".join(self.keys.features.values()), self.keys.settings, erased)

    def shared_with(self, identity: str) -> TimeMap:
        """Where the session still has the sound that it had when its `identity` was that."""
        return UNCHANGED if identity == self.identity else self.earlier.get(identity, [])

    def with_choices(self, changes: Choices) -> "Entry":
        return replace(self, choices=without_defaults(merged(self.choices, changes)))

    def with_keys(self, **changes: Any) -> "Entry":
        return replace(self, keys=replace(self.keys, **changes))

    def erasing(self, heard: Intervals, seen: Intervals) -> "Entry":
        """The entry with these times erased too."""
        erasure = replace(self.erasure, heard=united(self.erasure.heard + heard), seen=united(self.erasure.seen + seen))
        return self if erasure == self.erasure else replace(self, erasure=replace(erasure, is_pending=True))

    def import_key(self, data: bytes) -> str:
        """For `CacheKeys.published`, of rows that come from a user's file with these bytes."""
        return f"{self.identity} {hashlib.sha256(data).hexdigest()[:24]}"

    def has_imported(self, extractor: str, data: bytes) -> bool:
        """A file that was imported before the sound moved has the old times, so the rows that moved with it stay."""
        identity, _, content = self.keys.published.get(extractor, "").partition(" ")
        is_current = identity == self.identity or has_moved(self.shared_with(identity))
        return is_current and self.import_key(data).endswith(f" {content}")

    def replaced_by(
        self, file: SourceFile, recording: Recording, earlier: dict[str, TimeMap], erasure: Erasure
    ) -> "Entry":
        """The session with other content, and none of its work done."""
        imported = {name: key for name, key in self.keys.published.items() if key.partition(" ")[0] in earlier}
        return replace(
            self,
            file=file,
            recording=recording,
            keys=CacheKeys(published=imported),
            erasure=erasure,
            earlier=earlier,
            replacement=Replacement(self.identity),
        )

    def is_finished(self, finished_keys: Mapping[str, str]) -> bool:
        return finished_keys.get(self.session) == self.labels_key and self.keys.settings == self.settings_digest

    def spans(self) -> Intervals:
        """Its chunks, on the grid and of nearly equal length, but that a long session ends in ever shorter ones.

        Those let workers finish together. They are the session's, so that results do not depend on the workers.
        """
        duration = self.recording.duration
        steps = max(math.ceil(duration / GRID_SECONDS), 1)
        count = math.ceil(steps / (self.keys.chunk_seconds // GRID_SECONDS))
        shares: list[float] = [*range(count)]
        if self.keys.tapered and count >= _TAPERED_CHUNKS and steps / count * GRID_SECONDS >= _TAPERED_SECONDS:
            shares = [*shares, count - 1 / 2, count - 1 / 4]
        starts = [float(steps * share // count * GRID_SECONDS) for share in shares]
        return list(zip(starts, [*starts[1:], duration], strict=True))


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:24]
