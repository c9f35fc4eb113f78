"""A baseline's folder: saving it, and loading it as a model or a predictor."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from torch.nn.attention import sdpa_kernel
from transformers import AutoModelForSequenceClassification, PreTrainedModel, PreTrainedTokenizerBase

from tmm_absa.baselines.config import scheme_of
from tmm_absa.baselines.models import MODELS
from tmm_absa.baselines.pairs import PairMarker
from tmm_absa.inference.loading import load_tokenizer, read_config
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.scheme import Scheme
from tmm_absa.inference.torch_runtime import ATTENTION_KERNELS, token_budget
from tmm_absa.messages import UserError


def load_baseline_predictor(model: str, device: str) -> Predictor:
    loaded, tokenizer = load_baseline(model)
    loaded.to(device)
    marker = pair_marker(loaded, tokenizer)
    return Predictor(marker, partial(_run, loaded, marker), marker.pad_id, token_budget(loaded))


def load_baseline(model: str) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    name, _ = read_baseline(model)
    transformers.logging.disable_progress_bar()
    kind = AutoModelForSequenceClassification if name == "pair" else MODELS[name]
    return kind.from_pretrained(model, use_kernels=False, trust_remote_code=False), load_tokenizer(model)


def read_baseline(model: str) -> tuple[str, Scheme]:
    config = read_config(model)
    if config.get("baseline") not in ("pair", *MODELS):
        raise UserError(f"{model} is not a baseline that this release knows: train one with `tmm baseline`")
    try:
        return config["baseline"], scheme_of(config)
    except ValueError as error:
        raise UserError(f"{model}: {error}") from None


def save_baseline(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def pair_marker(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> PairMarker:
    return PairMarker(tokenizer, scheme_of(model.config.to_dict()), with_masks=model.config.baseline != "pair")


@sdpa_kernel(ATTENTION_KERNELS)
@torch.inference_mode()
def _run(model: PreTrainedModel, marker: PairMarker, batches: Iterable[dict[str, np.ndarray]]) -> list[np.ndarray]:
    logits = [
        model(**{name: torch.tensor(array, device=model.device) for name, array in inputs.items()}).logits
        for inputs in map(marker.model_inputs, batches)
    ]
    return [batch[:, None].float().cpu().numpy() for batch in logits]  # (pairs, 1 aspect, labels)
