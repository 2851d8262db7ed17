"""Finding a file's true length and a way to seek in it, by the cheapest means that can be trusted for its format."""

from bisect import bisect_right
from contextlib import suppress

import av
from av.container import InputContainer
from av.stream import Stream
from msgspec.structs import replace

from hemicycle.media import mp4
from hemicycle.media.clock import packets
from hemicycle.media.demuxing import demux, demuxer_of_file
from hemicycle.media.files import File
from hemicycle.media.formats import UNTIMED_DEMUXERS
from hemicycle.media.limits import check_duration
from hemicycle.media.recording import Index, Recording, Seeking
from hemicycle.media.scans import Scan, declared_duration, scan_timed, scan_untimed, thinned
from hemicycle.media.timestamps import tick
from hemicycle.media.truncation import has_unknown_size, is_cut_short, mp3_declared_size

ALWAYS_SCANNED = ("mpegts", "mpeg", "flv", "live_flv")  # no index to rely on, and a clock that may jump
LOOSE_DURATION = ("mpegts", "mpeg", "ogg", "matroska")  # a guess, or that of a longer track than ours
TOLERANCE_SECONDS = 1.0  # between the declared and the true length of a whole file
TAIL_SECONDS = 2.0
LONGEST_UNINDEXED = 120  # seconds at the end that a sound index may leave out


def survey(file: File, container: InputContainer, draft: Recording) -> Recording:
    """The draft with its duration, its indexes and whether it is incomplete."""
    demuxer = container.format.name.partition(",")[0]
    draft = replace(draft, incomplete=is_cut_short(file, demuxer))
    if first := mp4.first_fragment(file):
        return _fragmented(file, container, replace(draft, seeking="fragments", header_size=first.start))
    if demuxer == "mov":
        return _by_sample_tables(file, container, draft)
    if demuxer not in (*ALWAYS_SCANNED, *UNTIMED_DEMUXERS) and (end := _confirmed_end(container, draft, demuxer)):
        return replace(draft, duration=end)
    with demuxer_of_file(file, {}) as fresh:
        return _scanned(file, fresh, draft, demuxer)


def with_indexes(recording: Recording, indexes: dict[int, Index]) -> Recording:
    """`indexes` are by the number of the stream in its container."""
    sound, picture = recording.sound, recording.picture
    return replace(
        recording,
        sound=sound and replace(sound, index=indexes[sound.stream]),
        picture=picture and replace(picture, index=indexes[picture.stream]),
    )


def end_of(container: InputContainer, recording: Recording, stream: int, start: float) -> float:
    """When the last of a stream's packets from `start` on ends."""
    tail = (packet for packet in packets(container, recording, stream, start) if packet.size)
    return max((((packet.pts or 0) + (packet.duration or 0)) * tick(packet) for packet in tail), default=0)


def _streams(container: InputContainer, recording: Recording) -> list[Stream]:
    return [container.streams[track.stream] for track in recording.tracks]


def _by_sample_tables(file: File, container: InputContainer, draft: Recording) -> Recording:
    """MP4 and MOV list every packet, so not one need be read."""
    ends, incomplete = [0.0], False
    for stream in _streams(container, draft):
        entries = stream.index_entries
        held = bisect_right(entries, file.size, key=lambda entry: entry.pos + entry.size)
        incomplete |= held < len(entries)
        if held < len(entries):
            ends.append(entries[held].timestamp * tick(stream) if held else draft.origin)
        elif held:
            last, start = entries[held - 1].timestamp, stream.start_time or 0
            listed_end = 2 * last - entries[max(held - 2, 0)].timestamp
            declared_end = start + (stream.duration or 0)
            agree = entries[held - 1].is_discard or abs(declared_end - listed_end) * tick(stream) <= TOLERANCE_SECONDS
            ends.append((declared_end if agree else listed_end) * tick(stream))
    return replace(draft, duration=max(ends) - draft.origin, incomplete=incomplete)


def _fragmented(file: File, container: InputContainer, draft: Recording) -> Recording:
    streams = _streams(container, draft)
    landmarks: dict[int, list[tuple[float, int]]] = {stream.index: [(0, 0)] for stream in streams}
    after_damage, following = set(), draft.header_size
    for box, times in mp4.fragments(file, draft.header_size):
        if box.start != following:
            after_damage.add(box.start)
        incomplete, following = box.end > file.size or box.kind == b"moof", box.end
        for stream in streams:
            if stream.id in times and draft.header_size < box.start and box.end < file.size:
                landmarks[stream.index].append((times[stream.id] * tick(stream) - draft.origin, box.start))
                check_duration(landmarks[stream.index][-1][0])
    indexes = {stream: thinned(found, after_damage) for stream, found in landmarks.items()}
    draft = with_indexes(replace(draft, incomplete=incomplete), indexes)
    ends = (end_of(container, draft, stream, found[-1][0]) for stream, found in landmarks.items())
    return replace(draft, duration=max(ends))


def _confirmed_end(container: InputContainer, draft: Recording, demuxer: str) -> float | None:
    """The end, if the container's own seeking finds it about where it is declared."""
    streams, declared = _streams(container, draft), declared_duration(container)
    if demuxer == "matroska":
        declared -= draft.origin  # it counts from the timestamp zero
    if declared <= 0 or draft.incomplete:
        return None
    with suppress(av.FFmpegError):
        if demuxer in ("matroska", "avi"):  # without their index these seek all the same, by reading from the top
            container.seek(round(draft.origin * av.time_base))
            indexed = (each.index_entries[-1].timestamp * tick(each) for each in streams if len(each.index_entries))
            if max(indexed, default=0) - draft.origin < declared - LONGEST_UNINDEXED:
                return None
        container.seek(round((draft.origin + max(declared - TAIL_SECONDS, 0)) * av.time_base))
        stamped = ((each.dts if each.pts is None else each.pts, each) for each in demux(container, streams))
        ends = ((stamp + (each.duration or 0)) * tick(each) for stamp, each in stamped if stamp is not None)
        end = max(ends, default=draft.origin) - draft.origin
        if abs(end - declared) <= TOLERANCE_SECONDS:
            return max(end, declared) if demuxer == "asf" else end  # whose packets state no duration
    return None


def _scanned(file: File, container: InputContainer, draft: Recording, demuxer: str) -> Recording:
    streams, declared = _streams(container, draft), declared_duration(container)
    seeking: Seeking
    if demuxer in UNTIMED_DEMUXERS:
        exact = declared if demuxer == "mp3" and mp3_declared_size(file) else None
        seeking, scan = "count", scan_untimed(container, streams[0], draft.origin, exact)
    else:
        may_jump = demuxer in (*ALWAYS_SCANNED, "ogg")
        seeking = "bytes" if may_jump else "count" if demuxer in ("avi", "mxf") else "time"
        scan = scan_timed(container, streams, draft.origin, may_jump)
        falls_short = scan.duration + max(draft.origin, 0) < declared - TOLERANCE_SECONDS  # FLV counts from zero
        cut_short = not has_unknown_size(file) and (
            scan.ends_abruptly or (falls_short and demuxer not in LOOSE_DURATION)
        )
        draft = replace(draft, incomplete=draft.incomplete or cut_short)
    if demuxer == "ogg":  # its demuxer cannot be dropped into the middle of a chain of streams
        seeking = "top" if any(len(index.shifts) > 1 for index in scan.indexes.values()) else "time"
        scan = Scan(scan.duration, {stream: Index(shifts=index.shifts) for stream, index in scan.indexes.items()})
    if demuxer == "matroska":
        seeking, scan = "clusters", Scan(scan.duration, {each.index: _clusters(each, draft.origin) for each in streams})
        firsts = [index.places[0] for index in scan.indexes.values() if index.places]
        draft = replace(draft, header_size=min(firsts, default=0))
    return with_indexes(replace(draft, duration=scan.duration, seeking=seeking), scan.indexes)


def _clusters(stream: Stream, origin: float) -> Index:
    """From the index that the Matroska demuxer builds as it reads."""
    return thinned((entry.timestamp * tick(stream) - origin, entry.pos) for entry in stream.index_entries)
