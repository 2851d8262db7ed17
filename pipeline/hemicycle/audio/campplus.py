"""Recognising an export of CAM++ (Wang et al.), and mending and shortening its graph."""

from typing import Any

_RESHAPING = {"Unsqueeze", "Broadcast", "Reshape", "Slice"}
# The first statistics of the default checkpoint's first normalisation, which no exporter folds into other weights.
_DEFAULT_WEIGHTS = bytes.fromhex("ed84803fae69653e3882833e500d753e")


def is_campplus(onnx: bytes) -> bool:
    """Told by the name of its context-aware masking layers, which exports keep in their weights' names."""
    return b"cam_layer" in onnx


def has_default_weights(onnx: bytes) -> bool:
    """Whether this is an export of the checkpoint that the calibration was fitted to."""
    return _DEFAULT_WEIGHTS in onnx


def edit_graph(graph: Any) -> None:
    """Change an OpenVINO graph of CAM++ in place, for input of up to 2 s."""
    _drop_final_rectifier(graph)
    _keep_averages_short(graph)


def _drop_final_rectifier(graph: Any) -> None:
    """Some exports of CAM++ end in a ReLU that it was not trained with, which blanks half of each embedding."""
    result = graph.get_results()[-1].input(0)
    last = result.get_source_output().get_node()
    if last.get_type_name() == "Relu":
        result.replace_source_output(last.input_value(0))


def _keep_averages_short(graph: Any) -> None:
    """CAM++ stretches the average of each 2 s back over its frames, 52 times, to compute a mask for each frame.

    Within 2 s those frames are all alike, so one will do. That saves a quarter of the time.
    """
    from openvino import opset13

    for pool in [node for node in graph.get_ordered_ops() if node.get_type_name() == "AvgPool"]:
        mean = stretched = opset13.reduce_mean(pool.input_value(0), [-1], keep_dims=True).output(0)
        pool.output(0).replace(mean)  # OpenVINO's pooling gives nothing for input that is shorter than its kernel
        while reshaped := [user for user in _users(stretched) if user.get_type_name() in _RESHAPING]:
            stretched = reshaped[0].output(0)
        if [user.get_type_name() for user in _users(stretched)] == ["Add"]:
            stretched.replace(mean)


def _users(output: Any) -> list[Any]:
    return [target.get_node() for target in output.get_target_inputs()]
