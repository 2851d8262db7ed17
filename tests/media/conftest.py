import shutil

import pytest

from hemicycle.media import web
from tests.media.building import COPY, convert, make_clean, true_sound
from tests.media.serving import serving


@pytest.fixture(scope="session")
def clean(sample, tmp_path_factory):
    return make_clean(sample, tmp_path_factory.mktemp("media") / "clean.mp4")


@pytest.fixture(scope="session")
def truth(clean):
    return true_sound(clean)


@pytest.fixture(autouse=True)
def _direct_and_impatient(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(web, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def server(clean, tmp_path):
    shutil.copy(clean, tmp_path / "a.mp4")
    with serving(tmp_path) as started:
        yield started


@pytest.fixture
def playlist(clean, tmp_path):
    return convert(clean, tmp_path / "a.m3u8", hls_time=4, hls_playlist_type="vod", **COPY)
