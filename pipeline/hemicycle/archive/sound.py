"""Cutting turns out of a session's recording, for clips and for the report."""

from collections.abc import Iterable, Iterator

from hemicycle.archive.entry import Entry
from hemicycle.archive.reader import Archive
from hemicycle.core.intervals import Interval, as_rows
from hemicycle.core.rows import Array, Rows, touches
from hemicycle.errors import BadInput
from hemicycle.media.audio import read_stretches
from hemicycle.media.recording import Recording
from hemicycle.media.source import fingerprint


def entry_of(archive: Archive, session: str) -> Entry:
    if session not in archive.catalog:
        raise BadInput("this copy of the archive does not say where the recording is")
    return archive.catalog[session]


def is_erased(entry: Entry, spans: Rows) -> Array:
    """Whether each span holds the voice of someone who was forgotten."""
    return touches(spans, as_rows(entry.erasure.heard))


def unchanged_recording(entry: Entry) -> Recording:
    """Raises unless the session's recording can be reached, and is the one that was processed."""
    if not entry.is_reachable:
        raise BadInput("the archive does not keep the credentials or query string of its address")
    # Another recording under the same name would put the wrong voice to a person's name.
    if fingerprint(entry.recording.source) != entry.file.sampled:
        raise BadInput("it has changed since it was processed")
    return entry.recording


def cut(entry: Entry, spans: Iterable[Interval]) -> Iterator[Array]:
    return read_stretches(unchanged_recording(entry), spans)
