"""What the exports that write many files share."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from hemicycle.core.storage import Location
from hemicycle.errors import BadInput, StorageFault, TransientError
from hemicycle.exports.labelled import LabelledSession

Written = TypeVar("Written")

_CLIP_NAME = re.compile(r"\d{9}-\d{9}-\d+\.flac")


def clip_name(start: float, end: float, speaker: int) -> str:
    return f"{start * 1000:09.0f}-{end * 1000:09.0f}-{speaker}.flac"


def delete_other_clips(folder: Location, kept: Collection[str]) -> None:
    for stale in filter(_CLIP_NAME.fullmatch, set(folder.names()).difference(kept)):
        (folder / stale).delete()


def write_each(
    sessions: Iterable[LabelledSession], write: Callable[[LabelledSession], Written], written: dict[str, Written]
) -> list[str]:
    """Fill `written` by session. Returns the recordings that could not be read."""
    failures = []
    for session in sessions:
        try:
            written[session.stored.id] = write(session)
        except StorageFault:
            raise  # a full disk or an outage would fail every session
        except (BadInput, TransientError) as error:
            failures.append(f"{session.stored.facts['source']}: {error}")
    return failures
