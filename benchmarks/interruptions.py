"""The `interruptions` view on audio/, against the same view of the reference's turns.

`python -m benchmarks.interruptions ARCHIVE` measures an archive of audio/ that is already made.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import BENCH, CAMPPLUS, heading, hemicycle, row, scratch
from hemicycle.archive.by_session import Row
from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.words import spans_in
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import coinciding
from hemicycle.scoring.references import read_turns
from tests.simulated import Sitting, write_archive


def true_speakers(archive: Archive, session: str, reference: Turns) -> dict[int, int]:
    """For each person, the reference speaker with whom they share the most time in the session."""
    turns = query(archive, 'SELECT session, start, "end", person FROM named_turns')
    turns = turns.filter(in_sessions(turns, [session]))
    own, other, shared = coinciding(spans_in(turns), reference)
    seconds: Counter[tuple[int, int]] = Counter()
    for person, speaker, time in zip(turns["person"].to_numpy()[own], reference.speaker[other], shared, strict=True):
        seconds[person, speaker + 1] += time
    return dict(pair for pair, _ in reversed(seconds.most_common()))


def coincide(first: Row, second: Row) -> bool:
    return bool(
        first["start"] < second["start"] + second["seconds"] and second["start"] < first["start"] + first["seconds"]
    )


def tally(archive: Archive, session: str, folder: Path) -> Counter[str]:
    reference = read_turns(BENCH / "audio" / f"{session}.rttm")
    sure = Turns(reference.start, reference.end, reference.speaker + 1, np.ones(len(reference)))
    people = {number: number for number in sure.speaker.tolist()}
    write_archive(folder, [Sitting(session, sure, float(sure.end.max()), people)], {}, {})
    real = query(Archive(folder), "FROM interruptions").to_pylist()
    listed = [one for one in query(archive, "FROM interruptions").to_pylist() if one["session"] == session]
    who, counts = true_speakers(archive, session, reference), Counter(real=len(real), listed=len(listed))
    counts["found"] = sum(any(coincide(one, other) for other in listed) for one in real)
    for one in listed:
        same = [other for other in real if coincide(one, other)]
        counts["right"] += any(other["interrupted"] == who.get(one["interrupted"]) for other in same)
        counts["named"] += one["interrupter"] is not None
        counts["rightly named"] += any(other["interrupter"] == who.get(one["interrupter"]) for other in same)
    return counts


def main(made: str | None = None) -> None:
    with scratch() as folder:
        if not made:
            hemicycle("run", BENCH / "audio", "--out", folder / "archive", "--voice-model", CAMPPLUS)
        archive = Archive(made or folder / "archive")
        tallies = {session: tally(archive, session, folder / session) for session in sorted(archive.days())}
    heading(
        "Session",
        "In the reference",
        "Of those, found",
        "Listed",
        "Real, and of the right person",
        "Interrupter given",
        "Rightly",
    )
    for session, counts in (tallies | {"All": sum(tallies.values(), Counter())}).items():
        row(session, *(counts[key] for key in ("real", "found", "listed", "right", "named", "rightly named")))


if __name__ == "__main__":
    main(*sys.argv[1:])
