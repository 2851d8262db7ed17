"""Names from captions and portraits on the films of `captions.py`, and what reading captions adds to a run."""

import csv
import os
import random
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import BENCH, CAMPPLUS, MADE, heading, hemicycle, measure, row, scratch
from benchmarks.material import broadcast
from hemicycle.media.probe import probe
from hemicycle.media.video import frames
from hemicycle.video.boxes import jpeg

SEEDS = (5, 6, 8, 9, 10)  # the rules were worked out on seeds 0 to 4, and 7
_PHOTOGRAPHED = 7  # of the ten people, those who get one of the other portraits
_MODELS = ("--voice-model", CAMPPLUS, "--face-model", CAMPPLUS.parent)


def main() -> None:
    accuracy(SEEDS)
    speed([films(SEEDS[0]), broadcast("720p")])


def accuracy(seeds: Iterable[int]) -> None:
    sources = ("Captions", "Captions, no register, `--accept`", "Portraits", "Other portraits")
    heading("Seed", *(f"{source}: right / wrong, %" for source in sources))
    for seed in seeds:
        made = films(seed)
        captioned = (made / "captioned.txt").read_text(encoding="utf-8").split()
        with scratch() as folder:
            hemicycle("run", made, "--out", folder / "archive", "--captions", *_MODELS, *_workers())
            others = _other_portraits(made, folder / "portraits", seed)
            row(
                seed,
                _named(folder, made, captioned, "--register", made / "members.csv"),
                _named(folder, made, captioned, "--accept"),
                *(_named(folder, made, _sitters(own), "--portraits", own) for own in (made / "portraits", others)),
            )


def speed(inputs: Iterable[Path]) -> None:
    heading("Input", "Wall, s", "With `--captions`", "Added, %", "CPU, s", "With `--captions`", "Added, %")
    for path in inputs:
        (wall, cpu), (more_wall, more_cpu) = (_timed(path, *options) for options in ((), ("--captions",)))
        row(path.name, wall, more_wall, 100 * (more_wall / wall - 1), cpu, more_cpu, 100 * (more_cpu / cpu - 1))


def films(seed: int) -> Path:
    if not (folder := MADE / f"captions-{seed}").exists():
        measure(sys.executable, BENCH / "captions.py", BENCH, draft := folder.with_name(".draft"), "--seed", seed)
        draft.rename(folder)
    return folder


def _other_portraits(made: Path, folder: Path, seed: int) -> Path:
    """`captions.py` takes the same frames for every seed. These are drawn from any shot, and some people have none."""
    ids, names = (
        [line.split()[7] for day in (1, 2) for line in (own / f"filmed-{day}.rttm").read_text("utf-8").splitlines()]
        for own in (BENCH / "filmed", made)
    )
    with (BENCH / "filmed/wild.shots.csv").open() as file:
        shots = [shot for shot in csv.DictReader(file) if shot["kind"] == "speaker"]
    rng, wild = random.Random(seed), probe(str(BENCH / "filmed/wild.mp4"))
    folder.mkdir()
    for who in rng.sample(sorted({shot["shown"] for shot in shots}), _PHOTOGRAPHED):
        shot = rng.choice([shot for shot in shots if shot["shown"] == who])
        time = rng.uniform(float(shot["start"]) + 0.1, float(shot["end"]) - 0.2)
        [frame, *_] = frames(wild, time, time + 0.1)
        (folder / f"{names[ids.index(who)].replace('_', ' ')}.jpg").write_bytes(jpeg(frame.colour(frame.height)))
    return folder


def _sitters(portraits: Path) -> list[str]:
    return [path.stem.replace(" ", "_") for path in portraits.iterdir()]


def _named(folder: Path, references: Path, among: list[str], *options: object) -> str:
    """The score of one way of naming, on a copy of the archive."""
    with scratch() as own:
        archive = shutil.copytree(folder / "archive", own / "archive")
        hemicycle("name", archive, *options)
        hemicycle("export", archive, "--format", "rttm", "--label", "person", "--to", own / "rttm")
        words = measure(sys.executable, BENCH / "score_names.py", references, own / "rttm", *among).output.split()
    return f"{words[2]} / {words[5]}"


def _timed(path: Path, *options: str) -> tuple[float, float]:
    """Wall and CPU seconds of a whole run."""
    with scratch() as folder:
        run = hemicycle("run", path, "--out", folder / "archive", *_MODELS, *_workers(), *options)
    return run.seconds, run.cpu_seconds


def _workers() -> tuple[str, str]:
    return "--workers", os.environ.get("HEMICYCLE_BENCH_WORKERS", "2")
