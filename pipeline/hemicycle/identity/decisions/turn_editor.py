"""The rules of correcting one session's turns. Every turn that a user has touched has confidence 1."""

from collections.abc import Collection
from dataclasses import dataclass

from hemicycle.core.intervals import Interval, common, seconds, united
from hemicycle.core.wording import clock
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Split, TurnEdit, holder
from hemicycle.identity.decisions.draft import Forgotten
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.replay import Replay, ReplayedTurn

INSTANT = 0.001  # the precision of the tables' times
_TOUCHING_SECONDS = 0.05  # two turns that are this close share an edge


@dataclass(frozen=True)
class SpeakerNumber:
    """A speaker of the session that is being corrected."""

    number: int


Who = Identity | int | SpeakerNumber | None
"""A name, a person's id, a speaker, or None for a new and nameless person."""


class TurnEditor:
    def __init__(self, editor: Editor, session: str) -> None:
        editor.timeline(session)
        self._editor, self._session = editor, session
        self._replay: Replay = editor.replay(session)

    def turn(self, speaker: int, span: Interval) -> ReplayedTurn:
        """The turn with exactly these times."""
        for turn in self._replay.during(span):
            if turn.speaker == speaker and max(abs(turn.start - span[0]), abs(turn.end - span[1])) < INSTANT:
                self._editor.owner((self._session, speaker))
                return turn
        raise UsageError(
            f"Speaker {speaker} of {self._session} has no turn from {span[0]:g} to {span[1]:g} s; it may have changed"
        )

    def turn_at(self, time: float) -> ReplayedTurn:
        """The shortest turn at this time, so that a heckle can be picked."""
        if not (turns := self._replay.during((time, time + INSTANT))):
            raise UsageError(f"Nobody speaks at {clock(time)} in {self._session}")
        turn = min(turns, key=lambda turn: turn.end - turn.start)
        return self.turn(turn.speaker, turn.span)

    def give_stretch(self, span: Interval, who: Who) -> int:
        """Replace what was found in a stretch. If it is a heckle, the speech under it stays. Returns the person."""
        span = self._checked(span)
        turns, under = self._replay.during(span), set[int]()
        heckler = holder({turn.speaker: [turn.span] for turn in turns if _is_about(span, turn.span)}, *span)
        for heckle in (turn for turn in turns if turn.speaker == heckler):
            under |= {
                turn.speaker for turn in turns if _length(turn.span) > 2 * _length(span) and _across(turn, heckle)
            }
        return self._put(span, who, {turn.speaker for turn in turns} - under)

    def add(self, span: Interval, who: Who) -> int:
        """Add a turn over whoever else speaks then."""
        return self._put(self._checked(span), who)

    def reassign(self, turn: ReplayedTurn, who: Who) -> int:
        return self._put(turn.span, who, [turn.speaker])

    def confirm(self, turn: ReplayedTurn) -> int:
        return self._put(turn.span, SpeakerNumber(turn.speaker))

    def delete(self, turn: ReplayedTurn) -> None:
        self._take(turn.span, [turn.speaker])

    def split(self, turn: ReplayedTurn, at: float) -> None:
        if not turn.start < (at := round(at, 3)) < turn.end:
            raise UsageError(f"{at:g} s is not inside the turn from {turn.start:g} to {turn.end:g} s")
        self._editor.edit(self._session, Split(turn.speaker, at))

    def move_edges(self, turn: ReplayedTurn, span: Interval) -> int:
        """Neighbours lose the time that the turn gains, and one that touched a retreating edge follows it."""
        start, end = span = self._checked(span)
        if not common([span], [turn.span]):
            raise UsageError("The new times must share some of the turn; to move it whole, delete it and add another")
        around = self._replay.during((min(start, turn.start) - 1, max(end, turn.end) + 1))
        others = [one for one in around if one.speaker != turn.speaker and not self._is_forgotten(one.speaker)]
        neighbours = [one for one in others if not _across(one, turn)]
        person = self._put(span, SpeakerNumber(turn.speaker))
        for gained in united([(start, turn.start), (turn.end, end)]):
            self._take(gained, {one.speaker for one in neighbours})
        for lost in united([(turn.start, start), (end, turn.end)]):
            self._take(lost, [turn.speaker])
        for one in neighbours:
            if start > turn.start and abs(one.end - turn.start) <= _TOUCHING_SECONDS and one.end < start:
                self._put((one.start, start), SpeakerNumber(one.speaker))
            elif end < turn.end and abs(one.start - turn.end) <= _TOUCHING_SECONDS and end < one.start:
                self._put((end, one.end), SpeakerNumber(one.speaker))
        return person

    def _put(self, span: Interval, who: Who, taken_from: Collection[int] = ()) -> int:
        editor, replay = self._editor, self._replay
        if isinstance(who, SpeakerNumber):
            person, speaker = editor.owner((self._session, who.number)), who.number
        else:
            person = editor.person_for(who)
            own = [number for _, number in editor.in_session(person, self._session)]
            present = {turn.speaker for turn in replay.during(span)}
            speaker = max(own, key=present.__contains__, default=replay.highest + 1)
        before_merges = replay.known[speaker][0] if speaker in replay.known else person
        editor.edit(self._session, TurnEdit(span, speaker, before_merges, self._spared(span, taken_from)))
        return person

    def _take(self, span: Interval, speakers: Collection[int]) -> None:
        self._editor.edit(self._session, TurnEdit(span, spared=self._spared(span, speakers)))

    def _spared(self, span: Interval, taken_from: Collection[int]) -> list[int]:
        present = {turn.speaker for turn in self._replay.during(span)}
        return sorted(one for one in present if one not in taken_from or self._is_forgotten(one))

    def _is_forgotten(self, speaker: int) -> bool:
        return self._editor.basis[self._session, speaker] == "forgotten"

    def _checked(self, span: Interval) -> Interval:
        """Rounded, and cut to the recording. Raises unless it is a stretch that may be given to someone."""
        start, end = round(span[0], 3), round(span[1], 3)
        duration = round(self._editor.archive.catalog[self._session].recording.duration, 3)
        if not 0 <= start < end:
            raise UsageError(f"The stretch ends at {end:g} s, which is not after its start at {start:g} s")
        if start >= duration:
            raise UsageError(f"{self._session} ends at {clock(duration)}, before {clock(start)}")
        span = start, min(end, duration)
        erased = united(own for spans in self._replay.forgotten().values() for own in spans)
        if seconds(common(erased, [span])) > _length(span) / 2:
            raise Forgotten(f"That stretch of {self._session} is of someone whom this archive was told to forget")
        return span


def _length(span: Interval) -> float:
    return span[1] - span[0]


def _is_about(stretch: Interval, turn: Interval) -> bool:
    """Whether a stretch that was typed with rounded times can mean this turn."""
    shared = seconds(common([stretch], [turn]))
    return shared >= _length(turn) / 2 and shared >= _length(stretch) / 4


def _across(first: ReplayedTurn, second: ReplayedTurn) -> bool:
    """Whether two speakers' turns share most of the shorter one, and so are not just neighbours."""
    shorter = min(_length(first.span), _length(second.span))
    return first.speaker != second.speaker and seconds(common([first.span], [second.span])) > shorter / 2
