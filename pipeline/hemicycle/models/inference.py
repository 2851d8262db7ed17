"""Running ONNX models in batches, with OpenVINO."""

import sys
from collections.abc import Iterable
from functools import cache
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.errors import UsageError
from hemicycle.models.files import Model

_RESHAPING = {"Unsqueeze", "Broadcast", "Reshape", "Slice"}


def infer(model: Model, inputs: Iterable[Array], batch_size: int) -> list[Array]:
    """The model's output for each input, whatever the others are. Inputs share a shape, and are read as needed."""
    outputs: list[Array] = []
    waiting = iter(inputs)
    while items := list(islice(waiting, batch_size)):
        stacked = np.stack(items, dtype=np.float32)
        request = _compiled(model, stacked.shape[1:]).create_infer_request()
        # Each change of size costs as much as an input or two, so the last few go singly.
        for batch in [stacked] if len(items) == batch_size else stacked[:, None]:
            outputs.extend(request.infer([batch])[-1])
    return outputs


@cache
def _compiled(model: Model, shape: tuple[int, ...]) -> Any:
    """Once per process, and for one thread: the engine supplies the parallelism."""
    core = _openvino().Core()
    # Where bfloat16 is OpenVINO's own choice it is twice as fast. Its choice on Arm, float16, has too little range.
    preferred = core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    precision = "bf16" if preferred == "bf16" else "f32"
    options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    data = model.location.read()
    try:
        graph = core.read_model(data)
        graph.reshape([-1, *shape])
        _drop_final_rectifier(graph)
        _keep_averages_short(graph)
        return core.compile_model(graph, "CPU", options)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise UsageError(f"{model.location} is not an ONNX model that takes input of shape {shape}: {cause}") from error


def _openvino() -> ModuleType:
    # OpenVINO's model converter reports every import to its makers. The runtime does without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


def _drop_final_rectifier(graph: Any) -> None:
    """Some exports of CAM++ end in a ReLU that it was not trained with, which blanks half of each embedding."""
    result = graph.get_results()[-1].input(0)
    last = result.get_source_output().get_node()
    if last.get_type_name() == "Relu":
        result.replace_source_output(last.input_value(0))


def _keep_averages_short(graph: Any) -> None:
    """CAM++ stretches the average of each 2 s back over its frames, 52 times, to compute a mask for each frame.

    When the input is 2 s long those frames are all alike, so one will do. That saves a quarter of the time.
    """
    for pool in graph.get_ordered_ops():
        if pool.get_type_name() == "AvgPool" and pool.get_output_partial_shape(0)[-1] == 1:
            stretched = pool.output(0)
            while reshaped := [user for user in _users(stretched) if user.get_type_name() in _RESHAPING]:
                stretched = reshaped[0].output(0)
            if [user.get_type_name() for user in _users(stretched)] == ["Add"]:
                stretched.replace(pool.output(0))
    graph.validate_nodes_and_infer_types()


def _users(output: Any) -> list[Any]:
    return [target.get_node() for target in output.get_target_inputs()]
