"""Reading a file through once, without decoding, where its own index and length are missing or cannot be trusted."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Stream
from msgspec.structs import replace

from hemicycle.errors import BadInput
from hemicycle.media import jumps
from hemicycle.media.clock import LANDMARK_SECONDS
from hemicycle.media.demuxing import NOT_MEDIA, demux
from hemicycle.media.jumps import Run
from hemicycle.media.limits import check_progress
from hemicycle.media.recording import Index
from hemicycle.media.timestamps import BreakDetector, counted, seek_to_byte, tick

SMALLEST_DAMAGE = 1 << 10  # fewer stray bytes between frames are a tag or padding
LEAST_SOUND = 0.2  # the share of a file's bytes in frames, below which they are chance patterns
SYNC_BYTES = {"mp3": 0xFF, "ac3": 0x0B, "eac3": 0x0B}  # of demuxers that pass junk on in their packets


class Scan(NamedTuple):
    duration: float
    indexes: dict[int, Index]  # by stream
    ends_abruptly: bool = False


def declared_duration(container: InputContainer) -> float:
    """In seconds, by the header or by FFmpeg's guess; 0 if there is neither."""
    return (container.duration or 0) / av.time_base


def thinned(landmarks: Iterable[tuple[float, int]], needed: Container[int] = ()) -> Index:
    """Rising landmarks, no closer together than is useful, unless their place is `needed`."""
    times: list[float] = []
    places: list[int] = []
    for time, place in landmarks:
        if not times or (place > places[-1] and (time > times[-1] + LANDMARK_SECONDS / 2 or place in needed)):
            times.append(round(time, 6))
            places.append(place)
    return Index(tuple(times), tuple(places))


def scan_timed(container: InputContainer, streams: Sequence[Stream], origin: float, may_jump: bool) -> Scan:
    """The length and the indexes of streams whose packets carry their time.

    If the clock `may_jump`, the stretches between its jumps are laid end to end.
    """
    runs, ends_abruptly = _runs(container, streams)
    if may_jump:
        jumps.lay_out(runs, origin)
    else:
        for run in runs:
            run.shift = -origin
    indexes = {stream.index: _index([run for run in runs if run.stream == stream.index]) for stream in streams}
    duration = max((run.shown_until + run.shift for run in runs if run.shift is not None), default=0)
    return Scan(duration, indexes, ends_abruptly)


def _runs(container: InputContainer, streams: Sequence[Stream]) -> tuple[list[Run], bool]:
    runs: list[Run] = []
    current: dict[int, Run] = {}
    clocks = {stream.index: (BreakDetector(tick(stream)), tick(stream)) for stream in streams}
    size, declared, packet = container.size or 1, declared_duration(container), None
    for packet in demux(container, streams):
        stream = packet.stream_index
        breaks, unit = clocks[stream]
        is_break, time = breaks.at(packet), breaks.dts * unit
        if is_break:
            current[stream] = Run(stream, breaks.place, time, time, [(time, breaks.place)], time)
            runs.append(current[stream])
        if run := current.get(stream):
            run.end, run.last_place = breaks.end * unit, breaks.place
            run.shown_until = max(run.shown_until, run.end + (breaks.pts - breaks.dts) * unit)
            if time >= run.landmarks[-1][0] + LANDMARK_SECONDS and packet.pos is not None:
                run.landmarks.append((time, breaks.place))
                check_progress(time - run.start, breaks.place / size, declared)
    return sorted(runs, key=lambda run: run.place), packet is not None and packet.is_corrupt


def _index(runs: list[Run]) -> Index:
    landmarks = ((time + run.shift, place) for run in runs if run.shift is not None for time, place in run.landmarks)
    shifts = tuple((next(alike).place, shift) for shift, alike in groupby(runs, key=lambda run: run.shift))
    return replace(thinned(landmarks), shifts=shifts)


def scan_untimed(container: InputContainer, stream: Stream, origin: float, exact_duration: float | None) -> Scan:
    """The length and the index of bare frames of sound, by adding up their durations.

    Damaged stretches keep their length: what `exact_duration` leaves over, or else what their bytes would have held.
    """
    unit, size, declared = tick(stream), container.size or 1, declared_duration(container)
    sync, spacing = SYNC_BYTES.get(container.format.name), LANDMARK_SECONDS / unit
    landmarks: list[tuple[int, int, int]] = []  # ticks of good frames, bytes of junk, place
    ticks = good_bytes = junk = pending_junk = 0
    following, next_landmark, signature = None, 0.0, b""
    if container.format.name == "aac":
        seek_to_byte(container, 0)
    for packet in counted(demux(container, [stream]), container.format.name):
        place, length = packet.pos or 0, packet.size
        skipped, following = 0 if following is None else place - following, place + length
        pending_junk += skipped
        header = bytes(memoryview(packet)[:3])
        is_false = header[0] != sync if sync else skipped > 0 and header != signature
        if is_false and landmarks and b"ID3" not in bytes(packet):
            pending_junk += length
            continue
        signature = header
        damaged = pending_junk >= SMALLEST_DAMAGE or (pending_junk > 0 and sync is not None)
        if damaged or ticks >= next_landmark:
            junk += pending_junk if damaged else 0
            landmarks.append((ticks, junk, place))
            next_landmark = ticks + spacing
            check_progress(ticks * unit, place / size, declared)
        pending_junk = 0
        ticks += packet.duration or 0
        good_bytes += length
    if good_bytes < LEAST_SOUND * (good_bytes + junk + pending_junk):
        raise BadInput(NOT_MEDIA)
    lost = junk * ticks * unit / max(good_bytes, 1)
    if exact_duration and lost / 3 < exact_duration + origin - ticks * unit < lost * 3:
        lost = exact_duration + origin - ticks * unit
    times = tuple(ticks * unit + lost * before / max(junk, 1) - origin for ticks, before, _ in landmarks)
    index = Index(times, tuple(place for _, _, place in landmarks))
    return Scan(ticks * unit + lost - origin, {stream.index: index})
