"""Whether files have changed, without reading them."""

from collections.abc import Sequence
from multiprocessing.pool import ThreadPool

from hemicycle.archive.entry import Entry
from hemicycle.core.addresses import encoding_fault
from hemicycle.errors import BadInput, HemicycleError, StorageFault, TransientError
from hemicycle.media.source import stamp

_STAMPING_THREADS = 16  # remote files cost a round trip each


def stamps(sources: Sequence[str]) -> list[str | HemicycleError]:
    """For each source, its `media.source.stamp`, or the reason why it cannot be read."""

    def stamp_or_error(source: str) -> str | HemicycleError:
        try:
            return stamp(source)
        except StorageFault:
            raise
        except HemicycleError as error:
            return BadInput(encoding_fault()) if "\N{REPLACEMENT CHARACTER}" in source else error
        except OSError as error:
            return TransientError(error.strerror or str(error))

    if not sources:
        return []
    # Unlike an executor, this pool does not wait for its threads after Ctrl-C, and a server may keep one for minutes.
    with ThreadPool(min(_STAMPING_THREADS, len(sources))) as threads:
        return list(threads.imap(stamp_or_error, sources))


def out_of_reach(entries: Sequence[Entry]) -> list[Entry]:
    """Those whose file is gone from its stored source or has changed there, and those whose source was redacted."""
    whole = [entry for entry in entries if entry.is_reachable]
    now = dict(zip((entry.session for entry in whole), stamps([one.recording.source for one in whole]), strict=True))
    return [entry for entry in entries if now.get(entry.session) != entry.file.stamp]
