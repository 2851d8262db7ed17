"""An awkward copy of the sample gets the clean file's answer from the whole product."""

from functools import cache

import numpy as np
import pytest

import hemicycle
from hemicycle.core.labelling import Turns
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from tests.media.building import COPY, SOUND_ONLY, convert, joined

pytestmark = pytest.mark.slow
REMUXED, DEGRADED = 0.3, 2.0  # points of DER
QUICK = {"vcodec": "libx264", "preset": "ultrafast", "g": 50, "acodec": "copy"}

REMUXES = {
    "a.ts": {"output_ts_offset": 2**33 / 90_000 - 40},
    "a.mkv": {},
    "fragmented.mp4": {"movflags": "frag_keyframe+empty_moov"},
    "a.m3u8": {"hls_list_size": 0},
}
SOUNDS = {
    "wrong-length.mp3": {"q:a": 6, "write_xing": 0},
    "a.opus": {"b:a": "24k", "compression_level": 3},
    "a.wma": {"ar": 44100},
    "8kHz.wav": {"ar": 8000},
    "96kHz.flac": {"ar": 96000},
    "surround.ac3": {"af": "pan=5.1|FC=c0", "ar": 48000},
    "one-channel.wav": {"af": "pan=stereo|c1=c0"},
    "inverted.wav": {"af": "pan=stereo|c0=c0|c1=-1*c0"},
    "quiet.wav": {"af": "volume=-40dB"},
    "clipped.wav": {"af": "volume=20dB"},
}
PICTURES = {
    "variable-rate.mkv": {"vf": r"select=lt(mod(t\,20)\,10)+not(mod(n\,2))", "fps_mode": "vfr"},
    "interlaced.mpg": {"vcodec": "mpeg2video", "vf": "fps=50,interlace", "flags": "+ildct", "q:v": 5, "acodec": "mp2"},
    "anamorphic.mp4": {"vf": "scale=360:360,setsar=16/9"},
    "10-bit.mp4": {"pix_fmt": "yuv420p10le"},
    "rotated.mp4": {"vf": "transpose=clock"},
    "resized-midway.ts": {},
}


@pytest.fixture(scope="module")
def answer(sample):
    """DER, and the seconds of the turns whose speaker was found on screen."""
    reference = Reference(read_turns(sample.with_suffix(".rttm")))

    @cache
    def of(path, voice_model="mfcc", modality="both"):
        turns = hemicycle.diarize(
            path, voice_model=str(voice_model), modality=modality, chunk_seconds=30, workers=1
        ).turns
        start, end, speaker, confidence, on_screen = map(np.array, zip(*turns, strict=True))
        seen = (end - start)[on_screen.astype(bool)].sum()
        return compare(reference, Turns(start, end, speaker, confidence)).figures()["der"], seen

    return of


@pytest.mark.parametrize("name", REMUXES)
def test_remux(name, sample, answer, tmp_path):
    path = convert(sample, tmp_path / name, **COPY | REMUXES[name])
    assert answer(path)[0] == pytest.approx(answer(sample)[0], abs=REMUXED)


@pytest.mark.parametrize(
    ("name", "voice_model"),
    [(name, "mfcc") for name in SOUNDS] + [(name, "campplus") for name in ("8kHz.wav", "quiet.wav", "clipped.wav")],
)
def test_degraded_sound(name, voice_model, sample, answer, tmp_path, request):
    voice_model = request.getfixturevalue("campplus") if voice_model == "campplus" else voice_model
    path = convert(sample, tmp_path / name, **SOUND_ONLY | SOUNDS[name])
    assert answer(path, voice_model)[0] == pytest.approx(answer(sample, voice_model, "audio")[0], abs=DEGRADED)


@pytest.mark.parametrize("name", PICTURES)
def test_awkward_picture(name, sample, answer, tmp_path):
    if name == "resized-midway.ts":
        path = joined(sample, tmp_path / name, QUICK | {"acodec": "mp2"}, QUICK | {"acodec": "mp2", "s": "480x270"})
    else:
        path = convert(sample, tmp_path / name, **QUICK | PICTURES[name])
    if name == "rotated.mp4":
        path = convert(path, tmp_path / "upright.mp4", {"display_rotation": 90}, **COPY)
    (error, seen), (clean_error, clean_seen) = answer(path), answer(sample)
    assert error == pytest.approx(clean_error, abs=DEGRADED)
    assert seen >= 0.8 * clean_seen > 0
