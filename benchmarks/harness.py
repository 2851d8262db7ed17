"""Running and measuring whole commands, and the material that they run on."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
BENCH = Path(os.environ.get("HEMICYCLE_BENCH", ROOT.parent / "shared" / "bench")).resolve()
CAMPPLUS = BENCH.parent / "models" / "campplus.onnx"
SAMPLE = ROOT / "examples" / "sample" / "sample.mp4"
MADE = Path(os.environ.get("HEMICYCLE_BENCH_CACHE", ROOT / "out" / "benchmarks"))  # inputs that are slow to make

_SAMPLING_SECONDS = 0.25


@dataclass(frozen=True)
class Measurement:
    seconds: float
    driver_mb: float  # peak resident memory of the command's own process
    worker_mb: float  # of its largest child
    total_mb: float  # of all together
    output: str
    cpu_seconds: float  # of all the processes that it waited for, too


def _seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(*command: object) -> Measurement:
    """Wall time from start to exit. Memory is sampled four times a second."""
    with tempfile.TemporaryFile("w+") as output:
        began, used = time.perf_counter(), _seconds_of_children()
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        peaks = [0.0, 0.0, 0.0]
        while True:
            with suppress(psutil.Error):
                own, *children = (p.memory_info().rss / 1e6 for p in [process, *process.children(recursive=True)])
                peaks = list(map(max, peaks, (own, max(children, default=0), own + sum(children))))
            with suppress(psutil.TimeoutExpired):
                status = process.wait(_SAMPLING_SECONDS)
                break
        seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{text}")
    return Measurement(seconds, peaks[0], peaks[1], peaks[2], text, _seconds_of_children() - used)


def hemicycle(*arguments: object) -> Measurement:
    return measure(sys.executable, "-m", "hemicycle", *arguments)


def ffmpeg(*arguments: object) -> Measurement:
    import imageio_ffmpeg

    return measure(imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error", "-y", *arguments)


def made(name: str, *ffmpeg_arguments: object) -> Path:
    """A file in the cache of inputs, encoded on first use."""
    path = MADE / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_stem(".draft")
        ffmpeg(*ffmpeg_arguments, draft)
        draft.rename(path)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hemicycle-bench-") as folder:
        yield Path(folder)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
