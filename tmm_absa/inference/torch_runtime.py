"""A predictor on a torch model."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .marking import Marker
from .predictor import Predictor
from .scheme import Scheme

CPU_TOKEN_BUDGET = 1024
GPU_TOKEN_BUDGET = 16384
# cuDNN's attention is left out: it makes a new plan for each shape, and nearly every batch has its own.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def torch_predictor(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Predictor:
    marker = Marker(tokenizer.backend_tokenizer, Scheme.from_config(model.config.to_dict()))
    return Predictor(marker, partial(_run, model.eval()), tokenizer.pad_token_id, token_budget(model))


def token_budget(model: PreTrainedModel) -> int:
    return CPU_TOKEN_BUDGET if model.device.type == "cpu" else GPU_TOKEN_BUDGET


@sdpa_kernel(ATTENTION_KERNELS)
@torch.inference_mode()
def _run(model: PreTrainedModel, batches: Iterable[dict[str, np.ndarray]]) -> list[np.ndarray]:
    logits = []
    for batch in batches:
        output = model(**{name: torch.from_numpy(array).to(model.device) for name, array in batch.items()})
        logits.append(torch.cat(output.to_tuple(), dim=-1))
    return [batch.float().cpu().numpy() for batch in logits]
