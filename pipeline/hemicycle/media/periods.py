"""Finding the length of an HLS recording, and where its timestamps jump, from a few of its segments."""

import math
from functools import cache
from itertools import pairwise

import av
from msgspec.structs import replace

from hemicycle.media import hls
from hemicycle.media.clock import MPEG_WRAP_SECONDS
from hemicycle.media.demuxing import demuxer_of_stream
from hemicycle.media.files import File
from hemicycle.media.formats import UNTIMED_DEMUXERS
from hemicycle.media.hls import Playlist
from hemicycle.media.jumps import LONGEST_GAP
from hemicycle.media.recording import Index, Recording
from hemicycle.media.source import opened
from hemicycle.media.survey import end_of
from hemicycle.media.timestamps import LONGEST_WARM_UP

LARGEST_DRIFT = 3.0  # seconds between timestamps and declared durations, past which we look for the cause


def survey_playlist(file: File, draft: Recording) -> Recording:
    """The draft with its origin, duration and indexes. A playlist that is still growing is incomplete."""
    sound, picture = draft.sound, draft.picture
    renditions = list(dict.fromkeys([None] * bool(picture) + [sound.rendition] if sound else [None]))
    playlists = {rendition: hls.playlist_of(file, rendition) for rendition in renditions}
    main = playlists[renditions[0]]
    firsts = {rendition: _timestamp_at_top(playlist) for rendition, playlist in playlists.items()}
    origin = min((first for first in firsts.values() if first is not None), default=0)
    origin = draft.origin if 0 < draft.origin - origin < LONGEST_WARM_UP else origin
    indexes = {rendition: _index(playlists[rendition], first, origin) for rendition, first in firsts.items()}
    draft = replace(
        draft,
        origin=origin,
        sound=sound and replace(sound, index=indexes[sound.rendition]),
        picture=picture and replace(picture, index=indexes[None]),
        incomplete=not main.finished,
        started_at=main.started_at,
        seeking="segments",
    )
    ends = []
    for track in draft.tracks:
        with opened(draft.source, sound if track is draft.sound else None) as container:
            ends.append(end_of(container, draft, track.stream, max(track.index.times[-1], main.starts[-2])))
    return replace(draft, duration=max(ends))


def _timestamp_at_top(playlist: Playlist) -> float | None:
    """The playlist may begin with a gap."""
    first = _first_timestamp(playlist, 0)
    return None if first is None else first - playlist.starts[0]


def _first_timestamp(playlist: Playlist, number: int) -> float | None:
    with demuxer_of_stream(hls.content(playlist.segments[number : number + 1])) as container:
        untimed = container.format.name in UNTIMED_DEMUXERS
        return None if untimed else (container.start_time or 0) / av.time_base


def _index(playlist: Playlist, first: float | None, origin: float) -> Index:
    """Timestamps rule between jumps, and the declared durations bridge a jump."""
    breaks = [number for number, segment in enumerate(playlist.segments) if segment.after_break]
    if first is None:
        return Index((playlist.starts[0],), (0,), tuple((number, None) for number in breaks), playlist.sequence)

    @cache
    def timestamp(number: int) -> float:
        return _first_timestamp(playlist, number) or 0

    def drift(earlier: int, later: int) -> float:
        declared = playlist.starts[later] - playlist.starts[earlier]
        return math.remainder(timestamp(later) - timestamp(earlier) - declared, MPEG_WRAP_SECONDS)

    def bisected(earlier: int, later: int) -> set[int]:
        if later - earlier <= 1 or abs(drift(earlier, later)) <= LARGEST_DRIFT:
            return {earlier, later}
        middle = (earlier + later) // 2
        return bisected(earlier, middle) | bisected(middle, later)

    periods = pairwise([*breaks, len(playlist.segments)])
    places = sorted(set().union(*(bisected(start, end - 1) for start, end in periods)))
    delay = first - origin if first - origin < LONGEST_GAP else 0
    times = [delay + playlist.starts[0]]
    shifts: list[tuple[int, float | None]] = [(0, delay - first)]
    for earlier, later in pairwise(places):
        times.append(times[-1] + playlist.starts[later] - playlist.starts[earlier])
        if playlist.segments[later].after_break or not -LARGEST_DRIFT <= drift(earlier, later) <= LONGEST_GAP:
            shifts.append((later, times[-1] - timestamp(later)))
        else:
            times[-1] += drift(earlier, later)
    return Index(tuple(times), tuple(places), tuple(shifts), playlist.sequence)
