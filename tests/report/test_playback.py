"""The segments in which `hemicycle review` plays a recording."""

import io

import av
import numpy as np
import pytest

from hemicycle.media.audio import read_sound
from hemicycle.media.playback import media_type, segment, segment_count
from hemicycle.media.probe import probe
from tests.media.building import BAR, BITS, FRAME_RATE, convert, make_clean


def decoded(data, kind):
    with av.open(io.BytesIO(data)) as container:
        return [
            frame.to_ndarray(**{"video": {"format": "gray"}}.get(kind, {})) for frame in container.decode(**{kind: 0})
        ]


@pytest.fixture(scope="module")
def numbered(sample, tmp_path_factory):
    """A film whose frames show their own numbers."""
    return make_clean(sample, tmp_path_factory.mktemp("playback") / "clean.mp4")


@pytest.mark.parametrize(
    ("name", "coding"),
    [("a.ts", {"acodec": "mp2", "output_ts_offset": 500}), ("a.mxf", {"acodec": "pcm_s16le", "ar": 48000})],
)
def test_a_segment_holds_the_pictures_and_the_sound_of_its_time(numbered, tmp_path, name, coding):
    recording = probe(str(convert(numbered, tmp_path / name, t=13, vcodec="mpeg2video", q=2, **coding)))
    data = segment(recording, 2)
    shown = [(frame[16, BAR // 2 :: BAR] > 128) @ (1 << np.arange(BITS)) for frame in decoded(data, "video")]
    assert shown == pytest.approx((8 + np.arange(50) / 12.5) * FRAME_RATE, abs=1)
    heard = np.concatenate(decoded(data, "audio"), axis=1)[0] / 32768
    assert heard == pytest.approx(read_sound(recording, 8, 12), abs=1e-4)
    assert segment_count(recording) == 4
    assert len(decoded(segment(recording, 3), "video")) == pytest.approx(13, abs=1)


def test_the_sound_is_that_of_the_track_that_was_analysed(sample, tmp_path):
    silent_first = {"filter_complex": "[0:a]asplit[a][b];[a]volume=0[c];[c]anull;[b]anull", "vn": None, "t": 8}
    path = str(convert(sample, tmp_path / "two.mka", acodec="flac", **silent_first))
    peaks = [np.abs(np.concatenate(decoded(segment(probe(path, track), 1), "audio"), axis=1)).max() for track in (0, 1)]
    assert min(peaks) == 0
    assert max(peaks) > 1000
    assert media_type(probe(path)) == 'audio/mp4; codecs="flac"'
