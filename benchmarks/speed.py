"""The headline: whole runs with the default models, beside senko on the sound alone, already decoded.

SENKO_PYTHON names the interpreter of an environment that has senko 0.2.2.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.harness import BENCH, CAMPPLUS, ffmpeg, heading, hemicycle, measure, row, scratch
from benchmarks.material import (
    LONG_SHOTS,
    LOOPS_IN_AN_HOUR,
    as_wav,
    broadcast,
    duration,
    hour_of_video,
    looped_reference,
)
from benchmarks.picture import cut_f1, read_shots
from hemicycle import open_archive
from hemicycle.core.labelling import Turns
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from hemicycle.scoring.tally import Tally

_MODELS = ("--voice-model", CAMPPLUS, "--face-model", CAMPPLUS.parent)


def main() -> None:
    heading("Input", "Tool", "Seconds", "Times real time", "Times senko", "DER", "Cuts F1", "Largest process, MB")
    for name in ("real", "audio", "filmed"):
        _race(f"`{name}/`", _labelled(BENCH / name))
    hour = hour_of_video()
    _race("An hour of 720p", {hour: looped_reference(LOOPS_IN_AN_HOUR, duration(hour))}, LOOPS_IN_AN_HOUR)

    heading("9.5 minutes as", "Seconds", "Times real time", "FFmpeg decoding, s", "DER", "Cuts F1", "Worker, MB")
    for kind in ("720p", "1080p", "720p-keyframes-10s", "576i-mpeg2"):
        film = broadcast(kind)
        seconds, der, cuts, memory = _ours({film: looped_reference(1, duration(film))}, 1)
        decoding = ffmpeg("-i", film, "-f", "null", "-").seconds
        row(kind, seconds, round(duration(film) / seconds), decoding, der, cuts, memory)


def _labelled(folder: Path) -> dict[Path, Turns]:
    recordings = (path for path in sorted(folder.iterdir()) if path.suffix not in (".rttm", ".csv"))
    return {path: read_turns(path.with_suffix(".rttm")) for path in recordings}


def _race(name: str, references: Mapping[Path, Turns], loops: int = 0) -> None:
    length = sum(map(duration, references))
    peer_seconds = None
    if python := os.environ.get("SENKO_PYTHON"):
        with scratch() as folder:
            peer = measure(python, BENCH / "senko_rttm.py", folder, *map(as_wav, references))
            peer_seconds, der = peer.seconds, _der(references, folder)
            row(name, "senko", peer.seconds, round(length / peer.seconds), 1.0, der, "", round(peer.driver_mb))
    seconds, *rest = _ours(references, loops)
    ratio = peer_seconds / seconds if peer_seconds else "not run"
    row(name, "Hemicycle", seconds, round(length / seconds), ratio, *rest)


def _ours(references: Mapping[Path, Turns], loops: int) -> tuple[float, float, float | str, int]:
    """Seconds, DER, the cuts' F1 for `loops` copies of the long-shots film, and memory."""
    with scratch() as folder:
        run = hemicycle("run", *references, "--out", folder / "archive", *_MODELS, "--workers", 2)
        hemicycle("export", folder / "archive", "--format", "rttm", "--to", folder / "rttm")
        found: Sequence[float] = open_archive(folder / "archive").shots["start"].to_pylist()[1:]
        cuts = cut_f1(_looped_cuts(loops, sum(map(duration, references))), found) if loops else ""
        return run.seconds, _der(references, folder / "rttm"), cuts, round(max(run.worker_mb, run.driver_mb))


def _looped_cuts(loops: int, seconds: float) -> list[float]:
    return [loop * seconds / loops + shot.start for loop in range(loops) for shot in read_shots(LONG_SHOTS)][1:]


def _der(references: Mapping[Path, Turns], answers: Path) -> float:
    tallies = (
        compare(Reference(truth), read_turns(answers / f"{path.stem}.rttm")) for path, truth in references.items()
    )
    return sum(tallies, Tally()).figures()["der"]


if __name__ == "__main__":
    main()
