"""Names from captions and portraits on the films of `captions.py`, and what reading captions adds to a run."""

import os
import resource
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import BENCH, CAMPPLUS, MADE, heading, hemicycle, measure, row, scratch
from benchmarks.material import broadcast

SEEDS = (3, 4, 5)  # the rules were worked out on seeds 0 to 2
_MODELS = ("--voice-model", CAMPPLUS, "--face-model", CAMPPLUS.parent)


def main() -> None:
    accuracy(SEEDS)
    speed([films(SEEDS[0]), broadcast("720p")])


def accuracy(seeds: Iterable[int]) -> None:
    sources = ("Captions", "Captions, no register, `--accept`", "Portraits")
    heading("Seed", *(f"{source}: right / wrong, %" for source in sources))
    for seed in seeds:
        made = films(seed)
        captioned = (made / "captioned.txt").read_text(encoding="utf-8").split()
        photographed = [path.stem.replace(" ", "_") for path in (made / "portraits").iterdir()]
        with scratch() as folder:
            hemicycle("run", made, "--out", folder / "archive", "--captions", *_MODELS, *_workers())
            row(
                seed,
                _named(folder, made, captioned, "--register", made / "members.csv"),
                _named(folder, made, captioned, "--accept"),
                _named(folder, made, photographed, "--portraits", made / "portraits"),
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
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with scratch() as folder:
        seconds = hemicycle("run", path, "--out", folder / "archive", *_MODELS, *_workers(), *options).seconds
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _workers() -> tuple[str, str]:
    return "--workers", os.environ.get("HEMICYCLE_BENCH_WORKERS", "2")
