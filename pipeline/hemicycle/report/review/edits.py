"""The edits that the pages send, as JSON with a `type`. Each becomes one decision in the log."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hemicycle.core.intervals import Interval
from hemicycle.errors import UsageError
from hemicycle.identity import operations
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.facts import Identity, tidy_name
from hemicycle.runs.revoking import undo

Seconds = Annotated[float, Meta(ge=0, le=1e7)]
Text = Annotated[str, Meta(max_length=500)]


class Choice(Struct, forbid_unknown_fields=True):
    """A person of the archive, or a name. With neither, it is somebody new and nameless."""

    person: int | None = None
    name: Text | None = None
    official_id: Text | None = None

    def someone(self) -> operations.Someone:
        if self.name is None:
            return self.person
        name = tidy_name(self.name)
        return Identity(name, "user", None, self.official_id) if name and self.official_id else name


class Edit(Struct, forbid_unknown_fields=True, tag=str.lower):
    def apply(self, archive: str) -> Change:
        raise NotImplementedError


class Rename(Edit):
    """A whole person takes a name, or becomes another person."""

    person: int
    to: Choice

    def apply(self, archive: str) -> Change:
        if self.to.person is not None:
            return operations.merge_people(archive, self.to.person, self.person)
        return operations.rename_person(archive, self.person, self.to.name or "", self.to.official_id)


class KeepApart(Edit, tag="apart"):
    first: int
    second: int

    def apply(self, archive: str) -> Change:
        return operations.keep_apart(archive, self.first, self.second)


class _OfSpeaker(Edit):
    session: str
    speaker: int


class Move(_OfSpeaker):
    to: Choice

    def apply(self, archive: str) -> Change:
        if self.to.person is not None:
            return operations.move_speaker(archive, self.session, self.speaker, self.to.person)
        if self.to.name is None:
            return operations.detach_speaker(archive, self.session, self.speaker)
        return operations.name_speaker(archive, self.session, self.speaker, self.to.name, self.to.official_id)


class Chair(_OfSpeaker):
    is_chair: bool

    def apply(self, archive: str) -> Change:
        return operations.mark_chair(archive, self.session, self.speaker, self.is_chair)


class _OfTurn(_OfSpeaker):
    """The turn's exact times go with it, so an edit of a turn that has changed meanwhile is refused."""

    span: tuple[Seconds, Seconds]

    @property
    def turn(self) -> tuple[str, int, Interval]:
        return self.session, self.speaker, self.span


class Give(_OfTurn):
    to: Choice

    def apply(self, archive: str) -> Change:
        return operations.reassign_turn(archive, *self.turn, self.to.someone())


class Edges(_OfTurn):
    to: tuple[Seconds, Seconds]

    def apply(self, archive: str) -> Change:
        return operations.move_edges(archive, *self.turn, self.to)


class Cut(_OfTurn):
    at: Seconds

    def apply(self, archive: str) -> Change:
        return operations.split_turn(archive, *self.turn, self.at)


class Confirm(_OfTurn):
    def apply(self, archive: str) -> Change:
        return operations.confirm_turn(archive, *self.turn)


class Delete(_OfTurn):
    def apply(self, archive: str) -> Change:
        return operations.delete_turn(archive, *self.turn)


class Add(Edit):
    session: str
    span: tuple[Seconds, Seconds]
    to: Choice

    def apply(self, archive: str) -> Change:
        return operations.add_turn(archive, self.session, self.span, self.to.someone())


class Undo(Edit):
    number: int

    def apply(self, archive: str) -> Change:
        return undo(archive, self.number)


_EDITS = msgspec.json.Decoder(Rename | KeepApart | Move | Chair | Give | Edges | Cut | Confirm | Delete | Add | Undo)


def read_edit(body: bytes) -> Edit:
    try:
        edit: Edit = _EDITS.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"The edit cannot be read: {error}") from error
    return edit
