"""What an hour of recording costs: the table in docs/kubernetes.md, and the constants of runs/driver/estimate.py.

It counts CPU seconds, so the machine need not be quiet.
"""

from pathlib import Path

import numpy as np

from benchmarks.archives import MODELS
from benchmarks.harness import BENCH, heading, hemicycle, row, scratch
from benchmarks.material import LONG_SHOTS, broadcast, short_sessions
from hemicycle import open_archive
from hemicycle.media.probe import probe

_SHORT_SESSIONS = 21


def main() -> None:
    clips = sorted(short_sessions(_SHORT_SESSIONS).iterdir())
    sound, small, large = BENCH / "audio" / "debate.opus", LONG_SHOTS, broadcast("720p")
    _run(clips[0])  # compiles the models, which later runs find in a cache
    (start_up, _), (many, _) = _run(clips[0]), _run(*clips)
    rates, peaks = {}, {}
    for path in (sound, small, large):
        used, peaks[path] = _run(path)
        rates[path] = (used - start_up) / probe(str(path)).duration
    heading("For each hour of", "Core-seconds", "Archive, MB", "Largest worker, MB")
    for label, path in {"Sound only": sound, "Video of 360 lines": small, "720p H.264 at 2.5 Mb/s": large}.items():
        row(label, round(3600 * rates[path][0]), 3600 * float(rates[path][1]) / 1e6, round(peaks[path]))

    pixels = {path: _pixels_a_second(path) for path in (small, large)}
    per_pixel = (rates[large][0] - rates[small][0]) / (pixels[large] - pixels[small])
    per_session = (many - start_up) / (len(clips) - 1) - rates[sound] * probe(str(clips[0])).duration
    constants = {
        "_SOUND_CORE_SECONDS": rates[sound][0],
        "_PICTURE_CORE_SECONDS": rates[small][0] - rates[sound][0] - per_pixel * pixels[small],
        "_CORE_SECONDS_PER_PIXEL": per_pixel,
        "_SOUND_BYTES": rates[sound][1],
        "_PICTURE_BYTES": rates[large][1] - rates[sound][1],
        "_STREAM_CORE_SECONDS": per_session[0],
        "_STREAM_BYTES": per_session[1],
        "_START_UP_SECONDS": start_up[0],
    }
    heading("Constant", "Value")
    for name, value in constants.items():
        row(f"`{name}`", f"{value:.3g}")


def _run(*inputs: Path) -> tuple[np.ndarray, float]:
    """The CPU seconds and the bytes of a new archive, less its projections; and the worker's peak in MB."""
    with scratch() as folder:
        run = hemicycle("run", *inputs, "--out", folder, *MODELS, "--workers", 1)
        if len(open_archive(folder).sessions) != len(inputs):
            raise SystemExit(f"Some of {inputs} were taken for copies")
        files = (file for file in folder.rglob("*") if file.is_file() and "projections" not in file.parts)
        return np.array([run.cpu_seconds, sum(file.stat().st_size for file in files)]), run.worker_mb


def _pixels_a_second(path: Path) -> float:
    picture = probe(str(path)).picture
    return picture.width * picture.height * picture.frame_rate


if __name__ == "__main__":
    main()
