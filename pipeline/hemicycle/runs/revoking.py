"""Undoing a decision, and forgetting a person or a session. These reach the stored features, so they live here."""

from collections.abc import Sequence

from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer, writing
from hemicycle.core.storage import Place
from hemicycle.core.wording import clock, counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.state import read_ledger, read_log
from hemicycle.identity.edit import catch_up, editing, reading
from hemicycle.identity.erasure import forgetting
from hemicycle.identity.erasure.subject import Subject, subject
from hemicycle.identity.linking.stage import link
from hemicycle.identity.operations import take_back


def undo(place: Place, number: int | None = None) -> Change:
    """Take back a decision; by default the last that stands. Undoing an undo restores what it took back."""
    change = take_back(place, number)
    if not change.is_pending and _has_features_to_erase(Archive(place)):
        _finish(place)
    return change


def who_is(place: Place, who: str | int) -> Subject:
    """Whom `forget_person` would erase. Nothing is written."""
    return subject(reading(place), who)


def which_are(place: Place, sessions: Sequence[str]) -> str:
    """What `forget_sessions` would erase, in words."""
    archive = Archive(place)
    archive.require_known(sessions)
    lengths = (f"{one}, {clock(archive.catalog[one].recording.duration)}" for one in dict.fromkeys(sessions))
    return f"{counted(len(set(sessions)), 'session')} ({'; '.join(lengths)})"


def forget_person(place: Place, who: str | int) -> Subject:
    """Erase the person with this id, official id or name, and return who that was. It cannot be undone."""
    with writing(place) as archive:
        with editing(archive) as editor:
            found = forgetting.forget_person(editor, who)
        _erase_features(archive)
    catch_up(place)
    return found


def forget_sessions(place: Place, sessions: Sequence[str]) -> None:
    """Erase these sessions whole. Later runs pass over their files, and it cannot be undone."""
    with writing(place) as archive:
        with editing(archive) as editor:
            archive.require_known(sessions)
            if kept := [session for session in dict.fromkeys(sessions) if not archive.catalog[session].erasure.whole]:
                forgetting.forget_sessions(editor, kept)
        _erase_features(archive)
    catch_up(place)


def resume_forgetting(place: Place) -> bool:
    """Finish an erasure that was interrupted, whose person may by now be unknown. Returns whether there was one."""
    if is_interrupted := _is_interrupted(Archive(place)):
        _finish(place)
    return is_interrupted


def refuse_half_erased(archive: Archive) -> None:
    """Raise if an erasure was interrupted, so that the tables may still hold what it was to remove."""
    if archive.catalog and _is_interrupted(archive):
        raise UsageError(f"An erasure in {archive.root} is not finished; give that `hemicycle forget` again first")


def _is_interrupted(archive: Archive) -> bool:
    decisions = read_log(archive).decisions
    is_unsaved = any(one.forgetting for one in decisions[read_ledger(archive).decisions :])
    is_begun = any(one.forgetting and not one.forgetting.is_done for one in decisions)
    return is_unsaved or is_begun or _has_features_to_erase(archive)


def _finish(place: Place) -> None:
    with writing(place) as archive:
        link(archive)
        _erase_features(archive)
    catch_up(place)


def _has_features_to_erase(archive: Archive) -> bool:
    return any(entry.erasure.is_pending for entry in archive.catalog)


def _erase_features(archive: Writer) -> None:
    from hemicycle.engines import open_engine  # slow to import, and seldom needed for an undo
    from hemicycle.runs.stages.erase import erase_features

    if _has_features_to_erase(archive):
        with open_engine() as engine:
            erase_features(archive, engine)
