"""A user's own word on who is who, from the command line or from a CSV file."""

from dataclasses import dataclass
from pathlib import PurePath

from hemicycle.core.intervals import Interval
from hemicycle.core.progress import log
from hemicycle.core.spreadsheet.tables import Row, read_rows
from hemicycle.core.wording import clock, counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.claims import Speaker, holder
from hemicycle.identity.decisions.draft import Forgotten
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.turn_editor import INSTANT, TurnEditor
from hemicycle.identity.edit import Target, editing
from hemicycle.identity.sources.cells import HEADINGS, identity_in, party_in, sessions_in, with_official_ids

_HEADINGS = {
    **HEADINGS,
    "speaker": ["speaker_number", "speaker_id"],
    "person": ["person_id"],
    "start": ["start_time", "from", "at", "time"],
    "end": ["end_time", "to"],
}


@dataclass(frozen=True)
class Spot:
    """A speaker, by number or by a time at which they speak; or a stretch of time as such."""

    session: str
    number: int | None = None
    start: float | None = None
    end: float | None = None

    @property
    def is_stretch(self) -> bool:
        return self.number is None and self.end is not None

    @property
    def span(self) -> Interval | None:
        if self.start is None:
            if self.end is not None:
                raise UsageError("An end needs a start")
            return None
        start, end = round(self.start, 3), round(self.start + INSTANT if self.end is None else self.end, 3)
        if end <= start:
            raise UsageError(f"The stretch ends at {end:g} s, which is not after its start at {start:g} s")
        return start, end

    def speaker(self, editor: Editor) -> Speaker:
        """Times win over the number, which may be from before a relabelling."""
        timeline = editor.timeline(self.session)
        if span := self.span:
            if (number := holder(timeline, *span)) is None:
                raise UsageError(f"Nobody speaks at {clock(span[0])} in {self.session}")
            return self.session, number
        if self.number is None:
            raise UsageError(f"Say who in {self.session}: give a speaker's number, or a time")
        if self.number not in timeline:
            raise UsageError(f"{self.session} has no speaker {self.number}")
        return self.session, self.number


@dataclass(frozen=True)
class Assignment:
    spot: Spot | None
    person: str | int | None  # without a spot, whom to name; with one and no name, who it is
    identity: Identity | None
    party: str | None = None  # empty to remove it
    overlaps: bool = False  # a stretch is added over whoever else speaks in it

    def apply(self, editor: Editor) -> int:
        """Returns the person."""
        person = self._at(self.spot, editor) if self.spot else self._of_person(editor)
        if self.party is not None:
            editor.set_party(person, self.party, self.spot.session if self.spot else None)
        return person

    def _of_person(self, editor: Editor) -> int:
        if self.person is None:
            raise UsageError("Say whom to name: a person, or a session with a speaker's number or a time")
        person = editor.person(self.person)
        return editor.name_person(person, self.identity) if self.identity else person

    def _at(self, spot: Spot, editor: Editor) -> int:
        editor.timeline(spot.session)  # which it may not have
        who = self.identity or (None if self.person is None else editor.person(self.person))
        if spot.is_stretch and (span := spot.span):
            if who is None:
                raise UsageError("Say whose the stretch is: give a name, or a person")
            turns = TurnEditor(editor, spot.session)
            return turns.add(span, who) if self.overlaps else turns.give_stretch(span, who)
        speaker = spot.speaker(editor)
        if isinstance(who, Identity):
            return editor.name_speaker(speaker, who, spot.span)
        if who is not None:
            editor.assign(speaker, who, spot.span)
        return editor.owner(speaker)


def name_from_assignments(archive: Target, path: str, session: str | None) -> Change:
    """Apply all of a file's rows as one decision, or none. `session` is for rows that name none."""
    rows = read_rows(path, _HEADINGS, ["name"], may_be_empty=["name"])
    if not (rows := with_official_ids([row for row in rows if "name" in row.cells])):
        raise UsageError(f"{path} holds no names")
    with editing(archive) as editor:
        sessions = zip(rows, sessions_in(rows, editor.archive.days()), strict=True)
        assignments = [(row, _assignment(row, found or row.cells.get("session", session))) for row, found in sessions]
        # Stretches go last, since the other rows speak of the speakers as they were.
        assignments.sort(key=lambda pair: bool(pair[1].spot and pair[1].spot.is_stretch))
        applied = sum(_apply(row, assignment, editor) for row, assignment in assignments)
        editor.describe(f"Applied {counted(applied, 'row')} of {PurePath(path).name}")
    return editor.change


def _apply(row: Row, assignment: Assignment, editor: Editor) -> bool:
    """False if the row is about someone who was forgotten. Any other fault is raised with the row's place."""
    try:
        assignment.apply(editor)
    except Forgotten as refusal:
        log.warning("Skipped %s", row.error(str(refusal)))
        return False
    except UsageError as error:
        raise row.error(str(error)) from error
    return True


def _assignment(row: Row, session: str | None) -> Assignment:
    start, end = (row.seconds(column) if column in row.cells else None for column in ("start", "end"))
    number, person, spot = row.whole_number("speaker"), row.whole_number("person"), None
    if (number, start, end) != (None, None, None):
        if not session:
            raise row.error("it names no session; add that column, or give --session")
        spot = Spot(session, number, start, end)
    return Assignment(spot, person, identity_in(row, "user"), party_in(row))
