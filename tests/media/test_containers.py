"""Every container and codec gives the clean file's sound and frames at the clean file's times, however it is cut."""

import msgspec
import numpy as np
import pytest

from hemicycle.media.audio import read_sound, read_stretches
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE, Recording
from tests.media.building import (
    COPY,
    HEIGHT,
    SECONDS,
    SOUND_ONLY,
    WIDTH,
    assert_frames_in_time,
    assert_in_time,
    convert,
    in_chunks,
    piped,
)

pytestmark = pytest.mark.slow

MPEG2 = {"vcodec": "mpeg2video", "g": 12, "bf": 2, "q:v": 4}
HLS = COPY | {"hls_time": 4, "hls_playlist_type": "vod"}
EXACT, CLOSE, ALIKE = 1e-6, 2e-3, 0.1  # the last is for codecs that fill in noise, or whose frames vary in length

# name: (options, the largest difference between the samples of two ways of cutting)
FILMS = {
    "index-last.mp4": (COPY, EXACT),
    "index-first.mp4": (COPY | {"movflags": "+faststart"}, EXACT),
    "fragmented.mp4": (COPY | {"movflags": "frag_keyframe+empty_moov+delay_moov"}, EXACT),
    "fragmented-without-edits.mp4": (COPY | {"movflags": "frag_keyframe+empty_moov"}, EXACT),
    "fragmented-after-a-start.mp4": (COPY | {"movflags": "frag_keyframe"}, EXACT),
    "dash.mp4": (COPY | {"movflags": "dash+global_sidx+delay_moov", "frag_duration": 700_000}, EXACT),
    "far-from-zero.mp4": (COPY | {"output_ts_offset": 5000}, EXACT),
    "a.mov": ({"vcodec": "copy", "acodec": "pcm_s16be"}, EXACT),
    "a.mkv": (COPY, EXACT),
    "far-from-zero.mkv": (COPY | {"output_ts_offset": 5000}, EXACT),
    "a.webm": ({"vcodec": "libvpx", "g": 50, "cpu-used": 8, "acodec": "libopus", "compression_level": 0}, CLOSE),
    "a.flv": (COPY, EXACT),
    "a.ts": (COPY, EXACT),
    "a.m2ts": ({"vcodec": "copy", "acodec": "ac3"}, ALIKE),
    "far-from-zero.ts": (COPY | {"output_ts_offset": 50_000}, EXACT),
    "wrapping.ts": (COPY | {"output_ts_offset": 2**33 / 90_000 - 31}, EXACT),
    "a.mpg": (MPEG2 | {"acodec": "mp2"}, CLOSE),
    "a.vob": (MPEG2 | {"acodec": "ac3", "ar": 48000}, ALIKE),
    "a.wmv": ({"vcodec": "wmv2", "g": 50, "q:v": 4, "acodec": "wmav2"}, None),
    "a.mxf": (MPEG2 | {"ar": 48000}, EXACT),
    "mpeg4.avi": (
        {"vcodec": "mpeg4", "g": 50, "bf": 2, "q:v": 4, "acodec": "libmp3lame", "compression_level": 9},
        CLOSE,
    ),
    "h264.avi": ({"vcodec": "libx264", "g": 50, "preset": "veryfast", "acodec": "pcm_s16le"}, EXACT),
    "ts.m3u8": (HLS, EXACT),
    "wrapping.m3u8": (HLS | {"output_ts_offset": 2**33 / 90_000 - 31}, EXACT),
    "fmp4.m3u8": (HLS | {"hls_segment_type": "fmp4"}, EXACT),
    "ranges.m3u8": (HLS | {"hls_flags": "single_file"}, EXACT),
}
SOUNDS = {
    "constant.mp3": ({"compression_level": 9}, EXACT),
    "variable.mp3": ({"q:a": 6, "compression_level": 9}, EXACT),
    "wrong-length.mp3": ({"q:a": 6, "compression_level": 9, "write_xing": 0}, EXACT),
    "a.aac": (COPY, EXACT),
    "a.m4a": (COPY, EXACT),
    "a.opus": ({"compression_level": 0}, CLOSE),
    "a.ogg": ({"acodec": "libvorbis", "ar": 16000}, EXACT),
    "a.flac": ({}, EXACT),
    "a.wav": ({}, EXACT),
    "8-bit.wav": ({"acodec": "pcm_u8"}, EXACT),
    "24-bit.wav": ({"acodec": "pcm_s24le", "rf64": "always"}, EXACT),
    "a.aiff": ({}, EXACT),
}
UNFINISHED = {  # no declared length, no index
    "a.mkv": COPY | {"f": "matroska"},
    "a.flv": COPY | {"f": "flv"},
    "a.avi": {"vcodec": "mpeg4", "g": 50, "q:v": 4, "acodec": "mp2", "f": "avi"},
    "a.wav": {"f": "wav"},
    "a.flac": {"f": "flac"},
    "a.mka": COPY | SOUND_ONLY | {"f": "matroska"},
}


def check(path, truth, has_picture, difference):
    recording = msgspec.json.decode(msgspec.json.encode(probe(str(path))), type=Recording)
    assert recording.duration == pytest.approx(SECONDS, abs=0.15)
    assert not recording.incomplete
    whole, cut = read_sound(recording, 0, SECONDS), in_chunks(recording, 10)
    assert_in_time(whole, truth)
    assert_in_time(cut, truth)
    assert whole.std() == pytest.approx(truth.std(), rel=0.1)
    if difference:
        assert np.abs(whole - cut)[: -SAMPLE_RATE // 10].max() <= difference
    assert bool(recording.picture) == has_picture
    if has_picture:
        assert (recording.picture.width, recording.picture.height) == (WIDTH, HEIGHT)
        assert_frames_in_time(recording)
    return whole


@pytest.mark.parametrize("name", FILMS)
def test_film(name, clean, truth, tmp_path):
    options, difference = FILMS[name]
    whole = check(convert(clean, tmp_path / name, **options), truth, True, difference)
    if COPY.items() <= options.items():
        assert_in_time(whole, truth, within=0.001)


@pytest.mark.parametrize("name", SOUNDS)
def test_sound_file(name, clean, truth, tmp_path):
    options, difference = SOUNDS[name]
    check(convert(clean, tmp_path / name, **options | SOUND_ONLY), truth, False, difference)


@pytest.mark.parametrize("name", UNFINISHED)
def test_no_declared_length(name, clean, truth, tmp_path):
    path = piped(clean, tmp_path / name, **UNFINISHED[name])
    check(path, truth, path.suffix in (".mkv", ".flv", ".avi"), CLOSE)


def test_any_span_is_a_slice_of_the_whole(clean, truth):
    recording = probe(str(clean))
    margin = 5 * SAMPLE_RATE
    whole = read_sound(recording, -5, SECONDS + 5)
    assert not whole[: margin - SAMPLE_RATE // 10].any()
    assert not whole[-margin + SAMPLE_RATE // 10 :].any()
    assert np.abs(whole[margin:-margin] - truth[: SECONDS * SAMPLE_RATE])[100:-100].max() < 1e-3
    firsts = np.random.default_rng(0).integers(0, len(whole) - margin, 30)
    spans = [((first - margin) / SAMPLE_RATE, (first - margin + 12_345) / SAMPLE_RATE) for first in firsts]
    for first, samples in zip(firsts, read_stretches(recording, spans), strict=True):
        np.testing.assert_allclose(samples, whole[first : first + 12_345], atol=EXACT)


@pytest.mark.parametrize(
    ("name", "duration", "has_sound", "size"),
    [
        ("containers/anamorphic.mpg", 1.48, True, (501, 288)),
        ("containers/cover_art.mp3", 0.86, True, None),
        ("containers/delayed_start.mp4", 0.96, False, (480, 320)),
        ("containers/dv_lpcm8.mov", 0.86, True, (1024, 576)),
        ("containers/flash.flv", 1.83, False, (320, 240)),
        ("containers/jpeg2000.mxf", 1.03, False, (320, 180)),
        ("containers/mpeg2_mp3.ts", 1.0, True, (320, 180)),
        ("containers/multi_audio.mp4", 4.56, True, (768, 576)),
        ("containers/rotated.mov", 1.02, True, (480, 640)),
        ("containers/vc1_wma9.wmv", 1.0, True, (1280, 720)),
        ("broadcast/split-screen-2.avi", 8.04, True, (1280, 720)),
    ],
)
def test_files_from_other_writers(bench, name, duration, has_sound, size):
    recording = probe(str(bench / name))
    assert recording.duration == pytest.approx(duration, abs=0.1)
    assert not recording.incomplete
    assert (recording.picture and (recording.picture.width, recording.picture.height)) == size
    assert bool(recording.sound and read_sound(recording, 0, duration).any()) == has_sound
