"""The hemicycle command with faults that strike at exact points, as the SABOTAGE variable says:

journal     a folder that gets a file for each extraction that begins: SESSION@START.PID.TIME
hold        chunks (SESSION@START) that wait until the file `go` is in the journal
crash       a session whose decoding ends in a segmentation fault
kill_after  a task's function, or a table: the driver is killed once that has been done or written
"""

import ctypes
import json
import os
import resource
import signal
import time
from pathlib import Path

from hemicycle.archive.writer import Writer
from hemicycle.cli import main
from hemicycle.engines.base import Engine
from hemicycle.runs.driver import batch
from hemicycle.runs.stages.extract import extract as honest_extract

PLAN = json.loads(os.environ["SABOTAGE"])
honest_map, honest_write_part = Engine.map, Writer.write_part


def extract(models, task):
    """Defined in __main__, so every engine sends it to its workers whole."""
    job, start = task.job, task.chunk.start
    journal, chunk = Path(PLAN["journal"]), f"{job.entry.session}@{start:.0f}"
    (journal / f"{chunk}.{os.getpid()}.{time.time_ns()}").touch()
    while chunk in PLAN.get("hold", ()) and not (journal / "go").exists():
        time.sleep(0.05)
    if job.entry.session == PLAN.get("crash"):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    honest_extract(models, task)


def die_after(step):
    if step == PLAN.get("kill_after"):
        os.kill(os.getpid(), signal.SIGKILL)


def map_and_die(engine, function, *arguments):
    for finished in honest_map(engine, function, *arguments):
        die_after(getattr(function, "func", function).__name__)
        yield finished


def write_and_die(writer, table, part, rows):
    honest_write_part(writer, table, part, rows)
    if len(rows):
        die_after(table)


batch.extract, Engine.map, Writer.write_part = extract, map_and_die, write_and_die
main()
