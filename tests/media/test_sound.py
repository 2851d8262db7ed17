"""Sample rates, channels and the choice among audio tracks."""

import ffmpeg
import numpy as np
import pytest
import soundfile

from hemicycle.errors import BadInput
from hemicycle.media import mp4
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.media.source import opened
from tests.media.building import (
    SECONDS,
    SOUND_ONLY,
    X264,
    assert_frames_in_time,
    assert_in_time,
    convert,
    in_chunks,
    joined,
    run,
)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 96000])
def test_sample_rate(rate, clean, truth, tmp_path):
    recording = probe(str(convert(clean, tmp_path / "a.wav", ar=rate)))
    cut = in_chunks(recording, 10)
    assert_in_time(cut, truth, within=0, alike=0.9)
    np.testing.assert_allclose(cut, read_sound(recording, 0, SECONDS), atol=1e-6)


@pytest.mark.parametrize(
    ("mix", "gain"),
    [
        ("stereo|c0=c0|c1=c0", 1),
        ("stereo|c0=c0|c1=-1*c0", 1),
        ("stereo|c0=c0|c1=-0.5*c0", 0.75),
        ("stereo|c1=c0", 0.5),
        ("5.1|FC=c0", 0.5),
        ("5.1|FL=c0|FR=-1*c0", 1),
        ("7.1|SR=c0", 0.5),
        ("16c|c11=c0", 0.5),
        ("mono|c0=0.001*c0", 0.001),
    ],
)
@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_f32le"), ("a.wv", "wavpack")], ids=["packed", "planar"])
def test_speech_survives_the_downmix(mix, gain, name, codec, clean, truth, tmp_path):
    path = convert(clean, tmp_path / name, t=8, af=f"pan={mix}", acodec=codec, ar=SAMPLE_RATE, compression_level=0)
    np.testing.assert_allclose(
        read_sound(probe(str(path)), 1, 7) / gain, truth[SAMPLE_RATE : 7 * SAMPLE_RATE], atol=1e-3
    )


def test_a_channel_that_is_inverted_midway(truth, tmp_path):
    left = truth[: 20 * SAMPLE_RATE]
    right = np.where(np.arange(len(left)) < 8 * SAMPLE_RATE, left, -left)
    soundfile.write(tmp_path / "a.wav", np.stack([left, right], axis=1), SAMPLE_RATE, "FLOAT")
    np.testing.assert_allclose(in_chunks(probe(str(tmp_path / "a.wav")), 10, 20), left, atol=1e-6)


def test_two_speakers_on_two_channels_are_both_kept(truth, tmp_path):
    left, right = truth[: 8 * SAMPLE_RATE], truth[30 * SAMPLE_RATE : 38 * SAMPLE_RATE] / 10
    soundfile.write(tmp_path / "a.wav", np.stack([left, right], axis=1), SAMPLE_RATE, "FLOAT")
    np.testing.assert_allclose(read_sound(probe(str(tmp_path / "a.wav")), 0, 8), (left + right) / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aac.ts", X264 | {"aac_coder": "fast"}),
        ("mp2.ts", X264 | {"acodec": "mp2"}),
        ("a.aac", SOUND_ONLY | {"aac_coder": "fast"}),
        ("a.mp3", SOUND_ONLY | {"compression_level": 9, "write_xing": 0, "id3v2_version": 0}),
    ],
)
def test_a_format_that_changes_midway(name, options, clean, truth, tmp_path):
    first, second = {"ar": 48000, "ac": 2}, {"ar": 32000, "ac": 1} | ({} if "vn" in options else {"s": "192x64"})
    recording = probe(str(joined(clean, tmp_path / name, options | first, options | second)))
    assert recording.duration == pytest.approx(SECONDS, abs=0.2)
    for seconds in (10, SECONDS):
        assert_in_time(in_chunks(recording, seconds), truth, (1, 25, 31, 64))
    if recording.picture:
        assert_frames_in_time(recording, (63.3, 0, 32.5))


def pitch_of_track(number):
    return 300 + 100 * number


def with_tracks(path, languages, **options):
    """Each track is a tone of its own."""
    tones = [ffmpeg.input(f"sine={pitch_of_track(n)}:r=16000:d=2", f="lavfi") for n in range(len(languages))]
    tags = {f"metadata:s:a:{number}": f"language={language}" for number, language in enumerate(languages)}
    picture = ffmpeg.input("color=s=64x36:d=2", f="lavfi")
    run(ffmpeg.output(picture, *tones, str(path), **X264 | tags | options))
    return str(path)


def assert_plays_track(recording, number, language):
    assert (recording.sound.track, recording.sound.language) == (number, language)
    assert np.abs(np.fft.rfft(read_sound(recording, 0.5, 1.5))).argmax() == pitch_of_track(number)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_the_floor_is_found_among_thirty_interpreters(name, tmp_path):
    source = with_tracks(tmp_path / name, ["eng", "fra"] + ["deu"] * 20 + ["qaj"] + ["ita"] * 9)
    assert_plays_track(probe(source), 22, "qaj")
    assert_plays_track(probe(source, "FRA"), 1, "fra")
    assert_plays_track(probe(source, 0), 0, "eng")
    assert_plays_track(probe(source, "31"), 31, "ita")


def test_the_tables_of_other_tracks_are_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(mp4, "SMALL_INDEX", 0)
    source = with_tracks(tmp_path / "a.mp4", ["eng", "qaj", "fra"])
    recording = probe(source)
    assert recording.duration == pytest.approx(2, abs=0.1)
    assert_plays_track(recording, 1, "qaj")
    for sound, unpacked in ((recording.sound, [0, 2]), (None, [0])):
        with opened(source, sound) as container:
            assert [stream.index for stream in container.streams if len(stream.index_entries)] == unpacked


@pytest.mark.parametrize(
    ("marks", "chosen"),
    [
        ({}, 0),
        ({0: "0", 1: "default"}, 1),
        ({0: "0", 1: "default", 2: "original"}, 2),
        ({0: "default+visual_impaired", 1: "0", 2: "0"}, 1),
    ],
)
def test_the_original_comes_before_the_default(marks, chosen, tmp_path):
    languages = ["eng", "fre", "ger"]
    source = with_tracks(tmp_path / "a.mkv", languages, **{f"disposition:a:{n}": mark for n, mark in marks.items()})
    assert_plays_track(probe(source), chosen, languages[chosen])


@pytest.mark.parametrize("wanted", [2, -1, "deu"])
def test_a_track_that_is_not_there(wanted, tmp_path):
    with pytest.raises(BadInput, match=r"no audio track .*; its tracks are 0 \(eng\), 1 \(qaj\)"):
        probe(with_tracks(tmp_path / "a.mp4", ["eng", "qaj"]), wanted)


@pytest.mark.parametrize("segments", ["mpegts", "fmp4"])
def test_the_tracks_of_a_master_playlist(segments, tmp_path):
    streams = "v:0,agroup:s a:0,agroup:s,language:eng,default:yes a:1,agroup:s,language:qaj"
    options = {"var_stream_map": streams, "master_pl_name": "master.m3u8", "hls_segment_type": segments}
    with_tracks(tmp_path / "%v-.m3u8", ["eng", "qaj"], **options)
    source = str(tmp_path / "master.m3u8")
    assert probe(source).picture
    assert_plays_track(probe(source), 1, "qaj")
    assert_plays_track(probe(source, "eng"), 0, "eng")
