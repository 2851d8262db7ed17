"""A few seconds of each speaker's voice. A session's clips share one MP3 file, which every browser plays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from hemicycle.archive.by_session import Row, StoredSession
from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.reader import Archive
from hemicycle.archive.sound import cut, entry_of, is_erased
from hemicycle.core.intervals import Interval, as_rows
from hemicycle.core.progress import log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.errors import BadInput, TransientError
from hemicycle.media.encoding import encoded
from hemicycle.media.recording import SAMPLE_RATE

CLIP_SECONDS = 5
_GAP_SECONDS = 1  # a browser stops a clip up to a quarter of a second late
_PEAK, _FAINTEST_PEAK = 0.8, 1e-3


@dataclass(frozen=True)
class VoiceClips:
    file: Location | None = None
    clips: dict[int, Interval] = field(default_factory=dict)  # each speaker's place in the file
    problem: str | None = None


def clearest_stretches(turns: Sequence[Row]) -> dict[int, Interval]:
    """For each speaker, the longest stretch in which nobody else speaks, or else their longest turn."""
    edges = sorted((turn[edge], edge == "start", turn["speaker"]) for turn in turns for edge in ("start", "end"))
    by_length = sorted(turns, key=lambda turn: turn["end"] - turn["start"])
    alone: dict[int, Interval] = {}
    talking: list[int] = []
    since = 0.0
    for time, begins, speaker in edges:
        if len(talking) == 1:
            start, end = alone.get(talking[0], (0, 0))
            if time - since > end - start:
                alone[talking[0]] = since, time
        (talking.append if begins else talking.remove)(speaker)
        since = time
    return {turn["speaker"]: (turn["start"], turn["end"]) for turn in by_length} | alone


def write_voices(archive: Archive, session: StoredSession, folder: Location) -> VoiceClips:
    try:
        entry = entry_of(archive, session.id)
        if not (spans := clip_spans(session, entry)):
            return VoiceClips()
        # Named by its content, so that a second report decodes nothing.
        file = folder / f"{digest(entry.file.fingerprint, entry.recording.sound, list(spans.values()))}.mp3"
        new = None if file.exists() else encoded_clips(entry, spans.values())
    except (BadInput, TransientError) as error:
        log.warning("No voice clips from %s: %s", session.facts["source"], error)
        return VoiceClips(problem=str(error))
    if new:
        file.write(new)
    clips, reached = {}, 0.0
    for speaker, (start, end) in spans.items():
        clips[speaker] = round(reached, 3), round(reached + end - start, 3)
        reached += end - start + _GAP_SECONDS
    return VoiceClips(file, clips)


def clip_spans(session: StoredSession, entry: Entry) -> dict[int, Interval]:
    """The stretch of the recording that stands for each speaker's voice, in order of time."""
    if not (entry.recording.sound and session.turns):
        return {}
    middles = sorted(
        (middle(stretch, CLIP_SECONDS), speaker) for speaker, stretch in clearest_stretches(session.turns).items()
    )
    erased = is_erased(entry, as_rows(span for span, _ in middles))
    return {speaker: span for (span, speaker), is_gone in zip(middles, erased, strict=True) if not is_gone}


def encoded_clips(entry: Entry, spans: Iterable[Interval]) -> bytes:
    """An MP3 file of these stretches, equally loud, with silence after each."""
    return encoded(_levelled(cut(entry, spans)), "mp3")


def _levelled(clips: Iterable[Array]) -> Iterator[Array]:
    for samples in clips:
        yield samples * _PEAK / np.abs(samples).max(initial=_FAINTEST_PEAK)
        yield np.zeros(_GAP_SECONDS * SAMPLE_RATE, np.float32)


def middle(stretch: Interval, seconds: float) -> Interval:
    """At most this long. At a turn's start, the camera and the microphone may still be on someone else."""
    start, end = stretch
    spare = max(end - start - seconds, 0) / 2
    return start + spare, end - spare
