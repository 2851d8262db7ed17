"""A session's turns and people: what the method found, with the decisions applied in order."""

from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from hemicycle.core.intervals import Interval, Timeline, by_speaker, common, less, seconds, united
from hemicycle.identity.decisions.claims import Basis, Claim, ErasedSpeaker, SpeakerClaim, Split, TurnEdit, overlapped
from hemicycle.identity.decisions.matching import SoundUnlike, place_claims

FORGOTTEN: tuple[None, Basis] = None, "forgotten"


class ReplayedTurn(NamedTuple):
    start: float
    end: float
    speaker: int
    confidence: float = 1.0
    on_screen: bool | None = None

    @property
    def span(self) -> Interval:
        return self.start, self.end


class Replay:
    """`known` has each speaker's person, by the id from before any merge. Speakers who are not in it need linking."""

    def __init__(self, found: Iterable[ReplayedTurn]) -> None:
        self.turns = sorted(found, key=_order)
        self.found = self.uncorrected = timeline_of(self.turns)  # the second includes speakers who were cut out
        self.known: dict[int, tuple[int | None, Basis]] = {}
        self.highest = max(self.found, default=0)  # of all the numbers that the session's speakers ever had
        self._used = set(self.found)
        self._made: dict[int, int] = {}  # speakers whom corrections made, by the number that claims call them
        self._longest = max((turn.end - turn.start for turn in self.turns), default=0.0)
        self._timeline: Timeline | None = self.found

    @property
    def timeline(self) -> Timeline:
        if self._timeline is None:
            self._timeline = timeline_of(self.turns)
        return self._timeline

    def during(self, span: Interval) -> list[ReplayedTurn]:
        """The turns that share time with a stretch."""
        return [turn for turn in self.turns[self._near(span)] if turn.end > span[0]]

    def apply(self, claims: Sequence[Claim], unlike: SoundUnlike) -> None:
        """Replay a session's claims. A later one wins, except that only a user overrules a user."""
        on_speakers = [claim for claim in claims if isinstance(claim, SpeakerClaim)]
        placed, self.uncorrected = place_claims(on_speakers, self.found, unlike, self._number)
        for speaker in self.found.keys() | self.uncorrected.keys():
            before, after = self.found.get(speaker, []), self.uncorrected.get(speaker, [])
            if before is not after:
                for span in less(before, after):
                    self._cut(span, speaker.__eq__)
                for span in less(after, before):
                    self._add(ReplayedTurn(*span, speaker))
        speakers = iter(placed)
        for claim in claims:
            if isinstance(claim, SpeakerClaim):
                self.assign(claim, next(speakers))
            else:
                self.edit(claim)

    def assign(self, claim: SpeakerClaim, speakers: Sequence[int]) -> None:
        made = {self._made.get(claim.speaker, claim.speaker)}.intersection(self._made.values())
        for speaker in made.union(speakers):
            if claim.basis == "user" or self.known.get(speaker, FORGOTTEN)[1] != "user":
                self.known[speaker] = claim.person, claim.basis

    def edit(self, claim: TurnEdit | Split) -> None:
        if isinstance(claim, Split):
            for turn in self.during((claim.at, claim.at)):
                if turn.speaker == self._made.get(claim.speaker, claim.speaker):
                    self.turns.remove(turn)
                    self._add(turn._replace(end=claim.at))
                    self._add(turn._replace(start=claim.at))
            return
        speaker = None if claim.speaker is None else self._speaker_of(claim.person, claim.speaker)
        spared = {self._made.get(one, one) for one in claim.spared} - {speaker}
        on_screen = next((turn.on_screen for turn in self.during(claim.span) if turn.speaker == speaker), None)
        self._cut(claim.span, lambda one: one not in spared)
        if speaker is not None:
            self._add(ReplayedTurn(*claim.span, speaker, 1.0, on_screen))

    def erase(self, erased: Sequence[ErasedSpeaker], people: Collection[int]) -> None:
        """The last step: forgotten people's time is nobody's, whatever the labels or any other decision say."""
        self.known |= {speaker: FORGOTTEN for speaker, (person, _) in self.known.items() if person in people}
        for one in (one for one in erased if one.spans):
            speaker = next((number for number, spans in self.timeline.items() if spans == one.spans), one.speaker)
            if self.known.get(speaker) != FORGOTTEN and self.timeline.get(speaker) != one.spans:
                speaker = self._number(speaker)
            self.known[speaker], is_whole = FORGOTTEN, not less(one.spans, self.timeline.get(speaker, []))
            for span in one.alone:
                self._cut(span, lambda other: self.known.get(other) != FORGOTTEN)
            for span in () if is_whole else one.spans:
                self._cut(span, speaker.__eq__)
                self._add(ReplayedTurn(*span, speaker))

    def forgotten(self) -> Timeline:
        return {speaker: spans for speaker, spans in self.timeline.items() if self.known.get(speaker) == FORGOTTEN}

    def found_as_forgotten(self) -> set[int]:
        """The speakers as found whose voiceprint and face may be a forgotten person's."""
        forgotten = self.forgotten()
        alone = united(span for one, spans in forgotten.items() for span in less(spans, overlapped(self.timeline, one)))
        mostly = (
            one for one, spans in self.found.items() if alone and seconds(common(spans, alone)) > seconds(spans) / 2
        )
        return {*forgotten, *mostly}

    def _speaker_of(self, person: int | None, called: int) -> int:
        """The person's speaker: the one of that number if possible, and a new one if they have none."""
        for speaker in (self._made.get(called, called), *self.known):
            if speaker in self.known and self.known[speaker][0] == person:
                return speaker
        self._made[called] = speaker = self._number(called)
        self.known[speaker] = person, "user"
        return speaker

    def _number(self, wanted: int) -> int:
        number = max(self._used, default=0) + 1 if wanted in self._used or wanted < 1 else wanted
        self._used.add(number)
        self.highest = max(self.highest, number)
        return number

    def _near(self, span: Interval) -> slice:
        edges = span[0] - self._longest - 1, span[1]
        return slice(*(bisect_left(self.turns, edge, key=lambda turn: turn.start) for edge in edges))

    def _cut(self, span: Interval, applies: Callable[[int], bool]) -> None:
        near = self._near(span)
        hit = [turn for turn in self.turns[near] if turn.end > span[0] and applies(turn.speaker)]
        if hit:
            gone = set(hit)
            self.turns[near], self._timeline = [turn for turn in self.turns[near] if turn not in gone], None
        for turn in hit:
            for start, end in less([turn.span], [span]):
                self._add(turn._replace(start=start, end=end))

    def _add(self, turn: ReplayedTurn) -> None:
        insort(self.turns, turn, key=_order)
        self._longest, self._timeline = max(self._longest, turn.end - turn.start), None


def timeline_of(turns: Iterable[ReplayedTurn]) -> Timeline:
    return by_speaker(turn[:3] for turn in turns)


def _order(turn: ReplayedTurn) -> tuple[float, int]:
    return turn.start, turn.speaker
