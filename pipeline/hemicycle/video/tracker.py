"""Following faces through a shot: the detector finds them now and then, and optical flow carries them between."""

import math
from dataclasses import dataclass, field
from itertools import chain, takewhile

import cv2
import numpy as np

from hemicycle.core.rows import Array, Rows
from hemicycle.media.frame import Frame
from hemicycle.models.files import ModelFiles
from hemicycle.video import lips
from hemicycle.video.boxes import among, in_shares
from hemicycle.video.descriptions import Describer, FaceInClip
from hemicycle.video.face_models import FaceModel
from hemicycle.video.faces import Face, Still
from hemicycle.video.speaking import may_speak
from hemicycle.video.tables import Detections, Lips, Loudness

_MOST_LINES = 576  # larger pictures are halved until they fit
_CLIP_SECONDS = 2.2  # frames are held up to this long, so that a face found late is followed back
_MOST_GAP = 0.3  # between frames that flow can follow
_LEAST_STEPS = 5  # fewer say nothing of lips
_IDLE_STILL_SECONDS = 1.5  # between detections of a face whose lips are not being watched
_FLASH = 15  # levels by which a frame is brighter than the last; flow cannot follow that
_LOST_SECONDS = 11.0  # a face that the detector has not seen for this long is given up
_LEAST_SCORE = 0.2  # for a new face; one with glasses often gets no more from the cascades
_MOST_FACES = 12  # the largest are followed, which bounds the cost of a crowd
# The whole picture is searched ever less often as a shot goes on, and less often still once it shows a face.
_FIRST_WAIT, _WAIT_GROWTH, _LONGEST_WAIT, _CONTENT = 0.5, 1.8, 6.0, 4
_THOROUGH = 3  # times as long for the first wait, with a detector that seldom misses a face
_EYES_AND_NOSE = np.array([(x, y) for y in (20, 32) for x in (24, 32, 40)], np.float32)  # in a patch; they move as one


@dataclass(eq=False)
class _Followed:
    number: int
    face: Face  # at frame `index` of the clip
    index: int
    last_seen: float


@dataclass
class _Clip:
    """Consecutive frames of one shot. Stills are those on which the detector runs."""

    times: list[float] = field(default_factory=list)
    greys: list[Array] = field(default_factory=list)
    stills: dict[int, Still] = field(default_factory=dict)
    level: float = 0.0  # the brightness of the last frame


class Tracker:
    """Takes a chunk's frames in order, at any spacing, and makes its tables of faces."""

    def __init__(self, model: FaceModel, files: ModelFiles, loudness: Loudness | None, patience: float) -> None:
        """`patience` hastens the growth of the waits between searches."""
        self._analyser = model.load(files)
        self._describer = Describer(model, self._analyser)
        self._patience, self._still_seconds = patience, model.detection_seconds
        self._first_wait = _FIRST_WAIT * (_THOROUGH if model.is_thorough else 1)
        self._loudness = loudness
        self._detections: list[tuple] = []
        self._lips: list[tuple] = []
        self._faces: list[_Followed] = []
        self._clip = _Clip()
        self._lines = 0
        self.begin_shot()

    @property
    def has_faces(self) -> bool:
        return bool(self._faces)

    def lips_since(self, time: float) -> Lips:
        """The rows from this time on, up to the last frame that was added."""
        self._study_clip()
        return Lips.of(list(takewhile(lambda row: row[0] >= time, reversed(self._lips))))

    def begin_shot(self) -> None:
        self._study_clip()
        self._give_up(math.inf)
        self._wait = self._first_wait / _WAIT_GROWTH
        self._last_search = self._last_still = -math.inf
        self._searches = 0

    def add(self, frame: Frame, wanted: bool, even_faceless: bool) -> bool:
        """Returns whether lips are being watched, so that the next frame must follow closely.

        They are if they are `wanted`, and there is a face or the frames are to be kept `even_faceless`.
        """
        self._add(frame, wanted and (self.has_faces or even_faceless))
        return wanted and (self.has_faces or even_faceless)  # this frame may have shown the first face

    def finish(self) -> list[Rows]:
        self.begin_shot()
        return [Detections.of(self._detections), Lips.of(self._lips), *self._describer.finish()]

    def _add(self, frame: Frame, watching: bool) -> None:
        times = self._clip.times
        if times and (not watching or frame.time - times[-1] > _MOST_GAP or frame.time - times[0] > _CLIP_SECONDS):
            self._study_clip()
        clip = self._clip
        searching = frame.time - self._last_search >= self._wait * (_CONTENT if self._faces else 1)
        due = frame.time - self._last_still >= (self._still_seconds if watching else _IDLE_STILL_SECONDS)
        if not (watching or searching or (due and self._faces)):
            return
        self._lines = self._lines or frame.height >> max(math.ceil(math.log2(frame.height / _MOST_LINES)), 0)
        grey = frame.grey(self._lines)
        level = _level(grey)
        if clip.times and level > clip.level + _FLASH:
            return
        clip.level = level
        if searching or due or not clip.times:
            clip.stills[len(clip.times)] = Still(frame, grey)
            self._last_still = frame.time
        clip.times.append(frame.time)
        clip.greys.append(grey)
        if searching:
            self._search(len(clip.times) - 1)

    def _search(self, index: int) -> None:
        still, time = self._clip.stills[index], self._clip.times[index]
        for found in sorted(self._analyser.search(still, self._searches), key=lambda face: -face.box[3]):
            if len(self._faces) < _MOST_FACES and not among(found.box, [known.face.box for known in self._faces]):
                confirmed = self._analyser.refind(still, found)
                if confirmed and confirmed.score >= _LEAST_SCORE:
                    number = round(time * 1000) * 1000 + len(self._faces)  # no other chunk has this time
                    self._faces.append(_Followed(number, confirmed, index, time))
        self._searches += 1
        self._last_search = time
        self._wait = min(self._wait * _WAIT_GROWTH * self._patience, _LONGEST_WAIT * self._patience**2)

    def _study_clip(self) -> None:
        clip, self._clip = self._clip, _Clip()
        if not clip.times:
            return
        paths: list[Array] = []
        faces = []
        for followed in list(self._faces):
            if among(followed.face.box, [path[followed.index] for path in paths]):  # it was found again as if new
                self._faces.remove(followed)
                self._describer.close(followed.number)
            else:
                path, face = self._follow(followed, clip)
                paths.append(path)
                faces.append(face)
        self._describer.add(faces)
        self._give_up(clip.times[-1] - _LOST_SECONDS)

    def _follow(self, followed: _Followed, clip: _Clip) -> tuple[Array, FaceInClip]:
        """Note the face's lips and detections in the clip. Returns its box in each frame, and what was seen of it."""
        first, is_new = followed.index, followed.last_seen >= clip.times[0]
        seen = {first: followed.face if is_new else self._analyser.refind(clip.stills[first], followed.face)}
        face = seen[first] or followed.face
        offsets, patches = _trace(clip.greys, first, face)
        path, moving = face.box + np.pad(offsets, ((0, 0), (0, 2))), False
        if len(path) > _LEAST_STEPS:
            motion, stir, sync = lips.measure(np.array(clip.times), patches, self._loudness)
            box, moving = _shares(path.mean(0), clip.greys[0]), may_speak(motion, stir)
            self._lips.append((clip.times[0], clip.times[-1], followed.number, box, len(path) - 1, motion, stir, sync))
        followed.face, followed.index = face.moved(offsets[-1]), 0
        detections = []
        for index, still in clip.stills.items():
            if found := seen[index] if index in seen else self._analyser.refind(still, face.moved(offsets[index])):
                time = followed.last_seen = still.frame.time
                followed.face = found.moved(offsets[-1] - offsets[index])
                self._detections.append((time, time, followed.number, _shares(found.box, still.grey), found.score))
                detections.append((still, found))
        return path, FaceInClip(followed.number, face.box[3], moving, detections)

    def _give_up(self, unseen_since: float) -> None:
        for followed in self._faces:
            if followed.last_seen < unseen_since:
                self._describer.close(followed.number)
        self._faces = [followed for followed in self._faces if followed.last_seen >= unseen_since]


def _trace(greys: list[Array], index: int, face: Face) -> tuple[Array, Array]:
    """From the face in one frame, its offset (n, 2) in pixels and its patch in every frame."""
    patcher = lips.Patcher(face)
    greys = [lips.halved(grey, patcher.halvings) for grey in greys]
    offsets, patches = np.zeros((len(greys), 2)), np.empty((len(greys), lips.SIDE, lips.SIDE), np.uint8)
    patches[index] = patcher(greys[index])
    for here in chain(range(index + 1, len(greys)), range(index - 1, -1, -1)):
        known = here - 1 if here > index else here + 1
        patches[here] = patcher(greys[here], offsets[known])
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            patches[known], patches[here], _EYES_AND_NOSE, None, winSize=(15, 15), maxLevel=1
        )  # type: ignore[call-overload]
        steps = moved - _EYES_AND_NOSE
        steps.sort(axis=0)
        offsets[here] = offsets[known] + patcher.axes @ ((steps[2] + steps[3]) / 2)  # the median
        patches[here] = patcher(greys[here], offsets[here])
    return offsets, patches


def _level(grey: Array) -> float:
    return cv2.mean(grey[::24, ::24])[0]


def _shares(box: Array, grey: Array) -> Array:
    return in_shares(box, grey).astype(np.float32)
