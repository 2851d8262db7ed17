"""The manifests by which lhotse, NeMo and Hugging Face's `audiofolder` load a corpus of clips."""

import gzip
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from hemicycle.core.storage import Location
from hemicycle.media.recording import SAMPLE_RATE


class Clip(Struct, frozen=True):
    id: str
    path: str  # from the export's folder
    duration: float
    text: str
    language: str | None
    speaker: str  # a label that no other speaker in the corpus has
    person: int | None
    name: str | None
    party: str | None
    session: str
    date: date | None
    start: float
    end: float
    confidence: float
    probability: float | None


def json_lines(rows: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows)


def _lhotse(clips: Sequence[Clip], folder: Location) -> dict[str, bytes]:
    recordings, supervisions, cuts = [], [], []
    for clip in clips:
        source = {"type": "file" if folder.is_local else "url", "channels": [0], "source": (folder / clip.path).uri}
        sound = {"sampling_rate": SAMPLE_RATE, "num_samples": round(clip.duration * SAMPLE_RATE), "channel_ids": [0]}
        recordings.append({"id": clip.id, "sources": [source], "duration": clip.duration} | sound)
        whole = {"id": clip.id, "start": 0, "duration": clip.duration, "channel": 0}
        spoken = {"text": clip.text, "language": clip.language, "speaker": clip.speaker}
        custom = _renamed(_less(clip, "id", "path", "duration", *spoken))
        supervisions.append(whole | {"recording_id": clip.id} | spoken | {"custom": custom})
        cuts.append(whole | {"supervisions": supervisions[-1:], "recording": recordings[-1], "type": "MonoCut"})
    manifests = {"recordings": recordings, "supervisions": supervisions, "cuts": cuts}
    return {f"{name}.jsonl.gz": gzip.compress(json_lines(rows), mtime=0) for name, rows in manifests.items()}


def _nemo(clips: Sequence[Clip], folder: Location) -> dict[str, bytes]:
    """`label` is what its speaker models read."""
    rows = (
        {"audio_filepath": (folder / clip.path).uri, "label": clip.speaker, "lang": clip.language}
        | _renamed(_less(clip, "path", "language"))
        for clip in clips
    )
    return {"manifest.json": json_lines(rows)}


def _audiofolder(clips: Sequence[Clip], _folder: Location) -> dict[str, bytes]:
    """Its loader guesses each column's type from the first rows, so only a date may be null, and those come last."""
    blanks = {"language": "", "person": 0, "name": "", "party": "", "date": None, "probability": -1.0}
    rows = (
        {"file_name": clip.path} | {key: blanks[key] if value is None else value for key, value in fields.items()}
        for clip in sorted(clips, key=lambda clip: clip.date is None)
        for fields in [_less(clip, "path")]
    )
    return {"metadata.jsonl": json_lines(rows)}


def _less(clip: Clip, *names: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(clip).items() if name not in names}


def _renamed(fields: dict[str, Any]) -> dict[str, Any]:
    """So that times in the session are not taken for times in the clip."""
    return {f"session_{name}" if name in ("start", "end") else name: value for name, value in fields.items()}


CORPORA: dict[str, Callable[[Sequence[Clip], Location], dict[str, bytes]]] = {
    "lhotse": _lhotse,
    "nemo": _nemo,
    "audiofolder": _audiofolder,
}
