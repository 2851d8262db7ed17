"""Whole commands on real sound and pictures: the sample, and a second session cut from it."""

import shutil

import numpy as np
import pytest
import soundfile

from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import writing
from hemicycle.core.intervals import common, less, seconds, united
from hemicycle.core.rows import unpack
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.scoring.references import read_turns
from tests.made_up import command
from tests.running import InProcessEngine

pytestmark = pytest.mark.slow
NAME = "Députée Oubliée"


@pytest.fixture(scope="module")
def truth(sample):
    """The chair's turns, and the two members'."""
    turns = read_turns(sample.with_suffix(".rttm"))
    return [united(zip(own.start, own.end, strict=True)) for own in (turns[turns.speaker == n] for n in range(3))]


@pytest.fixture(scope="module")
def write_sound(sample):
    sound = read_sound(probe(str(sample)), 0, 89)

    def write(path, spans):
        path.parent.mkdir(parents=True, exist_ok=True)
        parts = [np.pad(sound[int(a * SAMPLE_RATE) : int(b * SAMPLE_RATE)], 8000) for a, b in spans]
        soundfile.write(path, np.concatenate(parts), SAMPLE_RATE)

    return write


@pytest.fixture(scope="module")
def original(sample, truth, write_sound, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    write_sound(folder / "recordings/again.wav", truth[2] + truth[0] + truth[1])
    shutil.copy(sample, folder / "recordings")
    command("run", folder / "recordings", "--out", folder / "archive", "--voice-model", "mfcc", "--workers", 1)
    return folder


@pytest.fixture
def archive(original, tmp_path):
    return shutil.copytree(original / "archive", tmp_path / "archive")


def run(archive, *arguments):
    return command("run", "--out", archive, "--workers", 1, *arguments)


def time_of(archive, condition, session="sample"):
    rows = query(open_archive(archive), f"FROM named_turns WHERE session = '{session}' AND {condition}").to_pylist()
    return united((row["start"], row["end"]) for row in rows)


def likeness(first, second):
    return seconds(common(first, second)) / seconds(united(first + second))


def contents(archive):
    return {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()}


def name_first_member(archive, truth):
    command("name", archive, NAME, "--session", "sample", "--at", sum(truth[1][0]) / 2)


def test_a_run_links_and_the_next_one_writes_nothing(archive, original):
    assert [row["sessions"] for row in open_archive(archive).people.to_pylist()] == [2, 2, 2]
    before = contents(archive)
    run(archive, original / "recordings")
    assert contents(archive) == before


def test_names_and_corrections_outlast_other_labels(archive, truth):
    name_first_member(archive, truth)
    start = round(truth[2][0][0]) + 2
    command("name", archive, "Guest", "--session", "sample", "--from", start, "--to", start + 3)
    for speakers in (1, 5, "auto"):
        run(archive, "--relabel", "--speakers", speakers)
        assert likeness(time_of(archive, f"name = '{NAME}'"), truth[1]) > 0.8
        assert time_of(archive, "name = 'Guest'") == [(start, start + 3)]


def test_names_outlast_another_voice_model(archive, truth, campplus):
    name_first_member(archive, truth)
    before = open_archive(archive).people.select(["person", "name", "sessions"])
    run(archive, "--reextract", "--voice-model", campplus)
    assert open_archive(archive).people.select(["person", "name", "sessions"]) == before
    assert likeness(time_of(archive, f"name = '{NAME}'"), truth[1]) > 0.9


def test_reference_clips_name_their_owner_and_nobody_else(archive, truth, write_sound, tmp_path):
    write_sound(tmp_path / "clips/Member 2/speech.wav", truth[2][:1])
    (tmp_path / "clips/Member 2/empty.wav").touch()
    output = command("name", archive, "--clips", tmp_path / "clips", status=1).output
    assert "empty.wav" in output
    named = [(row["name"], row["named_by"], row["named_from"]) for row in open_archive(archive).people.to_pylist()]
    assert [row for row in named if row[0]] == [("Member 2", "clips", "clips/Member 2")]
    assert likeness(time_of(archive, "name = 'Member 2'"), truth[2]) > 0.8
    command("forget", archive, "--person", "Member 2")
    assert not (archive / "private/references.npz").exists()


def test_reference_clips_can_be_given_from_python(archive, truth, write_sound, tmp_path):
    write_sound(tmp_path / "clips/Member 2/speech.wav", truth[2][:1])
    result = open_archive(archive).name_from_clips(tmp_path / "clips")
    assert (list(result.found), result.absent, result.failed) == (["Member 2"], [], 0)
    assert likeness(time_of(archive, "name = 'Member 2'"), truth[2]) > 0.8


def test_a_forgotten_person_leaves_turns_and_nothing_else(archive, original, truth):
    name_first_member(archive, truth)
    spoken, everyone = time_of(archive, f"name = '{NAME}'"), open_archive(archive).turns
    others = time_of(archive, "name IS NULL")
    entry = open_archive(archive).catalog["sample"]
    [number] = {
        turn["speaker"]
        for turn in everyone.to_pylist()
        if turn["session"] == "sample" and turn["start"] == spoken[0][0]
    }
    seen = [(t["start"], t["end"]) for t in open_archive(archive).tracks.to_pylist() if t["speaker"] == number]
    stored = [
        unpack(path.read_bytes()) for path in (archive / "private/features" / entry.keys.features["speech"]).iterdir()
    ]
    vectors = [
        vector.tobytes()
        for arrays in stored
        for start, end, vector in zip(*(arrays[f"segments.{name}"] for name in ("start", "end", "voice")), strict=True)
        if common([(start, end)], spoken)
    ]
    assert len(vectors) > 5
    derived = {data for path, data in contents(archive).items() if path.parent.name in ("scatters", "projections")}
    samples = FeatureStore(open_archive(archive).root).latest_fit().total["voice@1"].samples
    command("report", archive)

    command("forget", archive, "--person", NAME)

    assert open_archive(archive).turns == everyone
    assert not (archive / "private/report").exists()
    assert "Finished" not in run(archive, original / "recordings").output
    for relabel in (False, True):
        if relabel:
            run(archive, "--relabel")
        opened, files = open_archive(archive), contents(archive)
        assert not derived.intersection(files.values())
        assert not any(trace in data for data in files.values() for trace in [NAME.encode(), *vectors])
        assert FeatureStore(opened.root).latest_fit().total["voice@1"].samples < samples - len(vectors)
        assert [row["name"] for row in opened.people.to_pylist()] == [None, None]
        nobody = {(row["session"], row["speaker"]) for row in opened.speakers.to_pylist() if row["person"] is None}
        assert {session for session, _ in nobody} == {"sample", "again"}
        for table in ("private/prints", "private/thumbnails", "private/points", "tracks"):
            assert nobody.isdisjoint((row["session"], row["speaker"]) for row in opened.table(table).to_pylist())
        for path in (path for key in entry.keys.stored for path in (archive / "private/features" / key).iterdir()):
            arrays = unpack(path.read_bytes())
            for kind in (name.partition(".")[0] for name in arrays if name.endswith(".box")):
                assert not any(a <= start <= b for start in arrays[f"{kind}.start"] for a, b in seen + spoken)
        assert time_of(archive, "person IS NULL") == spoken
        assert likeness(time_of(archive, "person IS NOT NULL"), others) > 0.95
    assert (
        "told to forget"
        in command("name", archive, NAME, "--session", "sample", "--at", spoken[0][0] + 1, status=2).output
    )


def test_a_forgotten_session_stays_out(archive, original):
    command("name", archive, "Guest", "--session", "again", "--from", 1, "--to", 3)
    key = open_archive(archive).catalog["again"].keys.features["speech"]
    command("forget", archive, "--session", "again")
    assert "told to forget" in run(archive, original / "recordings", "--relabel").output
    opened = open_archive(archive)
    for table in ("sessions", "turns", "speakers", "private/prints", "private/points"):
        assert set(opened.read_part(table, "part-00000")["session"].to_pylist()) == {"sample"}
    assert [row["sessions"] for row in opened.people.to_pylist()] == [1, 1, 1]
    assert not (archive / "private/features" / key).exists()
    assert not any(trace in data for data in contents(archive).values() for trace in (b"Guest", b"again.wav"))
    command("forget", archive, "--session", "sample")
    assert not open_archive(archive).people
    assert not FeatureStore(opened.root).latest_fit().total


def test_a_killed_forget_is_finished_by_giving_it_again(archive, truth, killed_at_each_write, monkeypatch):
    monkeypatch.setattr("hemicycle.engines.open_engine", lambda: InProcessEngine(None, 1))
    name_first_member(archive, truth)
    spoken, kills = time_of(archive, f"name = '{NAME}'"), 0
    derived = {data for path, data in contents(archive).items() if path.parent.name in ("scatters", "projections")}
    for _ in killed_at_each_write(archive, lambda: command("forget", archive, "--person", NAME)):
        assert len(open_archive(archive).sessions) == 2
        command("forget", archive, "--person", NAME)
        assert not any(NAME.encode() in data or data in derived for data in contents(archive).values())
        assert [row["name"] for row in open_archive(archive).people.to_pylist()] == [None, None]
        assert len(open_archive(archive).table("private/prints")) == 4
        assert time_of(archive, "person IS NULL") == spoken
        kills += 1
    assert kills > 8


def test_forgetting_reaches_a_session_that_is_between_labels(archive, truth):
    name_first_member(archive, truth)
    spoken = time_of(archive, f"name = '{NAME}'", "again")
    with writing(archive) as opened:
        opened.withdraw(["again"])
    command("forget", archive, "--person", NAME)
    run(archive)
    assert time_of(archive, "person IS NULL", "again") == spoken
    assert len(open_archive(archive).table("private/prints")) == 4


def test_forgetting_between_labels_reaches_the_face_where_they_listen(archive, truth):
    name_first_member(archive, truth)
    between = shutil.copytree(archive, archive.with_name("between"))
    with writing(between) as opened:
        opened.withdraw(["sample"])
    erased = []
    for place in (archive, between):
        command("forget", place, "--person", NAME)
        erased.append(open_archive(place).catalog["sample"].erasure)
    assert erased[0] == erased[1]
    assert less(erased[1].seen, erased[1].heard)


def test_speakers_keep_their_numbers_so_a_file_of_names_stays_right(archive, tmp_path):
    (file := tmp_path / "names.csv").write_text(
        "session,speaker,name\n" + "".join(f"sample,{n},Member {n}\n" for n in (1, 2, 3))
    )
    command("name", archive, "--csv", file)
    before = [time_of(archive, f"speaker = {number}") for number in (1, 2, 3)]
    command("forget", archive, "--person", "Member 1")
    run(archive, "--relabel")
    assert "told to forget" in command("name", archive, "--csv", file).output
    assert all(likeness(time_of(archive, f"speaker = {n}"), spans) > 0.9 for n, spans in enumerate(before, 1))
    assert not any(b"Member 1" in data for data in contents(archive).values())
