"""Clocks that jump, sound that starts late, lost data and files that were cut short."""

import numpy as np
import pytest

from hemicycle.errors import BadInput
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from tests.media.building import (
    COPY,
    SECONDS,
    SOUND_ONLY,
    X264,
    assert_frames_in_time,
    assert_in_time,
    convert,
    in_chunks,
    joined,
)

pytestmark = pytest.mark.slow

MPEG2 = {"vcodec": "mpeg2video", "g": 25, "q:v": 2, "acodec": "mp2"}
FAST_MP3 = SOUND_ONLY | {"compression_level": 9}
OPTIONS = {
    "a.mp4": COPY | {"movflags": "+faststart"},
    "fragmented.mp4": COPY | {"movflags": "frag_keyframe+empty_moov+delay_moov"},
    "a.mkv": COPY,
    "a.ts": COPY,
    "a.flv": COPY,
    "a.mpg": MPEG2,
    "a.mxf": MPEG2 | {"acodec": "pcm_s16le", "ar": 48000},
    "a.avi": {"vcodec": "mpeg4", "g": 50, "q:v": 4, "acodec": "mp2"},
    "a.wmv": {"vcodec": "wmv2", "g": 50, "q:v": 4, "acodec": "wmav2"},
    "constant.mp3": FAST_MP3,
    "variable.mp3": FAST_MP3 | {"q:a": 6},
    "a.aac": COPY | SOUND_ONLY,
    "a.opus": SOUND_ONLY | {"compression_level": 0},
    "a.flac": SOUND_ONLY,
    "a.wav": SOUND_ONLY,
}


@pytest.fixture(scope="module")
def altered(clean, tmp_path_factory):
    """The recording that results from a change to the bytes of a whole file."""
    folder = tmp_path_factory.mktemp("whole")

    def alter(name, change):
        whole = folder / name if (folder / name).exists() else convert(clean, folder / name, **OPTIONS[name])
        path = tmp_path_factory.mktemp("altered") / name
        path.write_bytes(change(whole.read_bytes()))
        return probe(str(path))

    return alter


def assert_clean(recording, truth, starts=(1, 19, 41, 64)):
    assert recording.duration == pytest.approx(SECONDS, abs=0.2)
    assert not recording.incomplete
    for seconds in (10, SECONDS):
        assert_in_time(in_chunks(recording, seconds), truth, starts)


@pytest.mark.parametrize("offsets", [(0, 3600), (0, 0), (9000, 10), (0, 75)], ids=str)
@pytest.mark.parametrize(("extension", "options"), [("ts", X264 | {"acodec": "mp2"}), ("mpg", MPEG2)])
def test_timestamps_that_jump(extension, options, offsets, clean, truth, tmp_path):
    path = joined(clean, tmp_path / f"a.{extension}", *(options | {"output_ts_offset": each} for each in offsets))
    recording = probe(str(path))
    assert_clean(recording, truth, (1, 25, 31, 64))
    assert_frames_in_time(recording, (63.3, 0, 32.5, 26, 41.9))


@pytest.mark.parametrize("declared", [True, False])
def test_a_playlist_whose_timestamps_jump(declared, clean, truth, tmp_path):
    lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:4"]
    for number, span in enumerate([{"t": 30}, {"ss": 30}]):
        options = X264 | {"acodec": "mp2", "hls_time": 4, "hls_list_size": 0, "output_ts_offset": 500 * (1 - number)}
        part = convert(clean, tmp_path / f"part{number}-.m3u8", span, **options).read_text().splitlines()
        lines += ["#EXT-X-DISCONTINUITY"] * declared + [line for line in part if not line.startswith("#EXT-X")][1:]
    (tmp_path / "a.m3u8").write_text("\n".join([*lines, "#EXT-X-ENDLIST"]))
    recording = probe(str(tmp_path / "a.m3u8"))
    assert_clean(recording, truth, (1, 25, 31, 64))
    assert_frames_in_time(recording, (63.3, 0, 28.5, 41.9))


def test_a_playlist_whose_header_changes(clean, truth, tmp_path):
    lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:4"]
    for number, (span, form) in enumerate([({"t": 30}, {}), ({"ss": 30}, {"s": "192x64", "ar": 16000, "ac": 2})]):
        options = {"hls_segment_type": "fmp4", "hls_fmp4_init_filename": f"{number}.mp4", "hls_list_size": 0}
        part = convert(clean, tmp_path / f"part{number}-.m3u8", span, **X264 | form | options).read_text()
        lines += ["#EXT-X-DISCONTINUITY", part[part.index("#EXT-X-MAP") : part.index("#EXT-X-ENDLIST")]]
    (tmp_path / "a.m3u8").write_text("\n".join([*lines, "#EXT-X-ENDLIST"]))
    recording = probe(str(tmp_path / "a.m3u8"))
    assert_clean(recording, truth, (1, 25, 31, 64))
    assert_frames_in_time(recording, (63.3, 0, 28.5, 41.9))


@pytest.mark.parametrize("name", ["a.opus", "a.mp3"])
def test_sound_files_laid_end_to_end(name, clean, truth, tmp_path):
    options = SOUND_ONLY | {"compression_level": 0 if name == "a.opus" else 9}
    assert_clean(probe(str(joined(clean, tmp_path / name, options, options))), truth)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv", "a.mpg", "a.m3u8"])
def test_sound_that_starts_after_the_picture(name, clean, truth, tmp_path):
    options = MPEG2 if name == "a.mpg" else {"vcodec": "copy", "aac_coder": "fast"}
    options = options | ({"hls_list_size": 0} if name == "a.m3u8" else {})
    recording = probe(str(convert(clean, tmp_path / name, af="atrim=start=4", **options)))
    assert_clean(recording, truth, (5, 41, 64))
    assert not read_sound(recording, 0, 3.9).any()
    assert_frames_in_time(recording)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv"])
@pytest.mark.parametrize("lost", [0.3, 25])
def test_dropped_sound_shifts_nothing(name, lost, clean, truth, tmp_path):
    dropping = {"bsf:a": rf"noise=drop=between(pts*tb\,30\,{30 + lost})"}
    recording = probe(str(convert(clean, tmp_path / name, **COPY | dropping)))
    assert_clean(recording, truth, (1, 25, 56, 64))
    assert not read_sound(recording, 30.15, 29.9 + lost).any()


@pytest.mark.parametrize("name", ["a.ts", "a.m3u8", "a.mkv", "a.flv"])
def test_sound_that_covers_only_the_middle(name, clean, truth, tmp_path):
    options = COPY | {"bsf:a": r"noise=drop=not(between(pts*tb\,28\,45))"} | {"hls_list_size": 0}
    recording = probe(str(convert(clean, tmp_path / name, **options)))
    assert_clean(recording, truth, (29, 40))
    assert not read_sound(recording, 0, 27.9).any()
    assert not read_sound(recording, 45.1, SECONDS).any()


def test_a_dropout_of_the_whole_signal_keeps_its_length(altered, truth):
    def drop_out(data):
        packet_count = len(data) // 188
        return data[: packet_count * 40 // 100 * 188] + data[packet_count * 55 // 100 * 188 :]

    recording = altered("a.ts", drop_out)
    assert_clean(recording, truth, (1, 19, 44, 64))
    assert_frames_in_time(recording, (63.3, 20.1, 45))


@pytest.mark.parametrize("junk", ["zeros", "noise"])
@pytest.mark.parametrize("name", [name for name in OPTIONS if name not in ("a.mxf", "a.wav")])
def test_a_damaged_stretch_shifts_nothing(name, junk, altered, truth):
    def damage(data):
        start, length = len(data) * 45 // 100, len(data) // 20
        filling = bytes(length) if junk == "zeros" else np.random.default_rng(1).bytes(length)
        return data[:start] + filling + data[start + length :]

    recording = altered(name, damage)
    assert_clean(recording, truth)
    assert np.abs(read_sound(recording, 25, 45)).max() <= 4
    if recording.picture:
        assert_frames_in_time(recording, (63.3, 20.1, 45))


def test_a_long_damaged_stretch_is_not_taken_for_a_jump(altered, truth):
    def damage(data):
        start, length = len(data) * 35 // 100, len(data) * 45 // 100
        return data[:start] + bytes(length) + data[start + length :]

    assert_clean(altered("a.ts", damage), truth, (1, 19, 64))


@pytest.mark.parametrize("name", [name for name in OPTIONS if name != "a.aac"])
def test_a_truncated_download_gives_what_it_holds(name, altered, truth):
    recording = altered(name, lambda data: data[: len(data) * 2 // 3 + 1001])
    assert recording.incomplete
    assert 43 < recording.duration < 50
    samples = in_chunks(recording, 10)
    assert_in_time(samples, truth, (1, 19, int(recording.duration) - 6))
    assert samples[: round((recording.duration - 2) * SAMPLE_RATE)][-100:].any()
    assert not samples[round((recording.duration + 0.7) * SAMPLE_RATE) :].any()
    if recording.picture:
        assert_frames_in_time(recording, (38.3, 0, 20.1))


def test_an_mp4_cut_short_before_its_index(clean, tmp_path):
    (tmp_path / "a.mp4").write_bytes(clean.read_bytes()[:200_000])
    with pytest.raises(BadInput, match="cut short before its index"):
        probe(str(tmp_path / "a.mp4"))


@pytest.mark.parametrize("factor", [0.5, 3])
def test_an_mp3_that_declares_the_wrong_length(factor, altered, truth):
    def misdeclare(data):
        at = data.index(b"Xing") + 8
        return data[:at] + round(int.from_bytes(data[at : at + 4]) * factor).to_bytes(4) + data[at + 4 :]

    assert_clean(altered("variable.mp3", misdeclare), truth)


def test_a_playlist_that_is_still_growing_is_incomplete(clean, tmp_path):
    path = convert(clean, tmp_path / "a.m3u8", hls_list_size=0, hls_flags="omit_endlist", **COPY)
    recording = probe(str(path))
    assert recording.incomplete
    assert recording.duration == pytest.approx(SECONDS, abs=0.1)
