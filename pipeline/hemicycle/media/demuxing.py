"""Handing bytes to FFmpeg. It opens nothing itself, so no name or content can lead it to another file."""

import os
from bisect import bisect
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import PurePosixPath

import av
from av.container import InputContainer
from av.packet import Packet
from av.stream import Discard, Stream

from hemicycle.errors import BadInput, HemicycleError
from hemicycle.media import mp4
from hemicycle.media.files import File
from hemicycle.media.formats import DEMUXERS, EXTENSIONS

NOT_MEDIA = "it is not a sound or video recording"
MOST_ERRORS_IN_A_ROW = 10_000  # a demuxer works its way through damage, one error at a time
_OPTIONS = {
    "format_whitelist": ",".join(DEMUXERS),
    "protocol_whitelist": "none",
    # Enough to find sound that starts seconds after the picture, in formats that do not list their streams.
    "probesize": str(64 << 20),
    "analyzeduration": str(10 * av.time_base),
    "threads": "1",
}

Packets = Generator[Packet, None, None]


class _Reader:
    """FFmpeg takes a failed read for damage or for the end, so the fault is kept here and raised afterwards."""

    name = "recording"
    fault: Exception | None = None

    def read(self, length: int) -> bytes:
        try:
            return b"" if self.fault else self._next(length)
        except (HemicycleError, OSError) as error:
            self.fault = error
            return b""

    def _next(self, length: int) -> bytes:
        raise NotImplementedError


class _FileReader(_Reader):
    def __init__(self, file: File, patches: Mapping[int, bytes]) -> None:
        self._file, self._patches, self._patched = file, patches, sorted(patches)
        self._offset = 0
        extension = PurePosixPath(file.address).suffix.lower()
        self.name += extension if extension in EXTENSIONS else ""  # a hint for formats with no signature

    def _next(self, length: int) -> bytes:
        start, data = self._offset, self._file.read(self._offset, length)
        self._offset += len(data)
        for at in self._patched[max(bisect(self._patched, start) - 1, 0) : bisect(self._patched, self._offset - 1)]:
            patch, before = self._patches[at][max(start - at, 0) : self._offset - at], max(at - start, 0)
            data = data[:before] + patch + data[before + len(patch) :]
        return data

    def seek(self, offset: int, whence: int) -> int:
        self._offset = max(0, offset + {os.SEEK_CUR: self._offset, os.SEEK_END: self._file.size}.get(whence, 0))
        return self._offset

    def tell(self) -> int:
        return self._offset


class _StreamReader(_Reader):
    def __init__(self, parts: Iterator[bytes]) -> None:
        self._parts = filter(None, parts)
        self._rest = memoryview(b"")

    def _next(self, length: int) -> bytes:
        part = self._rest or memoryview(next(self._parts, b""))
        self._rest = part[length:]
        return bytes(part[:length])


_readers: dict[int, _Reader] = {}  # of the open containers, which do not give theirs back


@contextmanager
def demuxer_of_file(file: File, patches: Mapping[int, bytes]) -> Iterator[InputContainer]:
    """The demuxer sees each patch in place of the bytes at its offset."""
    if not file.size:
        raise BadInput("it is empty")
    # Without ignidx, opening visits every fragment. With sortdts, AVI is timed by its index, so damage shifts nothing.
    flags = "+ignidx" if mp4.first_fragment(file) else "+sortdts"
    with _demuxer(_FileReader(file, patches), {"fflags": flags}) as container:
        yield container


@contextmanager
def demuxer_of_stream(parts: Generator[bytes, None, None]) -> Iterator[InputContainer]:
    """For bytes that can only be read straight on."""
    with closing(parts), _demuxer(_StreamReader(parts), {}) as container:
        yield container


@contextmanager
def _demuxer(reader: _Reader, options: dict[str, str]) -> Iterator[InputContainer]:
    container = None
    try:
        container = av.open(reader, "r", options=_OPTIONS | options, metadata_errors="replace")
        _readers[id(container)] = reader
        with container:
            yield container
    except av.FFmpegError as error:
        raise BadInput(f"it cannot be decoded: {error.strerror}" if container else NOT_MEDIA) from error
    finally:
        _readers.pop(id(container), None)
        if reader.fault:
            raise reader.fault


def demux(container: InputContainer, streams: Sequence[Stream]) -> Packets:
    """The packets of these streams, on through any damage and with no empty ones. Other streams are left unread."""
    wanted = {stream.index for stream in streams}
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in wanted else Discard.all
    errors = 0
    while errors < MOST_ERRORS_IN_A_ROW:
        try:
            for packet in container.demux(list(streams)):
                if packet.size:
                    errors = 0
                    yield packet
            break
        except av.FFmpegError:
            errors += 1
        except IndexError:  # PyAV's, at the end of a file in which a new stream turned up
            break
    if fault := _readers[id(container)].fault:
        raise fault
