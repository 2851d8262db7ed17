"""Every command and Python entry point, on a small and a large input, beside its floor.

`python -m benchmarks.interfaces [GROUP...]` times only some of the groups.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.request import urlopen

import psutil

import hemicycle as library
from benchmarks.archives import MODELS, RECENT, SESSIONS, Fixture, fixture
from benchmarks.harness import BENCH, CAMPPLUS, ROOT, Measurement, heading, hemicycle, made, measure, row, scratch
from benchmarks.material import short_sessions

_FOOTAGE = BENCH / "broadcast" / "debate-with-cuts.mp4"
_TEXT_FORMATS = ("rttm", "csv", "jsonl", "txt", "vtt", "srt", "textgrid", "eaf", "tei")
_CLIP_FORMATS = ("clips", "lhotse", "nemo", "audiofolder")
_SHORT_SESSIONS = 100

_READ_TABLES = """
import pathlib, sys, pyarrow.parquet
for file in pathlib.Path(sys.argv[1]).glob("*/*.parquet"):
    pyarrow.parquet.ParquetFile(file).read()
"""
_DECODE = """
import sys, av
for file in sys.argv[2:]:
    with av.open(file) as container:
        kinds = [kind for kind in sys.argv[1].split() if getattr(container.streams, kind)]
        for _ in container.decode(**dict.fromkeys(kinds, 0)):
            pass
"""

Timing = tuple[float, float]
"""Wall seconds, and CPU seconds of all processes."""
Timings = Iterator[tuple[str, Timing | Measurement]]
"""By label. The first is the floor of the rest."""


def start_up(_: object, _folder: Path) -> Timings:
    yield "Python doing nothing", measure(sys.executable, "-c", "")
    yield "`--help`", hemicycle("--help")
    yield "`import hemicycle`", measure(sys.executable, "-c", "import hemicycle")


def reading(given: Fixture, folder: Path) -> Timings:
    archive = given.copy_archive(folder / "archive")
    recent = _only(given.recent)
    yield "reading every public table", measure(sys.executable, "-c", _READ_TABLES, archive)
    yield from _commands(archive, "status", "name", "history", "query 'FROM time_by_person LIMIT 10'", "search w2")
    yield "`publish`", hemicycle("publish", archive, "--to", folder / "public")
    for kind in _TEXT_FORMATS:
        exporting = ("export", archive, "--format", kind, "--to", folder / kind)
        yield f"`export --format {kind}`, of up to {RECENT}", hemicycle(*exporting, *recent)
    yield "`export --format rttm`, of all", hemicycle("export", archive, "--format", "rttm", "--to", folder / "all")
    yield f"`score`, of up to {RECENT}", hemicycle("score", archive, "--reference", given.folder / "reference")
    yield from _reviewing(archive, given.recent[-1])


def editing(given: Fixture, folder: Path) -> Timings:
    archive, session = given.copy_archive(folder / "archive"), given.recent[-1]
    yield "reading every public table", measure(sys.executable, "-c", _READ_TABLES, archive)
    yield "`name` a person", hemicycle("name", archive, "Guest", "--person", 1)
    yield "`name` a stretch", hemicycle("name", archive, "Visitor", "--session", session, "--from", 20, "--to", 25)
    yield from _commands(archive, "undo", "name --merge 1 2")
    sources = {"csv": "names.csv", "list": "list.csv", "record": "records", "clips": "clips", "portraits": "portraits"}
    for option, name in (sources | {"register": "register.csv"}).items():
        fresh = given.copy_archive(folder / option)
        yield f"`name --{option}`", hemicycle("name", fresh, f"--{option}", given.folder / name)
    yield "`name` a person, with a register", hemicycle("name", fresh, "Guest", "--person", 1)
    yield "`forget --person`", hemicycle("forget", archive, "--person", 3, "--yes")
    yield "`forget --session`", hemicycle("forget", archive, "--session", session, "--yes")


def running_again(given: Fixture, folder: Path) -> Timings:
    archive = given.copy_archive(folder / "archive")
    run = ("run", given.folder / "recordings", "--out", archive)
    yield "reading every public table", measure(sys.executable, "-c", _READ_TABLES, archive)
    yield "`run --dry-run`", hemicycle(*run, "--dry-run")
    yield "`run`, with nothing new", hemicycle(*run)
    yield "`run`, with one new clip of 10 s", hemicycle(*run, _clip())
    yield "`run --relabel` of the sample", hemicycle("run", "--out", archive, "--relabel", "--session", "sample")
    yield f"`run --transcripts`, of up to {RECENT}", hemicycle(*run, "--transcripts", given.folder / "transcripts")


def cutting(given: Fixture, folder: Path) -> Timings:
    """Of one session: 90 s, or two hours."""
    archive, session = given.copy_archive(folder / "archive"), given.recent[-1]
    yield "decoding one session's sound", _decoding((given.folder / "recordings").glob(f"{session}.*"), "audio")
    yield "`report`", hemicycle("report", archive, "--session", session)
    for kind in _CLIP_FORMATS if len(given.recent) == 1 else _CLIP_FORMATS[:2]:  # the corpora differ only in manifests
        exporting = ("export", archive, "--format", kind, "--to", folder / kind)
        yield f"`export --format {kind}`", hemicycle(*exporting, "--session", session)


def python(given: Fixture, folder: Path) -> Timings:
    """In one process, with the imports done. The other methods are the same functions as their commands."""
    archive = library.open_archive(given.copy_archive(folder / "archive"))
    calls: dict[str, Callable[[], object]] = {
        "`turns`, which reads one table": lambda: archive.turns,
        "`status()`": archive.status,
        "`query()`": lambda: archive.query("FROM time_by_person LIMIT 10"),
        "`search()`": lambda: archive.search("w2", limit=20),
        "`history()`": archive.history,
        "`name()` and `undo()`": lambda: (archive.name("Guest", person=1), archive.undo()),
        "`export()` of one session": lambda: archive.export("srt", folder / "srt", sessions=given.recent[-1]),
    }
    for label, call in calls.items():
        call()
        yield label, _timed(call)


def processing(media: Path, folder: Path) -> Timings:
    def run(archive: str, *options: object) -> Measurement:
        return hemicycle("run", media, "--out", folder / archive, *options)

    yield "decoding all of it", _decoding(sorted(media.iterdir()) if media.is_dir() else [media], "audio video")
    yield "`run --dry-run`", run("none", "--dry-run")
    yield "`run`", run("archive", *MODELS)
    yield "`run --voice-model mfcc`", run("mfcc", "--voice-model", "mfcc", "--face-model", "builtin")
    if media.is_dir():
        return
    yield "`run --modality audio`", run("audio", *MODELS, "--modality", "audio")
    for method in ("flsd", "reid"):
        yield f"`run --method {method}`", run(method, "--method", method)
    hemicycle("export", folder / "archive", "--format", "rttm", "--to", folder / "reference")
    (grid := folder / "grid.toml").write_text("[grid]\nprojection = [true, false]\n")
    swept = ("--out", folder / "sweep", "--reference", folder / "reference", *MODELS)
    yield "`sweep` of two points", hemicycle("sweep", grid, media, *swept)
    models = {"voice_model": CAMPPLUS, "face_model": CAMPPLUS.parent}
    yield "`run()`", _timed(lambda: library.run(media, out=folder / "python", **models))
    for label in ("`diarize()`", "`diarize()` again"):
        yield label, _timed(lambda: library.diarize(media, **models))


def clusters(media: Path, folder: Path) -> Timings:
    """Go by the wall time, as Ray's own processes are not counted."""

    def run(command: str, archive: str, *options: object) -> Measurement:
        return hemicycle(command, media, "--out", folder / archive, *MODELS, *options)

    yield "`run` on the local pool", run("run", "local")
    for engine in ("ray", "dask"):
        yield f"`run --engine {engine}`", run("run", engine, "--engine", engine)
    with _ray_cluster(folder / "cluster.json") as address:
        yield "`submit`", run("submit", "submitted", "--address", address)


def main(groups: Iterable[str] = ()) -> None:
    archives = {"The 90 s sample": lambda: fixture(0), f"{SESSIONS:,} sessions of 2 h": lambda: fixture(SESSIONS)}
    clip = {"10 s of television": _clip}
    inputs = {
        start_up: {"Start-up": lambda: None},
        **dict.fromkeys((reading, editing, running_again, cutting, python), archives),
        processing: clip | {f"{_SHORT_SESSIONS} sessions of 5 s of sound": lambda: short_sessions(_SHORT_SESSIONS)},
        clusters: clip,
    }
    by_name = {group.__name__: group for group in inputs}
    if unknown := set(groups).difference(by_name):
        raise SystemExit(f"There is no group {unknown.pop()!r}; choose from {', '.join(by_name)}")
    for group in map(by_name.__getitem__, groups or by_name):
        columns = []
        for make in inputs[group].values():
            with scratch() as folder:
                columns.append(dict(_cells(group(make(), folder))))
        title = group.__name__.replace("_", " ").capitalize()
        heading(f"{title}: seconds / CPU seconds (times the floor's CPU)", *inputs[group])
        for label in columns[0]:
            row(label, *(column.get(label, "") for column in columns))


def _cells(timings: Timings) -> Iterator[tuple[str, str]]:
    floor = 0.0
    for label, taken in timings:
        wall, cpu = (taken.seconds, taken.cpu_seconds) if isinstance(taken, Measurement) else taken
        if floor:
            yield label, f"{wall:.2f} / {cpu:.2f} ({cpu / floor:.1f})"
        else:
            floor = max(cpu, 0.01)  # a tick of the clock
            yield f"**Floor: {label}**", f"**{wall:.2f} / {cpu:.2f}**"


def _commands(archive: Path, *lines: str) -> Timings:
    for line in lines:
        command, *options = shlex.split(line)
        yield f"`{line}`", hemicycle(command, archive, *options)


def _only(sessions: Iterable[str]) -> list[str]:
    return [word for session in sessions for word in ("--session", session)]


def _reviewing(archive: Path, session: str) -> Timings:
    command = [sys.executable, "-m", "hemicycle", "review", str(archive), "--no-browser"]
    began, used = time.perf_counter(), 0.0
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().split()[1].removesuffix("index.html")
            pages = {"until its first page": "index.html", "a session": f"sessions/{session}.html"}
            for label, page in (pages | {"the queue": "queue.json"}).items():
                with urlopen(address + page) as answer:
                    answer.read()
                now, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
                yield f"`review`: {label}", (now - began, cpu - used)
                began, used = now, cpu
        finally:
            server.terminate()


def _clip() -> Path:
    return made("clip.mp4", "-i", _FOOTAGE, "-t", 10, "-c", "copy")


def _decoding(files: Iterable[Path], streams: str) -> Measurement:
    return measure(sys.executable, "-c", _DECODE, streams, *files)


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


def _timed(action: Callable[[], object]) -> Timing:
    def cpu_seconds() -> float:
        """With the workers, whether they have ended or not."""
        own = psutil.Process()
        return time.process_time() + sum(own.cpu_times()[2:4]) + sum(sum(one.cpu_times()[:4]) for one in own.children())

    used, began = cpu_seconds(), time.perf_counter()
    action()
    return time.perf_counter() - began, cpu_seconds() - used


if __name__ == "__main__":
    main(sys.argv[1:])
