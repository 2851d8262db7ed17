"""What is known of a recording without decoding it."""

from typing import Literal

from msgspec import Struct

# How a given time is reached without reading from the top of the file.
Seeking = Literal[
    "time",  # the container's own index can be trusted
    "bytes",  # packets carry their time and reading may start anywhere: MPEG-TS and PS, FLV
    "count",  # packets carry no time, so it is counted from a landmark: MP3, ADTS, AVI and MXF without an index
    "clusters",  # Matroska without an index
    "fragments",  # fragmented MP4
    "segments",  # HLS
    "top",  # it is not: chained Ogg
]


class Index(Struct, frozen=True):
    """Landmarks in one stream. A place is a byte offset, or in HLS the number of a segment."""

    times: tuple[float, ...] = ()  # as a player shows them
    places: tuple[int, ...] = ()
    # From each place on, the seconds that turn a timestamp into a player's time; None where timestamps are garbage.
    shifts: tuple[tuple[int, float | None], ...] = ()
    sequence: int | None = None  # in HLS, the media sequence number of place 0


class Sound(Struct, frozen=True):
    stream: int  # index in the container
    track: int  # position among the audio tracks
    language: str | None
    rendition: int | None = None  # in HLS, which of the separate playlists of sound holds it
    frame_edge: float = 0  # a time at which one of the codec's frames begins
    index: Index = Index()
    channel: int | None = None  # the one channel that is heard, counted from 0; None if all are mixed


class Picture(Struct, frozen=True):
    stream: int
    width: int  # as displayed
    height: int
    frame_rate: float
    index: Index = Index()


class Recording(Struct, frozen=True):
    source: str  # may carry credentials: show and store only `source.redact(...)` of it
    duration: float
    origin: float  # the container's timestamp that a player shows as zero
    sound: Sound | None
    picture: Picture | None
    incomplete: bool = False
    started_at: str | None = None  # ISO 8601, where the container says
    seeking: Seeking = "time"
    header_size: int = 0  # the bytes before the first cluster or fragment
    size: int = 0  # of the file when it was probed; 0 for a playlist, and in format 1

    @property
    def tracks(self) -> list[Sound | Picture]:
        return [track for track in (self.picture, self.sound) if track]


class Chunk(Struct, frozen=True):
    """One stretch of a recording. `start` is a multiple of `GRID_SECONDS`, and so is `end` in all but the last."""

    recording: Recording
    start: float
    end: float


GRID_SECONDS = 10
SAMPLE_RATE = 16_000  # of all sound, once it is decoded
