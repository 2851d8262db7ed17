"""Joining speakers into people by voice and face: average linkage, in which a group is compared only with its nearest.

New speakers come in blocks and are compared with the groups so far, so the cost is speakers times people.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.linking.calibration import Calibration, similarity
from hemicycle.identity.linking.faceprints import FaceEvidence

_RISK = 0.01  # that a newcomer is taken for somebody already known
_MOST_RISK = 0.2  # where nearly every speaker is somebody already known, newcomers matter less
_SAME_SESSION = 0.05  # the further similarity asked of voices that the labelling of a session has told apart
_FULL_SECONDS = 30.0  # past this, a voiceprint is limited by the day and the microphone, and not by its length
LEAST_SECONDS = 1.0  # of speech, to be linked by voice
_BLOCK = 500
_RISK_OF_REFERENCE = 0.02  # that the clips of somebody who never spoke are taken for somebody who did
_CLEAR_LEAD = 0.05  # of the best reference over the next


@dataclass(eq=False)
class Group:
    """Speakers taken to be one person."""

    total: Array | float = 0.0  # of placed voiceprints, weighted
    weight: float = 0.0
    count: int = 0  # of voiceprints
    face_total: Array | float = 0.0  # of faceprints
    faces: int = 0
    person: int | None = None
    settled: bool = False  # two settled groups are never joined
    # These three cover only the sessions being linked.
    members: set[Speaker] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    rivals: set[Speaker] = field(default_factory=set)  # who talk at once with a member

    @property
    def mean(self) -> Array:
        return np.asarray(self.total / self.weight, np.float32)

    def add_voiceprint(self, placed: Array, seconds: float) -> None:
        """`placed` comes from `Calibration.place`. It is weighted by its seconds of speech, up to a limit."""
        if seconds >= LEAST_SECONDS:
            weight = min(seconds, _FULL_SECONDS)
            self.total, self.weight, self.count = self.total + weight * placed, self.weight + weight, self.count + 1

    def add_faceprint(self, faceprint: Array) -> None:
        self.face_total, self.faces = self.face_total + faceprint, self.faces + 1

    def admit(self, speaker: Speaker, rivals: Iterable[Speaker]) -> None:
        self.members.add(speaker)
        self.sessions.add(speaker[0])
        self.rivals.update(rivals)

    def absorb(self, other: "Group") -> None:
        self.total, self.weight = self.total + other.total, self.weight + other.weight
        self.count += other.count
        self.face_total, self.faces = self.face_total + other.face_total, self.faces + other.faces
        heads = [group for group in (self, other) if group.person is not None]
        self.person = max(heads, key=lambda group: (group.settled, -(group.person or 0))).person if heads else None
        self.settled |= other.settled
        self.members |= other.members
        self.sessions |= other.sessions
        self.rivals |= other.rivals


def link(groups: Iterable[Group], calibration: Calibration, faces: FaceEvidence | None = None) -> list[Group]:
    """The groups that are left when those of one person have been joined. Settled groups should come first."""
    index, voiceless, waiting = _GroupIndex(calibration, faces or FaceEvidence(0)), [], []
    for group in groups:
        if not group.weight:
            voiceless.append(group)
            continue
        index.add(group)
        if not group.settled:
            waiting.append(group)
        if len(waiting) == _BLOCK:
            index.join(waiting)
            waiting = []
    index.join(waiting)
    return index.groups + voiceless


def recognise(
    references: Mapping[str, Group], people: Sequence[Group], calibration: Calibration
) -> Iterator[tuple[str, Group]]:
    """The people who sound like one reference and no other, the surest first."""
    names, heard = list(references), [group for group in people if group.weight]
    if not (names and heard):
        return
    alike = similarity(np.array([group.mean for group in heard]), np.array([references[name].mean for name in names]))
    runner_up, best = np.sort(np.pad(alike, ((0, 0), (0, 1)), constant_values=-1))[:, -2:].T
    threshold = calibration.threshold(_RISK_OF_REFERENCE / len(heard))
    for index in np.argsort(-best, kind="stable"):
        column = alike[index].argmax()
        needed = threshold + (0 if index == alike[:, column].argmax() else _CLEAR_LEAD)
        is_clear = best[index] >= max(needed, runner_up[index] + _CLEAR_LEAD)
        if is_clear and calibration.are_near(heard[index].mean, references[names[column]].mean):
            yield names[column], heard[index]


class _GroupIndex:
    def __init__(self, calibration: Calibration, faces: FaceEvidence) -> None:
        self._calibration, self._evidence = calibration, faces
        self.groups: list[Group] = []
        self._row: dict[Group, int] = {}
        self._means = np.empty((_BLOCK, len(calibration.projection.mean) + 1), np.float32)
        self._faces = np.empty((_BLOCK, faces.width), np.float32)  # zeros for those who were not seen
        self._voiceprints = 0

    def add(self, group: Group) -> None:
        if len(self.groups) == len(self._means):
            self._means, self._faces = np.r_[self._means, self._means], np.r_[self._faces, self._faces]
        self._row[group] = len(self.groups)
        self._store(group)
        self.groups.append(group)
        self._voiceprints += group.count

    def join(self, asking: list[Group]) -> None:
        """In rounds: each group tries its nearest, the most similar pairs first, and its next nearest if refused."""
        refused: dict[Group, list[Group]] = {}
        while asking:
            people = len(self.groups)
            threshold = self._calibration.threshold(min(_RISK * self._voiceprints / people, _MOST_RISK) / people)
            absorbed_by: dict[Group, Group] = {}
            again = []
            for group, nearest in self._offers(asking, refused, threshold):
                while group in absorbed_by:
                    group = absorbed_by[group]
                while nearest in absorbed_by:
                    nearest = absorbed_by[nearest]
                if group is not nearest and self._are_one(group, nearest, threshold):
                    other, group = sorted((group, nearest), key=lambda one: len(one.members))
                    group.absorb(other)
                    self._store(group)
                    self._remove(other)
                    absorbed_by[other] = group
                elif group is not nearest:
                    refused.setdefault(group, []).append(nearest)
                again.append(group)
            asking = [group for group in dict.fromkeys(again) if group in self._row and not group.settled]

    def _offers(
        self, asking: list[Group], refused: dict[Group, list[Group]], threshold: float
    ) -> list[tuple[Group, Group]]:
        rows = [self._row[group] for group in asking]
        alike = similarity(self._means[rows], self._means[: len(self.groups)])
        if self._evidence.width:
            alike += self._evidence.bonus(self._faces[rows], self._faces[: len(self.groups)])
        for index, group in enumerate(asking):
            alike[index, [self._row[other] for other in (group, *refused.get(group, ())) if other in self._row]] = -1
        nearest = alike.argmax(1)
        best = alike[np.arange(len(rows)), nearest]
        return [(asking[i], self.groups[nearest[i]]) for i in np.argsort(-best, kind="stable") if best[i] >= threshold]

    def _are_one(self, first: Group, second: Group, threshold: float) -> bool:
        if (first.settled and second.settled) or not first.rivals.isdisjoint(second.members):
            return False
        means = self._means[self._row[first]], self._means[self._row[second]]
        needed = threshold + (0 if first.sessions.isdisjoint(second.sessions) else _SAME_SESSION)
        bonus = 0.0
        if first.faces and second.faces:
            bonus = self._evidence.bonus(self._faces[[self._row[first]]], self._faces[[self._row[second]]]).item()
        return bool(similarity(*means) + bonus >= needed) and (bonus > 0 or self._calibration.are_near(*means))

    def _store(self, group: Group) -> None:
        self._means[self._row[group]] = group.mean
        self._faces[self._row[group]] = group.face_total / max(group.faces, 1)

    def _remove(self, group: Group) -> None:
        """The last group takes its row."""
        row, last = self._row.pop(group), self.groups.pop()
        if last is not group:
            self.groups[row], self._row[last] = last, row
            self._means[row], self._faces[row] = self._means[len(self.groups)], self._faces[len(self.groups)]
