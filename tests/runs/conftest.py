import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
import soundfile
from onnx import TensorProto, helper

from hemicycle.media.audio import SAMPLE_RATE, read_sound
from hemicycle.media.probe import probe


@pytest.fixture(scope="session")
def excerpt(sample):
    """Writes some seconds of the sample's sound to a file."""
    sound = read_sound(probe(str(sample)), 0, 89)

    def write(path, start=0, seconds=12):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, sound[start * SAMPLE_RATE : (start + seconds) * SAMPLE_RATE], SAMPLE_RATE, format="WAV")
        return path

    return write


@pytest.fixture
def fresh_cli():
    """The command in a process of its own, for settings that libraries read on import."""

    def call(*arguments, prelude="", **environment):
        program = f"{prelude}\nfrom hemicycle.cli import main; main()"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)

    return call


@pytest.fixture(scope="session")
def toy_voice_model(tmp_path_factory):
    """A voice model with CAM++'s interface: the spread of each band, mixed at random."""
    mixing = onnx.numpy_helper.from_array(np.random.default_rng(0).normal(size=(80, 32)).astype("f"), "mixing")
    graph = helper.make_graph(
        [
            helper.make_node("Abs", ["x"], ["size"]),
            helper.make_node("ReduceMean", ["size"], ["spread"], axes=[1], keepdims=0),
            helper.make_node("MatMul", ["spread", "mixing"], ["embedding"]),
        ],
        "toy",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", 80])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["N", 32])],
        [mixing],
    )
    path = tmp_path_factory.mktemp("model") / "toy.onnx"
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


@pytest.fixture(scope="session")
def _workers():
    from hemicycle.engines import open_engine

    with open_engine(workers=1) as engine:
        yield engine


@pytest.fixture
def run(_workers, tmp_path):
    """A run into tmp_path/archive on workers that are already warm."""
    from hemicycle.core.progress import Progress
    from hemicycle.runs.driver import run as driver
    from hemicycle.runs.driver.request import Request

    def call(*inputs, out=tmp_path / "archive", settings=None, progress=None, **flags):
        request = Request.of(
            inputs, out, {"voice_model": "mfcc"} if settings is None else settings, None, None, **flags
        )
        return driver.run(request, _workers, progress or Progress())

    return call
