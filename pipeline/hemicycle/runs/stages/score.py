"""Scoring an archive's sessions, and recording the figures in its `metrics` table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from hemicycle.archive.catalog import SCORE_METRICS
from hemicycle.archive.writer import Writer, table_of
from hemicycle.core.labelling import Turns
from hemicycle.errors import UsageError
from hemicycle.scoring.compare import compare
from hemicycle.scoring.references import read_references
from hemicycle.scoring.tally import Tally


@dataclass(frozen=True)
class Scores:
    sessions: dict[str, Tally]
    without_reference: list[str]
    without_session: list[str]  # references to recordings that the archive has not finished

    @property
    def total(self) -> Tally:
        return sum(self.sessions.values(), Tally())


def score_archive(archive: Writer, chosen: Sequence[str], place: Path, collar: float, bridge: float) -> Scores:
    """Score the chosen sessions against the references at `place`. `collar` and `bridge` are as for `compare`."""
    finished = set(archive.select())
    references = read_references(place, finished)
    scored = [session for session in chosen if session in references]
    if not scored:
        example = f", such as {chosen[0]}.rttm" if chosen else ""
        raise UsageError(f"{place} holds no reference for the sessions of {archive.root}{example}")
    tallies: dict[str, Tally] = {}
    for sessions in archive.catalog.by_part(scored).values():
        rows = archive.table("turns", sessions)
        owner = rows["session"].to_numpy()
        turns = Turns(*(rows[column].to_numpy() for column in ("start", "end", "speaker", "confidence")))
        tallies |= {name: compare(references[name], turns[owner == name], collar, bridge) for name in sessions}
    scores = Scores(
        {session: tallies[session] for session in scored},
        [session for session in chosen if session not in references],
        sorted(references.keys() - finished),
    )
    _record(archive, scores, {"collar": collar, "bridge": bridge})
    return scores


def _record(archive: Writer, scores: Scores, conventions: Mapping[str, float]) -> None:
    """Earlier scores of these sessions are replaced; their other metrics stay."""

    def rows(session: str | None, figures: Mapping[str, float | None]) -> pa.Table:
        return table_of(
            "metrics",
            (
                {"session": session, "metric": metric, "value": None if value is None or math.isnan(value) else value}
                for metric, value in figures.items()
            ),
        )

    figures: dict[str, dict[str, float | None]] = {session: {} for session in scores.sessions}
    for row in archive.table("metrics", scores.sessions).to_pylist():
        figures[row["session"]][row["metric"]] = row["value"]
    for session, tally in scores.sessions.items():
        figures[session] |= {**tally.figures(), **conventions}
    archive.replace_rows("metrics", {session: rows(session, values) for session, values in figures.items()})
    overall = {**scores.total.figures(), **conventions, "scored_sessions": len(scores.sessions)}
    archive.write_part("metrics", SCORE_METRICS, rows(None, overall))
