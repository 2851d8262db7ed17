"""The `speeches` table, as it follows from the records whose decisions are in force.

Every record's rows are kept with the number of its decision, so that `undo` can take them out and put them back.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from hemicycle.archive.part import Part
from hemicycle.archive.schemas import RECORDED_SPEECHES
from hemicycle.archive.writer import Writer, table_of
from hemicycle.identity.decisions.log import Log

Row = dict[str, Any]


def replaced_by(old: Iterable[Row], new: Sequence[Row]) -> list[Row]:
    """One session's speeches after a record gave `new`. Those that other records gave to other parts of it stay."""
    names, first, last = {row["record"] for row in new}, new[0]["start"], new[-1]["end"]
    kept = (row for row in old if row["record"] not in names and not first < (row["start"] + row["end"]) / 2 < last)
    return sorted([*kept, *new], key=itemgetter("start"))


def save_texts(archive: Writer, number: int, texts: Mapping[str, Sequence[Row]]) -> None:
    """Keep each session's rows for the decision of this number. They count for nothing until that is in the log."""
    for name, sessions in archive.catalog.by_part(texts).items():
        part, tables = Part(archive, name), {}
        for session in sessions:
            earlier = [row for row in part.rows(RECORDED_SPEECHES, session).to_pylist() if row["decision"] < number]
            added = [row | {"decision": number} for row in texts[session]]
            tables[session] = table_of(RECORDED_SPEECHES, earlier + added)
        archive.replace_rows(RECORDED_SPEECHES, tables)


def publish_texts(archive: Writer, log: Log, part: Part, sessions: Iterable[str]) -> None:
    """Bring `speeches` in line with the log, for these sessions of one part."""
    tables = {}
    for session in sessions:
        if recorded := part.rows(RECORDED_SPEECHES, session).sort_by("decision").to_pylist():
            rows: list[Row] = []
            for number, own in groupby(recorded, itemgetter("decision")):
                if _is_in_force(log, number, session):
                    rows = replaced_by(rows, list(own))
            tables[session] = table_of("speeches", rows)
    archive.replace_rows("speeches", tables)


def _is_in_force(log: Log, number: int, session: str) -> bool:
    """A command that was killed leaves rows under a number which another decision then takes."""
    made = log.decisions[number - 1 : number]
    return number not in log.undone and any(one.source == "record" and session in one.recordings for one in made)
