import os
from itertools import pairwise

import cv2
import numpy as np
import pytest

from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.errors import UsageError
from hemicycle.interfaces.extractor import ChunkInput
from hemicycle.media import video
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.video.captions import extractor
from hemicycle.video.captions.extractor import BundledRecogniser, CaptionExtractor
from hemicycle.video.captions.recognition import in_reading_order

pytest.importorskip("rapidocr")
RATE = 12


def write(picture, text, x, y, size=0.6):
    cv2.putText(picture, text, (round(x), y), cv2.FONT_HERSHEY_DUPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)


def broadcast(time):
    """A clock, a ticker, and three captions of which two follow each other and differ in one character."""
    picture = np.full((360, 640, 3), 60 if time < 6 else 90, np.uint8)
    write(picture, f"LIVE 14:00:{time:04.1f}", 20, 30)
    write(picture, "Member 7 +++ Member 8 +++ Member 9 +++ " * 4, -40 * time, 345, 0.5)
    for start, end, text in [(1, 5, "Member 1, Group A"), (5, 9, "Member 2, Group A"), (13, 19, "Member 1, Group A")]:
        if start <= time < end:
            write(picture, text, 200, 290)
    return picture


def film(path, draw, seconds, keyframe_seconds=2):
    import av

    with av.open(str(path), "w") as container:
        options = {"preset": "superfast", "g": str(round(RATE * keyframe_seconds)), "sc_threshold": "0"}
        height, width, _ = draw(0).shape
        stream = container.add_stream("libx264", RATE, options, width=width, height=height)
        for index in range(seconds * RATE):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(draw(index / RATE), "bgr24")))
        container.mux(stream.encode())
    return path


def captions_of(path, *cuts):
    reader, recording = CaptionExtractor(BundledRecogniser()), probe(str(path))
    model, edges = reader.model.fetch(None), [0, *cuts, recording.duration]
    chunks = [ChunkInput(Chunk(recording, *span), {model.sha256: model}) for span in pairwise(edges)]
    return reader.tabulate(Features.join(Features(*reader.extract(chunk)) for chunk in chunks))["captions"]


@pytest.mark.parametrize("keyframe_seconds", [0.5, 2, 7])
def test_still_lines_are_read_and_tickers_and_clocks_are_not(tmp_path, keyframe_seconds):
    found = captions_of(film(tmp_path / "a.mp4", broadcast, 20, keyframe_seconds), 10)
    assert found["text"] == ["LIVE", "Member 1, Group A", "Member 2, Group A", "Member 1, Group A"]
    assert np.c_[found["start"], found["end"]] == pytest.approx(np.array([(0, 20), (1, 5), (5, 9), (13, 19)]), abs=1.4)
    assert found["box"][1] == pytest.approx([0.31, 0.77, 0.29, 0.05], abs=0.02)


def test_a_ticker_and_known_lines_cost_no_second_frame(tmp_path, monkeypatch):
    decoded, decode = [], video._decode
    monkeypatch.setattr(video, "_decode", lambda decoder, packet: decoded.append(packet) or decode(decoder, packet))
    found = captions_of(film(tmp_path / "a.mp4", lambda time: broadcast(time + 20), 16))
    assert found["text"] == ["LIVE"]
    assert all(packet.is_keyframe for packet in decoded if packet and 7 < packet.pts * packet.time_base <= 14)


def test_a_picture_without_text_has_no_captions(tmp_path):
    assert captions_of(film(tmp_path / "a.mp4", lambda _: np.zeros((90, 160, 3), np.uint8), 3))["text"] == []


@pytest.mark.parametrize(("still", "text"), [(1, "Andrea Nahles, SPD"), (2, "Cem Özdemir, B90/Grüne")])
def test_real_captions_are_read(bench, tmp_path, still, text):
    picture = cv2.imread(str(bench / f"stills/bundestag-{still}.jpg"))
    assert text in captions_of(film(tmp_path / "a.mp4", lambda _: picture, 1))["text"]


def test_a_script_written_from_the_right_is_put_in_order():
    assert in_reading_order("12 גד אב") == "בא דג 12"


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr(extractor, "find_spec", lambda _: None)
    with pytest.raises(UsageError, match='pip install "rapidocr'):
        BundledRecogniser().fetch(None)


def reader_with(model):
    remembered = CaptionExtractor.spelt_in_full("caption_model", str(model))
    return CaptionExtractor.wanted_by(Settings(captions=True, caption_model=remembered))


def test_a_users_model_is_known_by_its_content(tmp_path):
    (model := tmp_path / "model #1.onnx").write_text("first")
    first = reader_with(model)
    model = model.rename(tmp_path / "moved.onnx")
    assert reader_with(model).signature() == first.signature()
    (tmp_path / "other.onnx").write_text("second")
    os.utime(tmp_path / "other.onnx", (0, 0))
    assert reader_with((tmp_path / "other.onnx").replace(model)).signature() != first.signature()
    with pytest.raises(UsageError, match=r"no longer at .*model #1\.onnx; give its place with --caption-model"):
        first.prepare(None)


def test_a_file_that_is_no_recogniser_is_refused(tmp_path):
    (tmp_path / "other.onnx").write_text("no model")
    with pytest.raises(UsageError, match="not a PP-OCR recogniser"):
        reader_with(tmp_path / "other.onnx").prepare(None)
