"""Corpora for training. Their libraries are heavy, so the manifests are held to the fields that their loaders read."""

import gzip
import json
from datetime import date

import numpy as np
import pytest
import soundfile

from hemicycle.core.floor import speakers_of_words
from hemicycle.core.intervals import as_rows, common, seconds
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Rows
from hemicycle.exports.manifests import CORPORA, Clip
from hemicycle.exports.utterances import ClipLimits, cut_at_pauses, solos
from tests.made_up import command
from tests.simulated import random_turns
from tests.spoken import SAID, build_spoken


@pytest.fixture(scope="module")
def spoken(tmp_path_factory, sample):
    return build_spoken(tmp_path_factory.mktemp("corpus") / "archive", sample)


def exported(archive, folder, kind, manifest, *options):
    command("export", archive, "--format", kind, "--to", folder, "--label", "person", *options)
    data = (folder / manifest).read_bytes()
    return [json.loads(line) for line in (gzip.decompress(data) if manifest.endswith(".gz") else data).splitlines()]


def test_nemo_gets_clips_without_the_heckle_and_with_their_text(spoken, tmp_path):
    clips = exported(spoken, tmp_path, "nemo", "manifest.json", "--max-seconds", 5)
    assert all(1 <= soundfile.info(clip["audio_filepath"]).duration == clip["duration"] <= 5 for clip in clips)
    assert not common([(clip["session_start"], clip["session_end"]) for clip in clips], [(20, 21)])
    assert " ".join(clip["text"] for clip in clips if clip["label"] == "Member 1") == SAID["first"][0][2]
    assert sum(clip["duration"] for clip in clips) > 0.9 * 33


def test_lhotse_gets_cuts_whose_sound_has_the_stated_length(spoken, tmp_path):
    cuts = exported(spoken, tmp_path, "lhotse", "cuts.jsonl.gz")
    for cut in cuts:
        [source], [supervision] = cut["recording"]["sources"], cut["supervisions"]
        assert soundfile.info(source["source"]).frames == cut["recording"]["num_samples"]
        assert (supervision["recording_id"], supervision["duration"]) == (cut["recording"]["id"], cut["duration"])
        assert supervision.keys() == {
            "id",
            "recording_id",
            "start",
            "duration",
            "channel",
            "text",
            "language",
            "speaker",
            "custom",
        }
    assert len({cut["id"] for cut in cuts}) == len(cuts) == 4


def test_audiofolder_lists_exactly_its_files_after_a_stricter_export(spoken, tmp_path):
    exported(spoken, tmp_path, "audiofolder", "metadata.jsonl")
    clips = exported(spoken, tmp_path, "audiofolder", "metadata.jsonl", "--min-confidence", 0.85)
    assert [clip["speaker"] for clip in clips] == ["Member 1", "Person 3"]
    assert sorted(tmp_path.rglob("*.flac")) == [tmp_path / clip["file_name"] for clip in clips]
    assert exported(spoken, tmp_path, "audiofolder", "metadata.jsonl", "--session", "second") == clips
    assert exported(spoken, tmp_path, "audiofolder", "metadata.jsonl", "--min-probability", 0.95) == []


def test_audiofolder_learns_the_type_of_dates_from_its_first_rows():
    def clip(day):
        return Clip("id", "a.flac", 1, "", None, "Speaker 1", None, None, None, "first", day, 0, 1, 1, None)

    [lines] = CORPORA["audiofolder"]([clip(None), clip(date(2024, 1, 31))], None).values()
    assert [json.loads(line)["date"] for line in lines.splitlines()] == ["2024-01-31", None]


def test_a_forgotten_voice_is_in_no_clip(sample, tmp_path):
    archive = build_spoken(tmp_path / "archive", sample, erased=[(2, 9.5), (20, 21)])
    assert {clip["person"] for clip in exported(archive, tmp_path / "out", "nemo", "manifest.json")} == {2, 3}


def test_a_manifest_of_the_users_own_is_not_overwritten(spoken, tmp_path):
    (tmp_path / "metadata.jsonl").write_text("mine")
    command("export", spoken, "--format", "audiofolder", "--to", tmp_path, status=2)
    assert (tmp_path / "metadata.jsonl").read_text() == "mine"


def test_a_long_speech_without_words_is_cut_where_it_is_quiet():
    times = np.arange(0, 50, 0.02)
    clips = cut_at_pauses((0, 50), times, -30.0 * np.isclose(times, 22), as_rows([]), [], ClipLimits())
    assert [span for span, _ in clips] == [(0, 22), (22, 50)]


def test_clips_keep_their_limits_and_hold_one_voice_and_each_word_at_most_once():
    rng = np.random.default_rng(0)
    for _ in range(20):
        turns = Turns.join([random_turns(rng, 10, 3, 300), random_turns(rng, 20, 3, 300)[::7]])
        limits, starts = ClipLimits(rng.uniform(0, 3), rng.uniform(6, 30)), np.arange(0, 300, 0.4)
        words, used = Rows(starts, starts + 0.35), []
        for solo in solos(turns, [], words, speakers_of_words(words, turns), limits):
            times = np.arange(solo.start, solo.end, 0.02)
            own, texts = words[solo.words], ["a"] * len(solo.words)
            for span, rows in cut_at_pauses(solo[:2], times, rng.normal(size=len(times)), own, texts, limits):
                assert limits.min_seconds <= seconds([span]) <= limits.max_seconds
                assert ((turns.start < span[1]) & (turns.end > span[0])).sum() == 1
                used += solo.words[rows].tolist()
        assert len(set(used)) == len(used) > 0.3 * len(words)
