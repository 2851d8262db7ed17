"""One pass over a chunk's picture, which decodes no more than it must.

It jumps between keyframes wherever the skipper allows. It decodes the frames between them only to place a change of
shot, or to watch lips for a few seconds.
"""

import math

from hemicycle.core.rows import Rows
from hemicycle.media.frame import Frame
from hemicycle.media.recording import Chunk, Picture
from hemicycle.media.video import VideoReader, opened_video
from hemicycle.models.files import ModelFiles
from hemicycle.video.difference import DownscaledFrame
from hemicycle.video.face_models import FaceModel
from hemicycle.video.keyframes import FAR_SECONDS, KeyframeSkipper
from hemicycle.video.schedule import Budget, WatchSchedule
from hemicycle.video.shots import ShotFinder
from hemicycle.video.tables import Bounds, Cuts, SpeechCues
from hemicycle.video.tracker import Tracker

# Seconds between the frames in which lips are watched, and among which a change of shot is sought. Twelve frames a
# second tell a speaker nearly as well as 25, and are mostly those that must be decoded anyway.
_LEAST_GAP, _WATCHING_GAP, _SEEKING_GAP = 0.06, 0.125, 0.25
_MARGIN_SECONDS = 2.0  # read on both sides of a chunk, for changes of shot at its ends
_YOUNG_SECONDS = 3.0  # of a shot, in which its first search may have missed a face


def scan(chunk: Chunk, picture: Picture, heard: SpeechCues | None, model: FaceModel, files: ModelFiles) -> list[Rows]:
    """The chunk's tables, which are those of `video.tables`. `heard` is None without sound."""
    budget = Budget.of(picture)
    shots, schedule = ShotFinder(1 / picture.frame_rate), WatchSchedule(budget, heard)
    tracker = Tracker(model, files, heard.loudness if heard else None, budget.patience)
    # A face that a later search finds can be followed back, but only through frames that were kept.
    keeps_faceless = not (budget.is_tight or model.is_thorough)
    with opened_video(chunk.recording, chunk.start - _MARGIN_SECONDS, rough=budget.is_tight) as reader:
        skipper, frame = KeyframeSkipper(reader, shots), reader.step()
        first = shot_start = frame.time if frame else math.inf
        while frame:
            time, seen = frame.time, DownscaledFrame.of(frame)
            if shots.add(seen):
                shot_start = time
                tracker.begin_shot()
                schedule.begin_shot()
            if time >= chunk.end + _MARGIN_SECONDS:
                break
            inside, young = chunk.start <= time < chunk.end, time - shot_start < _YOUNG_SECONDS
            wait = schedule.next_wanted(time) - time
            if inside and tracker.add(frame, wanted=wait <= 0, even_faceless=young and keeps_faceless):
                schedule.watched(time, tracker)
                frame = _next(reader, time, _WATCHING_GAP)
            else:
                far = budget.is_tight and inside and not young and (wait > FAR_SECONDS or not tracker.has_faces)
                frame = (not shots.dissolving and skipper.jump(seen, far)) or _next(reader, time, _SEEKING_GAP)
    changes = [change for change in shots.finish() if chunk.start <= sum(change) / 2 < chunk.end]
    ends = [max(first, chunk.start), chunk.end] if first < chunk.end else []
    return [Bounds.of([(end, end) for end in ends]), Cuts.of(changes), *tracker.finish()]


def _next(reader: VideoReader, time: float, gap: float) -> Frame | None:
    while (frame := reader.step(gap)) and frame.time < time + _LEAST_GAP:
        pass
    return frame
