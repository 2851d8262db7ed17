"""Running ONNX models in batches, with OpenVINO."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.models.compiling import GraphEdit, compiled, openvino
from hemicycle.models.files import ModelFile


def infer(
    model: ModelFile, inputs: Sequence[Array], shape: tuple[int, ...], batch_size: int, edit: GraphEdit | None = None
) -> list[Array]:
    """The model's output for each input, whatever the others are. In `shape`, -1 stands for any first length."""
    request = compiled(model, shape, edit).create_infer_request()
    outputs: dict[int, Array] = {}
    for length in sorted({len(one) for one in inputs}):
        alike = [number for number, one in enumerate(inputs) if len(one) == length]
        # Each new size of batch costs as much as an input or two, so the last few go singly.
        batched = len(alike) - len(alike) % batch_size
        batches = [alike[first : first + batch_size] for first in range(0, batched, batch_size)]
        for batch in batches + [[number] for number in alike[batched:]]:
            stacked = np.stack([inputs[number] for number in batch], dtype=np.float32)
            outputs.update(zip(batch, request.infer([stacked])[-1], strict=True))
    return [outputs[number] for number in range(len(inputs))]


def infer_any_width(model: ModelFile, image: Array) -> Array:
    """The output for one input of shape (channels, height, width), compiling once for all widths."""
    return compiled(model, (*image.shape[:2], -1), None)([image[None].astype(np.float32)])[-1][0]


def infer_one(model: ModelFile, image: Array) -> dict[str, Array]:
    """Every output, by name, for one input. The model is compiled for each shape, which makes small inputs quicker."""
    outputs = compiled(model, image.shape, _without_batches)([np.ascontiguousarray(image[None], np.float32)])
    return {name: values[0] for port, values in outputs.items() for name in port.names}


def _without_batches(graph: Any) -> None:
    graph.reshape([1, *(side.get_length() for side in list(graph.input().partial_shape)[1:])])


@cache
def metadata(model: ModelFile, key: str) -> str | None:
    """A text that the model's file carries; None if it has none by that key, or is no model."""
    try:
        return openvino().Core().read_model(model.location.read()).get_rt_info(["framework", key]).astype(str)
    except RuntimeError:
        return None
