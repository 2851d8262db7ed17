"""Servers that are busy, live, or that write each playlist anew."""

import itertools
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from hemicycle.errors import BadInput, TransientError
from hemicycle.media import web
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.source import stamp
from tests.media.building import COPY, SECONDS, SOUND_ONLY, convert


def test_a_long_playlist_may_be_signed_anew_for_each_request(server, playlist):
    signatures = ("s" * (400 + number) for number in itertools.count())

    def signed_anew(request):
        if "m3u8" not in request.path:
            return False
        text = playlist.read_text().replace(".ts", f".ts?signature={next(signatures)}").encode()
        assert len(text) > 4096
        if not (wanted := re.match(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))):
            return request.answer(200, text)
        first, last = int(wanted[1]), min(int(wanted[2]), len(text) - 1)
        return request.answer(206, text[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(text)}"})

    server.intercept = signed_anew
    source = f"{server.url}/a.m3u8"
    assert stamp(source) == stamp(source)
    np.testing.assert_array_equal(read_sound(probe(source), 30, 45), read_sound(probe(str(playlist)), 30, 45))


def test_a_playlist_may_grow_and_one_that_slides_is_not_silence(server, playlist):
    head, *segments = playlist.read_text().replace("#EXT-X-PLAYLIST-TYPE:VOD\n", "").split("#EXTINF")

    def show(first, end):
        playlist.write_text("#EXTINF".join([head.replace("SEQUENCE:0", f"SEQUENCE:{first}"), *segments[first:end]]))

    show(1, 6)
    recording = probe(f"{server.url}/a.m3u8")
    before = read_sound(recording, 0, 10)
    show(1, 8)
    np.testing.assert_array_equal(read_sound(recording, 0, 10), before)
    show(3, 8)
    with pytest.raises(TransientError, match="live playlist that drops"):
        read_sound(recording, 0, 10)


@pytest.mark.parametrize("gaps", [(3, 4), (0,), (0, 7, -1)])
@pytest.mark.parametrize("kind", ["ts", "aac"])
def test_a_declared_gap_is_silence_of_its_length(gaps, kind, clean, tmp_path):
    options = {"f": "segment", "segment_time": 4, "segment_list": tmp_path / "a.m3u8"}
    convert(clean, tmp_path / f"%d.{kind}", **COPY | SOUND_ONLY | options)
    playlist = tmp_path / "a.m3u8"
    whole = read_sound(probe(str(playlist)), 0, SECONDS)
    head, *segments = (f"#EXTINF{text}" for text in playlist.read_text().split("#EXTINF"))
    for gap in gaps:
        (tmp_path / f"{gap % len(segments)}.{kind}").unlink()
        segments[gap] = f"#EXT-X-GAP\n{segments[gap]}"
    playlist.write_text("".join([head.removeprefix("#EXTINF"), *segments]))
    recording = probe(str(playlist))
    assert not read_sound(recording, 4 * gaps[0] + 0.5, 4 * gaps[0] + 3.5).any()
    for start in (5, 40):
        heard, meant = read_sound(recording, start, start + 2), whole[start * 16_000 :][:32_000]
        delay = np.correlate(heard, meant[1600:-1600]).argmax() - 1600
        assert abs(delay) < 800
        assert np.corrcoef(heard[1600 + delay :][:28_800], meant[1600:-1600])[0, 1] > 0.9


def broadcasting(headers, ended):
    def broadcast(request):
        request.send_response(200)
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()
        while not ended.wait(0.01):
            request.wfile.write(bytes(5000))
        return True

    return broadcast


@pytest.fixture
def ended():
    yield (event := threading.Event())
    event.set()


@pytest.mark.parametrize("headers", [{}, {"Content-Length": 1 << 40}, {"icy-name": "Chamber"}])
def test_an_endless_stream_is_given_up(headers, server, ended, monkeypatch):
    monkeypatch.setattr(web, "PATIENCE_SECONDS", 0.1)
    server.intercept = broadcasting(headers, ended)
    with pytest.raises((BadInput, TransientError), match="live stream"):
        stamp(f"{server.url}/live")


@pytest.mark.slow
def test_ctrl_c_ends_a_run_that_waits_for_a_stream_and_frees_the_archive(server, ended, tmp_path):
    server.intercept = broadcasting({}, ended)
    command = ["run", f"{server.url}/live", "--out", tmp_path / "archive", "--voice-model", "mfcc"]
    interruptible = (
        "import signal; signal.signal(2, signal.default_int_handler); from hemicycle.cli import main; main()"
    )
    with subprocess.Popen([sys.executable, "-c", interruptible, *command]) as run:
        try:
            while len(server.requests) < 2 and run.poll() is None:
                time.sleep(0.05)
            assert list((tmp_path / "archive/state/leases").iterdir())
            run.send_signal(signal.SIGINT)
            run.wait(web.PATIENCE_SECONDS / 2)
        finally:
            run.kill()
    assert not list((tmp_path / "archive/state/leases").iterdir())


@pytest.mark.parametrize(("header", "pause"), [("7", 7), ("soon", 0), ("Wed, 21 Oct 2015 07:28:00 GMT", 0)])
def test_retry_after_is_obeyed(header, pause, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.intercept = lambda request: len(server.requests) == 1 and request.answer(429, b"", {"Retry-After": header})
    assert stamp(f"{server.url}/a.mp4")
    assert max(pauses) == pause


def test_a_server_that_asks_for_a_long_rest_gets_it(server):
    server.intercept = lambda request: request.answer(503, b"", {"Retry-After": "3600"})
    with pytest.raises(TransientError, match="left alone for over 60 s"):
        stamp(f"{server.url}/a.mp4")
    assert len(server.requests) == 1


def test_a_request_that_the_server_timed_out_is_made_again(server):
    server.intercept = lambda request: len(server.requests) == 1 and request.answer(408)
    assert stamp(f"{server.url}/a.mp4") == stamp(f"{server.url}/a.mp4")


@pytest.mark.parametrize("answer", [b"", b"\n<!DOCTYPE html><title>Please log in</title>"])
def test_a_page_or_nothing_in_place_of_a_segment_is_not_silence(answer, server, playlist):
    recording = probe(f"{server.url}/a.m3u8")
    server.intercept = lambda request: request.path == "/a2.ts" and request.answer(200, answer)
    with pytest.raises(TransientError, match=r"its part a2\.ts"):
        read_sound(recording, 5, 15)
