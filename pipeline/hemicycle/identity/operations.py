"""A user's decisions, one function each. Each is saved at once, can be undone, and returns what it changed.

`archive` is a path, an address or an Archive. Times are seconds. A turn is given by its speaker and exact times.
"""

from collections.abc import Callable

from hemicycle.core.intervals import Interval
from hemicycle.core.wording import precise_clock
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import CHAIR, Apart, Identity, tidy_name
from hemicycle.identity.decisions.turn_editor import TurnEditor, Who
from hemicycle.identity.edit import Target, editing
from hemicycle.identity.erasure.forgetting import erase_forgotten_time

Someone = str | Who
"""A name or Identity, which may be new; a person's id; a speaker of the same session; or None for a new person."""


def name_speaker(archive: Target, session: str, speaker: int, name: str, official_id: str | None = None) -> Change:
    """A nameless person takes the name in every session. From a named one, only this speaker moves."""
    identity, wording = _identity(name, official_id), f"Named speaker {speaker} of {session} as "
    return _decide(archive, wording, lambda editor: editor.name_speaker((session, speaker), identity))


def rename_person(archive: Target, person: int | str, name: str, official_id: str | None = None) -> Change:
    """In all their sessions, keeping their party. Another person's name makes the two one."""
    identity = _identity(name, official_id)
    return _decide(archive, "Named ", lambda editor: editor.name_person(editor.person(person), identity))


def move_speaker(archive: Target, session: str, speaker: int, who: str | Identity | int) -> Change:
    """Only this speaker becomes that person, who is given by id, or by a name that may be new."""

    def move(editor: Editor) -> int:
        editor.owner((session, speaker))
        person = editor.person_for(_identity(who) if isinstance(who, str) else who)
        editor.assign((session, speaker), person)
        return person

    return _decide(archive, f"Moved speaker {speaker} of {session} to ", move)


def merge_people(archive: Target, kept: int | str, other: int | str) -> Change:
    with editing(archive) as editor:
        first, second = editor.person(kept), editor.person(other)
        editor.change.person = editor.merge(first, second)
        editor.describe("Merged ", second, " into ", first)
    return editor.change


def keep_apart(archive: Target, first: int | str, second: int | str) -> Change:
    """Record that these are two people, so that no automatic source merges them."""
    with editing(archive) as editor:
        editor.state(apart := Apart(editor.person(first), editor.person(second)))
        editor.describe("Kept ", apart.person, " apart from ", apart.other)
    return editor.change


def detach_speaker(archive: Target, session: str, speaker: int) -> Change:
    """Make the speaker a new, nameless person."""
    return _decide(archive, f"Detached speaker {speaker} of {session} as ", lambda one: one.detach((session, speaker)))


def clear_name(archive: Target, person: int | str) -> Change:
    """No list or other automatic source gives them that name again."""

    def clear(editor: Editor) -> int:
        editor.clear(found := editor.person(person))
        return found

    return _decide(archive, "Took the name off ", clear)


def set_party(archive: Target, person: int | str, party: str | None, session: str | None = None) -> Change:
    """In one session, or in all. None removes it."""

    def give(editor: Editor) -> int:
        if session is not None:
            editor.timeline(session)
        editor.set_party(found := editor.person(person), party and tidy_name(party), session)
        return found

    return _decide(archive, f"{'Set' if party else 'Removed'} the party{f' in {session}' * bool(session)} of ", give)


def mark_chair(archive: Target, session: str, speaker: int, is_chair: bool = True) -> Change:
    """The speaker's person presides at this sitting, or does not."""

    def mark(editor: Editor) -> int:
        editor.set_role(person := editor.owner((session, speaker)), session, CHAIR if is_chair else None)
        return person

    return _decide(archive, f"{'Marked' if is_chair else 'Unmarked'} as the chair of {session}: ", mark)


def give_stretch(archive: Target, session: str, span: Interval, who: Someone) -> Change:
    """It becomes one turn, replacing whatever was found in it."""
    return _correct(archive, session, f"Gave {times(span, session)} to ", lambda one: one.give_stretch(span, _who(who)))


def add_turn(archive: Target, session: str, span: Interval, who: Someone) -> Change:
    """Others who speak at the same time keep their turns."""
    return _correct(
        archive, session, f"Added a turn at {times(span, session)} for ", lambda one: one.add(span, _who(who))
    )


def reassign_turn(archive: Target, session: str, speaker: int, span: Interval, who: Someone) -> Change:
    wording = f"Gave the turn at {times(span, session)} to "
    return _correct(archive, session, wording, lambda one: one.reassign(one.turn(speaker, span), _who(who)))


def confirm_turn(archive: Target, session: str, speaker: int, span: Interval) -> Change:
    """It gets confidence 1, and stays this person's through any relabelling."""
    wording = f"Confirmed the turn at {times(span, session)} by "
    return _correct(archive, session, wording, lambda one: one.confirm(one.turn(speaker, span)))


def delete_turn(archive: Target, session: str, speaker: int, span: Interval) -> Change:
    wording = f"Deleted the turn at {times(span, session)}"
    return _correct(archive, session, wording, lambda one: one.delete(one.turn(speaker, span)))


def split_turn(archive: Target, session: str, speaker: int, span: Interval, at: float) -> Change:
    wording = f"Split the turn at {times(span, session)} at {precise_clock(at)}"
    return _correct(archive, session, wording, lambda one: one.split(one.turn(speaker, span), at))


def move_edges(archive: Target, session: str, speaker: int, span: Interval, to: Interval) -> Change:
    """Neighbours lose the time that the turn gains, and one that touched a retreating edge follows it."""
    wording = f"Moved the turn at {times(span, session)} to {precise_clock(to[0])}-{precise_clock(to[1])}, by "
    return _correct(archive, session, wording, lambda one: one.move_edges(one.turn(speaker, span), to))


def take_back(archive: Target, number: int | None = None) -> Change:
    """Record that a decision is undone. Call `runs.revoking.undo`, which also erases any features that this frees."""
    with editing(archive) as editor:
        log, decision = editor.log, editor.decision
        standing = [one for one in log.decisions if one.number not in log.undone and not one.undoes]
        if number is None and not standing:
            raise UsageError("There is no decision to take back")
        if not 1 <= (number := standing[-1].number if number is None else number) <= len(log.decisions):
            raise UsageError(f"There is no decision {number}; `hemicycle history ARCHIVE` lists them")
        if log.decisions[number - 1].forgetting:
            raise UsageError(f"Decision {number} is an erasure, which cannot be undone; earlier ones can, by number")
        if number in log.undone:
            raise UsageError(f"Decision {number} was taken back by {log.undone[number]}; undo that to restore it")
        sessions = sorted(set(editor.sessions_of(log.decisions[number - 1])))
        editor.watch(sessions)
        decision.undoes = number
        log.add(decision, replay_all=True)
        erase_forgotten_time(editor, sessions)  # time may have gone back to someone who was forgotten since
    return editor.change


def times(span: Interval, session: str) -> str:
    return f"{precise_clock(span[0])}-{precise_clock(span[1])} of {session}"


def _decide(archive: Target, wording: str, decide: Callable[[Editor], int | None]) -> Change:
    """`decide` returns the person with whom the wording ends, if it does."""
    with editing(archive) as editor:
        editor.change.person = person = decide(editor)
        editor.describe(wording, *([person] if person else []))
    return editor.change


def _correct(archive: Target, session: str, wording: str, correct: Callable[[TurnEditor], int | None]) -> Change:
    return _decide(archive, wording, lambda editor: correct(TurnEditor(editor, session)))


def _who(who: Someone) -> Who:
    return _identity(who) if isinstance(who, str) else who


def _identity(name: str, official_id: str | None = None) -> Identity:
    if not (name := tidy_name(name)):
        raise UsageError("The name is empty")
    return Identity(name, "user", None, tidy_name(official_id or "") or None)
