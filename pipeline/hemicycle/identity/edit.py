"""Making a decision: it is saved to the log, and then replayed into the tables."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from hemicycle.archive.lease import Busy, Lease
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer, refuse_copy, writing
from hemicycle.core.storage import Place
from hemicycle.identity.decisions.claims import Source
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.log import locked
from hemicycle.identity.decisions.state import read_ledger, read_log
from hemicycle.identity.history import last_described
from hemicycle.identity.linking.stage import apply_log

Target = Place | Archive
"""An archive's path or address, or the archive itself. Whoever holds its lease passes their Writer."""


@contextmanager
def editing(target: Target, source: Source = "user") -> Iterator[Editor]:
    """All that the block does is one decision. Nothing is written unless the whole block succeeds."""
    with _opened(target) as (archive, lock):
        log = read_log(archive, lock)
        if isinstance(archive, Writer):
            apply_log(archive, log)  # in case an earlier command was interrupted
        yield (editor := Editor(archive, log, source))
        change, effects = editor.change, editor.effects()
        if decision := editor.finish():
            log.save()
            change.number, change.text, change.effects = decision.number, last_described(log), effects
            change.is_pending = not isinstance(archive, Writer)
            if isinstance(archive, Writer):
                apply_log(archive, log)


def reading(target: Target) -> Editor:
    """An editor for looking only: it takes no lock, and nothing that is done with it is saved."""
    archive = target if isinstance(target, Archive) else Archive(target)
    return Editor(archive, read_log(archive), "user")


def catch_up(place: Place) -> None:
    """Put pending decisions into the tables, unless a run holds the archive. Call it after giving up the lease."""
    archive = Archive(place)
    if len(read_log(archive).decisions) > read_ledger(archive).decisions:
        with _opened(place) as (archive, lock):
            if isinstance(archive, Writer):
                apply_log(archive, read_log(archive, lock))


@contextmanager
def _opened(target: Target) -> Iterator[tuple[Archive, Lease]]:
    """The log's lock, and the archive as a Writer if its lease is free. Editors queue for the lock, not the lease."""
    archive = target if isinstance(target, Archive) else Archive(target)
    refuse_copy(archive)
    with locked(archive.root) as lock, ExitStack() as held:
        if not isinstance(archive, Writer):
            archive = Archive(archive.root.uri)  # as it is now
            with suppress(Busy):
                archive = held.enter_context(writing(archive.root.uri, waits="never"))
        yield archive, lock
