"""Exports with text, each read back by another reader than its writer."""

import html
from itertools import pairwise
from xml.etree import ElementTree

import pysubs2
import pytest
from praatio import textgrid
from pympi import Elan

from hemicycle.core.storage import Location
from hemicycle.identity.sources.records.files import RecordFiles
from tests.made_up import AWKWARD, command, turns_of
from tests.simulated import Sitting, write_archive
from tests.spoken import SAID, build_spoken

TEXTS = [text for _, _, text in SAID["first"]]


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    return build_spoken(tmp_path_factory.mktemp("text") / "archive", names={1: "Member 1 --", 2: AWKWARD})


def exported(archive, folder, kind):
    command("export", archive, "--format", kind, "--to", folder, "--label", "person", "--session", "first")
    [file] = folder.iterdir()
    return file


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_subtitles_are_short_in_order_and_hold_every_word(spoken, tmp_path, kind):
    file = exported(spoken, tmp_path, kind)
    cues = pysubs2.load(file)
    assert file.read_text().count("-->") == len(cues)
    lines = [html.unescape(line) for cue in cues for line in cue.plaintext.split("\n")]
    assert all(0 < cue.duration <= 7000 and cue.plaintext.count("\n") < 2 for cue in cues)
    assert all(cue.end <= following.start for cue, following in pairwise(cues))
    if kind == "vtt":
        assert " ".join(lines) == " ".join(TEXTS) and max(map(len, lines)) <= 42
    else:
        assert " ".join(lines).startswith(f"Member 1 --: {TEXTS[0]}") and lines[-1].endswith("anyway.")


def test_plain_text_has_a_paragraph_for_each_speech(spoken, tmp_path):
    assert exported(spoken, tmp_path, "txt").read_text().split("\n\n")[:3] == [
        f"[0:00:02] Member 1 --: {TEXTS[0]}",
        f"[0:00:10] {AWKWARD}: {TEXTS[1]}",
        f"[0:00:34] Person 3: {TEXTS[2]}",
    ]


def test_elan_and_praat_get_tiers_of_words(spoken, tmp_path):
    document = Elan.Eaf(exported(spoken, tmp_path / "elan", "eaf"))
    assert document.get_annotation_data_for_tier(AWKWARD) == [(10500, 30000, TEXTS[1])]
    assert [word for _, _, word in document.get_annotation_data_for_tier("Person 3 (words)")] == TEXTS[2].split()
    grid = textgrid.openTextgrid(str(exported(spoken, tmp_path / "praat", "textgrid")), False)
    assert [entry.label for entry in grid.getTier("Person 3 (words)").entries] == TEXTS[2].split()


def test_tei_has_times_and_reads_back_as_a_record(spoken, tmp_path):
    file = exported(spoken, tmp_path, "tei")
    root = ElementTree.parse(file)
    ids = {f"#{one.get('{http://www.w3.org/XML/1998/namespace}id')}": one for one in root.iter()}
    times = [[int(ids[one.get(edge)].get("interval")) for edge in ("start", "end")] for one in root.iterfind(".//{*}u")]
    assert times == [[2000, 9500], [10500, 30000], [34000, 40000]]
    [(_, record)] = RecordFiles(Location.of(file))
    assert [(one.name, one.text) for one in record.speeches][1:] == [(AWKWARD, TEXTS[1]), ("Person 3", TEXTS[2])]


@pytest.mark.parametrize("kind", ["txt", "srt", "eaf", "tei"])
def test_sessions_without_words_or_speech_are_exported_too(archive, tmp_path, kind):
    command("export", archive, "--format", kind, "--to", tmp_path)
    assert len(list(tmp_path.iterdir())) == 3


def test_ids_that_are_too_long_for_file_names_get_files_of_their_own(tmp_path):
    sittings = [Sitting("é" * 300 + last, turns_of((1, 2, 1, 1)), 3) for last in "ab"]
    write_archive(tmp_path / "archive", sittings, {}, {})
    command("export", tmp_path / "archive", "--format", "rttm", "--to", tmp_path / "out")
    assert sorted(file.read_text().split()[1][-1] for file in (tmp_path / "out").iterdir()) == ["a", "b"]
