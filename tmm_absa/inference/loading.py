"""A model folder or Hub id, loaded with this package's code and never with the code stored beside it."""

from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from modeling_tmm import MODEL_CLASSES, MultiAspectMixin
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.scheme import Scheme
from tmm_absa.inference.torch_runtime import torch_predictor
from tmm_absa.messages import UserError


def load_predictor(model: str, device: str | None = None) -> Predictor:
    loaded, tokenizer = load_model(model)
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return torch_predictor(loaded.to(device or accelerator or "cpu"), tokenizer)


def load_model(model: str, **options: Any) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    config = read_config(model)
    if "tmm" not in config:
        raise UserError(f"{model} is not a TMM model: train one on it with `tmm train --model_name_or_path {model}`")
    try:
        Scheme.from_config(config)
    except ValueError as error:
        raise UserError(f"{model}: {error}") from None
    transformers.logging.disable_progress_bar()
    return load_weights(model, **options), load_tokenizer(model)


def load_weights(model: str, **options: Any) -> PreTrainedModel:
    # transformers would otherwise fetch kernels from the Hub, which is more code than the user asked to run.
    return model_class(model, read_config(model)).from_pretrained(model, use_kernels=False, **options)


def load_tokenizer(model: str) -> PreTrainedTokenizerBase:
    return AutoTokenizer.from_pretrained(model, trust_remote_code=False)


def read_config(model: str) -> dict[str, Any]:
    try:
        config, _ = PreTrainedConfig.get_config_dict(model)
    except (OSError, ValueError) as error:
        cause = "" if Path(model).exists() else ", and no such folder exists"
        raise UserError(f"cannot load the model {model}{cause}. {str(error).splitlines()[0]}") from None
    if "model_type" not in config:
        raise UserError(f"{model} has no model's config.json: give a finished model's folder, or a Hub id")
    return config


def model_class(model: str, config: dict[str, Any]) -> type[MultiAspectMixin]:
    if config["model_type"] not in MODEL_CLASSES:
        raise UserError(f"{model} is a {config['model_type']} model; choose one of {', '.join(MODEL_CLASSES)}")
    return MODEL_CLASSES[config["model_type"]]
