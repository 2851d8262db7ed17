"""A session's file is replaced: by the same recording in other bytes, or by another recording."""

import numpy as np
import pytest
import soundfile

from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.archive.store import FeatureStore
from hemicycle.audio.segments import Segments
from hemicycle.core.intervals import as_rows
from hemicycle.core.progress import Progress
from hemicycle.core.rows import Features, touches
from hemicycle.identity.replacements import agreement
from hemicycle.papers.flsd.method import FlsdMethod
from hemicycle.papers.levels import Levels
from tests.made_up import command

SECONDS = 30


class Impatient(Progress):
    def begin(self, stage, total):
        if stage.startswith("Labelling"):
            raise KeyboardInterrupt
        super().begin(stage, total)


def retag(path, title="Plenary"):
    with soundfile.SoundFile(path, "r+") as file:
        file.title = title
    return path


def delay(path):
    """By one frame of AAC, as a change of container can."""
    samples, rate = soundfile.read(path)
    soundfile.write(path, np.pad(samples, (round(0.023 * rate), 0)), rate)
    return path


@pytest.fixture
def named(run, excerpt, tmp_path):
    def make(seconds=SECONDS, **settings):
        run(path := excerpt(tmp_path / "sitting.wav", 0, seconds), settings=settings or None)
        command("name", tmp_path / "archive", "Member 1", "--session", "sitting", "--speaker", 1)
        command("name", tmp_path / "archive", "Guest", "--session", "sitting", "--from", 20, "--to", 23)
        return path

    return make


@pytest.fixture
def said(tmp_path):
    sql = 'SELECT name, person, start, "end" FROM named_turns WHERE name IS NOT NULL ORDER BY start'
    return lambda: [tuple(row.values()) for row in query(open_archive(tmp_path / "archive"), sql).to_pylist()]


@pytest.mark.parametrize("settings", [{}, {"method": "flsd"}])
def test_names_and_corrections_outlast_retagging_and_remuxing(named, run, said, tmp_path, settings):
    path, before = named(**settings), said()
    assert run(retag(path)).done == ["sitting"]
    assert said() == before
    assert run(delay(path)).done == ["sitting"]
    assert {turn[:2] for turn in said()} == {turn[:2] for turn in before}
    assert [turn[2:] for turn in said() if turn[0] == "Guest"] == [(20, 23)]
    [entry] = open_archive(tmp_path / "archive").catalog
    assert {folder.name for folder in (tmp_path / "archive/private/features").iterdir()} == set(entry.keys.stored)
    assert len(FeatureStore(open_archive(tmp_path / "archive").root).latest_fit().total["voice@1"].mean) == 140


@pytest.mark.parametrize("settings", [{}, {"method": "flsd"}])
@pytest.mark.parametrize("start", [1, 45])
def test_another_recording_of_the_same_length_gets_no_names(named, run, said, excerpt, settings, start, caplog):
    assert run(excerpt(named(**settings), start, SECONDS)).done == ["sitting"]
    assert said() == []
    assert "named afresh" in caplog.text


def test_nor_does_one_that_only_begins_alike(named, run, said, excerpt, tmp_path):
    path, other = named(88), soundfile.read(excerpt(tmp_path / "other.wav", 0, 30))[0]
    samples, rate = soundfile.read(path)
    soundfile.write(path, np.r_[samples[: -len(other)], other], rate)
    run(path)
    assert said() == []


def test_names_outlast_interruptions_and_forgetting_reaches_both_files(named, run, said, tmp_path):
    path, before = named(), said()
    for title in ("First", "Second"):
        with pytest.raises(KeyboardInterrupt):
            run(retag(path, title), progress=Impatient())
    command("forget", tmp_path / "archive", "--person", "Guest")
    chunks = list((tmp_path / "archive/private/features").rglob("*.npz"))
    assert len(chunks) == 2
    for chunk in chunks:
        assert not touches(Features.from_bytes(chunk.read_bytes())[Segments], as_rows([(20, 23)])).any()
    run(path)
    assert said() == [turn for turn in before if turn[0] != "Guest"]


def test_a_few_changes_or_silence_prove_nothing():
    def levels(values):
        start = np.arange(len(values)) / 10
        return Features(Levels(start, start + 0.1, values, values))

    speech = np.random.default_rng(0).normal(size=300)
    assert [agreement(levels(values), levels(values + 1), FlsdMethod()) for values in (speech, speech[:30])] == [1, 0]
    assert [agreement(levels(values), levels(values), FlsdMethod()) for values in (speech[:30], 0 * speech)] == [1, 0]
