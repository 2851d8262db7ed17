"""Reading a recording's length and choosing its streams."""

from contextlib import suppress
from datetime import datetime
from itertools import islice

import av
from av.container import InputContainer
from msgspec.structs import replace

from hemicycle.errors import BadInput
from hemicycle.media import hls, mp4
from hemicycle.media.clock import packets
from hemicycle.media.demuxing import NOT_MEDIA
from hemicycle.media.files import open_file
from hemicycle.media.limits import check_duration
from hemicycle.media.periods import survey_playlist
from hemicycle.media.recording import Recording, Sound
from hemicycle.media.source import opened
from hemicycle.media.survey import survey
from hemicycle.media.timestamps import origin_of, time_of
from hemicycle.media.tracks import choose_picture, choose_sound

MOST_PACKETS_TO_A_SOUND = 10_000  # minutes of damage may come first
UNSET_CLOCK_YEAR = 1970  # and earlier: the epochs of Unix and QuickTime


def probe(source: str, audio_track: int | str | None = None) -> Recording:
    """The recording's length, tracks and indexes. Raises BadInput if it cannot be decoded.

    `audio_track` is a position among the audio tracks, from 0, or a language tag.
    """
    with open_file(source) as file:
        boxes = mp4.leading_boxes(file)
        if b"mdat" in boxes and not boxes.keys() & {b"moov", b"meta"}:
            raise BadInput("it was cut short before its index, without which an MP4 file cannot be played")
        draft = _draft(source, hls.renditions(file) if hls.is_playlist(file) else [], audio_track)
        with opened(source, draft.sound) as container:
            if hls.is_playlist(file):
                recording = survey_playlist(file, draft)
            else:
                recording = survey(file, container, replace(draft, origin=origin_of(container), size=file.size))
            if recording.duration <= 0:
                raise BadInput("it holds no sound and no picture")
            check_duration(recording.duration)
            return _with_checked_sound(container, recording)


def _draft(source: str, renditions: list[hls.Rendition], audio_track: int | str | None) -> Recording:
    """With its tracks chosen, and no duration yet."""
    with opened(source) as container:
        sound, picture = choose_sound(container, renditions, audio_track), choose_picture(container)
        if not sound and (not picture or container.streams[picture.stream].frames == 1):
            raise BadInput(NOT_MEDIA)
        if sound and sound.rendition is not None:
            sound = _within_rendition(source, sound)
        return Recording(source, 0, origin_of(container), sound, picture, started_at=_creation_time(container))


def _creation_time(container: InputContainer) -> str | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(container.metadata.get("creation_time", ""))
        return time.isoformat() if time.year > UNSET_CLOCK_YEAR else None
    return None


def _within_rendition(source: str, sound: Sound) -> Sound:
    with opened(source, sound) as container:
        if not container.streams.audio:
            raise BadInput(f"its audio track {sound.track} holds no sound")
        return replace(sound, stream=container.streams.audio[0].index)


def _with_checked_sound(container: InputContainer, recording: Recording) -> Recording:
    """The recording with its `frame_edge`, or without its sound if that has no packets.

    A little is decoded, so that sound which cannot be is never taken for silence.
    """
    if not recording.sound:
        return recording
    has_packets = False
    for packet in islice(packets(container, recording, recording.sound.stream, 0), MOST_PACKETS_TO_A_SOUND):
        has_packets |= packet.size > 0
        with suppress(av.FFmpegError):
            for frame in packet.decode():  # its end, since the encoder's delay may be trimmed off its start
                edge = (time_of(frame, packet) or 0) + frame.samples / frame.sample_rate
                return replace(recording, sound=replace(recording.sound, frame_edge=edge))
    if recording.picture and not has_packets:
        return replace(recording, sound=None)
    raise BadInput("its sound cannot be decoded")
