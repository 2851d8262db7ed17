"""Compiling ONNX models for this processor with OpenVINO, and keeping the results for later runs."""

import hashlib
import inspect
import io
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from hemicycle.core.storage import Location
from hemicycle.errors import HemicycleError, UsageError
from hemicycle.models.files import ModelFile

GraphEdit = Callable[[Any], None]
"""Changes an OpenVINO graph in place, before it is compiled."""

_WORTH_KEEPING = 0.1  # seconds of compiling


@cache
def compiled(model: ModelFile, shape: tuple[int, ...], edit: GraphEdit | None) -> Any:
    """For batches of inputs of this shape, in which -1 is any length. It uses one thread, as engines run many."""
    core = openvino().Core()
    # Where bfloat16 is OpenVINO's own choice it is twice as fast. Its choice on Arm, float16, has too little range.
    preferred = core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    precision = "bf16" if preferred == "bf16" else "f32"
    options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    processor = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    sources = [Path(inspect.getfile(code)).read_bytes() for code in (_graph, edit) if code]
    kept = _kept_at(model.sha256, shape, edit and edit.__name__, sources, processor, openvino().__version__)
    with suppress(OSError, RuntimeError):  # it was never kept, or is damaged
        return core.import_model(kept.read_bytes(), "CPU", options)
    started = time.process_time()
    try:
        result = core.compile_model(_graph(core, model, shape, edit), "CPU", options)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise UsageError(f"{model.location} is not an ONNX model that takes input of shape {shape}: {cause}") from error
    if time.process_time() - started > _WORTH_KEEPING:
        result.export_model(exported := io.BytesIO())
        with suppress(OSError, HemicycleError):  # a cache that cannot be written costs only time
            Location.of(kept).write(exported.getvalue())
    return result


def openvino() -> ModuleType:
    # OpenVINO's model converter reports every import to its makers. The runtime does without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


def _graph(core: Any, model: ModelFile, shape: tuple[int, ...], edit: GraphEdit | None) -> Any:
    graph = core.read_model(model.location.read())
    for parameter in graph.get_parameters()[1:]:  # a quantised model may still list its former weights as inputs
        if not parameter.output(0).get_target_inputs():
            graph.remove_parameter(parameter)
    graph.reshape([-1, *shape])
    if edit:
        edit(graph)
        graph.validate_nodes_and_infer_types()
    return graph


def _kept_at(*ingredients: object) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "hemicycle", "compiled", hashlib.sha256(repr(ingredients).encode()).hexdigest()[:24])
