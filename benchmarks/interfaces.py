"""Every command and Python entry point on a 10 s clip, an hour and 2,000 sessions, each as a multiple of its floor.

All three are made from television footage without labels.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import hemicycle as library
from benchmarks.harness import BENCH, CAMPPLUS, MADE, ROOT, ffmpeg, heading, hemicycle, made, measure, row, scratch

_FOOTAGE = BENCH / "broadcast" / "debate-with-cuts.mp4"
_SESSIONS, _SESSION_SECONDS = 2000, 2
_VOICE = ("--voice-model", CAMPPLUS)
_TEXT_FORMATS = ("rttm", "vtt", "textgrid", "csv", "jsonl")

_READ_TABLES = """
import pathlib, sys, pyarrow.parquet
for file in pathlib.Path(sys.argv[1]).glob("*/*.parquet"):
    pyarrow.parquet.ParquetFile(file).read()
"""
_DECODE = """
import sys, av
for file in sys.argv[2:]:
    with av.open(file) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(**dict.fromkeys(sys.argv[1].split(), 0)):
            pass
"""

Seconds = dict[str, float]
"""Timings by label. The first is the floor of the rest."""


def main() -> None:
    heading("Start-up", "Seconds")
    row("Floor: Python doing nothing", measure(sys.executable, "-c", "").seconds)
    row("`--help`", hemicycle("--help").seconds)

    inputs = {
        "10 s clip": _clip(),
        "An hour": made("footage-hour.mp4", "-stream_loop", -1, "-i", _FOOTAGE, "-t", 3600, "-c", "copy"),
        f"{_SESSIONS:,} sessions": _many_sessions(),
    }
    columns = []
    for media in inputs.values():
        with scratch() as folder:
            groups = [group(media, folder) for group in (_processing, _cutting, _reading)]
            columns.append({label: cell for seconds in groups for label, cell in _cells(seconds)})
    heading("Seconds, and times the floor", *inputs)
    for label in columns[0]:
        row(label, *(column.get(label, "") for column in columns))


def _clip() -> Path:
    return made("clip.mp4", "-i", _FOOTAGE, "-t", 10, "-c", "copy")


def _many_sessions() -> Path:
    folder, draft = MADE / "footage-sessions", MADE / ".footage-sessions"
    if not folder.exists():
        draft.mkdir(parents=True, exist_ok=True)
        looped = ("-stream_loop", -1, "-i", _FOOTAGE, "-t", _SESSIONS * _SESSION_SECONDS)
        # A slow drift of hue, or the loop's repeats would count as duplicates.
        coded = (
            "-vf",
            "hue=h=t/400",
            "-preset",
            "veryfast",
            "-force_key_frames",
            f"expr:gte(t,n_forced*{_SESSION_SECONDS})",
        )
        divided = ("-f", "segment", "-segment_time", _SESSION_SECONDS, "-reset_timestamps", 1)
        ffmpeg(*looped, *coded, *divided, draft / "%04d.mp4")
        draft.rename(folder)
    return folder


def _cells(seconds: Seconds) -> Iterator[tuple[str, str]]:
    (name, floor), *rest = seconds.items()
    yield f"**Floor: {name}**", f"**{floor:.3g}**"
    for label, value in rest:
        yield label, f"{value:.3g} ({value / floor:.1f})"


def _processing(media: Path, folder: Path) -> Seconds:
    def run(archive: str, *options: object, command: str = "run") -> float:
        return hemicycle(command, media, "--out", folder / archive, *options).seconds

    seconds = {
        "decoding all of it": _decoding(media, "audio video"),
        "`run`": run("archive", *_VOICE),
        "`run --dry-run`": run("none", "--dry-run"),
        "`run --modality audio`": run("audio", *_VOICE, "--modality", "audio"),
        "`run --voice-model mfcc`": run("mfcc", "--voice-model", "mfcc"),
        "`run --method flsd`": run("flsd", "--method", "flsd"),
        "`run --method reid`": run("reid", "--method", "reid"),
        "`run --engine ray`": run("ray", *_VOICE, "--engine", "ray"),
        "`run --engine dask`": run("dask", *_VOICE, "--engine", "dask"),
    }
    with _ray_cluster(folder / "cluster.json") as address:
        seconds["`submit`"] = run("submitted", *_VOICE, "--address", address, command="submit")

    hemicycle("export", folder / "archive", "--format", "rttm", "--to", folder / "reference")
    (grid := folder / "grid.toml").write_text("[grid]\nprojection = [true, false]\n")
    swept = ("--out", folder / "sweep", "--reference", folder / "reference", *_VOICE)
    seconds["`sweep` of two points"] = hemicycle("sweep", grid, media, *swept).seconds

    seconds["`run()`"] = _timed(lambda: library.run(media, out=folder / "python", voice_model=CAMPPLUS))
    if media.is_file():
        call = f"import hemicycle; hemicycle.diarize({str(media)!r}, voice_model={str(CAMPPLUS)!r})"
        seconds["`diarize()` in a new process"] = measure(sys.executable, "-c", call).seconds
        library.diarize(_clip(), voice_model=CAMPPLUS)
        seconds["`diarize()` again"] = _timed(lambda: library.diarize(media, voice_model=CAMPPLUS))
    return seconds


def _cutting(media: Path, folder: Path) -> Seconds:
    archive = folder / "archive"
    return {
        "decoding its sound": _decoding(media, "audio"),
        "`export --format clips`": hemicycle("export", archive, "--format", "clips", "--to", folder / "clips").seconds,
        "`report`": hemicycle("report", archive).seconds,
    }


def _reading(media: Path, folder: Path) -> Seconds:
    archive = folder / "archive"
    speaker = library.open_archive(archive).speakers.to_pylist()[0]
    commands = {
        "status": [],
        "query": ["SELECT * FROM time_by_person LIMIT 10"],
        **{f"export --format {kind}": ["--to", folder / kind] for kind in _TEXT_FORMATS},
        "score": ["--reference", folder / "reference"],
        "name": ["Member 1", "--session", speaker["session"], "--speaker", speaker["speaker"]],
        "forget": ["--person", "Member 1", "--yes"],
    }
    opening = f"import hemicycle; hemicycle.open_archive({str(archive)!r}).turns"
    seconds = {
        "reading every table": measure(sys.executable, "-c", _READ_TABLES, archive).seconds,
        "`open_archive().turns` in a new process": measure(sys.executable, "-c", opening).seconds,
        "`run`, nothing new": hemicycle("run", media, "--out", archive).seconds,
        "`run --relabel`": hemicycle("run", media, "--out", archive, "--relabel").seconds,
    }
    for command, options in commands.items():
        seconds[f"`{command}`"] = hemicycle(*command.split(), archive, *options).seconds
    return seconds


def _decoding(media: Path, streams: str) -> float:
    files = sorted(media.iterdir()) if media.is_dir() else [media]
    return measure(sys.executable, "-c", _DECODE, streams, *files).seconds


@contextmanager
def _ray_cluster(description: Path) -> Iterator[str]:
    """The dashboard's address, of a head and two one-core nodes on this machine."""
    command = [sys.executable, ROOT / "cluster" / "local.py", "--describe", description]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as cluster:
        try:
            while not (description.exists() and description.stat().st_size):
                if cluster.poll() is not None:
                    raise SystemExit("The Ray cluster did not start")
                time.sleep(0.2)
            started = json.loads(description.read_text())
            with patch.dict(os.environ, RAY_AUTH_TOKEN_PATH=f"{started['folder']}/token"):
                yield started["dashboard"]
        finally:
            cluster.terminate()


def _timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


if __name__ == "__main__":
    main()
