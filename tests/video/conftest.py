import pytest

from tests.media.building import convert
from tests.video.filming import X264


@pytest.fixture(scope="session")
def excerpt(sample, tmp_path_factory):
    """Nine seconds without sound: a speaker, a listener from 2.28 s, and the speaker again from 6.8 s."""
    return convert(sample, tmp_path_factory.mktemp("face") / "excerpt.mp4", {"ss": 17, "t": 9}, an=None, **X264)
