import pytest

from hemicycle.archive.reader import Archive
from hemicycle.core.storage import Location
from tests.cluster.archives import upload
from tests.cluster.processes import HEMICYCLE, QUICKLY, only_error

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def broadcast(sample, ffmpeg, tmp_path_factory):
    """The sample at a broadcaster's bit rate."""
    path = tmp_path_factory.mktemp("broadcast") / "film.mp4"
    rate = ["-b:v", "2M", "-maxrate", "2M", "-bufsize", "2M", "-x264-params", "nal-hrd=cbr"]
    ffmpeg("-i", sample, "-preset", "ultrafast", "-g", 50, *rate, "-c:a", "copy", path)
    return path


@pytest.mark.parametrize(
    ("flags", "loops", "chunking"),
    [
        ("+faststart", 0, ["--chunk-seconds", 30]),
        ("-faststart", 0, ["--chunk-seconds", 30]),
        # Each chunk of a fragmented file is entered some seconds early, so the bound needs chunks of the usual length.
        ("+frag_keyframe+empty_moov", 3, []),
    ],
)
def test_chunks_fetch_little_more_than_the_file(
    flags, loops, chunking, broadcast, ffmpeg, minio, bucket, start, tmp_path
):
    (folder := tmp_path / "in").mkdir()
    ffmpeg("-stream_loop", loops, "-i", broadcast, "-c", "copy", "-movflags", flags, film := folder / "film.mp4")
    source, before = upload(folder, f"{bucket}/in"), minio.bytes_sent()
    options = ["--voice-model", "mfcc", "--face-model", "builtin", "--workers", 2, *chunking]
    start(*HEMICYCLE, "run", source, "--out", tmp_path / "archive", *options).finish()
    assert Archive(tmp_path / "archive").sessions["modality"].to_pylist() == ["both"]
    fetched = (minio.bytes_sent() - before) / film.stat().st_size
    assert 0.5 < fetched <= 1.3


def test_a_second_run_picks_up_only_new_recordings(recordings, bucket, start):
    def add_and_run(name):
        Location.of(f"{bucket}/in/{name}").write((recordings / name).read_bytes())
        return start(*HEMICYCLE, "run", f"{bucket}/in", "--out", f"{bucket}/archive", *QUICKLY).finish()

    add_and_run("first.flac")
    output = add_and_run("second.flac")
    assert "Finished 1 session" in output
    assert "Already finished: 1 session" in output
    query = "select count(distinct session) as sessions from turns"
    assert start(*HEMICYCLE, "query", f"{bucket}/archive", query, "--format", "csv").finish().split()[-1] == "2"


@pytest.mark.parametrize(
    ("out", "environment", "status", "cause"),
    [
        ("s3://no-such-bucket/archive", {}, 1, "bucket does not exist"),
        ("{bucket}/archive", {"AWS_SECRET_ACCESS_KEY": "hush-hush"}, 1, "ACCESS_DENIED"),
        ("s3://archivist:hush-hush@bucket/archive", {}, 2, "give credentials in AWS_* variables"),
        ("gs://bucket/archive", {}, 2, "give a path or an s3:// address"),
    ],
)
def test_an_archive_that_cannot_be_used_is_one_clear_error(out, environment, status, cause, recordings, bucket, start):
    output = start(*HEMICYCLE, "run", recordings, "--out", out.format(bucket=bucket), *QUICKLY, **environment)
    assert cause in only_error(output.finish(status))
    assert "hush-hush" not in output.output
