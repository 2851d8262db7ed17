"""Finding whom a user wants forgotten."""

from dataclasses import dataclass

from hemicycle.core.names import same_name
from hemicycle.core.wording import clock, counted, some
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.editor import Editor, two_people
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.sources.portraits.store import read_portraits, sitter


@dataclass(frozen=True)
class Subject:
    """Who would be forgotten."""

    person: int | str  # for a member who is no person of the archive, the text that found them
    identity: Identity | None
    sessions: list[str]
    seconds: float

    def __str__(self) -> str:
        if self.identity and isinstance(self.person, str):
            return f"{self.identity.name}, who is known only from the register or a portrait"
        official = f", official id {self.identity.official_id}" if self.identity and self.identity.official_id else ""
        who = (
            f"{self.identity.name} (person {self.person}{official})"
            if self.identity
            else f"person {self.person} (unnamed)"
        )
        where = f": {some(self.sessions)}" if self.sessions else ""
        return f"{who}, who spoke for {clock(self.seconds)} in {counted(len(self.sessions), 'session')}{where}"


def subject(editor: Editor, who: str | int) -> Subject:
    """By id, official id or name. Raises a UsageError if that fits nobody, or two people."""
    editor.load_unfinished()
    own = editor.speakers_of[person := _person_or_member(editor, who)]
    is_new = person == editor.decision.highest_id
    return Subject(
        who if is_new else person,
        editor.roster.identity(person),
        sorted({session for session, _ in own}),
        sum(own.values()),
    )


def _person_or_member(editor: Editor, who: str | int) -> int:
    """Someone who never spoke may still be in the register or have a portrait."""
    text, roster = str(who), editor.roster
    member = roster.register.with_id(text.removeprefix("official:")) or roster.register.find(text)
    silent = member if member and roster.find(member.name, member.official_id) is None else None
    try:
        person = editor.person(who)
    except UsageError:
        sitters = (sitter(portrait, roster) for portrait in read_portraits(editor.archive))
        known = silent or next((one for one in sitters if one and same_name(one.name, text)), None)
        if not known or isinstance(who, int) or (not silent and roster.find(known.name, known.official_id)):
            raise
        return editor.person_named(Identity(known.name, "user", None, known.official_id))
    if silent and isinstance(who, str) and text.isdecimal():
        raise two_people(text, roster.label(person), silent.name)
    return person
