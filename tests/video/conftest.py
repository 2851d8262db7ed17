import pytest

from hemicycle.models.files import ModelRequest
from hemicycle.video.face_models import choose_face_model
from tests.media.building import convert
from tests.video.filming import X264


@pytest.fixture(scope="session")
def excerpt(sample, tmp_path_factory):
    """Nine seconds without sound: a speaker, a listener from 2.28 s, and the speaker again from 6.8 s."""
    return convert(sample, tmp_path_factory.mktemp("face") / "excerpt.mp4", {"ss": 17, "t": 9}, an=None, **X264)


@pytest.fixture(scope="session")
def face_folder(bench):
    if not (folder := bench.parent / "models").joinpath("sface.onnx").exists():
        pytest.skip(f"the face models are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def networks(face_folder):
    """The choices, by role, of YuNet and SFace."""
    return choose_face_model(ModelRequest({"face_model": str(face_folder)}), {})
