"""More workers, other engines, and an archive of 2,000 short sessions."""

import shutil
from pathlib import Path

import hemicycle as library
from benchmarks.archives import MODELS
from benchmarks.harness import Measurement, heading, hemicycle, made, row, scratch
from benchmarks.material import SHORT_SECONDS, hour_of_video, short_sessions

_SESSION_COUNTS = (500, 2000)


def main() -> None:
    _engines()
    _many_sessions()


def _run(inputs: Path, archive: Path, *options: object) -> Measurement:
    return hemicycle("run", inputs, "--out", archive, *MODELS, *options)


def _seconds(inputs: Path, engine: str, workers: int, *options: object) -> float:
    with scratch() as folder:
        return _run(inputs, folder / "archive", "--engine", engine, "--workers", workers, *options).seconds


def _engines() -> None:
    hour = hour_of_video()
    # One short chunk for each worker, so that all of them start and load the models.
    clip = made("start-up.mp4", "-i", hour, "-t", 11, "-c", "copy")
    setups = [("local", 2), ("local", 1), ("ray", 2), ("dask", 2)]
    times = {setup: (_seconds(hour, *setup), _seconds(clip, *setup, "--chunk-seconds", 10)) for setup in setups}
    pool, pool_start_up = times["local", 2]
    heading("An hour of 720p", "Workers", "Seconds", "Start-up", "Against two local workers", "Start-up aside")
    for setup, (whole, start_up) in times.items():
        row(*setup, whole, start_up, whole / pool, (whole - start_up) / (pool - pool_start_up))


def _many_sessions() -> None:
    heading(f"Sessions of {SHORT_SECONDS} s", "Seconds", "Per 1,000", "Driver, MB", "Again with nothing new, s")
    clips = sorted(short_sessions(max(_SESSION_COUNTS)).iterdir())
    for count in _SESSION_COUNTS:
        with scratch() as folder:
            (inputs := folder / "inputs").mkdir()
            for clip in clips[:count]:
                shutil.copy(clip, inputs)
            first, again = (_run(inputs, folder / "archive", "--workers", 2) for _ in range(2))
            done = len(library.open_archive(folder / "archive").sessions)
            row(done, first.seconds, 1000 * first.seconds / done, round(first.driver_mb), again.seconds)


if __name__ == "__main__":
    main()
