"""An S3 store that misbehaves, played by the web server."""

import threading
import uuid

import pytest

from hemicycle.core import s3
from hemicycle.core.storage import Location
from hemicycle.errors import StorageFault, TransientError
from hemicycle.media.files import open_file
from hemicycle.runs.inputs.stamps import stamps

CONTENT = bytes(range(250)) * 40


@pytest.fixture
def source(server, tmp_path, monkeypatch):
    monkeypatch.setattr(s3, "RETRY_PAUSES", (0, 0))
    for name, value in {"ENDPOINT_URL": server.url, "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    (folder := tmp_path / uuid.uuid4().hex).mkdir()
    (folder / "a.wav").write_bytes(CONTENT)
    (folder / "small").write_bytes(CONTENT[:10])
    return f"s3://{folder.name}/a.wav"


def refuse(request, status, code):
    return request.answer(status, f"<Error><Code>{code}</Code><Message>Not now</Message></Error>".encode())


@pytest.mark.parametrize("method", ["HEAD", "GET"])
@pytest.mark.parametrize(("status", "code"), [(500, "InternalError"), (429, "TooManyRequests"), (400, "ExpiredToken")])
def test_the_stores_fault_is_not_blamed_on_the_input(status, code, method, source, server):
    server.intercept = lambda request: request.command == method and refuse(request, status, code)
    with pytest.raises(StorageFault, match="may have expired" if status == 400 else "cannot be reached"):
        stamps([source])


def test_a_file_that_is_denied_fails_alone(source, server):
    server.intercept = lambda request: refuse(request, 403, "AccessDenied")
    [error] = stamps([source])
    assert type(error) is TransientError


@pytest.mark.parametrize(("status", "code"), [(503, "SlowDown"), (429, "TooManyRequests")])
def test_reads_of_any_size_are_tried_again(status, code, source, server):
    server.intercept = lambda request: len(server.requests) % 2 and refuse(request, status, code)
    with open_file(source) as file:
        assert (file.peek(5000, 8), file.peek(5000, 4000)) == (CONTENT[5000:5008], CONTENT[5000:9000])
    server.intercept = lambda request: len(server.requests) == 2 and refuse(request, status, code)
    server.requests.clear()
    assert Location(source.replace("a.wav", "small")).read() == CONTENT[:10]


@pytest.mark.slow
def test_a_pause_longer_than_the_sdks_default_is_waited_out(source, server):
    server.intercept = lambda request: request.command == "GET" and threading.Event().wait(6)
    assert Location(source).read() == CONTENT
    assert len(server.requests) == 2
