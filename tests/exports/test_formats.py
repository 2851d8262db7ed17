"""Each format is read back by a library that we did not write."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import webvtt
from praatio import textgrid
from pyannote.database.util import load_rttm

from hemicycle.archive.labels import one_word, person_labels
from hemicycle.exports.tabular import csv_bytes, from_csv_bytes
from tests.made_up import AWKWARD, FIRST, ODD_SESSION, SECOND, command, turns_of
from tests.simulated import Sitting, write_archive


def read_rttm(path):
    found = load_rttm(path).values()
    return [(span.start, span.end, label) for one in found for span, _, label in one.itertracks(yield_label=True)]


def read_vtt(path):
    def seconds(stamp):
        return pd.Timedelta(stamp).total_seconds()

    cues = webvtt.read(path)
    assert [cue.text for cue in cues] == [cue.voice for cue in cues]
    return [(seconds(cue.start), seconds(cue.end), cue.voice) for cue in cues]


def read_textgrid(path):
    return sorted(tuple(entry) for tier in textgrid.openTextgrid(str(path), False).tiers for entry in tier.entries)


def rows_of(frame):
    return [(row.start, row.end, row.label) for row in frame.itertuples()]


READERS = {
    "rttm": ("rttm", read_rttm),
    "vtt": ("vtt", read_vtt),
    "textgrid": ("TextGrid", read_textgrid),
    "csv": ("csv", lambda path: rows_of(pd.read_csv(path))),
    "jsonl": ("jsonl", lambda path: rows_of(pd.read_json(path, lines=True, precise_float=True))),
}


def exported(archive, folder, kind, session, *options):
    command("export", archive, "--format", kind, "--to", folder, *options)
    extension, read = READERS[kind]
    return read(folder / f"{session}.{extension}")


@pytest.mark.parametrize("kind", READERS)
def test_times_and_people_read_back_the_same_in_every_session(archive, tmp_path, kind):
    spelt = {"rttm": one_word, "csv": lambda text: text.replace("=D", "'=D")}.get(kind, str)
    for session, turns, labels in [
        ("first", FIRST, ["Member 1", AWKWARD, "Member 1", "Person 3"]),
        (ODD_SESSION, SECOND, ["Person 3", "Member 1", AWKWARD]),
    ]:
        expected = list(zip(turns.start, turns.end, map(spelt, labels), strict=True))
        assert exported(archive, tmp_path, kind, session, "--label", "person") == expected


@pytest.mark.parametrize("kind", READERS)
def test_a_session_without_speech_gets_a_valid_file(archive, tmp_path, kind):
    assert exported(archive, tmp_path, kind, "silent") == []


def test_labels_are_speaker_numbers_by_default(archive, tmp_path):
    labels = [label for _, _, label in exported(archive, tmp_path, "rttm", ODD_SESSION)]
    assert labels == ["Speaker_1", "Speaker_2", "Speaker_3"]


@pytest.mark.parametrize(
    ("options", "sessions"),
    [
        ([], ["first", "silent", ODD_SESSION]),
        (["--session", "silent", "--session", "first"], ["first", "silent"]),
        (["--since", "2025-01-15"], [ODD_SESSION]),
        (["--until", "2024-03-01"], ["first"]),
    ],
)
def test_sessions_can_be_chosen(archive, tmp_path, options, sessions):
    command("export", archive, "--format", "rttm", "--to", tmp_path, *options)
    assert sorted(path.stem for path in tmp_path.iterdir()) == sessions


def test_an_unknown_session_is_wrong_usage(archive, tmp_path):
    result = command("export", archive, "--format", "rttm", "--to", tmp_path, "--session", "third", status=2)
    assert "'third'" in result.stderr


def test_a_tier_has_no_overlap_when_one_person_is_two_speakers(tmp_path):
    turns = turns_of((1, 6, 1, 1), (2, 3, 2, 1), (5, 8, 2, 1))
    write_archive(tmp_path / "archive", [Sitting("a", turns, 10, {1: 1, 2: 1})], {}, {})
    found = exported(tmp_path / "archive", tmp_path, "textgrid", "a", "--label", "person")
    assert found == [(1, 6, "Person 1"), (6, 8, "Person 1")]


def test_speakers_without_a_person_are_not_taken_for_one(tmp_path):
    write_archive(tmp_path / "archive", [Sitting(name, turns_of((1, 2, 1, 1)), 3) for name in "ab"], {}, {})
    first, second = (exported(tmp_path / "archive", tmp_path, "rttm", name, "--label", "person") for name in "ab")
    assert first[0][2] != second[0][2]


def test_no_two_people_share_a_label():
    rng = np.random.default_rng(0)
    clashing = [None, " ", "A B", "A_B", "A\nB", "A B (1)", "A B (2)", "Person 1", "Person 2", 'A"', "A'"]
    for _ in range(300):
        labels = person_labels(dict(enumerate(rng.choice(clashing, 5))))
        assert len({one_word(label) for label in labels.values()}) == 5


def test_any_text_survives_csv_and_none_is_a_formula():
    rng = np.random.default_rng(0)
    rows = pa.table({"text": ["".join(rng.choice(list("=+-@'\",\n\té "), rng.integers(1, 5))) for _ in range(500)]})
    data = csv_bytes(rows)
    assert from_csv_bytes(data, rows.schema) == rows
    assert not pd.read_csv(pa.BufferReader(data))["text"].str.match(r"[=+\-@\t]").any()
