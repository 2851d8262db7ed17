import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper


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
