"""Long and large inputs, made from the benchmark recordings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.harness import BENCH, MADE, made
from hemicycle.core.labelling import Turns
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.scoring.references import read_turns

LONG_SHOTS = BENCH / "speed" / "long-shots.mp4"
LOOPS_IN_AN_HOUR = 6
SHORT_SECONDS = 5

_H264 = ("-c:v", "libx264", "-preset", "veryfast", "-sc_threshold", 0)
_BROADCASTS = {  # size, suffix, and how the picture is coded
    "720p": ("1280:720", "mp4", (*_H264, "-b:v", "2500k", "-g", 50)),
    "1080p": ("1920:1080", "mp4", (*_H264, "-b:v", "5000k", "-g", 50)),
    "720p-keyframes-10s": ("1280:720", "mp4", (*_H264, "-b:v", "2500k", "-g", 250)),
    "576i-mpeg2": (
        "720:576",
        "ts",
        ("-c:v", "mpeg2video", "-b:v", "5000k", "-flags", "+ilme+ildct", "-g", 12, "-bf", 2),
    ),
}


def broadcast(kind: str) -> Path:
    """The long-shots film as a broadcaster would store it, with grain so that it costs as much to decode."""
    size, suffix, coding = _BROADCASTS[kind]
    sound = ("-c:a", "aac", "-ar", 48000, "-ac", 2, "-b:a", "128k")
    return made(f"{kind}.{suffix}", "-i", LONG_SHOTS, "-vf", f"scale={size},noise=alls=6:allf=t", *coding, *sound)


def hour_of_video() -> Path:
    return made("hour.mp4", "-stream_loop", LOOPS_IN_AN_HOUR - 1, "-i", broadcast("720p"), "-c", "copy")


def short_sessions(count: int) -> Path:
    """A folder of different clips, cut from the benchmark's sound."""
    folder = MADE / f"sessions-{count}"
    if not folder.exists():
        (draft := MADE / ".sessions").mkdir(parents=True, exist_ok=True)
        recordings = [probe(str(path)) for path in sorted((BENCH / "audio").glob("*.opus"))]
        spans = [
            (recording, start)
            for recording in recordings
            for start in range(0, int(recording.duration) - SHORT_SECONDS, SHORT_SECONDS)
        ]
        for number, (recording, start) in enumerate(spans[:count]):
            sound = read_sound(recording, start, start + SHORT_SECONDS)
            sound[0] = (number + 1) / (1 << 15)  # or two clips of silence would count as one recording
            soundfile.write(draft / f"{number:04}.flac", sound, SAMPLE_RATE)
        draft.rename(folder)
    return folder


def as_wav(path: Path) -> Path:
    return made(f"wav/{path.stem}.wav", "-i", path, "-vn", "-ac", 1, "-ar", 16000)


def duration(path: Path) -> float:
    return probe(str(path)).duration


def looped_reference(loops: int, seconds: float) -> Turns:
    """Who speaks in the long-shots film when `loops` copies of it last `seconds`."""
    once = read_turns(LONG_SHOTS.with_suffix(".rttm"))
    starts = np.arange(loops) * seconds / loops
    return Turns.join([replace(once, start=once.start + start, end=once.end + start) for start in starts])
