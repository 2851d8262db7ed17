"""Files that change between a run's plan and its last chunk."""

import os

import pytest

from hemicycle import open_archive
from hemicycle.errors import TransientError
from hemicycle.media import audio
from hemicycle.media.files import open_file

CHANGED = "it changed while it was being read"


@pytest.fixture
def before_reading(monkeypatch):
    """Has a function called once, just before the first sound is decoded for its features."""

    def arrange(change):
        def first_read(*arguments):
            monkeypatch.setattr(audio, "read_sound", read_sound)
            change()
            return read_sound(*arguments)

        read_sound = audio.read_sound
        monkeypatch.setattr(audio, "read_sound", first_read)

    return arrange


@pytest.mark.parametrize(("start", "seconds"), [(0, 3), (12, 6), (12, 8)], ids=["cut", "replaced", "longer"])
def test_a_changed_file_fails_and_the_next_run_does_it(start, seconds, run_here, excerpt, before_reading, tmp_path):
    file = excerpt(tmp_path / "a.wav", seconds=6)
    before_reading(lambda: excerpt(file, start, seconds))
    [failure] = run_here(file).failures
    archive = open_archive(tmp_path / "archive")
    assert (failure.reason, failure.passing, len(archive.turns)) == (CHANGED, True, 0)
    assert not list(tmp_path.glob("archive/private/features/*/*"))
    assert run_here(file).done == ["a"]
    assert (archive.sessions["duration"].to_pylist(), len(archive.failures)) == ([seconds], 0)


@pytest.mark.parametrize("appended", [0, 32_000], ids=["touched", "grown"])
def test_a_file_that_keeps_its_content_is_labelled(appended, run_here, excerpt, before_reading, tmp_path):
    file = excerpt(tmp_path / "a.wav", seconds=6)
    before_reading(lambda: file.write_bytes(file.read_bytes() + bytes(appended)))
    assert run_here(file).done == ["a"]


def test_a_file_that_is_cut_short_while_open_does_not_just_end(tmp_path):
    (path := tmp_path / "a.wav").write_bytes(bytes(100_000))
    with open_file(str(path)) as file:
        os.truncate(path, 50_000)
        with pytest.raises(TransientError, match=CHANGED):
            file.read(60_000, 100)
