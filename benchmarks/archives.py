"""A small and a large archive to time commands on, each with a file for every source of names.

Both begin as a real run on the sample. The large one then gets 2,000 simulated sittings of two hours, with voiceprints
and a speaker list that names everyone. Their recordings are links to one loop of the sample's sound.
"""

import csv
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from benchmarks.harness import CAMPPLUS, MADE, ROOT, SAMPLE, hemicycle, made
from hemicycle import open_archive
from hemicycle.archive.catalog import SESSIONS_PER_PART
from hemicycle.archive.entry import Entry, SourceFile, digest
from hemicycle.archive.writer import Writer, table_of, writing
from hemicycle.identity.linking.stage import link
from hemicycle.media.probe import probe
from hemicycle.media.source import fingerprint, stamp
from hemicycle.runs.stages.job import keyed
from hemicycle.runs.stages.tabulate import described
from tests.population import Population
from tests.simulated import Sitting, random_turns, tables_of

MODELS = ("--voice-model", CAMPPLUS, "--face-model", CAMPPLUS.parent)
SESSIONS, RECENT = 2000, 10  # only the recent ones have words, a record and references
_SECONDS, _TURNS, _SPEAKERS, _PEOPLE = 7200, 300, 30, 700
_WORD_SECONDS, _VOCABULARY = 0.4, 50_000


@dataclass(frozen=True)
class Fixture:
    """A folder with `archive`, `recordings`, and the files that `_write_sources` makes."""

    folder: Path
    recent: Sequence[str]

    def copy_archive(self, to: Path) -> Path:
        """Links serve, as an archive's files are replaced and never changed."""
        return shutil.copytree(self.folder / "archive", to, copy_function=os.link)


def fixture(sessions: int) -> Fixture:
    """The sample and this many simulated sittings. It is made on first use; delete it when the models change."""
    folder = MADE / f"archive-{sessions}"
    made_up = [_session(number) for number in range(sessions)]
    result = Fixture(folder, made_up[-RECENT:] or ["sample"])
    if not (done := folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "recordings").mkdir(parents=True)
        shutil.copy(SAMPLE, folder / "recordings")
        hemicycle("run", folder / "recordings", "--out", folder / "archive", *MODELS, "--workers", 1)
        with writing(folder / "archive") as archive:
            _add_sittings(archive, folder / "recordings", made_up)
            link(archive)
            _add_words(archive, result.recent)
        _write_sources(result)
        done.touch()
    return result


def _session(number: int) -> str:
    return f"sitting-{date(2015, 1, 1) + timedelta(number)}"


def _add_sittings(archive: Writer, recordings: Path, sessions: Sequence[str]) -> None:
    if not sessions:
        return
    loop = made("sample-2h.m4a", "-stream_loop", -1, "-i", SAMPLE, "-vn", "-c", "copy", "-t", _SECONDS)
    recording, samples, method = probe(str(loop)), fingerprint(str(loop)), archive.recipe.method_with({})
    [real, *_] = archive.table("private/prints").to_pylist()
    population, rng = Population(_PEOPLE, len(real["voiceprint"])), np.random.default_rng(0)
    for first in range(0, len(sessions), SESSIONS_PER_PART):
        results = {}
        for session in sessions[first : first + SESSIONS_PER_PART]:
            os.link(loop, source := str(recordings / f"{session}.m4a"))
            file = SourceFile(digest(source), stamp(source), digest(session), sample=samples)
            entry = Entry(session, archive.catalog.next_part(), file, replace(recording, source=source))
            archive.catalog.put(entry := keyed(entry, method, archive.recipe, entry.keys.chunk_seconds))
            sitting = Sitting(session, random_turns(rng, _TURNS, _SPEAKERS, _SECONDS), _SECONDS)
            sitting = population.speaking(sitting, dict(enumerate(rng.choice(_PEOPLE, _SPEAKERS, replace=False), 1)))
            for row in sitting.rows["private/prints"]:
                row["space"] = real["space"]
            tables = tables_of(sitting, entry, {})
            facts = tables["sessions"].to_pylist()[0] | described(entry)
            results[session] = tables | {"sessions": table_of("sessions", [facts])}
        archive.publish(results)
    archive.save_catalog()


def _add_words(archive: Writer, sessions: Sequence[str]) -> None:
    """Drawn by Zipf's law, so that w1 is the commonest."""
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, _VOCABULARY + 1)
    words = {}
    for session in sessions:
        turns = archive.table("turns", [session]).to_pylist()
        starts = np.sort(np.concatenate([np.arange(one["start"], one["end"] - 0.3, _WORD_SECONDS) for one in turns]))
        drawn = [f"w{rank + 1}" for rank in rng.choice(_VOCABULARY, len(starts), p=shares / shares.sum())]
        words[session] = pa.table(
            {"session": [session] * len(starts), "start": starts, "end": starts + 0.3, "word": drawn}
        )
    archive.replace_rows("words", words)


def _write_sources(fixture: Fixture) -> None:
    """Each person is "Member" and their number. The older sessions are named at once, so that the log is large."""
    folder, archive = fixture.folder, open_archive(fixture.folder / "archive")
    named = "'Member ' || person"
    recent = f"session IN {(*fixture.recent, '')}"

    def table(name: str, sql: str) -> Path:
        return _write_csv(folder / name, archive.query(sql).to_pylist())

    table("register.csv", f"SELECT 5000 + person AS id, {named} AS name, 'Group ' || person % 7 AS party FROM people")
    table("names.csv", f"SELECT session, speaker, {named} AS name FROM speakers WHERE {recent}")
    table(
        "list.csv",
        f"SELECT session, {named} AS name, round(start) AS start FROM named_turns WHERE {recent} ORDER BY 1, 3",
    )
    for session in fixture.recent:
        speeches = f"""
            SELECT {named} AS name, string_agg(word, ' ' ORDER BY w.start) AS text
            FROM named_turns t JOIN words w ON w.session = t.session AND w.start >= t.start AND w.start < t."end"
            WHERE t.session = '{session}' GROUP BY t.start, person ORDER BY t.start"""
        table(f"records/{session}.csv", speeches)
    archive.export("rttm", folder / "reference", sessions=fixture.recent)
    archive.export("vtt", folder / "transcripts", sessions=fixture.recent)
    shutil.copytree(ROOT / "examples" / "portraits", folder / "portraits")
    (folder / "clips/Member 1").mkdir(parents=True)
    shutil.copy(made("sample-10s.m4a", "-i", SAMPLE, "-vn", "-c", "copy", "-t", 10), folder / "clips/Member 1")
    if len(fixture.recent) > 1:
        archive.name_from_csv(
            table("older.csv", f"SELECT session, speaker, {named} AS name FROM speakers WHERE NOT {recent}")
        )


def _write_csv(path: Path, rows: Sequence[dict]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path
