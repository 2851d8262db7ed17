"""Random decisions, erasures, relabellings and file changes, each killed at a random write, against a simple model.

The model knows the documented rules and nothing of how they are kept. Its times are the sample's: every version of the
session's file is a window on the sample, and each whole second is judged at its middle.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from unittest.mock import patch

import soundfile

from hemicycle.archive.reader import Archive
from hemicycle.core.rows import unpack
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.identity import operations
from hemicycle.identity.history import history
from hemicycle.runs import revoking
from tests.running import InProcessEngine, runner

SESSION = "sitting"
WINDOWS = [(0, 26), (0, 17), (4, 26), (0, 33), (45, 71)]  # as it was; cut short; trimmed; grown; another recording


class Killed(BaseException):
    pass


@dataclass
class Member:
    names: list[str]  # all that they were ever given
    is_forgotten: bool = False


@dataclass
class Step:
    """A decision in the model. A stretch without a member is a deletion."""

    member: Member | None = None
    name: str | None = None
    seconds: range = range(0)
    undoes: int | None = None
    is_erasure: bool = False


@dataclass
class Trial:
    place: str
    file: object
    excerpt: object
    random: Random
    window: tuple[int, int] = WINDOWS[0]
    steps: list[Step] = field(default_factory=list)
    erased: set[int] = field(default_factory=set)
    kills: int = 0

    def play(self, length):
        self.run = runner(InProcessEngine(None, 1), self.place)
        self.fresh_names = (f"{Random(_).getrandbits(96):024x}" for _ in count())  # none is a misspelling of another
        self.run(self.excerpt(self.file, 0, self.window[1]))
        moves = [self.give] * 4 + [self.rename, self.delete, self.forget, self.forget]
        moves += [self.undo] * 3 + [self.relabel, self.change_file, self.change_file]
        with patch("hemicycle.engines.open_engine", lambda: InProcessEngine(None, 1)):
            self.name_speaker()
            for _ in range(length):
                self.random.choice(moves)()
                self.check()
        return self

    # The model

    def standing(self):
        undone = set()
        for number, step in reversed(list(enumerate(self.steps, 1))):
            if step.undoes and number not in undone:
                undone.add(step.undoes)
        return {number: step for number, step in enumerate(self.steps, 1) if number not in undone}

    def name_of(self, member):
        names = [step.name for step in self.standing().values() if step.member is member and step.name]
        return names[-1] if names and not member.is_forgotten else None

    def members(self):
        return list({id(step.member): step.member for step in self.steps if step.member}.values())

    def named(self):
        return [member for member in self.members() if self.name_of(member)]

    # The moves

    def give(self):
        first = self.random.randrange(self.window[0], self.window[1] - 4)
        seconds = range(first, min(first + self.random.randint(3, 9), self.window[1]))
        member = self.random.choice([*self.named(), Member([next(self.fresh_names)])])
        name, span = self.name_of(member) or member.names[0], (first - self.window[0], seconds.stop - self.window[0])
        self.decide(Step(member, name, seconds), lambda: operations.give_stretch(self.place, SESSION, span, name))

    def name_speaker(self):
        turn, name = self.random.choice(self.turns()), next(self.fresh_names)
        step = Step(Member([name]), name)
        if self.decide(step, lambda: operations.name_speaker(self.place, SESSION, turn["speaker"], name)):
            assert turn | {"name": name} in self.turns()

    def rename(self):
        if members := self.named():
            member, name = self.random.choice(members), next(self.fresh_names)
            old = self.name_of(member)
            if self.decide(Step(member, name), lambda: operations.rename_person(self.place, old, name)):
                member.names.append(name)

    def delete(self):
        if turns := [turn for turn in self.turns() if turn["person"]]:
            turn = self.random.choice(turns)
            span, own = (
                (turn["start"], turn["end"]),
                [s for s in range(*self.window) if turn in self.turns_at(s, turns)],
            )
            step = Step(seconds=range(own[0], own[-1] + 1) if own else range(0))
            if self.decide(step, lambda: operations.delete_turn(self.place, SESSION, turn["speaker"], span)):
                assert turn not in self.turns()

    def undo(self):
        if numbers := [number for number, step in self.standing().items() if not step.is_erasure]:
            number = self.random.choice(numbers)
            self.decide(Step(undoes=number), lambda: revoking.undo(self.place, number), may_decline=False)

    def forget(self):
        if members := self.named():
            member, turns = self.random.choice(members), self.turns()
            name = self.name_of(member)
            spoken = {s for s in range(*self.window) for turn in self.turns_at(s, turns) if turn["name"] == name}
            if self.decide(Step(is_erasure=True), lambda: revoking.forget_person(self.place, name), may_decline=False):
                member.is_forgotten = True
                self.erased |= spoken

    def relabel(self):
        settings = {"speakers": self.random.choice([1, 2, None])}
        self.attempt(lambda: self.run(relabel=True, settings=settings))

    def change_file(self):
        self.window = start, end = self.random.choice(WINDOWS)
        self.excerpt(self.file, start, end - start)
        with soundfile.SoundFile(self.file, "r+") as file:
            file.title = self.random.choice(["Plenary", "Sitting of the house"])
        self.attempt(lambda: self.run(self.file))

    def decide(self, step, action, may_decline=True):
        """A decision is in the log whole or not at all. Returns whether it is."""
        try:
            was_killed = self.attempt(action)
        except UsageError as refusal:
            assert may_decline and "told to forget" in str(refusal)
            return False
        recorded = len(history(Archive(self.place))) - len(self.steps)
        assert recorded == 1 or (recorded == 0 and (was_killed or may_decline))
        self.steps += [step] * recorded
        return bool(recorded)

    def attempt(self, action):
        """Half of the time the action dies at one of its writes, and the next run has to finish it."""
        write, writes, fatal = Location.write, count(), self.random.randrange(12) if self.random.random() < 0.5 else -1

        def mortal(file, data):
            if "leases" not in file.uri and next(writes) == fatal:
                raise Killed
            write(file, data)

        with suppress(Killed), patch.object(Location, "write", mortal):
            action()
            return False
        self.kills += 1
        assert not self.run(self.file).failures
        return True

    # The archive

    def turns(self):
        archive = Archive(self.place)
        names = {row["person"]: row["name"] for row in archive.people.to_pylist()}
        people = {row["speaker"]: row["person"] for row in archive.speakers.to_pylist()}
        rows = [row | {"person": people[row["speaker"]]} for row in archive.turns.to_pylist()]
        return [row | {"name": names.get(row["person"])} for row in rows]

    def turns_at(self, second, turns):
        return [turn for turn in turns if turn["start"] < second + 0.5 - self.window[0] < turn["end"]]

    def check(self):
        archive, turns = Archive(self.place), self.turns()
        assert archive.select() == [SESSION]
        last = {second: step for step in self.standing().values() for second in step.seconds}
        for second in range(*self.window):
            heard, step = self.turns_at(second, turns), last.get(second)
            is_nobodys = any(turn["person"] is None for turn in heard)
            if second in self.erased or (step and step.member and step.member.is_forgotten):
                assert is_nobodys, second
            elif step and step.member:
                assert self.name_of(step.member) in [turn["name"] for turn in heard], second
            elif step:
                assert len(heard) <= 1 and not any(turn["confidence"] == 1 and turn["name"] for turn in heard), second
            elif is_nobodys:
                assert any(member.is_forgotten for member in self.members()), second
            if is_nobodys:
                self.erased.add(second)
        assert {turn["name"] for turn in turns} <= {None, *map(self.name_of, self.members())}
        self.check_nothing_remains(archive, turns)

    def check_nothing_remains(self, archive, turns):
        struck = [name for member in self.members() if member.is_forgotten for name in member.names]
        if not struck:
            return
        assert not {row["name"] for row in archive.read_part("people", "part-00000").to_pylist()}.intersection(struck)
        times = [second + 0.5 - self.window[0] for second in self.erased]
        paths = (entry.path for entry in archive.root.entries(recursive=True) if entry.is_file)
        for path in (path.removeprefix(f"{archive.root.path}/") for path in paths):
            data = (archive.root / path).read()
            assert not any(name.encode() in data for name in struck), path
            if path.startswith("private/features/"):
                arrays = unpack(data)
                spans = zip(arrays["segments.start"], arrays["segments.end"], strict=True)
                assert not any(start < time < end for start, end in spans for time in times), path
        nobody = {turn["speaker"] for turn in turns if turn["person"] is None}
        for table in ("private/prints", "private/points"):
            assert nobody.isdisjoint(archive.read_part(table, "part-00000")["speaker"].to_pylist())
        members = unpack((archive.root / "private/projections/latest.npz").read())["members"].tolist()
        assert members == [archive.catalog[SESSION].scatter_key]
