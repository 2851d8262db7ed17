"""Running ONNX models in batches, with OpenVINO."""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile

GraphEdit = Callable[[Any], None]


def infer(model: ModelFile, inputs: Iterable[Array], batch_size: int, edit: GraphEdit | None = None) -> list[Array]:
    """The model's output for each input, whatever the others are. Inputs share a shape, and are read as needed."""
    outputs: list[Array] = []
    waiting = iter(inputs)
    while items := list(islice(waiting, batch_size)):
        stacked = np.stack(items, dtype=np.float32)
        request = _compiled(model, stacked.shape[1:], edit).create_infer_request()
        # Each change of size costs as much as an input or two, so the last few go singly.
        for batch in [stacked] if len(items) == batch_size else stacked[:, None]:
            outputs.extend(request.infer([batch])[-1])
    return outputs


def infer_any_width(model: ModelFile, image: Array) -> Array:
    """The output for one input of shape (channels, height, width), compiling once for all widths."""
    return _compiled(model, (*image.shape[:2], -1), None)([image[None].astype(np.float32)])[-1][0]


def infer_one(model: ModelFile, image: Array) -> dict[str, Array]:
    """Every output, by name, for one input. The model is compiled for each shape, which makes small inputs quicker."""
    outputs = _compiled(model, image.shape, _without_batches)([np.ascontiguousarray(image[None], np.float32)])
    return {name: values[0] for port, values in outputs.items() for name in port.names}


def _without_batches(graph: Any) -> None:
    graph.reshape([1, *(side.get_length() for side in list(graph.input().partial_shape)[1:])])


@cache
def metadata(model: ModelFile, key: str) -> str | None:
    """A text that the model's file carries; None if it has none by that key, or is no model."""
    try:
        return _openvino().Core().read_model(model.location.read()).get_rt_info(["framework", key]).astype(str)
    except RuntimeError:
        return None


@cache
def _compiled(model: ModelFile, shape: tuple[int, ...], edit: GraphEdit | None) -> Any:
    """Once per process, and for one thread: the engine supplies the parallelism."""
    core = _openvino().Core()
    # Where bfloat16 is OpenVINO's own choice it is twice as fast. Its choice on Arm, float16, has too little range.
    preferred = core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    precision = "bf16" if preferred == "bf16" else "f32"
    options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    data = model.location.read()
    try:
        graph = core.read_model(data)
        for parameter in graph.get_parameters()[1:]:  # a quantised model may still list its former weights as inputs
            if not parameter.output(0).get_target_inputs():
                graph.remove_parameter(parameter)
        graph.reshape([-1, *shape])
        if edit:
            edit(graph)
        return core.compile_model(graph, "CPU", options)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise UsageError(f"{model.location} is not an ONNX model that takes input of shape {shape}: {cause}") from error


def _openvino() -> ModuleType:
    # OpenVINO's model converter reports every import to its makers. The runtime does without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino
