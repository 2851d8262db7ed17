"""A recording by its address: a path, an s3:// address or a URL, of a file or of an HLS playlist."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from av.container import InputContainer

from hemicycle.errors import TransientError
from hemicycle.media import hls, mp4
from hemicycle.media.demuxing import demuxer_of_file, demuxer_of_stream
from hemicycle.media.files import CHANGED, File, open_file
from hemicycle.media.recording import Recording, Sound

FINGERPRINT_SAMPLES = 16


def stamp(source: str) -> str:
    """A cheap token that changes when the recording does: from its size and its time or ETag."""
    return _digest(source, lambda file: f"{file.size} {file.version}".encode() if file.version else _samples(file))


def fingerprint(source: str, size: int = 0) -> str:
    """A hash of the size and of samples of the content, the same wherever the recording lies.

    Given the `size` that a file once had, what has been appended since does not count.
    """

    def samples(file: File) -> bytes:
        if file.size < size:
            raise TransientError(CHANGED)
        return _samples(replace(file, size=size or file.size))

    return _digest(source, samples)


def require_unchanged(recording: Recording, known_stamp: str, known_fingerprint: str) -> None:
    """Raise a TransientError if the recording was cut short or replaced since it was probed. It may have grown."""
    is_live = recording.seeking == "segments" and recording.incomplete  # its segments are checked as they are read
    if is_live or stamp(recording.source) == known_stamp:
        return
    if fingerprint(recording.source, recording.size) != known_fingerprint:
        raise TransientError(CHANGED)


@contextmanager
def opened(source: str, sound: Sound | None = None) -> Iterator[InputContainer]:
    """The recording's streams and their decoders, to be read with `clock.packets`: the picture, or else `sound`.

    A read that failed is raised on leaving, whatever the body made of it.
    """
    with open_file(source) as file:
        if hls.is_playlist(file):
            demuxer = demuxer_of_stream(
                hls.content(hls.playlist_of(file, sound.rendition if sound else None).opening())
            )
        else:
            demuxer = demuxer_of_file(file, mp4.hiding_other_sounds(file, sound.track if sound else None))
        with demuxer as container:
            yield container


def _digest(source: str, describe: Callable[[File], bytes]) -> str:
    """A playlist stands for its durations and a few of its segments: its text may be signed anew at each request."""
    with open_file(source) as file:
        if not hls.is_playlist(file):
            return hashlib.sha256(describe(file)).hexdigest()[:32]
        playlists = [hls.playlist_of(file)]
        if hls.renditions(file):  # under a slate, only the sound tells two recordings apart
            playlists.append(hls.playlist_of(file, 0))
    digest = hashlib.sha256()
    for playlist in playlists:
        digest.update(repr((playlist.starts, playlist.finished)).encode())
        count = len(playlist.segments)
        for address in dict.fromkeys(playlist.segments[number].part.address for number in (0, count // 2, -1)):
            with hls.open_part(address) as part:
                digest.update(describe(part))
    return digest.hexdigest()[:32]


def _samples(file: File) -> bytes:
    length = min(max(file.size >> 9, 1 << 10), 1 << 16)  # together some 3 % of a small file
    last = max(file.size - length, 0)
    offsets = {last * step // (FINGERPRINT_SAMPLES - 1) for step in range(FINGERPRINT_SAMPLES)}
    return b"".join([b"%d " % file.size, *(file.peek(offset, length) for offset in sorted(offsets))])
