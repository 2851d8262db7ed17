"""The one place where a container's timestamps become a player's seconds."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

import av
from av.container import InputContainer
from av.packet import Packet, PacketSideData, packet_sidedata_type_from_literal
from av.stream import Stream

from hemicycle.errors import TransientError
from hemicycle.media import hls, mp4
from hemicycle.media.demuxing import Packets, demux, demuxer_of_file, demuxer_of_stream
from hemicycle.media.files import open_file
from hemicycle.media.formats import UNTIMED_DEMUXERS
from hemicycle.media.recording import Picture, Recording, Sound
from hemicycle.media.timestamps import across_jumps, anchored, counted, seek_to_byte, shifted, tick
from hemicycle.media.tracks import STILLS

MPEG_WRAP_SECONDS = 2**33 / 90_000
LANDMARK_SECONDS = 20  # a seek reads half of this in vain, and twelve hours take some 2,000 landmarks
STEPS_BACK = (0, 1, 3, 10, 30, 90)  # seconds, while a seek lands after the keyframe that is needed


def packets(container: InputContainer, recording: Recording, stream: int, start: float) -> Iterator[Packet]:
    """One stream's packets from the last keyframe at or before `start`, ending with the empty flush packet.

    Their timestamps are rewritten so that `pts * time_base`, and so a decoded `frame.time`, is player time.
    Each call seeks anew and resets the stream's decoder, which ends the use of any earlier call.
    """
    chosen = container.streams[stream]
    track = recording.picture if chosen.type == "video" else recording.sound
    if track is None:
        raise ValueError(f"stream {stream} is not one of the recording's tracks")
    chosen.codec_context.flush_buffers()
    if start <= 0:
        start = (chosen.start_time or 0) * tick(chosen) - recording.origin
    for back in STEPS_BACK:
        from_top = back > 0 and start <= back
        with closing(_reach(container, chosen, recording, track, -math.inf if from_top else start - back)) as reached:
            lead_in, in_time = _lead_in(reached, start)
            if in_time or from_top or back == STEPS_BACK[-1]:
                yield from lead_in
                yield from reached
                break
    flush: Packet = Packet()
    flush.stream = chosen
    if chosen.time_base:
        flush.time_base = chosen.time_base
    yield flush


def _lead_in(reached: Packets, start: float) -> tuple[list[Packet], bool]:
    """The packets from the last keyframe to the first that is later than `start`, and whether there was a keyframe."""
    kept: list[Packet] = []
    limit = None
    for packet in reached:
        limit = round(start / tick(packet)) if limit is None else limit
        if (packet.pts or 0) > limit:
            return [*kept, packet], bool(kept)
        if packet.is_keyframe:
            kept = [packet]
        elif kept:
            kept.append(packet)
    return kept, bool(kept)


def _reach(
    container: InputContainer, stream: Stream, recording: Recording, track: Sound | Picture, time: float
) -> Packets:
    """Packets in player time from about `time` on; from the very top if that is infinitely early."""
    index = track.index
    landmark = max(bisect_right(index.times, time) - 1, 0)
    if recording.seeking == "segments":
        return _from_segment(stream, recording, track, landmark, time)
    if recording.seeking == "time" and time > -math.inf:
        return _from_time(container, stream, recording.origin, time)
    if recording.seeking in ("bytes", "count") and (not index.times or time > index.times[-1] + 2 * LANDMARK_SECONDS):
        return shifted([], 0)  # the stream has ended, and there is no use in searching the rest of the file
    if recording.seeking == "count":
        seek_to_byte(container, index.places[landmark])
        source, demuxer = demux(container, [stream]), container.format.name
        return anchored(
            counted(source, demuxer) if demuxer in UNTIMED_DEMUXERS else shifted(source, 0), index, landmark
        )
    if recording.seeking == "bytes" and landmark:
        seek_to_byte(container, index.places[landmark])
        return across_jumps(demux(container, [stream]), index, tick(stream))
    source = _from_reopened(stream, recording, index.places[landmark] if landmark else 0, index.places)
    return across_jumps(source, index, tick(stream)) if index.shifts else shifted(source, -recording.origin)


def _from_time(container: InputContainer, stream: Stream, origin: float, time: float) -> Packets:
    guide = stream
    if container.format.name.startswith("matroska"):  # its index lists the picture alone, if there is one
        guide = next((each for each in container.streams.video if not each.disposition & STILLS), stream)
    with suppress(av.FFmpegError):  # a refused seek counts as a late one
        container.seek(round((time + origin) / tick(guide)), stream=guide)
        yield from shifted(demux(container, [stream]), -origin)


def _from_reopened(stream: Stream, recording: Recording, place: int | None, landmarks: Sequence[int]) -> Packets:
    """Read with a new demuxer, to which everything between the header and `place` looks like padding."""
    padding = mp4.padding if recording.seeking == "fragments" else _matroska_padding
    while place is not None:
        with open_file(recording.source) as file:
            patches = mp4.hiding_other_sounds(file, recording.sound.track if recording.sound else None)
            patches |= {recording.header_size: padding(place - recording.header_size)} if place else {}
            reached = place
            with demuxer_of_file(file, patches) as reopened:
                for packet in _adopted(reopened, stream):
                    reached = packet.pos or reached
                    if reached >= place:  # the header may list packets of its own
                        yield packet
        later = (landmark for landmark in landmarks if landmark > max(reached, place))
        place = next(later, None) if recording.seeking == "fragments" else None  # their demuxer stops at damage


def _matroska_padding(size: int) -> bytes:
    """The header of a Void element."""
    return b"\xec\x01" + (size - 9).to_bytes(7)


def _from_segment(stream: Stream, recording: Recording, track: Sound | Picture, landmark: int, time: float) -> Packets:
    with open_file(recording.source) as file:
        playlist = hls.playlist_of(file, track.rendition if isinstance(track, Sound) else None)
    index, starts = track.index, playlist.starts
    if index.sequence not in (None, playlist.sequence) or len(playlist.segments) <= max(
        index.shifts[-1][0], index.places[-1]
    ):
        raise TransientError(
            "it is a live playlist that drops its oldest segments; record it to a file, or name the finished playlist"
        )
    drift = index.times[landmark] - starts[index.places[landmark]]
    first = min(max(bisect_right(starts, time - drift) - 1, index.places[landmark]), len(playlist.segments) - 1)
    ends = [place for place, _ in index.shifts[1:]] + [len(playlist.segments)]
    headers_vary = len({playlist.segments[place].header for place, _ in index.shifts}) > 1
    for (place, shift), end in zip(index.shifts, ends, strict=True):
        if end <= first:
            continue
        number = max(place, first)
        with demuxer_of_stream(hls.content(playlist.segments[number:end])) as period:
            expected = starts[number] + drift
            if shift is None:
                yield from shifted(counted(_adopted(period, stream), period.format.name), expected)
            else:
                wraps = round((expected - shift - (period.start_time or 0) / av.time_base) / MPEG_WRAP_SECONDS)
                yield from shifted(_adopted(period, stream, headers_vary), shift + wraps * MPEG_WRAP_SECONDS)


def _adopted(other: InputContainer, stream: Stream, settings_vary: bool = False) -> Packets:
    """The packets of the like stream in another demuxer, to be decoded by `stream`.

    If the codec's settings vary from header to header, every keyframe carries its own, since any may be decoded first.
    """
    alike = [candidate for candidate in other.streams if candidate.type == stream.type]
    if not alike:
        return
    source, settings = min(alike, key=lambda candidate: abs(candidate.index - stream.index)), None
    if settings_vary and source.codec_context and (extradata := source.codec_context.extradata):
        kind = packet_sidedata_type_from_literal("new_extradata")
        settings = PacketSideData(kind, len(extradata))  # type: ignore[call-arg]
        settings.update(extradata)
    for packet in demux(other, [source]):
        packet.stream = stream
        if settings and packet.is_keyframe:
            packet.set_sidedata(settings)
        yield packet
