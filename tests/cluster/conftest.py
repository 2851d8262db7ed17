import itertools
import json
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import imageio_ffmpeg
import pytest

from tests.cluster.archives import CHUNKS, results, stored_chunks
from tests.cluster.processes import HEMICYCLE, QUICKLY, Process, free_port
from tests.cluster.servers import DaskNodes, Minio, ray_nodes
from tests.media.serving import serving


@pytest.fixture(scope="package")
def ffmpeg():
    return lambda *arguments: subprocess.run(
        [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error", *map(str, arguments)], check=True
    )


@pytest.fixture(scope="package")
def recordings(sample, ffmpeg, tmp_path_factory):
    """Three sessions of three chunks each; the last has a picture."""
    folder = tmp_path_factory.mktemp("recordings")
    ffmpeg("-ss", 30, "-t", 29, "-i", sample, "-vn", "-frame_size", 4096, folder / "first.flac")
    ffmpeg("-ss", 58, "-t", 29, "-i", sample, "-vn", "-frame_size", 4096, folder / "second.flac")
    ffmpeg("-t", 29, "-i", sample, "-c", "copy", folder / "third.mp4")
    return folder


@pytest.fixture(scope="package")
def expected(recordings, tmp_path_factory):
    """The results of an untroubled local run with one worker."""
    folder = tmp_path_factory.mktemp("expected")
    command = [*HEMICYCLE, "run", recordings, "--out", folder / "archive", "--workers", 1, *QUICKLY]
    with Process(command, folder / "log") as run:
        run.finish()
    found = results(folder / "archive")
    assert {turn["session"] for turn in found["turns"]} == {"first", "second", "third"}
    assert len(stored_chunks(folder / "archive")) == CHUNKS + 3  # sound and picture are stored apart
    return found


@pytest.fixture
def start(tmp_path):
    """Starts a command, which ends with the test at the latest."""
    logs = (tmp_path / f"command-{number}.log" for number in itertools.count())
    with ExitStack() as running:
        yield lambda *command, **environment: running.enter_context(Process(command, next(logs), **environment))


class Journal:
    """What saboteur.py notes of the extractions."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def attempts(self, chunk):
        """The process of each."""
        return [int(note.name.split(".")[1]) for note in self.folder.glob(f"{chunk}.*")]

    def release(self):
        (self.folder / "go").touch()


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")


@pytest.fixture
def sabotaged(start, journal):
    """Starts `hemicycle run` with the faults of saboteur.py."""

    def run(*arguments, prefix=(), environment=(), **plan):
        script = Path(__file__).with_name("saboteur.py")
        given = dict(environment, SABOTAGE=json.dumps(plan | {"journal": str(journal.folder)}))
        return start(*prefix, sys.executable, script, "run", *arguments, *QUICKLY, **given)

    return run


@pytest.fixture(scope="package")
def s3_environment():
    """Set before any cluster starts, so that its workers have it too."""
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
        "AWS_ACCESS_KEY_ID": "archivist",
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield environment


@pytest.fixture(scope="package")
def minio(s3_environment, tmp_path_factory):
    server = Minio(tmp_path_factory.mktemp("minio"), s3_environment)
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def bucket(minio):
    return minio.new_bucket()


@pytest.fixture
def signed(recordings):
    """The recordings on a web server, for those who have the signature."""
    secret = secrets.token_hex(16)
    with serving(recordings) as server:
        server.intercept = lambda request: not request.path.endswith(secret) and request.answer(403)
        yield SimpleNamespace(secret=secret, url=lambda name: f"{server.url}/{name}?expires=1&signature={secret}")


@pytest.fixture(scope="package")
def ray_cluster(s3_environment, tmp_path_factory):
    with ray_nodes(tmp_path_factory.mktemp("ray")) as cluster:
        yield cluster


@pytest.fixture
def dask_cluster(s3_environment, tmp_path):
    with DaskNodes(tmp_path) as cluster:
        yield cluster
