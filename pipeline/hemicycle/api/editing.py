"""Naming, correcting and forgetting, as methods. Each loads what it needs when it is first called."""

import operator
from typing import TYPE_CHECKING, SupportsIndex

from hemicycle.api.arguments import Person, Sessions, Time, seconds_of, session_ids, text_of, whole
from hemicycle.archive.reader import Archive
from hemicycle.core.settings import plain
from hemicycle.errors import UsageError

if TYPE_CHECKING:
    from hemicycle.core.intervals import Interval
    from hemicycle.identity.decisions.change import Change
    from hemicycle.identity.history import Conflict, HistoryItem


class EditableArchive(Archive):
    """Each method saves one decision, which `undo` takes back, and returns what it changed."""

    def name(
        self,
        name: str | None = None,
        *,
        person: Person | None = None,
        session: str | None = None,
        speaker: SupportsIndex | None = None,
        at: Time | None = None,
        start: Time | None = None,
        end: Time | None = None,
        overlap: bool = False,
        party: str | None = None,
        official_id: str | SupportsIndex | None = None,
    ) -> "Change":
        """Name a `person`; or, in a `session`, a `speaker`, whoever speaks `at` a time, or a stretch.

        As `hemicycle name`, with `start` and `end` for --from and --to. `party=""` removes the party.
        """
        from hemicycle.identity.by_hand import assign, place_of

        times = (None if time is None else seconds_of(time) for time in (at, start, end))
        place = place_of(plain(session), whole(speaker), *times)
        who, official = (None if one is None else text_of(one) for one in (person, official_id))
        return assign(self.root.uri, plain(name), who, place, plain(party), official, overlap)

    def merge(self, kept: Person, other: Person) -> "Change":
        """Make one person of two."""
        from hemicycle.identity.operations import merge_people

        return merge_people(self.root.uri, text_of(kept), text_of(other))

    def detach(self, session: str, speaker: SupportsIndex) -> "Change":
        """Make the speaker a person of their own."""
        from hemicycle.identity.operations import detach_speaker

        return detach_speaker(self.root.uri, plain(session), operator.index(speaker))

    def clear_name(self, person: Person) -> "Change":
        from hemicycle.identity.operations import clear_name

        return clear_name(self.root.uri, text_of(person))

    def mark_chair(self, session: str, speaker: SupportsIndex, is_chair: bool = True) -> "Change":
        from hemicycle.identity.operations import mark_chair

        return mark_chair(self.root.uri, plain(session), operator.index(speaker), bool(is_chair))

    def confirm_turn(self, session: str, at: Time) -> "Change":
        from hemicycle.identity.operations import confirm_turn

        return confirm_turn(self.root.uri, plain(session), *self._turn(session, at))

    def delete_turn(self, session: str, at: Time) -> "Change":
        from hemicycle.identity.operations import delete_turn

        return delete_turn(self.root.uri, plain(session), *self._turn(session, at))

    def split_turn(self, session: str, at: Time) -> "Change":
        from hemicycle.identity.operations import split_turn

        return split_turn(self.root.uri, plain(session), *self._turn(session, at), seconds_of(at))

    def history(self) -> "list[HistoryItem]":
        """Every decision, the oldest first."""
        from hemicycle.identity.history import history

        return history(Archive(self.root.uri))

    def conflicts(self) -> "list[Conflict]":
        """The speakers whom two sources name differently."""
        from hemicycle.identity.history import conflicts

        return conflicts(Archive(self.root.uri))

    def undo(self, number: SupportsIndex | None = None) -> "Change":
        """Take back the last decision, or the one with this number in the history."""
        from hemicycle.runs.revoking import undo

        return undo(self.root.uri, whole(number))

    def forget(self, *, person: Person | None = None, sessions: Sessions = (), dry_run: bool = False) -> str:
        """Erase a person or sessions for good, without asking. Returns who or what that is."""
        from hemicycle.identity.decisions.editor import UnknownPerson
        from hemicycle.runs import revoking

        ids = session_ids(sessions)
        if (person is None) == (not ids):
            raise UsageError("Give either a person or sessions")
        if person is not None:
            try:
                subject = revoking.who_is(self.root.uri, text_of(person))
            except UnknownPerson:
                if dry_run or not revoking.resume_forgetting(self.root.uri):
                    raise
                return "the rest of an erasure that had been interrupted"
            return str(subject if dry_run else revoking.forget_person(self.root.uri, subject.person))
        described = revoking.which_are(self.root.uri, ids)
        if not dry_run:
            revoking.forget_sessions(self.root.uri, ids)
        return described

    def _turn(self, session: str, at: Time) -> "tuple[int, Interval]":
        from hemicycle.identity.decisions.turn_editor import TurnEditor
        from hemicycle.identity.edit import reading

        turn = TurnEditor(reading(self.root.uri), plain(session)).turn_at(seconds_of(at))
        return turn.speaker, turn.span
