"""YuNet and SFace on real pictures, and the choice of a face model."""

import logging
import shutil

import cv2
import numpy as np
import pytest

from hemicycle import open_archive
from hemicycle.audio.extractor import SpeechExtractor
from hemicycle.errors import ModelRefused, UsageError
from hemicycle.models import hub
from hemicycle.models.files import ModelRequest
from hemicycle.video.extractor import PictureExtractor
from hemicycle.video.face_models import BUILTIN, choose_face_model, face_model
from hemicycle.video.photographs import photographed_faces
from tests.media.building import convert
from tests.video.filming import X264, tracked


@pytest.fixture(scope="module")
def analyser(networks):
    model = face_model(networks)
    return model.load({source.sha256: source.fetch(None) for source in model.files()})


@pytest.fixture
def refusing_hub(monkeypatch):
    """Refuses the face models, and lists those that were asked for."""
    asked, download = [], hub._download

    def refusing(pin):
        if pin is hub.SPEECH:
            return download(pin)
        asked.append(pin)
        raise ModelRefused(f"Hugging Face refused {pin.repository} (HTTP 403)")

    monkeypatch.setattr(hub, "_download", refusing)
    return asked


@pytest.mark.parametrize(("name", "count"), [("assemblee-1", 3), ("assemblee-2", 6), ("bundestag-2", 1)])
def test_faces_and_embeddings_agree_with_opencv_s(name, count, analyser, bench, face_folder):
    picture = cv2.imread(str(bench / "stills" / f"{name}.jpg"))
    assert len(photographed_faces(analyser, picture)) == count
    small = cv2.resize(picture, (640, 352), interpolation=cv2.INTER_AREA)
    expected = cv2.FaceDetectorYN.create(str(face_folder / "yunet.onnx"), "", (640, 352), 0.6).detect(small)[1][0]
    face = analyser.find(small, 640 * 352)[0]
    assert np.r_[face.box, face.landmarks.ravel()] == pytest.approx(expected[:14], abs=1.5)
    recogniser = cv2.FaceRecognizerSF.create(str(face_folder / "sface.onnx"), "")
    embedding = recogniser.feature(recogniser.alignCrop(small, expected)).ravel()
    assert analyser.describe(small, expected[4:14].reshape(5, 2)) @ embedding > 0.98 * np.linalg.norm(embedding)


def test_a_portrait_is_described_alike_when_it_is_tilted_or_mirrored(analyser, bench):
    picture = cv2.imread(str(bench / "stills" / "bundestag-2.jpg"))
    size = picture.shape[1::-1]
    tilted = cv2.warpAffine(picture, cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 20, 1), size)
    upright, *others = (photographed_faces(analyser, one)[0] for one in (picture, tilted, cv2.flip(picture, 1)))
    assert (np.array([other.embedding for other in others]) @ upright.embedding > (0.88, 0.96)).all()


def test_only_those_who_talk_leave_an_embedding(networks, bench, tmp_path):
    still = cv2.resize(cv2.imread(str(bench / "stills" / "assemblee-2.jpg")), (640, 360))
    cv2.imwrite(str(tmp_path / "benches.png"), still)
    listeners = tracked(
        convert(tmp_path / "benches.png", tmp_path / "a.mp4", {"loop": 1}, t=2, **X264), models=networks
    )
    assert (len(listeners.tracks) >= 5, len(listeners.embeddings), len(listeners.thumbnails)) == (True, 0, 0)
    speaker = convert(bench / "filmed" / "filmed-1.mp4", tmp_path / "b.mp4", t=10, an=None, **X264)
    assert len(tracked(speaker, models=networks).embeddings)


def test_a_silent_face_beside_the_speaker_is_never_described(networks, bench, tmp_path):
    film = bench / "filmed" / "filmed-1.mp4"
    found = tracked(convert(film, tmp_path / "pair.mp4", {"ss": 39}, t=3, an=None, **X264), models=networks)
    assert len(found.tracks) == 2
    assert set(found.embedding_track) == {found.lips_track[found.lips.motion.argmax()]}


def test_a_choice_lasts_but_a_stand_in_does_not(networks, face_folder, refusing_hub, tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        stand_in = choose_face_model(ModelRequest(), {})
    assert "--face-model DIR" in caplog.text
    assert face_model(stand_in) == face_model(choose_face_model(ModelRequest(folder=tmp_path), {})) == face_model({})
    at_hand = ModelRequest(folder=face_folder)
    assert face_model(choose_face_model(at_hand, stand_in)).space == face_model(networks).space
    assert choose_face_model(at_hand, {"face": BUILTIN}) == {"face": BUILTIN}
    assert choose_face_model(ModelRequest(), networks) == networks
    with pytest.raises(UsageError, match=r"yunet\.onnx"):
        choose_face_model(ModelRequest({"face_model": str(tmp_path)}), {})


def test_an_old_openvino_keeps_to_the_built_in_model(face_folder, monkeypatch):
    monkeypatch.setattr(hub, "version", lambda _: "2025.4.1")
    assert face_model(choose_face_model(ModelRequest(folder=face_folder), {})) == face_model({})
    with pytest.raises(UsageError, match="OpenVINO"):
        choose_face_model(ModelRequest({"face_model": str(face_folder)}), {})


def test_sound_alone_asks_for_no_face_model(run_here, sample, refusing_hub, tmp_path):
    run_here(convert(sample, tmp_path / "a.mp4", t=3, **X264), settings={"voice_model": "mfcc", "modality": "audio"})
    assert not refusing_hub


@pytest.mark.slow
def test_a_later_run_with_the_models_redoes_only_the_picture(
    run_here, sample, face_folder, refusing_hub, tmp_path, monkeypatch
):
    def face_models():
        return open_archive(tmp_path / "archive").sessions["face_model"].to_pylist()

    run_here(convert(sample, tmp_path / "a.mp4", {"ss": 3}, t=12, **X264), settings={"voice_model": "mfcc"})
    assert face_models() == ["builtin"]
    monkeypatch.setattr(SpeechExtractor, "extract", None)

    (broken := tmp_path / "broken").mkdir()
    shutil.copy(face_folder / "sface.onnx", broken / "sface.onnx")
    (broken / "yunet.onnx").write_text("half a download")
    with pytest.raises(UsageError, match=r"yunet\.onnx"):
        run_here(settings={"face_model": broken})
    assert face_models() == ["builtin"]

    assert run_here(settings={"face_model": face_folder}).done == ["a"]
    assert face_models() == ["yunet+sface"]
    assert len(open_archive(tmp_path / "archive").table("private/faceprints"))
    monkeypatch.setattr(PictureExtractor, "extract", None)
    assert not run_here(settings={}).done
