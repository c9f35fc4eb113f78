"""A predictor on an exported model, with neither torch nor transformers.

Each core runs one window at a time. That is as fast as batches, and int8 rounding then never depends on other texts.
"""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from tmm_absa.cores import usable_cores
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError

FORMAT = 1
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"


def onnx_predictor(graph: Path, tokenizer: Path, scheme: Scheme) -> Predictor:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        # On a CPU, the fused residual and layer norm is slower than the two apart.
        session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        marker = Marker(Tokenizer.from_file(str(tokenizer)), scheme)
    except Exception as error:  # neither library's errors have a narrower base
        raise UserError(f"the export in {graph.parent} is incomplete or damaged: export it again. {error}") from None
    return Predictor(marker, partial(_run, session), pad_id=0, token_budget=0)


def _run(session: onnxruntime.InferenceSession, windows: Iterable[dict[str, np.ndarray]]) -> list[np.ndarray]:
    def logits(window: dict[str, np.ndarray]) -> np.ndarray:
        inputs = {name: window[name] for name in ("input_ids", "aspect_positions")}
        return np.concatenate(session.run(None, inputs), axis=-1)

    with ThreadPoolExecutor(_threads()) as pool:
        return list(pool.map(logits, windows))


def _threads() -> int:
    """As for torch, OMP_NUM_THREADS sets it, and `accelerate launch` sets that."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return usable_cores()
