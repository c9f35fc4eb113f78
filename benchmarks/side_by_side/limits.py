"""How fast this machine multiplies matrices, and how much multiplying an encoder has to do."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig

CPU_SHAPE = 1024, 768, 3072  # a batch of tokens through roberta-base's widest layer
GPU_SHAPE = 8192, 8192, 8192


def encoder_operations(model: str, lengths: Iterable[int]) -> int:
    """The multiplications and additions in every layer's matrix products, for sequences without padding."""
    config = AutoConfig.from_pretrained(model, trust_remote_code=False)
    width = config.hidden_size
    weights = 4 * width**2 + 2 * width * config.intermediate_size
    return 2 * config.num_hidden_layers * sum(tokens * weights + 2 * tokens**2 * width for tokens in lengths)


def measure_limits(precisions: set[str]) -> dict[str, float]:
    """Operations a second in each precision: the best product of the best library."""
    limits = {}
    if "bfloat16" in precisions:
        limits["bfloat16"] = _torch_rate(GPU_SHAPE, torch.bfloat16, "cuda")
    if "float32" in precisions:
        limits["float32"] = _torch_rate(CPU_SHAPE, torch.float32, "cpu")
    if "int8" in precisions:
        limits["float32"] = max(limits.get("float32", 0), _onnx_rate("MatMul", np.float32, np.float32))
        limits["int8"] = _onnx_rate("MatMulInteger", np.uint8, np.int8)
    return limits


def _best_rate(multiply: Callable[[], Any], shape: tuple[int, int, int]) -> float:
    best, deadline = float("inf"), time.perf_counter() + 1
    while (started := time.perf_counter()) < deadline:
        multiply()
        best = min(best, time.perf_counter() - started)
    return 2 * shape[0] * shape[1] * shape[2] / best


def _torch_rate(shape: tuple[int, int, int], dtype: torch.dtype, device: str) -> float:
    rows, inner, columns = shape
    left, right = (torch.randn(size, inner, dtype=dtype, device=device) for size in (rows, columns))
    product = left @ right.T
    # Reading a cell waits for a GPU to finish.
    return _best_rate(lambda: torch.mm(left, right.T, out=product)[0, 0].item(), shape)


def _onnx_rate(operator: str, input_type: type, weight_type: type) -> float:
    from onnx import helper, numpy_helper

    from .pairs_int8 import onnx_session

    rows, inner, columns = CPU_SHAPE
    draw = np.random.default_rng(0).integers
    tokens: np.ndarray = draw(64, size=(rows, inner)).astype(input_type)
    graph = helper.make_graph(
        [helper.make_node(operator, ["tokens", "weights"], ["product"])],
        "product",
        [helper.make_tensor_value_info("tokens", helper.np_dtype_to_tensor_dtype(tokens.dtype), tokens.shape)],
        [helper.make_empty_tensor_value_info("product")],
        [numpy_helper.from_array(draw(64, size=(inner, columns)).astype(weight_type), "weights")],
    )
    session = onnx_session(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
    )
    return _best_rate(lambda: session.run(None, {"tokens": tokens}), CPU_SHAPE)
