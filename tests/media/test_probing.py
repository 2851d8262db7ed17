"""What is refused, what is merely odd, and how much of a long file is read."""

import os
import shutil
from dataclasses import replace

import ffmpeg
import numpy as np
import pytest
import soundfile

from hemicycle.errors import BadInput, TransientError
from hemicycle.media import files
from hemicycle.media.audio import read_sound
from hemicycle.media.clock import packets
from hemicycle.media.probe import probe
from hemicycle.media.source import opened
from tests.media.building import COPY, HEIGHT, SOUND_ONLY, WIDTH, X264, convert, piped, run

SUBTITLES = b"1\n00:00:01,000 --> 00:00:02,000\nOrder!\n"


@pytest.mark.parametrize(
    "name",
    [
        "sitting: 1.mp4",
        "100% %d %s.MP4",
        'l\'assemblée "à" 議会.mp4',
        "concat:a|b.mp4",
        "-a=b?c#d.mp4",
        "wrong.mp3",
        "bare",
    ],
)
def test_a_name_is_just_a_name(name, clean, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clean, name)
    assert read_sound(probe(name), 1, 2).any()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("minutes.txt", b"The sitting opened at nine.\n" * 500),
        ("minutes.mp3", b"The sitting opened at nine.\n" * 500),
        ("page.mp4", b"<!doctype html><title>Not found</title>"),
        ("a.srt", SUBTITLES),
        ("zeros.ts", bytes(100_000)),
        *((f"noise.{kind}", np.random.default_rng(0).bytes(100_000)) for kind in ("mp4", "mp3", "aac", "wav", "ts")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_recording(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=r"^it is not a sound or video recording$"):
        probe(str(tmp_path / name))


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.gif", "a.avif", "subtitles.mkv"])
def test_an_image_or_subtitles_are_no_recording(name, clean, tmp_path):
    (tmp_path / "a.srt").write_bytes(SUBTITLES)
    path = convert(tmp_path / "a.srt" if name.endswith("mkv") else clean, tmp_path / name, vframes=1)
    with pytest.raises(BadInput, match=r"^it is not a sound or video recording$"):
        probe(str(path))


def test_empty_missing_and_special_files(tmp_path):
    (tmp_path / "empty.mp4").touch()
    with pytest.raises(BadInput, match="it is empty"):
        probe(str(tmp_path / "empty.mp4"))
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 16_000)
    with pytest.raises(BadInput, match="it holds no sound and no picture"):
        probe(str(tmp_path / "header.wav"))
    with pytest.raises(TransientError, match="no such file"):
        probe(str(tmp_path / "absent.mp4"))
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(BadInput, match="not a regular file"):
        probe(str(tmp_path / "pipe.mp4"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("#EXTINF:180,A song\nsong.mp3", "not an HLS playlist"),
        ("#EXT-X-TARGETDURATION:4\n#EXTINF:four,\na.ts", "malformed"),
        ("#EXT-X-TARGETDURATION:4\n#EXTINF:nan,\na.ts", "malformed"),
        ('#EXT-X-TARGETDURATION:4\n#EXT-X-KEY:METHOD=AES-128,URI="key"\n#EXTINF:4,\na.ts', "encrypted"),
        ("#EXT-X-STREAM-INF:BANDWIDTH=1\na.m3u8", "not an HLS playlist"),
        ("#EXT-X-TARGETDURATION:3600\n" + "#EXTINF:3600,\na.ts\n" * 49, "limit of 48 hours"),
    ],
    ids=range(6),
)
def test_unusable_playlists(lines, message, tmp_path):
    (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n{lines}\n")
    with pytest.raises(BadInput, match=message):
        probe(str(tmp_path / "a.m3u8"))


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.flac"])
def test_cover_art_is_not_video(name, clean, tmp_path):
    cover = ffmpeg.input(str(convert(clean, tmp_path / "cover.png", vframes=1)))
    options = {"vcodec": "copy", "disposition:v": "attached_pic"}
    run(ffmpeg.output(ffmpeg.input(str(clean), t=3).audio, cover, str(tmp_path / name), **options))
    recording = probe(str(tmp_path / name))
    assert recording.picture is None
    assert recording.duration == pytest.approx(3, abs=0.1)


def test_the_size_is_as_displayed(clean, tmp_path):
    wide = convert(clean, tmp_path / "wide.mp4", t=1, vf="setsar=3/2", **X264)
    turned = convert(wide, tmp_path / "turned.mp4", {"display_rotation": 90}, **COPY)
    sizes = [(picture.width, picture.height) for picture in (probe(str(wide)).picture, probe(str(turned)).picture)]
    assert sizes == [(WIDTH * 1.5, HEIGHT), (HEIGHT, WIDTH * 1.5)]


def test_a_longer_track_than_ours_is_no_sign_of_truncation(clean, tmp_path):
    (tmp_path / "a.srt").write_bytes(SUBTITLES.replace(b"00:00:02", b"00:02:00"))
    inputs = (ffmpeg.input(str(path)) for path in (clean, tmp_path / "a.srt"))
    run(ffmpeg.output(*inputs, str(tmp_path / "a.mkv"), **COPY))
    recording = probe(str(tmp_path / "a.mkv"))
    assert (recording.duration, recording.incomplete) == (pytest.approx(70, abs=0.1), False)


def test_the_start_of_the_sitting(clean, tmp_path):
    path = convert(clean, tmp_path / "a.mp4", t=1, metadata="creation_time=2024-03-12T09:00:00Z", **COPY)
    assert probe(str(path)).started_at == "2024-03-12T09:00:00+00:00"
    assert probe(str(clean)).started_at is None


@pytest.fixture
def bytes_read(monkeypatch):
    """A list of the sizes of all reads of local files."""
    sizes, on_disk = [], files._on_disk.__wrapped__

    def counting(address):
        for file in on_disk(address):

            def read(offset, length, read=file.read):
                sizes.append(len(data := read(offset, length)))
                return data

            yield replace(file, read=read, peek=read)

    monkeypatch.setattr(files, "_on_disk", files.contextmanager(counting))
    return sizes


def test_a_picture_past_the_limit(tmp_path):
    run(ffmpeg.input("color=s=8400x4400", f="lavfi").output(str(tmp_path / "a.mkv"), vframes=2, vcodec="mjpeg"))
    with pytest.raises(BadInput, match=r"8400x4400 .* limit of 8K"):
        probe(str(tmp_path / "a.mkv"))


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_a_length_past_the_limit_is_refused_early(name, tmp_path, bytes_read):
    path = tmp_path / name
    options = {"acodec": "pcm_u8"} if name == "a.wav" else {"b:a": "8k", "write_xing": 0, "id3v2_version": 0}
    soundfile.write(tmp_path / "minute.wav", np.zeros(60 * 8000), 8000)
    opening = piped(tmp_path / "minute.wav", path, f=name[2:], **options).read_bytes()
    with path.open("wb") as file:
        file.write(opening * (1 if name == "a.wav" else 20))
        file.truncate(len(opening) * 49 * 60)  # a sparse file, so no disk is used
    with pytest.raises(BadInput, match="limit of 48 hours"):
        probe(str(path))
    assert sum(bytes_read) < path.stat().st_size / 50


@pytest.fixture(scope="module")
def long(clean, tmp_path_factory):
    return convert(clean, tmp_path_factory.mktemp("long") / "a.mov", {"stream_loop": 9}, **COPY)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("fragmented.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", {}),
        ("unfinished.mkv", {"f": "matroska"}),
        ("a.mka", SOUND_ONLY),
        ("a.ts", {}),
        ("a.flv", {}),
        ("a.asf", {"bsf:v": "h264_mp4toannexb"}),
        ("a.avi", {"bsf:v": "h264_mp4toannexb", "r": 25}),
        ("unfinished.avi", {"bsf:v": "h264_mp4toannexb", "r": 25, "f": "avi"}),
        ("a.aac", SOUND_ONLY),
        ("a.m3u8", {"hls_list_size": 0, "hls_time": 10, "hls_flags": "single_file"}),
    ],
)
def test_a_late_chunk_is_not_reached_by_reading_from_the_top(name, options, long, tmp_path, bytes_read):
    path = (piped if "f" in options else convert)(long, tmp_path / name, **COPY | options)
    recording, size = probe(str(path)), sum(file.stat().st_size for file in tmp_path.iterdir())
    for track in recording.tracks:
        bytes_read.clear()
        with opened(str(path)) as container:
            packet = next(packets(container, recording, track.stream, 650))
        assert 647 < packet.pts * packet.time_base <= 650
        assert sum(bytes_read) < size / 3
