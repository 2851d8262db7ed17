"""A session's file changes: it grows, shrinks, is retagged, edited or restored, or becomes another recording."""

import os
import shutil

import numpy as np
import pytest
import soundfile

from hemicycle import open_archive
from hemicycle.archive.outline import Outline, fits_turns, same_sound
from hemicycle.archive.queries import query
from hemicycle.archive.store import FeatureStore
from hemicycle.core.intervals import common, seconds, united
from hemicycle.core.progress import Progress
from hemicycle.core.rows import unpack
from hemicycle.core.time_maps import UNCHANGED, carried, chained
from hemicycle.media.recording import SAMPLE_RATE as RATE
from hemicycle.scoring.references import read_turns
from tests.made_up import command
from tests.running import InProcessEngine

pytestmark = pytest.mark.slow
SECONDS = 30
NAMED, GUEST, FORGOTTEN = 5, (20, 23), (12, 17)


class Impatient(Progress):
    def __init__(self, last="Labelling"):
        super().__init__()
        self.last = last

    def begin(self, stage, total):
        if stage.startswith(self.last):
            raise KeyboardInterrupt
        super().begin(stage, total)


def retag(path, title="Plenary"):
    with soundfile.SoundFile(path, "r+") as file:
        file.title = title
    return path


def edit(path, change):
    soundfile.write(path, change(soundfile.read(path)[0]), RATE)
    return path


@pytest.fixture(scope="module")
def sound(excerpt, tmp_path_factory):
    return soundfile.read(excerpt(tmp_path_factory.mktemp("sound") / "all.wav", 0, None), dtype="float32")[0]


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setattr("hemicycle.engines.open_engine", lambda: InProcessEngine(None, 1))
    return tmp_path / "archive"


@pytest.fixture
def decided(run_here, excerpt, tmp_path, archive):
    """A recording with a name, a correction and an erasure."""
    run_here(path := excerpt(tmp_path / "in/sitting.wav", 0, SECONDS))
    command("name", archive, "Member 1", "--session", "sitting", "--at", NAMED)
    for name, (start, end) in (("Guest", GUEST), ("Witness", FORGOTTEN)):
        command("name", archive, name, "--session", "sitting", "--from", start, "--to", end)
    command("forget", archive, "--person", "Witness")
    return path


def time_of(archive, condition):
    rows = query(open_archive(archive), f"FROM named_turns WHERE {condition}").to_pylist()
    return united((row["start"], row["end"]) for row in rows)


def stored_speech(archive):
    chunks = [unpack(chunk.read_bytes()) for chunk in (archive / "private/features").rglob("*.npz")]
    return united(span for one in chunks for span in zip(one["segments.start"], one["segments.end"], strict=True))


def assert_decisions_hold(archive, shift=0):
    opened, erased = open_archive(archive), [tuple(np.add(FORGOTTEN, shift))]
    assert common(time_of(archive, "name = 'Member 1'"), [(NAMED + shift, NAMED + shift + 1)])
    assert time_of(archive, "name = 'Guest'") == [tuple(np.add(GUEST, shift))]
    assert time_of(archive, "person IS NULL") == opened.catalog["sitting"].erasure.heard == erased
    assert stored_speech(archive)
    assert not common(stored_speech(archive), erased)


CHANGES = {
    "retagged": (lambda path, sound: retag(path), 0),
    "remuxed": (lambda path, sound: edit(path, lambda old: np.pad(old, (round(0.023 * RATE), 0))), 0),
    "grown": (lambda path, sound: edit(path, lambda old: sound[: 40 * RATE]), 0),
    "shrunk": (lambda path, sound: edit(path, lambda old: old[: 25 * RATE]), 0),
    "trimmed": (lambda path, sound: edit(path, lambda old: old[2 * RATE :]), -2),
    "moved and retagged": (lambda path, sound: retag(path.rename(path.with_name("renamed.wav"))), 0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_decisions_hold_wherever_the_sound_is_the_same(decided, run_here, sound, archive, change):
    apply, shift = CHANGES[change]
    assert run_here(apply(decided, sound)).done == ["sitting"]
    assert_decisions_hold(archive, shift)


def test_a_half_copy_or_another_recording_gets_no_decisions_and_the_original_gets_them_back(
    decided, run_here, sound, archive, caplog
):
    original = decided.read_bytes()
    decided.write_bytes(original[: len(original) // 3])
    run_here(decided)
    assert time_of(archive, "name = 'Guest' OR person IS NULL") == []
    run_here(edit(decided, lambda _: sound[45 * RATE : (45 + SECONDS) * RATE]))
    assert "named afresh" in caplog.text
    assert time_of(archive, "name = 'Guest' OR person IS NULL") == []
    assert seconds(time_of(archive, "true")) > 0.8 * SECONDS

    decided.write_bytes(original)
    with pytest.raises(KeyboardInterrupt):
        run_here(decided, progress=Impatient())
    run_here(retag(decided))
    assert_decisions_hold(archive)
    assert FeatureStore(open_archive(archive).root).scatter_keys() == {
        open_archive(archive).catalog["sitting"].scatter_key
    }


@pytest.mark.parametrize("interrupted", [None, "Listening", "Extracting"])
def test_a_forgotten_voice_is_erased_in_the_new_part_too(run_here, excerpt, sample, archive, tmp_path, interrupted):
    run_here(path := excerpt(tmp_path / "sitting.wav", 0, 50))
    command("name", archive, "Witness", "--session", "sitting", "--at", 20)
    command("forget", archive, "--person", "Witness")
    excerpt(path, 0, None)
    if interrupted:
        with pytest.raises(KeyboardInterrupt):
            run_here(path, progress=Impatient(interrupted))
        assert not common(stored_speech(archive), [(50, 90)])
    run_here(path, progress=Impatient("Listening") if interrupted == "Extracting" else None)

    turns, opened = read_turns(sample.with_suffix(".rttm")), open_archive(archive)
    others = turns[turns.speaker != turns.speaker[1]]
    others, nobodys = united(zip(others.start, others.end, strict=True)), time_of(archive, "person IS NULL")
    assert seconds(common(nobodys, [(65.5, 76.3)])) > 10
    assert not common(nobodys, others)
    assert seconds(common(time_of(archive, "person IS NOT NULL"), others)) > 0.95 * seconds(others)
    assert opened.catalog["sitting"].erasure.heard == nobodys  # which keeps words and clips out
    assert not common(stored_speech(archive), nobodys)
    [nobody] = [row["speaker"] for row in opened.speakers.to_pylist() if row["person"] is None]
    assert nobody not in opened.table("private/prints")["speaker"].to_pylist()
    assert len(opened.people) == 2


@pytest.mark.parametrize("after_another", [False, True])
def test_forgetting_during_an_interrupted_run_reaches_the_new_part(run_here, excerpt, archive, tmp_path, after_another):
    run_here(path := excerpt(tmp_path / "sitting.wav", 0, 50))
    command("name", archive, "Witness", "--session", "sitting", "--at", 20)
    if after_another:
        command("name", archive, "Guest", "--session", "sitting", "--from", 3, "--to", 4)
        command("forget", archive, "--person", "Guest")
    with pytest.raises(KeyboardInterrupt):
        run_here(excerpt(path, 0, None), progress=Impatient())
    command("forget", archive, "--person", "Witness")
    assert not common(stored_speech(archive), [(66, 76)])
    run_here(path)
    assert seconds(common(time_of(archive, "person IS NULL"), [(65.5, 76.3)])) > 10
    assert not common(stored_speech(archive), [(66, 76)])


def test_a_voice_that_is_only_partly_erased_keeps_its_new_speech(decided, run_here, sound, archive):
    run_here(edit(decided, lambda _: np.r_[sound[: SECONDS * RATE], sound[65 * RATE : 77 * RATE]]))
    assert_decisions_hold(archive)
    shutil.rmtree(archive / "private/features")
    assert run_here(relabel=True, progress=Impatient("Listening")).done == ["sitting"]  # one search is enough


def test_a_sampled_fingerprint_proves_nothing(run_here, sound, archive, tmp_path):
    def mostly_silent(name, start):
        samples = np.zeros(60 * RATE)
        samples[round(4.4 * RATE) : round(7.6 * RATE)] = sound[start * RATE :][: round(3.2 * RATE)]
        soundfile.write(tmp_path / name, samples, RATE)
        return tmp_path / name

    first, second = mostly_silent("a.wav", 12), mostly_silent("b.wav", 36)
    summary = run_here(first, second)
    assert len({entry.file.sampled for entry in open_archive(archive).catalog}) == 1
    assert (sorted(summary.done), summary.duplicates) == (["a", "b"], {})
    os.utime(second, (1, 1))
    assert run_here(first, second, shutil.copy(second, tmp_path / "c.wav")).done == []
    assert run_here(edit(first, np.zeros_like)).done == ["a"]
    assert time_of(archive, "session = 'a'") == []


@pytest.mark.parametrize("run_between", [False, True])
def test_a_forgotten_session_stays_out_when_it_is_moved_and_retagged(run_here, excerpt, archive, tmp_path, run_between):
    run_here(path := excerpt(tmp_path / "in/closed.wav"))
    command("forget", archive, "--session", "closed")
    (tmp_path / "in/old").mkdir()
    path = path.rename(tmp_path / "in/old/other name.wav")
    if run_between:
        run_here(tmp_path / "in")
    excerpt(tmp_path / "in/as long.wav", 40)
    assert run_here(retag(path), tmp_path / "in").done == ["as long"]


@pytest.mark.parametrize("answer", ["same_recording", "new_recording"])
def test_a_session_is_held_back_where_the_sound_cannot_tell(decided, run_here, archive, answer):
    shutil.rmtree(archive / "state/outlines")  # as in format 1
    before = open_archive(archive).turns
    [failure] = run_here(retag(decided)).failures
    assert "--same-recording sitting" in failure.reason
    assert open_archive(archive).turns == before
    assert run_here(decided, **{answer: ("sitting",)}).done == ["sitting"]
    if answer == "same_recording":
        assert_decisions_hold(archive)
    else:
        assert time_of(archive, "name = 'Guest' OR person IS NULL") == []


def test_a_changed_file_that_is_heard_on_another_channel_is_held_back(run_here, sound, archive, tmp_path):
    soundfile.write(path := tmp_path / "sitting.wav", np.c_[sound[: 30 * RATE], sound[45 * RATE : 75 * RATE]], RATE)
    run_here(path, settings={"voice_model": "mfcc", "audio_channel": 0})
    command("forget", archive, "--person", 1)
    [failure] = run_here(retag(path), settings={"audio_channel": 1}).failures
    assert "--same-recording sitting" in failure.reason


def outline(samples):
    return Outline.of(samples.astype(np.float32), (0, len(samples) / RATE))


def test_outlines_tell_where_the_sound_is_the_same(sound):
    def at(start, end):
        return sound[start * RATE : end * RATE]

    old, noise = outline(sound), np.random.default_rng(0).normal(0, 0.002, len(sound))
    assert same_sound(old, outline(0.5 * np.roll(sound, 700) + noise)) == UNCHANGED
    for delay in (0.05, 0.064, 0.15):
        [late] = same_sound(old, outline(np.pad(sound, (round(delay * RATE), 0))))
        assert np.allclose(carried([(1, 88)], [late]), [(1 + delay, 88 + delay)], atol=0.06)
    assert same_sound(outline(at(0, 44)), outline(at(45, 89))) == []
    muted = same_sound(old, outline(np.r_[at(0, 40), 0 * at(40, 45), at(45, 89)]))
    assert np.allclose(muted, [(0, 40, 0), (45, 89, 0)], atol=0.7)
    cut = same_sound(old, outline(np.r_[at(5, 30), at(50, 89)]))
    assert np.allclose(cut, [(5, 30, -5), (50, 89, -25)], atol=1.2)
    assert carried([(10, 12), (40, 42), (60, 61)], cut) == [(5, 7), (35, 36)]
    assert carried([(60, 61)], chained(cut, [(30, 50, 3)])) == [(38, 39)]


def test_without_an_outline_the_turns_can_tell(sound, sample):
    turns = read_turns(sample.with_suffix(".rttm"))
    spans = list(zip(turns.start, turns.end, strict=True))
    assert fits_turns(outline(sound), spans)
    assert not any(fits_turns(outline(np.roll(sound, shift * RATE)), spans) for shift in range(1, 89, 3))
