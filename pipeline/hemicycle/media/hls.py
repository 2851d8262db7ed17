"""HLS playlists. Not left to FFmpeg, which skips a segment that it fails to fetch and checks no certificate."""

import posixpath
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from hemicycle.core.addresses import is_web
from hemicycle.errors import BadInput, HemicycleError, StorageFault, TransientError
from hemicycle.media.blocks import LONGEST_READ_AHEAD
from hemicycle.media.files import File, open_file
from hemicycle.media.formats import PLAYLIST_SIGNATURES
from hemicycle.media.hls_addresses import resolve
from hemicycle.media.limits import check_duration

LARGEST_PLAYLIST = 64 << 20  # 48 hours of two-second segments with long signed addresses
PREFERRED_HEIGHT = 720  # a taller picture costs more to decode and shows no more of a face than we use


class ByteRange(NamedTuple):
    address: str
    offset: int = 0
    length: int | None = None


class Segment(NamedTuple):
    part: ByteRange
    header: ByteRange | None  # what a demuxer must read first
    after_break: bool


class Rendition(NamedTuple):
    address: str | None  # None if its sound is in the main playlist's segments
    language: str | None
    name: str
    default: bool


@dataclass(frozen=True, repr=False)
class Playlist:
    segments: Sequence[Segment]  # less those declared to be gaps
    starts: Sequence[float]  # of each segment by the declared durations, and then the end
    finished: bool
    started_at: str | None
    sequence: int  # the number of its first segment, which rises as a live playlist drops old ones

    def opening(self) -> Sequence[Segment]:
        """The segments before the first declared break."""
        return [self.segments[0], *takewhile(lambda segment: not segment.after_break, self.segments[1:])]


def is_playlist(file: File) -> bool:
    return file.head.startswith(PLAYLIST_SIGNATURES)


def playlist_of(file: File, rendition: int | None = None) -> Playlist:
    """The segments of the best variant, or of one of its `renditions`."""
    text = _text(file)
    if not _parse(text)["playlists"]:
        return _playlist(file.address, text)
    separate = None if rendition is None else renditions(file)[rendition].address
    with open_part(separate or resolve(file.address, _best_variant(text)["uri"])) as variant:
        return _playlist(variant.address, _text(variant))


def renditions(file: File) -> list[Rendition]:
    """The audio tracks that a master playlist declares for its best variant."""
    text = _text(file)
    group = _parse(text)["playlists"] and _best_variant(text)["stream_info"].get("audio")
    return [
        Rendition(
            resolve(file.address, media["uri"]) if "uri" in media else None,
            media.get("language"),
            media.get("name", ""),
            media.get("default") == "YES",
        )
        for media in _parse(text)["media"]
        if media.get("type") == "AUDIO" and media.get("group_id") == group
    ]


def referenced(playlist: str) -> set[str]:
    """Every file that belongs to a playlist: segments, headers, and other playlists with theirs."""
    files, playlists = _references(playlist)
    return files.union(playlists, *(_references(inner)[0] for inner in playlists)) - {playlist}


def content(segments: Sequence[Segment]) -> Generator[bytes, None, None]:
    """The bytes of segments that share a header, as one stream."""
    header = [segments[0].header] if segments[0].header else []
    for part in header + [segment.part for segment in segments]:
        with open_part(part.address) as file:
            end = file.size if part.length is None else part.offset + part.length
            for offset in range(part.offset, end, LONGEST_READ_AHEAD):
                yield file.read(offset, min(LONGEST_READ_AHEAD, end - offset))


@contextmanager
def open_part(address: str) -> Iterator[File]:
    """`open_file`, with the part's name in the message of a fault."""
    try:
        with open_file(address) as file:
            if not file.size and is_web(address):
                raise TransientError("the server sent nothing")
            yield file
    except StorageFault:
        raise
    except TransientError as error:
        name = posixpath.basename(urlsplit(address).path if is_web(address) else address)
        raise TransientError(f"its part {name}: {error}") from error


def _text(file: File) -> str:
    if file.size > LARGEST_PLAYLIST:
        raise BadInput(f"the playlist is larger than {LARGEST_PLAYLIST >> 20} MB")
    return file.read(0, file.size).decode("utf-8-sig", "replace")


@lru_cache(maxsize=4)
def _parse(text: str) -> dict[str, Any]:
    import m3u8

    try:
        return dict(m3u8.parse(text))
    except (ValueError, KeyError, IndexError, TypeError):
        raise BadInput("the playlist is malformed") from None  # the error may quote a signed address


def _best_variant(text: str) -> dict[str, Any]:
    def merit(variant: dict[str, Any]) -> tuple[bool, int, int]:
        height = variant["stream_info"].get("resolution", "").strip('"').partition("x")[2]
        distance = abs(int(height) - PREFERRED_HEIGHT) if height.isdigit() else 0
        return height.isdigit(), -distance, variant["stream_info"].get("bandwidth", 0)

    return max(_parse(text)["playlists"], key=merit)


@lru_cache(maxsize=4)
def _playlist(address: str, text: str) -> Playlist:
    parsed = _parse(text)
    entries = [entry for entry in parsed["segments"] if "uri" in entry]
    if not entries or "targetduration" not in parsed:
        raise BadInput("it is not an HLS playlist with segments")
    if any(key and key.get("method") != "NONE" for key in parsed["keys"]):
        raise BadInput("its segments are encrypted")
    starts = list(accumulate((entry.get("duration", 0) for entry in entries), initial=0.0))
    if not all(earlier <= later for earlier, later in pairwise(starts)):
        raise BadInput("the playlist is malformed")
    check_duration(starts[-1])
    segments: dict[int, Segment] = {}
    part = None
    for number, entry in enumerate(entries):
        part, previous = _part(address, entry, part), segments.get(number - 1)
        header = _part(address, entry["init_section"], None) if "init_section" in entry else None
        if not entry["gap_tag"]:
            segments[number] = Segment(
                part, header, not previous or entry["discontinuity"] or header != previous.header
            )
    if not segments:
        raise BadInput("all of its segments are gaps")
    date = entries[0].get("program_date_time")
    return Playlist(
        list(segments.values()),
        [starts[number] for number in (*segments, -1)],
        finished=parsed["is_endlist"] or parsed["playlist_type"] == "vod",
        started_at=date and date.isoformat(),
        sequence=parsed["media_sequence"] or 0,
    )


def _part(playlist: str, entry: dict[str, Any], previous: ByteRange | None) -> ByteRange:
    address = resolve(playlist, entry.get("uri", ""))
    if "byterange" not in entry:
        return ByteRange(address)
    length, _, offset = entry["byterange"].partition("@")
    if not (length + offset).isdecimal() or not length:
        raise BadInput("the playlist is malformed")
    following = previous.offset + (previous.length or 0) if previous else 0
    return ByteRange(address, int(offset or following), int(length))


def _references(playlist: str) -> tuple[set[str], set[str]]:
    """The files and the playlists that one playlist names. Why it cannot be read is for probing to report."""
    with suppress(HemicycleError), open_file(playlist) as file:
        parsed = _parse(_text(file))

        def named(*kinds: str) -> set[str]:
            found = {resolve(playlist, entry["uri"]) for kind in kinds for entry in parsed[kind] if "uri" in entry}
            return {address for address in found if not is_web(address)}

        return named("segments", "segment_map"), named("playlists", "iframe_playlists", "media")
    return set(), set()
