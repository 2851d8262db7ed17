"""One sitting of 1, 4 and 12 hours, with up to 300 speakers, as sound and as 720p video."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.archives import MODELS
from benchmarks.harness import BENCH, MADE, heading, hemicycle, made, row, scratch
from benchmarks.material import broadcast, duration
from hemicycle import open_archive
from hemicycle.core.labelling import Turns
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns

HOURS = (1, 4, 12)

# Played faster or slower, a recording's voices become new ones. Together these hold just under 300.
_PLENARIES = ("plenary-1", "plenary-2", "debate")
_PARTS = [
    *((name, 1.0) for name in ("question-time", *_PLENARIES)),
    *((name, 0.85) for name in _PLENARIES),
    *((name, 1.17) for name in _PLENARIES),
] * 2


def main() -> None:
    sound, truth = _sitting()
    heading("Sitting", "Speakers", "Found", "DER", "Seconds", "Per hour", "Labelling, %", "All processes, MB")
    for hours in HOURS:
        _time(
            f"{hours} h of sound", made(f"sitting-{hours}h.m4a", "-i", sound, "-t", hours * 3600, "-c", "copy"), truth
        )
    for hours in HOURS:
        # The picture is a loop that has nothing to do with the sound, so it can only cost time or mislead.
        streams = ("-stream_loop", -1, "-i", broadcast("720p"), "-i", sound, "-map", "0:v", "-map", "1:a")
        film = made(f"sitting-{hours}h.mp4", *streams, "-t", hours * 3600, "-c", "copy")
        _time(f"{hours} h of 720p", film, truth)
        film.unlink()  # over a gigabyte an hour


def _sitting() -> tuple[Path, Turns]:
    files, turns, start = [], [], 0.0
    numbers: dict[tuple[str, float], int] = {}
    for name, speed in _PARTS:
        source = BENCH / "audio" / f"{name}.opus"
        change = ("-af", f"asetrate={48000 * speed:.0f}", "-ar", 16000)
        files.append(made(f"parts/{name}-{speed}.wav", "-i", source, *change))
        own = read_turns(source.with_suffix(".rttm"))
        names = sorted({line.split()[7] for line in source.with_suffix(".rttm").read_text().splitlines()})
        speaker = np.array([numbers.setdefault((who, speed), len(numbers)) for who in names])[own.speaker]
        turns.append(replace(own, start=start + own.start / speed, end=start + own.end / speed, speaker=speaker))
        start += duration(files[-1])
    (listing := MADE / "parts/list.txt").write_text("".join(f"file {file.name}\n" for file in files))
    coding = ("-c:a", "aac", "-aac_coder", "fast", "-b:a", "48k", "-t", max(HOURS) * 3600)
    return made("sitting.m4a", "-f", "concat", "-i", listing, *coding), Turns.join(turns)


def _time(name: str, recording: Path, truth: Turns) -> None:
    length = duration(recording)
    within = truth[truth.start < length]
    with scratch() as folder:
        run = hemicycle("run", recording, "--out", folder / "archive", *MODELS, "--workers", 2)
        hemicycle("export", folder / "archive", "--format", "rttm", "--to", folder / "rttm")
        found = read_turns(folder / "rttm" / f"{recording.stem}.rttm")
        metrics = {one["metric"]: one["value"] for one in open_archive(folder / "archive").metrics.to_pylist()}
    score = compare(Reference(replace(within, end=within.end.clip(max=length))), found).figures()
    labelling = 100 * (metrics["thread_seconds"] + metrics["label_seconds"]) / run.seconds
    counts = round(score["reference_speakers"]), round(score["found_speakers"])
    row(name, *counts, score["der"], run.seconds, 3600 * run.seconds / length, labelling, round(run.total_mb))


if __name__ == "__main__":
    main()
