"""Choosing the sound and the picture among a recording's streams."""

import re
from itertools import islice
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from hemicycle.errors import BadInput
from hemicycle.media.demuxing import demux
from hemicycle.media.hls import Rendition
from hemicycle.media.limits import check_picture
from hemicycle.media.recording import Picture, Sound

ORIGINAL_LANGUAGES = ("qaj", "qaa")  # the floor at the European Parliament; the original version in DVB
ORIGINAL_TITLE = re.compile(r"\b(original|floor)\b", re.IGNORECASE)
STILLS = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
MOST_PACKETS_TO_A_FRAME = 1000  # a recording may begin long before its first keyframe
FALLBACK_FRAME_RATE = 25
HIGHEST_FRAME_RATE = 240  # anything higher is the unit of the timestamps


class _Candidate(NamedTuple):
    sound: Sound
    title: str
    flags: Disposition
    decodable: bool = True

    @property
    def merit(self) -> tuple[bool, ...]:
        """Compared in order; the highest is chosen."""
        language = (self.sound.language or "").lower()
        return (
            self.decodable,
            Disposition.visual_impaired not in self.flags,  # audio description, which may hold only the describer
            Disposition.original in self.flags or language in ORIGINAL_LANGUAGES,
            bool(ORIGINAL_TITLE.search(self.title)),
            Disposition.default in self.flags,
        )


def choose_sound(container: InputContainer, renditions: list[Rendition], wanted: int | str | None) -> Sound | None:
    """The track that is `wanted` by position or language; or else the original, the default or the first."""
    candidates = _candidates(container, renditions)
    matching = [
        candidate
        for candidate in candidates
        if wanted is None
        or str(wanted).lower() in (str(candidate.sound.track), (candidate.sound.language or "").lower())
    ]
    if wanted is not None and not matching:
        listed = ", ".join(f"{each.sound.track} ({each.sound.language or 'no language'})" for each in candidates)
        raise BadInput(f"it has no audio track {wanted!r}; " + (f"its tracks are {listed}" if listed else "it is mute"))
    if not matching:
        return None
    best = max(matching, key=lambda candidate: candidate.merit)
    if not best.decodable:
        raise BadInput("its sound is in a codec that cannot be decoded")
    return best.sound


def _candidates(container: InputContainer, renditions: list[Rendition]) -> list[_Candidate]:
    if any(rendition.address for rendition in renditions):
        return [
            _Candidate(
                Sound(0, track, each.language, track), each.name, Disposition.default * each.default | Disposition(0)
            )
            for track, each in enumerate(renditions)
        ]
    return [
        _Candidate(
            Sound(stream.index, track, None if stream.language == "und" else stream.language),
            " ".join(stream.metadata.get(key, "") for key in ("title", "name", "handler_name")),
            stream.disposition,
            stream.codec_context is not None,
        )
        for track, stream in enumerate(container.streams.audio)
    ]


def choose_picture(container: InputContainer) -> Picture | None:
    """The default moving picture. Its first frame is decoded, since only a frame tells of rotation."""
    moving = [each for each in container.streams.video if each.codec_context and not each.disposition & STILLS]
    if not moving:
        return None
    stream = max(moving, key=lambda each: Disposition.default in each.disposition)
    width, height, turned = stream.width, stream.height, False
    check_picture(width, height)
    stream.codec_context.thread_count = 1
    for packet in islice(demux(container, [stream]), MOST_PACKETS_TO_A_FRAME):
        try:
            frames = packet.decode() + stream.decode(None) if packet.is_keyframe else []
        except av.FFmpegError:
            frames = []
        stream.codec_context.flush_buffers()
        if frames:
            width, height, turned = frames[0].width, frames[0].height, round(frames[0].rotation / 90) % 2 == 1
            break
    if not width * height:
        return None
    check_picture(width, height)
    width = round(width * (stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1))
    rates = (rate for rate in (stream.guessed_rate, stream.average_rate) if rate and rate <= HIGHEST_FRAME_RATE)
    shown = (height, width) if turned else (width, height)
    return Picture(stream.index, *shown, float(next(rates, FALLBACK_FRAME_RATE)))
