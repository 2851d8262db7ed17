import hashlib
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from hemicycle import open_archive
from hemicycle.errors import UsageError
from hemicycle.models import hub

pytestmark = pytest.mark.slow


class MockHub(BaseHTTPRequestHandler):
    """Serves the speech model and refuses faces. `server.voice` is that model's bytes, a status, or None to hang up."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        answer = self.server.speech if hub.SPEECH.revision in self.path else self.server.voice
        if self.path.startswith("/opencv/"):
            answer = 403
        if "/resolve/" not in self.path:
            answer = 404
        if answer is None:
            return b""
        body = answer if isinstance(answer, bytes) else b""
        self.send_response(200 if body else answer)
        self.send_header("Content-Length", str(len(body)))
        if body:
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", self.path.partition("/resolve/")[2][:40])
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_hub(toy_voice_model):
    with ThreadingHTTPServer(("127.0.0.1", 0), MockHub) as server:
        server.speech, server.voice = hub.SPEECH.fetch().location.read(), toy_voice_model.read_bytes()
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def command(fresh_cli, mock_hub, toy_voice_model, tmp_path):
    """Hemicycle with an empty cache and the mock hub, whose voice model is pinned in place of CAM++."""
    checksum = hashlib.sha256(toy_voice_model.read_bytes()).hexdigest()
    prelude = (
        "import dataclasses, time; from hemicycle.models import hub;"
        "nap = time.sleep; time.sleep = lambda s: nap(s / 100);"
        f"hub.VOICE = dataclasses.replace(hub.VOICE, sha256={checksum!r})"
    )
    environment = {
        "HF_ENDPOINT": f"http://127.0.0.1:{mock_hub.server_port}",
        "HF_HOME": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": "private",
    }
    return lambda *arguments: fresh_cli(*arguments, prelude=prelude, **environment)


@pytest.fixture
def job(excerpt, tmp_path):
    return "run", excerpt(tmp_path / "sitting.wav"), "--out", tmp_path / "archive", "--workers", 1


def voice_models(tmp_path):
    return open_archive(tmp_path / "archive").sessions["voice_model"].to_pylist()


def test_fetched_models_serve_a_run_without_the_hub(command, job, mock_hub, tmp_path):
    assert command("models", "fetch", "--to", tmp_path / "models").returncode == 0
    assert {token for _, token in mock_hub.requests} == {None}
    mock_hub.requests.clear()
    (tmp_path / "cache").rename(tmp_path / "old cache")
    assert command(*job, "--models", tmp_path / "models").returncode == 0
    assert (voice_models(tmp_path), mock_hub.requests) == (["campplus"], [])


def test_a_refusal_stops_the_run_and_the_printed_commands_go_on(command, job, mock_hub, tmp_path):
    model, mock_hub.voice = mock_hub.voice, 403
    result = command(*job)
    assert (result.returncode, (tmp_path / "archive").exists()) == (2, False)
    with_file, with_mfcc = (shlex.split(line)[1:] for line in result.stderr.splitlines() if line.startswith("  "))
    assert with_file == [*map(str, job), "--voice-model", "PATH"]
    assert (command(*with_mfcc).returncode, voice_models(tmp_path)) == (0, ["mfcc"])

    upgrade = "run", "--out", tmp_path / "archive", "--reextract", "--voice-model", "auto"
    assert (command(*upgrade).returncode, voice_models(tmp_path)) == (2, ["mfcc"])
    mock_hub.voice = model
    assert (command(*upgrade).returncode, voice_models(tmp_path)) == (0, ["campplus"])


def test_a_sweep_stops_at_a_refusal_and_records_the_model_that_it_used(command, job, mock_hub, tmp_path):
    (tmp_path / "grid.toml").write_text("grid.speakers = [2]")
    (tmp_path / "sitting.rttm").write_text("SPEAKER sitting 1 0 12 <NA> <NA> chair <NA> <NA>")
    sweep = "sweep", tmp_path / "grid.toml", *job[1:], "--reference", tmp_path / "sitting.rttm"
    model, mock_hub.voice = mock_hub.voice, 403
    assert "--voice-model mfcc" in command(*sweep).stderr
    mock_hub.voice = model
    assert command(*sweep).returncode == 0
    assert pq.read_table(tmp_path / "archive/grid.parquet")["voice_model_used"].to_pylist() == ["campplus"]
    assert "Voice model: campplus" in (tmp_path / "archive/grid.md").read_text()


@pytest.mark.parametrize(
    ("answer", "message"), [(None, "--models DIR"), (503, "--models DIR"), (b"another file", "checksum")]
)
def test_any_other_trouble_is_an_error(command, job, mock_hub, tmp_path, answer, message):
    mock_hub.voice = answer
    result = command(*job)
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "archive").exists()


def test_an_archive_keeps_to_its_voice_model(run, excerpt, toy_voice_model, tmp_path):
    run(excerpt(tmp_path / "a.wav"), settings={"voice_model": toy_voice_model})
    run(excerpt(tmp_path / "b.wav", 20), settings={})
    assert voice_models(tmp_path) == ["toy", "toy"]
    with pytest.raises(UsageError, match="--reextract"):
        run(tmp_path / "a.wav")

    Path(tmp_path / "b.wav").rename(tmp_path / "moved.wav")
    with pytest.raises(UsageError, match=r"b\.wav"):
        run(reextract=True)
    assert voice_models(tmp_path) == ["toy", "toy"]
    run(tmp_path / "moved.wav", reextract=True)
    assert voice_models(tmp_path) == ["mfcc", "mfcc"]


def test_a_method_that_the_sessions_settings_rule_out_costs_no_labels(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "a.wav"), settings={"voice_model": "mfcc", "modality": "audio"})
    with pytest.raises(UsageError, match="reid"):
        run(settings={"method": "reid"}, reextract=True)
    assert voice_models(tmp_path) == ["mfcc"]


def test_a_missing_model_of_an_optional_extractor_costs_no_labels(run, excerpt, toy_voice_model, tmp_path):
    run(excerpt(tmp_path / "a.wav", 0, 4))
    settings = {"voice_model": toy_voice_model, "transcribe": True, "whisper_model": tmp_path}
    with pytest.raises(UsageError, match=r"Whisper model|needs an extra"):
        run(settings=settings, reextract=True)
    assert len(open_archive(tmp_path / "archive").sessions) == 1


def test_a_first_run_that_lacks_an_optional_model_leaves_no_setting_behind(run, excerpt, tmp_path):
    recording = excerpt(tmp_path / "a.wav", 0, 4)
    with pytest.raises(UsageError, match=r"Whisper model|needs an extra"):
        run(recording, settings={"voice_model": "mfcc", "transcribe": True, "whisper_model": tmp_path})
    assert run(recording).done == ["a"]


def test_a_broken_model_costs_no_labels(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "a.wav"))
    (tmp_path / "broken.onnx").write_text("half a download")
    with pytest.raises(UsageError, match=r"broken\.onnx"):
        run(settings={"voice_model": tmp_path / "broken.onnx"}, reextract=True)
    assert voice_models(tmp_path) == ["mfcc"]
