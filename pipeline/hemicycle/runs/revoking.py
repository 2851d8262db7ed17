"""Undoing a decision, and forgetting a person or a session. These reach the stored features, so they live here."""

from collections.abc import Sequence

from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer, writing
from hemicycle.core.progress import clock, counted
from hemicycle.core.storage import Place
from hemicycle.identity.edit import Change, catch_up, editing, reading
from hemicycle.identity.erasure import forgetting
from hemicycle.identity.erasure.forgetting import Subject
from hemicycle.identity.linking.stage import link
from hemicycle.identity.operations import take_back


def undo(place: Place, number: int | None = None) -> Change:
    """Take back a decision; by default the last that stands. Undoing an undo restores what it took back."""
    change = take_back(place, number)
    if not change.is_pending and _has_features_to_erase(Archive(place)):
        finish_forgetting(place)
    return change


def who_is(place: Place, who: str | int) -> Subject:
    """Whom `forget_person` would erase. Nothing is written."""
    return forgetting.subject(reading(place), who)


def which_are(place: Place, sessions: Sequence[str]) -> str:
    """What `forget_sessions` would erase, in words."""
    archive = Archive(place)
    forgetting.check_sessions(archive, sessions)
    lengths = (f"{one}, {clock(archive.catalog[one].recording.duration)}" for one in dict.fromkeys(sessions))
    return f"{counted(len(set(sessions)), 'session')} ({'; '.join(lengths)})"


def forget_person(place: Place, who: str | int) -> Subject:
    """By id, official id or name. It cannot be undone."""
    with writing(place) as archive:
        with editing(archive) as editor:
            subject = forgetting.forget_person(editor, who)
        _erase_features(archive)
    catch_up(place)
    return subject


def forget_sessions(place: Place, sessions: Sequence[str]) -> None:
    with writing(place) as archive:
        with editing(archive) as editor:
            forgetting.check_sessions(archive, sessions)
            if kept := [session for session in dict.fromkeys(sessions) if not archive.catalog[session].erasure.whole]:
                forgetting.forget_sessions(editor, kept)
        _erase_features(archive)
    catch_up(place)


def is_interrupted(place: Place) -> bool:
    """Whether an erasure was begun and not finished."""
    editor = reading(place)
    begun = (one.forgetting for one in editor.log.decisions if one.forgetting)
    return _has_features_to_erase(editor.archive) or not all(one.is_done for one in begun)


def finish_forgetting(place: Place) -> None:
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
