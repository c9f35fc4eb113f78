"""A model's ONNX graph, for one window at a time: no padding, no mask, and no answer that depends on other texts."""

import logging
import warnings
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from transformers import PreTrainedModel

OPSET = 20
# What an encoder does after its last attention, to each token on its own.
_BY_TOKEN = {"Abs", "Add", "Div", "DynamicQuantizeMatMul", "Gelu", "LayerNormalization", "Mul", "ReduceMax", "Split"}


def save_graph(model: PreTrainedModel, path: Path) -> None:
    traced = _traced(model)
    _gather_early(traced.graph)
    ClearMetadataAndDocStringPass()(traced)  # stack traces, with the user's paths
    ir.save(traced, path)


def _traced(model: PreTrainedModel) -> ir.Model:
    input_ids, aspect_positions = torch.arange(13)[None], torch.arange(3)[None]
    any_width = {1: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model,
            (input_ids, aspect_positions),
            dynamic_shapes=(any_width, any_width),
            opset_version=OPSET,
            verbose=False,
        )
    assert program
    return program.model


def _gather_early(graph: ir.Graph) -> None:
    """Pick out the aspects' tokens straight after the last attention, so that the rest runs on those alone."""
    gather = next(node for node in reversed(graph) if node.op_type == "GatherND")
    encoded, positions = gather.inputs
    assert encoded and encoded.shape
    tokens = encoded.shape[1]
    late = {gather: None}
    for node in reversed(graph):
        if node.op_type in _BY_TOKEN and node.successors() and all(user in late for user in node.successors()):
            late[node] = None
    for node in late:
        for index, value in enumerate(node.inputs):
            is_by_token = value and value.shape and len(value.shape) == 3 and value.shape[1] == tokens
            if value and is_by_token and value.producer() not in late:
                early = ir.node("GatherND", [value, positions])
                graph.insert_before(node, early)
                node.replace_input_with(index, early.outputs[0])
    for node in late:
        for output in node.outputs:
            output.shape = None
    gather.outputs[0].replace_all_uses_with(encoded)
    graph.remove(gather, safe=True)
    graph.sort()
