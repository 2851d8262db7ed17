"""Following faces through a shot: the detector finds them now and then, and optical flow carries them between."""

import math
from dataclasses import dataclass, field
from itertools import chain, takewhile

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.media.frame import Frame
from hemicycle.video import embeddings as looks
from hemicycle.video import lips
from hemicycle.video.boxes import among, in_shares
from hemicycle.video.search import AWKWARD, FACING, Face, Pose, refind, search
from hemicycle.video.tables import Detections, Lips, Portraits

_MOST_LINES = 576  # larger pictures are halved until they fit
CLIP_SECONDS = 2.0  # frames are held this long, so that a face found late is followed back
_LEAST_GAP, _MOST_GAP = 0.03, 0.3  # between frames that flow can follow
_LEAST_STEPS = 5  # fewer say nothing of lips
_STILL_SECONDS = 0.7  # between detections of a face that is being watched
_IDLE_STILL_SECONDS = 1.5  # and of one that is not
_LOST_SECONDS = 11.0  # a face that the detector has not seen for this long is given up
_PORTRAIT_SECONDS = 30.0  # a portrait is kept this often, since one person may take another's place
_LEAST_VOTES = 2  # for a new face; one with glasses often gets no more
_SMALLEST = 0.1  # of the picture's height
# The whole picture is searched ever less often as a shot goes on, and less often still once it shows a face.
_FIRST_WAIT, _WAIT_GROWTH, _LONGEST_WAIT, _CONTENT = 0.5, 1.8, 6.0, 4
_EYES_AND_NOSE = np.array([(x, y) for y in (20, 32) for x in (24, 32, 40)], np.float32)  # in a patch; they move as one


@dataclass
class _Followed:
    number: int
    box: Array  # at frame `index` of the clip
    index: int
    pose: Pose
    last_seen: float
    best: tuple[float, Frame, Array] | None = None  # quality, frame and box of its portrait


@dataclass
class _Clip:
    """Consecutive frames of one shot. Stills are those on which faces are looked for and described."""

    times: list[float] = field(default_factory=list)
    greys: list[Array] = field(default_factory=list)
    stills: dict[int, Frame] = field(default_factory=dict)


class Tracker:
    def __init__(self, loudness: lips.Loudness | None, patience: float) -> None:
        """`patience` hastens the growth of the waits between searches."""
        self._patience = patience
        self._loudness = loudness
        self._detections: list[tuple] = []
        self._lips: list[tuple] = []
        self._portraits: list[tuple] = []
        self._faces: list[_Followed] = []
        self._clip = _Clip()
        self._lines = 0
        self.begin_shot()

    @property
    def has_faces(self) -> bool:
        return bool(self._faces)

    def lips_since(self, time: float) -> Lips:
        return Lips.of(list(takewhile(lambda row: row[0] >= time, reversed(self._lips))))

    def begin_shot(self) -> None:
        self._study_clip()
        self._give_up(math.inf)
        self._wait = _FIRST_WAIT / _WAIT_GROWTH
        self._last_search = self._last_still = -math.inf
        self._searches = 0

    def add(self, frame: Frame, watching: bool) -> None:
        """`watching` says that the frames come closely enough to read lips."""
        times = self._clip.times
        if times and frame.time - times[-1] < _LEAST_GAP:
            return
        if times and (not watching or frame.time - times[-1] > _MOST_GAP or frame.time - times[0] > CLIP_SECONDS):
            self._study_clip()
            self._give_up(times[-1] - _LOST_SECONDS)
        searching = frame.time - self._last_search >= self._wait * (_CONTENT if self._faces else 1)
        still = searching or frame.time - self._last_still >= (_STILL_SECONDS if watching else _IDLE_STILL_SECONDS)
        if not (watching or searching or (still and self._faces)):
            return
        self._lines = self._lines or frame.height >> max(math.ceil(math.log2(frame.height / _MOST_LINES)), 0)
        clip = self._clip
        clip.times.append(frame.time)
        clip.greys.append(frame.grey(self._lines))
        if still:
            clip.stills[len(clip.times) - 1] = frame
            self._last_still = frame.time
        if searching:
            self._search(frame.time, clip.greys[-1])

    def finish(self) -> tuple[Detections, Lips, Portraits]:
        self.begin_shot()
        return Detections.of(self._detections), Lips.of(self._lips), Portraits.of(self._portraits)

    def _search(self, time: float, grey: Array) -> None:
        """Searches take turns between faces that look at the camera and the rest, since each kind is costly."""
        for found in search(grey, AWKWARD if self._searches % 2 else (FACING,)):
            if not among(found.box, [face.box for face in self._faces]):
                confirmed = refind(grey, found.box, found.pose)
                if confirmed and confirmed.votes >= _LEAST_VOTES and confirmed.box[3] > _SMALLEST * min(grey.shape):
                    number = round(time * 1000) * 1000 + len(self._faces)  # no other chunk has this time
                    self._faces.append(
                        _Followed(number, confirmed.box, len(self._clip.times) - 1, confirmed.pose, time)
                    )
        self._searches += 1
        self._last_search = time
        self._wait = min(self._wait * _WAIT_GROWTH * self._patience, _LONGEST_WAIT * self._patience**2)

    def _study_clip(self) -> None:
        clip, self._clip = self._clip, _Clip()
        if not clip.times:
            return
        paths: list[Array] = []
        for face in list(self._faces):
            if among(face.box, [path[face.index] for path in paths]):  # it moved, and was found again as if new
                self._faces = [other for other in self._faces if other is not face]
                continue
            path, patches = _trace(clip.greys, face.index, face.box)
            paths.append(path)
            if len(path) > _LEAST_STEPS:
                measures = lips.measure(np.array(clip.times), patches, self._loudness)
                box = _shares(path.mean(0), clip.greys[0])
                self._lips.append((clip.times[0], clip.times[-1], face.number, box, len(path) - 1, *measures))
            face.box, face.index = path[-1], 0
            for index, frame in clip.stills.items():
                if found := refind(clip.greys[index], path[index], face.pose):
                    self._sight(face, found, frame, clip.greys[index])
                    face.box = found.box + path[-1] - path[index]

    def _sight(self, face: _Followed, found: Face, frame: Frame, grey: Array) -> None:
        face.pose, face.last_seen = found.pose, frame.time
        box = _shares(found.box, grey)
        self._detections.append(
            (frame.time, frame.time, face.number, box, found.votes, looks.describe(frame, grey, box))
        )
        contrast = float(lips.patch(grey, found.box).std())  # low in a flash or a fade
        quality = found.votes * math.sqrt(found.box[2]) * contrast * (1 if found.pose == FACING else 0.3)
        if face.best and frame.time > face.best[1].time + _PORTRAIT_SECONDS:
            self._portray(face)
        if face.best is None or quality > face.best[0]:
            face.best = quality, frame, box

    def _portray(self, face: _Followed) -> None:
        if face.best:
            (quality, frame, box), face.best = face.best, None
            self._portraits.append((frame.time, frame.time, face.number, box, quality, looks.portrait(frame, box)))

    def _give_up(self, unseen_since: float) -> None:
        for face in self._faces:
            if face.last_seen < unseen_since:
                self._portray(face)
        self._faces = [face for face in self._faces if face.last_seen >= unseen_since]


def _trace(greys: list[Array], index: int, box: Array) -> tuple[Array, Array]:
    """A face's box and patch in every frame, from its box in one."""
    boxes, patches = {index: box}, {index: lips.patch(greys[index], box)}
    for here in chain(range(index + 1, len(greys)), range(index - 1, -1, -1)):
        known = here - 1 if here > index else here + 1
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            patches[known], lips.patch(greys[here], boxes[known]), _EYES_AND_NOSE, None, winSize=(15, 15), maxLevel=1
        )  # type: ignore[call-overload]
        across, down = np.sort(moved - _EYES_AND_NOSE, axis=0)[2:4].sum(0) / 2 * box[2] / lips.FACE_SIDE  # the median
        boxes[here] = boxes[known] + (across, down, 0, 0)
        patches[here] = lips.patch(greys[here], boxes[here])
    order = range(len(greys))
    return np.array([boxes[here] for here in order]), np.array([patches[here] for here in order])


def _shares(box: Array, grey: Array) -> Array:
    return in_shares(box, grey).astype(np.float32)
