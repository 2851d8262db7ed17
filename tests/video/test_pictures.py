"""Awkwardly stored pictures give the clean file's frames, shots and faces."""

import numpy as np
import pytest

from hemicycle.media.probe import probe
from hemicycle.media.video import frames
from hemicycle.video.speaking import from_motion
from tests.media.building import COPY, convert
from tests.video.filming import X264, tracked

pytestmark = pytest.mark.slow
CUTS = [2.28, 6.8]
MPEG2 = {"vcodec": "mpeg2video", "q:v": 4, "bf": 2, "g": 12}
STORED = {
    "variable-rate.mkv": X264 | {"vf": r"select=lt(t\,4)+not(mod(n\,2))", "fps_mode": "vfr"},
    "fifty-a-second.mp4": X264 | {"r": 50},
    "interlaced.ts": MPEG2 | {"vf": "fps=50,interlace", "flags": "+ildct+ilme"},
    "anamorphic.mp4": X264 | {"vf": "scale=360:360,setsar=16/9"},
    "ten-bit.mp4": X264 | {"pix_fmt": "yuv420p10le"},
    "rgb.mov": {"vcodec": "png", "vf": "scale=320:180", "compression_level": 1},
    "all-intra.avi": {"vcodec": "mjpeg", "q:v": 5},
    "open-gop.ts": X264 | {"x264-params": "open-gop=1", "g": 30},
    "intra-refresh.mp4": X264 | {"intra-refresh": 1, "bf": 0},
    "one-keyframe.mp4": X264 | {"g": 1000},
    "keyframes-on-cuts.mp4": X264 | {"sc_threshold": 40},
    "reordered.avi": {"vcodec": "mpeg4", "bf": 2, "q:v": 4},
}


def check(path, excerpt):
    clean = {round(frame.time, 1): frame.colour(90) for frame in frames(probe(str(excerpt)), 0, 9, rate=1)}
    seen = list(frames(probe(str(path)), 0, 9, rate=1))
    assert [frame.time for frame in seen] == pytest.approx(list(clean), abs=0.1)
    for frame, picture in zip(seen, clean.values(), strict=True):
        assert np.abs(frame.colour(90) - picture.astype(float)).mean() < 5
    video = tracked(path)
    assert video.shots.start[1:] == pytest.approx(CUTS, abs=0.1)
    assert video.tracks.shot.tolist() == [0, 1, 2]
    odds = np.bincount(video.lips_track, video.lips.seconds * from_motion(video.lips.motion, video.lips.stir))
    assert (odds > 0).tolist() == [True, False, True]


@pytest.mark.parametrize("name", STORED)
def test_stored_otherwise(name, excerpt, tmp_path):
    check(convert(excerpt, tmp_path / name, **STORED[name]), excerpt)


@pytest.mark.parametrize(
    ("turn", "degrees"), [("transpose=clock", 90), ("transpose=cclock", 270), ("hflip,vflip", 180)]
)
def test_rotated(turn, degrees, excerpt, tmp_path):
    turned = convert(excerpt, tmp_path / "turned.mp4", vf=turn, **X264)
    check(convert(turned, tmp_path / "upright.mp4", {"display_rotation": degrees}, **COPY), excerpt)


def test_resolution_changes_midway(excerpt, tmp_path):
    coding = X264 | {"bf": 0}
    first = convert(excerpt, tmp_path / "1.ts", t=4, **coding)
    second = convert(excerpt, tmp_path / "2.ts", {"ss": 4}, vf="scale=426:240", output_ts_offset=4, **coding)
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    check(tmp_path / "both.ts", excerpt)


def test_damage_shifts_nothing(excerpt, tmp_path):
    path = convert(excerpt, tmp_path / "damaged.mp4", bsf=r"noise=amount=if(between(n\,95\,125)\,20\,0)", **COPY)
    cuts = tracked(path).shots.start
    assert cuts[(cuts > 0) & ((cuts < 3.5) | (cuts > 6.2))] == pytest.approx(CUTS, abs=0.1)


def test_a_last_frame_that_is_a_keyframe_ends_the_pass(excerpt, tmp_path):
    path = convert(excerpt, tmp_path / "blank.mp4", vf="drawbox=t=fill", vframes=101, **X264)
    assert tracked(path).shots.seconds == pytest.approx([4.04], abs=0.05)


def test_frames_at_a_rate_do_not_depend_on_chunks(excerpt):
    recording = probe(str(excerpt))
    parts = [frame.time for start in (0, 3, 6) for frame in frames(recording, start, start + 3, rate=0.7)]
    assert parts == [frame.time for frame in frames(recording, 0, 9, rate=0.7)]
