import ffmpeg
import numpy as np
import pytest

from hemicycle.media import video
from hemicycle.media.probe import probe
from hemicycle.video.cascades import FACING, refind, search
from hemicycle.video.difference import DownscaledFrame
from hemicycle.video.keyframes import KeyframeSkipper
from hemicycle.video.shots import ShotFinder
from tests.media.building import convert, run
from tests.video.filming import X264, tracked

pytestmark = pytest.mark.slow
LARGE = "scale=960:540"  # decoded thriftily


def joined(sample, target, transition, seconds, size):
    """Two of the sample's shots, with the transition's middle at 3.5 s."""
    one, other = (ffmpeg.input(str(sample), ss=start, t=6).video for start in (3, 43))
    both = ffmpeg.filter([one, other], "xfade", transition=transition, duration=seconds, offset=3.5 - seconds / 2)
    run(both.filter("scale", *size).output(str(target), pix_fmt="yuv420p", threads=1, **X264))
    return target


@pytest.mark.parametrize("size", [(640, 360), (960, 540)])
@pytest.mark.parametrize("seconds", [0.3, 1, 2])
def test_a_dissolve_is_one_change_at_its_middle(seconds, size, sample, tmp_path):
    found = tracked(joined(sample, tmp_path / "dissolve.mp4", "fade", seconds, size))
    assert found.shots.start[1:] == pytest.approx([3.5], abs=0.25)
    assert found.tracks.shot.tolist() == [0, 1]


def test_a_fade_through_black_parts_two_shots(sample, tmp_path):
    found = tracked(joined(sample, tmp_path / "fade.mp4", "fadeblack", 1, (640, 360)))
    assert 2 <= len(found.shots) <= 3
    assert np.abs(found.shots.start[1:] - 3.5).max() < 0.6


@pytest.mark.parametrize(
    "effect",
    [
        r"eq=brightness=0.4:enable=between(n\,60\,61)",
        r"eq=brightness=0.25*clip(t-2\,0\,1):eval=frame",
        r"scale=960:540,crop=640:360:x=160+160*sin(2*t)",
        r"drawbox=x=40:y=310:w=560:h=36:c=white:t=fill:enable=gt(t\,2.5)",
    ],
    ids=["flash", "lights", "pan", "caption"],
)
def test_what_is_no_cut(effect, sample, tmp_path):
    found = tracked(convert(sample, tmp_path / "one.mp4", {"ss": 43, "t": 6}, an=None, vf=effect, **X264))
    assert (len(found.shots), len(found.tracks)) == (1, 1)


@pytest.mark.parametrize("coding", [{"g": 250}, {"g": 25}, {"g": 25, "sc_threshold": 40}, {"g": 1}], ids=str)
def test_a_cutaway_is_found_between_like_keyframes(coding, sample, tmp_path):
    speaker, other = (ffmpeg.input(str(sample), ss=start, t=7.8).video for start in (43, 11))
    both = speaker.filter("tpad", stop_duration=5, stop_mode="clone").overlay(other, enable="between(t,5.3,6.7)")
    run(both.filter("scale", 960, 540).output(str(tmp_path / "cutaway.mp4"), threads=1, **X264 | coding))
    assert tracked(tmp_path / "cutaway.mp4").shots.start[1:] == pytest.approx([5.3, 6.7], abs=0.15)


def test_no_jump_passes_a_cut_that_the_decoder_has_yet_to_show(sample, tmp_path):
    speaker, other = (ffmpeg.input(str(sample), ss=start, t=2.4).video.filter("loop", -1, 1) for start in (43, 11))
    both = speaker.overlay(other, enable="gt(t,0.58)*lt(t,2)")
    run(both.output(str(tmp_path / "cutaway.mp4"), t=2.4, threads=1, **X264))
    for last in (0.48, 0.52, 0.56):
        with video.opened_video(probe(str(tmp_path / "cutaway.mp4")), 0) as reader:
            while (frame := reader.step()).time < last - 0.01:
                pass
            assert not KeyframeSkipper(reader, ShotFinder(0.04)).jump(DownscaledFrame.of(frame), far=False)


def test_most_frames_of_a_quiet_shot_are_never_decoded(sample, tmp_path, monkeypatch):
    path = convert(sample, tmp_path / "wide.mp4", {"t": 2}, an=None, vf=f"{LARGE},loop=14:50", **X264)
    decoded, decode = [], video._decode
    monkeypatch.setattr(video, "_decode", lambda decoder, packet: decoded.append(packet) or decode(decoder, packet))
    assert len(tracked(path).shots) == 1
    assert len(decoded) < 0.15 * 30 * 25


def test_chunks_leave_no_seam(sample, tmp_path):
    path = convert(sample, tmp_path / "late.mp4", {"ss": 0.16, "t": 32}, an=None, **X264)  # a cut falls on 10 s
    whole, chunked = tracked(path), tracked(path, chunk_seconds=10)
    assert chunked.shots.start == pytest.approx(whole.shots.start, abs=0.1)
    assert chunked.shots.start[2] == pytest.approx(10, abs=0.1)
    assert chunked.tracks.shot.tolist() == whole.tracks.shot.tolist()
    assert chunked.tracks.end == pytest.approx(whole.tracks.end, abs=0.1)


@pytest.mark.parametrize("gain", [1, 0.5, 0.25])
def test_dark_faces_are_found_alike(gain, excerpt):
    grey = next(video.frames(probe(str(excerpt)), 0, 1)).grey(360)
    [bright] = search(grey, (FACING,))
    dark = (16 + gain * (grey.clip(16) - 16)).astype(np.uint8)
    [found] = search(dark, (FACING,))
    assert refind(dark, found.box).box == pytest.approx(bright.box, abs=0.15 * bright.box[2])


def test_cuts_are_found_in_a_window_beside_a_slide(excerpt, tmp_path):
    layout = "scale=256:144,pad=640:360:374:108:white,drawbox=20:40:330:280:navy:fill"
    found = tracked(convert(excerpt, tmp_path / "window.mp4", vf=layout, **X264))
    assert found.shots.start[1:] == pytest.approx([2.28, 6.8], abs=0.1)


def test_a_volley_of_flashes_neither_makes_a_cut_nor_moves_one(excerpt, tmp_path):
    volley = r"eq=brightness=0.35:enable=between(t\,1.5\,4)*lt(mod(n\,4)\,2)"
    found = tracked(convert(excerpt, tmp_path / "volley.mp4", vf=volley, **X264))
    assert found.shots.start[1:] == pytest.approx([2.28, 6.8], abs=0.1)


def test_a_tilted_head_is_tracked(sample, tmp_path):
    found = tracked(convert(sample, tmp_path / "tilted.mp4", {"ss": 43, "t": 4}, an=None, vf="rotate=0.45", **X264))
    assert found.tracks.seconds == pytest.approx([4], abs=0.1)
