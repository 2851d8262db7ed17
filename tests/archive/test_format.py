"""Archives outlast changes to the format, to the columns and to the features.

`format-1.tar.xz` was written by the first release, with mfcc, from the sample's sound. Its speakers were named Chair
(Group A, official id 17), Member 1 (Group B) and Member 2. Then 73 to 76.28 s was given to the chair, and Member 2 and
the session `closed` were forgotten.
"""

import json
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.archive.schemas import FORMAT_VERSION, SCHEMAS
from hemicycle.archive.store import FeatureStore
from hemicycle.audio.voice_models import MfccModel
from tests.made_up import command

SESSION = "2024-03-12"
CHAIR, MEMBER, NOBODY = ("Chair", "Group A"), ("Member 1", "Group B"), (None, None)
TURNS = [
    (1.59, 9.68, *CHAIR), (10, 30, *MEMBER), (30.85, 33.38, *CHAIR), (34.09, 50.44, *NOBODY), (51.2, 52.76, *MEMBER),
    (53.52, 61.17, *NOBODY), (61.83, 64.8, *CHAIR), (65.49, 73, *MEMBER), (73, 76.28, *CHAIR), (76.99, 81.81, *NOBODY),
    (82.59, 87.25, *CHAIR),
]  # fmt: skip


@pytest.fixture
def format_1(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as packed:
        packed.extractall(tmp_path, filter="data")
    return tmp_path / "archive"


def rows(archive, sql):
    return [tuple(row.values()) for row in query(open_archive(archive), sql).to_pylist()]


def named_turns(archive, session=SESSION):
    return rows(
        archive, f"""SELECT start, "end", name, party FROM named_turns WHERE session = '{session}' ORDER BY 1"""
    )


def names_at(archive, *times):
    return [next(name for start, end, name, _ in named_turns(archive) if start < time < end) for time in times]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_format_1_opens_whole_and_reading_changes_nothing(format_1, tmp_path):
    before = contents(format_1)
    assert named_turns(format_1) == TURNS
    assert rows(format_1, "SELECT name, official_id FROM people ORDER BY 1") == [("Chair", "17"), ("Member 1", None)]
    assert all(open_archive(format_1).table(name).schema.equals(schema) for name, schema in SCHEMAS.items())
    assert "Finished: 1 session" in command("status", format_1).output
    command("export", format_1, "--format", "vtt", "--label", "person", "--to", tmp_path / "vtt")
    assert "Member 1" in (tmp_path / f"vtt/{SESSION}.vtt").read_text()
    command("report", format_1, "--to", tmp_path / "report")
    assert contents(format_1) == before


def test_format_1_takes_new_sessions_and_links_them_to_its_people(format_1, run, excerpt, tmp_path):
    summary = run(excerpt(tmp_path / "later.wav", 0, 30), settings={})
    assert (summary.done, summary.failures) == (["later"], [])
    assert named_turns(format_1) == TURNS
    assert [turn[2:] for turn in named_turns(format_1, "later")] == [CHAIR, MEMBER]
    assert json.loads((format_1 / "hemicycle.json").read_text())["format"] == FORMAT_VERSION
    assert run(settings={}).done == []


def test_format_1_keeps_its_decisions_through_a_relabelling(format_1, run, excerpt, tmp_path):
    excerpt(tmp_path / "remuxed.wav", 0, None)
    (tmp_path / "manifest.csv").write_text(f"source,session\nremuxed.wav,{SESSION}\n")
    assert run(tmp_path / "manifest.csv", settings={}, relabel=True).done == [SESSION]
    assert names_at(format_1, 5, 20, 40, 70, 75, 79) == ["Chair", "Member 1", None, "Member 1", "Chair", None]
    assert rows(format_1, "SELECT count(*) FROM people WHERE seconds > 3") == [(2,)]


def test_format_1_takes_new_decisions(format_1):
    command("name", format_1, "Speaker of the House", "--person", "Chair")
    command("forget", format_1, "--person", "Member 1")
    assert names_at(format_1, 5, 20, 40, 75) == ["Speaker of the House", None, None, "Speaker of the House"]
    assert not any(b"Member 1" in data for data in contents(format_1).values())


def test_a_new_column_is_null_in_old_rows_and_reaches_every_file(format_1, monkeypatch):
    command("name", format_1, "--person", "Chair", "--party", "Group C")
    monkeypatch.setitem(SCHEMAS, "turns", SCHEMAS["turns"].append(pa.field("mood", pa.string())))
    assert rows(format_1, "SELECT count(*), count(mood) FROM turns") == [(len(TURNS), 0)]
    command("name", format_1, "Chair", "--session", SESSION, "--from", 20, "--to", 25)
    assert names_at(format_1, 15, 22) == ["Member 1", "Chair"]
    assert all("mood" in pq.read_schema(file).names for file in (format_1 / "turns").iterdir())

    monkeypatch.undo()
    refused = command("name", format_1, "--person", "Chair", "--party", "Group D", status=2)
    assert "newer Hemicycle" in refused.output


@pytest.mark.parametrize("width", [None, 60])
def test_embeddings_of_two_versions_are_never_mixed(format_1, run_here, excerpt, tmp_path, monkeypatch, caplog, width):
    store, embed = FeatureStore(open_archive(format_1).root), MfccModel.embed
    old = store.latest_fit().total["voice@1"].samples
    monkeypatch.setattr(MfccModel, "version", 99)
    monkeypatch.setattr(MfccModel, "embed", lambda *arguments: embed(*arguments)[:, :width])
    summary = run_here(excerpt(tmp_path / "later.wav", 0, 30), settings={})
    assert (summary.done, summary.failures) == (["later"], [])
    assert store.latest_fit().total["voice@1"].samples == old
    assert {name for _, _, name, _ in named_turns(format_1, "later")} == {None}
    assert "--relabel" in caplog.text
