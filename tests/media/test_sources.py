"""Recordings on web servers and on S3, and playlists anywhere."""

import base64
import ssl
import threading
import traceback
import uuid

import numpy as np
import pytest
import trustme

from hemicycle.core.addresses import redact
from hemicycle.core.storage import Location
from hemicycle.errors import BadInput, TransientError
from hemicycle.media import blocks, web
from hemicycle.media.audio import read_sound
from hemicycle.media.hls import referenced
from hemicycle.media.probe import probe
from hemicycle.media.source import fingerprint, stamp
from tests.cluster.processes import free_port
from tests.cluster.servers import Minio
from tests.media.building import COPY, SECONDS, SOUND_ONLY, assert_in_time, convert, in_chunks, read_like_a_run
from tests.media.serving import serving


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
@pytest.mark.parametrize("plain_server", [False, True])
def test_a_url_gives_what_the_file_gives(name, plain_server, server, playlist, tmp_path):
    server.ranges = server.etags = not plain_server
    local, remote = str(tmp_path / name), f"{server.url}/{name}?signature=1"
    assert fingerprint(remote) == fingerprint(local)
    assert probe(remote).duration == probe(local).duration
    np.testing.assert_array_equal(read_sound(probe(remote), 30, 45), read_sound(probe(local), 30, 45))


@pytest.mark.parametrize("flags", ["+faststart", "0", "frag_keyframe+empty_moov"])
def test_a_run_fetches_an_mp4_once(flags, sample, server, tmp_path):
    path = convert(sample, tmp_path / "long.mp4", {"stream_loop": 9}, movflags=flags, **COPY)
    read_like_a_run(f"{server.url}/long.mp4")
    assert 0.9 < server.sent / path.stat().st_size < 1.15
    assert len(server.requests) < (1000 if "frag" in flags else 200)


def test_the_index_is_kept_while_older_blocks_make_room(sample, server, tmp_path, monkeypatch):
    path = convert(sample, tmp_path / "long.mp4", {"stream_loop": 9}, **COPY)
    store = blocks._BlockStore()
    monkeypatch.setattr(blocks, "CAPACITY", path.stat().st_size // 4)
    monkeypatch.setattr(blocks, "_store", lambda process: store)
    read_like_a_run(f"{server.url}/long.mp4", chunk_seconds=60)
    assert server.sent / path.stat().st_size < 1.15
    assert store._file.seek(0, 2) <= blocks.CAPACITY + blocks.BLOCK


def test_cached_reads_give_the_bytes_of_the_file(monkeypatch):
    monkeypatch.setattr(blocks, "CAPACITY", 5 * blocks.BLOCK)
    monkeypatch.setattr(blocks, "_store", lambda process: blocks._BlockStore())
    random = np.random.default_rng(0)
    data = random.bytes(1_000_003)
    read = blocks.CachedReads("file", len(data), lambda offset, length: data[offset : offset + length])
    for offset, length in random.integers(0, (1_100_000, 300_000), (300, 2)).tolist():
        assert read(offset, length) == data[offset : offset + length]


@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_a_lost_connection_is_not_silence(name, server, playlist):
    recording = probe(f"{server.url}/{name}")
    server.allowance = server.sent + 150_000
    with pytest.raises(TransientError, match="the connection failed"):
        read_sound(recording, 0, SECONDS)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp3"])
def test_a_lost_connection_is_not_truncation(name, server, clean, tmp_path):
    convert(clean, tmp_path / name, **SOUND_ONLY | {"compression_level": 9} if name == "a.mp3" else COPY)
    server.allowance = 40_000
    with pytest.raises(TransientError, match="the connection failed"):
        probe(f"{server.url}/{name}")


def test_a_server_that_stumbles_is_asked_again(server, truth):
    server.intercept = lambda request: len(server.requests) % 3 == 0 and request.answer(503)
    assert_in_time(in_chunks(probe(f"{server.url}/a.mp4"), SECONDS), truth)


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 0.05)
    released = threading.Event()
    server.intercept = lambda request: released.wait(30)
    with pytest.raises(TransientError, match="did not answer in time"):
        probe(f"{server.url}/a.mp4")
    released.set()


def test_a_missing_segment_is_not_silence(server, playlist, tmp_path):
    (tmp_path / "a7.ts").unlink()
    for source in (str(playlist), f"{server.url}/a.m3u8"):
        with pytest.raises(TransientError, match=r"its part a7\.ts: (there is no such file|the server answered 404)"):
            read_sound(probe(source), 0, SECONDS)


def test_certificates_are_checked(server, playlist, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tmp_path, tls) as secure:
        rewrite(playlist, "\na", f"\n{secure.url}/a")
        sources = [f"{secure.url}/a.mp4", f"{server.url}/a.m3u8", str(playlist)]
        for source in sources:
            with pytest.raises(TransientError, match="certificate could not be verified"):
                probe(source)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        for source in sources:
            assert probe(source).duration == pytest.approx(SECONDS, abs=0.1)


def test_credentials_are_sent_and_never_shown(server, playlist, tmp_path, capfd):
    password, signature = uuid.uuid4().hex, uuid.uuid4().hex
    expected = "Basic " + base64.b64encode(f"clerk:{password}".encode()).decode()
    server.intercept = lambda request: request.headers["Authorization"] != expected and request.answer(401)
    site = server.url.replace("//", f"//clerk:{password}@")
    rewrite(playlist, ".ts", f".ts?signature={signature}")
    assert probe(f"{site}/a.m3u8?signature={signature}").sound
    assert redact(f"{site}/a.m3u8?signature={signature}#t=1") == f"{server.url}/a.m3u8"

    (tmp_path / "a0.ts").unlink()
    (tmp_path / "text.mp4").write_text("Minutes of the sitting")
    failing = [f"{site}/{name}" for name in ("a.m3u8", "text.mp4", "absent.mp4")]
    for source in [*failing, f"{server.url}/a.mp4", f"{site}:port/a.mp4", "broken"]:
        if source == "broken":
            source, server.allowance = f"{site}/a.mp4", 0
        with pytest.raises((BadInput, TransientError)) as raised:
            probe(f"{source}?signature={signature}")
        shown = "".join(traceback.format_exception(raised.value)) + "".join(capfd.readouterr())
        assert password not in shown
        assert signature not in shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("https://clerk:p@ss@localhost/a@b.mp4?to=c@d", "https://localhost/a@b.mp4"),
        ("https://clerk:pa/s#s?@localhost:8/a.mp4?key", "https://localhost:8/a.mp4"),
        ("HTTP://localhost:8/a@b.mp4#key", "HTTP://localhost:8/a@b.mp4"),
        ("/sittings/a?b@c#.mp4", "/sittings/a?b@c#.mp4"),
    ],
)
def test_redaction(source, shown):
    assert redact(source) == shown


@pytest.fixture
def bucket(tmp_path_factory, monkeypatch):
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
        "AWS_ACCESS_KEY_ID": "archivist",
        "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    minio = Minio(tmp_path_factory.mktemp("minio"), environment)
    try:
        minio.start()
        yield Location(minio.new_bucket())
    finally:
        minio.stop()


def test_s3_gives_what_the_file_gives(bucket, server, playlist, tmp_path):
    folder = bucket / "sitting: 100% é"
    for path in tmp_path.iterdir():
        (folder / path.name).write(path.read_bytes())
    for name in ("a.mp4", "a.m3u8"):
        local, remote = str(tmp_path / name), str(folder / name)
        assert fingerprint(remote) == fingerprint(local)
        np.testing.assert_array_equal(read_sound(probe(remote), 30, 45), read_sound(probe(local), 30, 45))
    assert referenced(str(folder / "a.m3u8")) == {str(folder / path.name) for path in tmp_path.glob("*.ts")}

    before = stamp(str(folder / "a.mp4"))
    (folder / "a.mp4").write((tmp_path / "a.mp4").read_bytes()[::-1])
    assert stamp(str(folder / "a.mp4")) != before
    (folder / "a.mp4").write(b"")
    with pytest.raises(BadInput, match="it is empty"):
        probe(str(folder / "a.mp4"))
    (folder / "a.m3u8").write(playlist.read_text().replace("a0.ts", str(tmp_path / "a0.ts")).encode())
    with pytest.raises(TransientError, match="no such file"):  # it is looked for in the bucket, not on this disk
        probe(str(folder / "a.m3u8"))


@pytest.mark.parametrize("spelling", ["{}", "file:{}", "file://{}", "concat:{}", "../../../../../..{}", "FILE://{}"])
@pytest.mark.parametrize("kind", ["segment", "variant", "header"])
def test_a_playlist_from_a_url_reads_no_local_file(spelling, kind, server, playlist, tmp_path):
    reference = spelling.format(playlist if kind == "variant" else tmp_path / "a0.ts")
    lines = {
        "segment": f"#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{reference}",
        "variant": f"#EXT-X-STREAM-INF:BANDWIDTH=1\n{reference}",
        "header": f'#EXT-X-TARGETDURATION:4\n#EXT-X-MAP:URI="{reference}"\n#EXTINF:4,\na1.ts',
    }
    (tmp_path / "b.m3u8").write_text(f"#EXTM3U\n{lines[kind]}\n#EXT-X-ENDLIST\n")
    with pytest.raises((BadInput, TransientError), match=r"neither beside it nor on a web server|answered 404"):
        probe(f"{server.url}/b.m3u8")


def test_no_other_way_leads_from_a_url_to_a_local_file(server, playlist, tmp_path):
    local = tmp_path / "a0.ts"
    (tmp_path / "script.mp4").write_text(f"ffconcat version 1.0\nfile '{local}'\n")
    (tmp_path / "inner.ts").write_text(playlist.read_text().replace("a0.ts", f"file:{local}"))
    rewrite(playlist, "a0.ts", "inner.ts")
    server.intercept = lambda request: (
        "moved" in request.path and request.answer(302, b"", {"Location": local.as_uri()})
    )
    for name in ("script.mp4", "a.m3u8", "moved.mp4"):
        with pytest.raises(BadInput):
            probe(f"{server.url}/{name}")


def test_segments_are_found_beside_a_playlist_that_has_moved(server, playlist):
    server.intercept = lambda request: "old" in request.path and request.answer(302, b"", {"Location": "/a.m3u8"})
    assert probe(f"{server.url}/old/today").duration == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
@pytest.mark.parametrize("etags", [True, False])
def test_identity_follows_the_content(name, etags, server, playlist, tmp_path):
    server.etags = etags

    def identity(signature):
        sources = str(tmp_path / name), f"{server.url}/{name}?signature={signature}"
        return [function(source) for function in (stamp, fingerprint) for source in sources]

    before = identity(1)
    rewrite(playlist, ".ts", ".ts?signature=2")
    assert identity(2) == before
    replaced = tmp_path / ("a.mp4" if name == "a.mp4" else "a9.ts")
    replaced.write_bytes(replaced.read_bytes()[::-1])
    assert all(now != then for now, then in zip(identity(2), before, strict=True))


def test_the_files_of_a_playlist_are_known(clean, tmp_path):
    options = {"var_stream_map": "v:0,agroup:s a:0,agroup:s", "master_pl_name": "all.m3u8", "hls_segment_type": "fmp4"}
    convert(clean, tmp_path / "%v" / "index.m3u8", hls_list_size=0, hls_time=20, **COPY | options)
    others = {str(path) for path in tmp_path.rglob("*.*") if path.name != "all.m3u8"}
    assert referenced(str(tmp_path / "all.m3u8")) == others
    assert referenced(str(tmp_path / "absent.m3u8")) == set()


def test_a_playlist_of_bare_sound(clean, truth, tmp_path):
    options = {"f": "segment", "segment_time": 6, "segment_list": tmp_path / "a.m3u8", "segment_format": "adts"}
    convert(clean, tmp_path / "%d.aac", **COPY | SOUND_ONLY | options)
    recording = probe(str(tmp_path / "a.m3u8"))
    assert recording.duration == pytest.approx(SECONDS, abs=0.1)
    assert_in_time(in_chunks(recording, 10), truth)
