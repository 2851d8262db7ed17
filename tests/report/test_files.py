"""What the report writes, checked without a browser."""

import json
import re
import shutil

import numpy as np
import pytest
import soundfile

from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.report.voices import clearest_stretches
from tests.made_up import build, command


def data_on(page):
    return json.loads(re.search('id="data">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def clips_on(page):
    return [(card["voice"]["start"], card["voice"]["end"]) for card in data_on(page)["speakers"] if card["voice"]]


def test_each_clip_is_the_middle_of_its_speakers_clearest_stretch(report, sample):
    def loudness(samples):
        return samples[: 5 * 16_000].reshape(-1, 1600).std(axis=1)

    [file] = (report / "voices").iterdir()
    voices, rate = soundfile.read(file)
    for (start, _), source in zip(clips_on(report / "sessions/first.html"), [12.75, 3.25, 34.5], strict=True):
        original = read_sound(probe(str(sample)), source, source + 5)
        assert np.corrcoef(loudness(original), loudness(voices[round(start * rate) :]))[0, 1] > 0.95


def test_a_close_shot_belongs_to_its_speaker_and_a_wide_one_to_nobody(report):
    assert '"shots":[[0.0,10.0,null],[10.0,89.0,2]]' in (report / "sessions/first.html").read_text(encoding="utf-8")


def test_clips_are_cut_once_and_outlast_the_recording(sample, tmp_path):
    media = shutil.copy(sample, tmp_path / "copy.mp4")
    archive = build(tmp_path / "archive", media)
    command("report", archive)
    media.unlink()
    command("report", archive)
    assert len(clips_on(archive / "private/report/sessions/first.html")) == 3

    assert str(media) in command("report", archive, "--to", tmp_path / "new").stderr
    assert "No voice clips" in (tmp_path / "new/sessions/first.html").read_text(encoding="utf-8")


def test_a_forgotten_voice_leaves_a_report_that_is_written_again(report, sample, tmp_path):
    folder = shutil.copytree(report, tmp_path / "report")
    command("report", build(tmp_path / "archive", sample, erased=[(2, 9.5), (20, 21)]), "--to", folder)
    [file] = (folder / "voices").iterdir()
    assert len(clips_on(folder / "sessions/first.html")) == 2
    assert soundfile.info(file).duration == pytest.approx(12, abs=0.3)


def test_pages_that_are_no_longer_shown_are_removed(report, tmp_path):
    folder = shutil.copytree(report, tmp_path / "report")
    command("report", report.parents[1], "--to", folder, "--session", "silent")
    assert [path.name for name in ("sessions", "people", "voices") for path in (folder / name).iterdir()] == [
        "silent.html"
    ]


def test_a_session_that_was_scored_against_silence_has_no_error_rate(sample, tmp_path):
    archive = build(tmp_path / "archive", sample)
    (tmp_path / "first.rttm").touch()
    command("score", archive, "--reference", tmp_path)
    command("report", archive)
    assert data_on(archive / "private/report/sessions/first.html")["der"] is None


def test_someone_elses_pages_are_not_overwritten(report, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "index.html" in command("report", report.parents[1], "--to", tmp_path, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_archive_published_without_its_private_folders_has_a_report(report, tmp_path):
    public = shutil.copytree(report.parents[1], tmp_path / "public", ignore=shutil.ignore_patterns("private", "state"))
    command("report", public, "--to", tmp_path / "report")
    page = (tmp_path / "report/sessions/first.html").read_text(encoding="utf-8")
    assert "Member 1" in page
    assert "data:image" not in page
    assert not (tmp_path / "report/voices").exists()


def test_the_clearest_stretch_is_the_longest_that_a_speaker_has_alone():
    rng = np.random.default_rng(0)
    for _ in range(200):
        spans = {speaker: np.sort(rng.choice(60, 6, replace=False)).reshape(3, 2) for speaker in range(3)}
        talking = np.array([[any(a <= second < b for a, b in own) for second in range(60)] for own in spans.values()])
        turns = [{"speaker": speaker, "start": a, "end": b} for speaker, own in spans.items() for a, b in own]
        for speaker, (start, end) in clearest_stretches(turns).items():
            alone = talking[speaker] & (talking.sum(axis=0) == 1)
            longest = max(map(len, alone.tobytes().split(b"\0")))
            assert talking[speaker, start:end].all()
            assert not longest or (alone[start:end].all() and end - start == longest)


def test_every_page_states_the_selection(report, tmp_path):
    command("report", report.parents[1], "--to", tmp_path, "--since", "2024-02-01")
    pages = list(tmp_path.rglob("*.html"))
    assert {page.parent.name for page in pages} == {tmp_path.name, "people", "sessions"}
    for page in pages:
        assert "only 2 of the archive&#39;s 3 sessions, held from 2024-02-01" in page.read_text(encoding="utf-8")
    assert "counts only" not in (report / "index.html").read_text(encoding="utf-8")
