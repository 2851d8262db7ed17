"""The package as a notebook uses it."""

import io
import subprocess
import sys
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
import soundfile
from pyannote.database.util import load_rttm

import hemicycle
from hemicycle.api.settings import SettingKeywords
from hemicycle.api.timeline import timeline_svg
from hemicycle.core.settings import Settings
from hemicycle.errors import BadInput, UsageError

QUICKLY = {"voice_model": "mfcc", "workers": np.int64(1), "speakers": np.int32(2)}


@pytest.fixture(scope="module")
def path(excerpt, tmp_path_factory):
    return excerpt(tmp_path_factory.mktemp("python") / "a sitting.wav", 0, 20)


@pytest.fixture(scope="module")
def found(path):
    return hemicycle.diarize(path, **QUICKLY)


def test_files_and_arrays_give_what_the_path_gives(path, found):
    samples, rate = soundfile.read(path)
    stereo = np.stack([samples, samples]) / 2
    with path.open("rb") as file:
        forms = [
            (file,),
            (samples, rate),
            (soundfile.read(path, dtype="int16"),),
            ({"audio": {"waveform": stereo, "sample_rate": np.int64(rate)}},),
            ((rate, np.round(samples * 32768 + 32768).astype(np.uint16)),),
        ]
        for form in forms:
            turns = hemicycle.diarize(*form, **QUICKLY).turns
            np.testing.assert_allclose([turn[:3] for turn in turns], [turn[:3] for turn in found.turns], atol=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(99),), "needs its sample rate"),
        ((np.zeros(99), 16), "needs its sample rate"),
        ((np.full(99, np.nan), 16_000), "NaN"),
        ((np.zeros((99, 80)), 16_000), "at most 8 channels"),
        ((None,), "Give a path"),
        ((io.StringIO(),), '"rb"'),
        (("a.wav", 16_000), "goes with an array"),
        (("list.csv",), "manifest"),
        ((io.BytesIO(),), "^recording: it is empty"),
    ],
)
def test_what_is_no_recording_is_refused(arguments, message):
    with pytest.raises((UsageError, BadInput), match=message):
        hemicycle.diarize(*arguments, **QUICKLY)


def test_the_results_forms_agree(found, tmp_path):
    frame = found.to_pandas()
    assert (frame.end - frame.start).groupby(frame.speaker).sum().to_dict() == pytest.approx(found.speakers, abs=0.01)
    found.write_rttm(tmp_path / "a.rttm")
    read, made = load_rttm(tmp_path / "a.rttm")["a_sitting"], found.to_annotation()
    assert made.uri == read.uri
    assert dict(read.chart()) == pytest.approx(dict(made.chart()), abs=0.01)
    assert found.embeddings.keys() == found.speakers.keys() == {1, 2}
    assert found.embeddings[1].shape == found.embeddings[2].shape != ()
    assert len(ElementTree.fromstring(found._repr_svg_()).findall("{*}rect")) == 1 + len(found.turns)


def test_a_crowded_timeline_has_one_lane_for_the_rest():
    picture = timeline_svg([(n, n + 1, n) for n in range(100)], {n: n for n in range(100)}, 100)
    assert (picture.count("Speaker "), "Speaker 99" in picture, "81 others" in picture) == (19, True, True)


def test_progress_rises_to_one_in_each_stage(path):
    stages = {}
    hemicycle.diarize(
        path, chunk_seconds=10, progress=lambda stage, done: stages.setdefault(stage, []).append(done), **QUICKLY
    )
    assert stages["Extracting 0:00:20 in 2 chunks"] == [0, 0.5, 1]
    assert all(shares[-1] == 1 for shares in stages.values())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"speakres": 2}, "no setting 'speakres'; did you mean 'speakers'?"),
        ({"num_speakers": 2}, "did you mean 'speakers'?"),
        ({"flsd": {"scoop": "archive"}}, "did you mean 'flsd.scope'?"),
        ({"lip_threshold": 1}, "did you mean 'flsd.lip_threshold'?"),
        ({"speakers": 2.5}, "speakers is 2.5; give a whole number from 1 up to 300, or leave it out"),
        ({"modality": "sound"}, "modality is 'sound'; give one of 'audio', 'both', 'video'"),
        ({"speakers": object}, "give a whole number"),
    ],
)
def test_a_wrong_setting_suggests_the_right_one(settings, message, tmp_path):
    with pytest.raises(UsageError) as raised:
        hemicycle.run("a.wav", out=tmp_path, **settings)
    assert message in str(raised.value)


def test_the_typed_keywords_are_the_settings():
    def compare(keywords, section):
        hints, fields = get_type_hints(keywords), {one.name: one.type for one in msgspec.structs.fields(section)}
        assert hints.keys() == fields.keys(), "api/settings.py and core/settings.py must list the same settings"
        for name, hint in hints.items():
            if is_typeddict(hint):
                compare(hint, fields[name])
            elif get_origin(fields[name]) is Literal:
                assert get_args(hint) == get_args(fields[name])

    compare(SettingKeywords, Settings)


def test_the_package_shows_its_names_without_loading_them():
    program = "import sys, hemicycle; print(*dir(hemicycle), hemicycle.__version__, 'numpy' in sys.modules)"
    *names, version, loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"diarize", "run", "open_archive"} < set(names)
    assert all(hasattr(hemicycle, name) for name in names)
    assert (version[0].isdigit(), loaded) == (True, "False")


def test_an_open_archive_follows_later_runs_and_refuses_unknown_sessions(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "a.wav", 0, 4))
    archive = hemicycle.open_archive(tmp_path / "archive")
    assert len(archive.table("turns", "a"))
    with pytest.raises(UsageError, match="no finished session 'b'"):
        archive.table("turns", ["b"])
    run(excerpt(tmp_path / "b.wav", 9, 4))
    assert len(archive.table("turns", ["b"]))
    assert archive.query("SELECT count(*) AS n FROM sessions")["n"][0].as_py() == archive.status().finished == 2
    assert {"turns", "query"} < set(dir(archive))


def test_words_come_back_and_can_be_searched_and_exported(path, found, run, tmp_path):
    start = found.turns[0].start
    cue = f"00:00:{start + 0.1:06.3f} --> 00:00:{start + 1.5:06.3f}"
    (tmp_path / "a sitting.vtt").write_text(f"WEBVTT\n\n{cue}\nOrder, please.\n")
    words = hemicycle.diarize(path, transcripts=tmp_path, **QUICKLY).to_pandas("words")
    assert (list(words.word), list(words.speaker)) == (["Order,", "please."], [1, 1])

    run(path, transcripts=tmp_path)
    archive = hemicycle.open_archive(tmp_path / "archive")
    [hit] = archive.search("ORDER please", person=archive.speakers["person"].to_numpy()[0])
    assert (hit.session, hit.speaker) == ("a sitting", 1)
    assert archive.export("txt", tmp_path / "texts", sessions="a sitting") == []
    assert "Order, please." in (tmp_path / "texts/a sitting.txt").read_text()
    with pytest.raises(UsageError, match="no format 'doc'; choose one of"):
        archive.export("doc", tmp_path / "texts")
