"""A model folder or Hub id, loaded with this package's code and never with the code stored beside it.

torch and transformers take seconds to import, so they are imported only for a model that runs on them.
"""

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tmm_absa.files import file_digest
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError, note

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

    from modeling_tmm import MultiAspectMixin

# What decides a model's answers. Its folder may also hold logs, a card, and predictions.
DECISIVE_FILES = ("config.json", "tokenizer*.json", "*.safetensors", "*.onnx", "*.onnx.data")


def load_predictor(model: str, device: str | None = None) -> Predictor:
    """For any kind of model. The default device is a GPU if there is one."""
    config = read_config(model)
    if "export" in config:
        return _load_export(model, config, device)
    if "baseline" in config:
        from tmm_absa.baselines.loading import load_baseline_predictor

        return load_baseline_predictor(model, torch_device(device))
    from tmm_absa.inference.torch_runtime import torch_predictor

    device = torch_device(device)
    loaded, tokenizer = load_model(model)
    return torch_predictor(loaded.to(device), tokenizer)


def _load_export(model: str, config: dict[str, Any], device: str | None) -> Predictor:
    require_onnx(f"{model} is an exported model. Running it", "onnxruntime")
    from tmm_absa.inference.onnx_runtime import FORMAT, GRAPH, TOKENIZER, onnx_predictor

    if config["export"]["format"] > FORMAT:
        raise UserError(f"{model} was exported by a later release of tmm-absa: upgrade the package")
    if device not in (None, "cpu"):
        note(f"{model} is an exported model, which runs on the CPU and not on {device}.")
    return onnx_predictor(model_file(model, GRAPH), model_file(model, TOKENIZER), read_scheme(model, config))


def require_onnx(purpose: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UserError(f"{purpose} needs {' and '.join(missing)}: run `pip install 'tmm-absa[onnx]'`")


def torch_device(asked: str | None) -> str:
    import torch

    try:
        torch.empty(0, device=asked)
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(f"There is no device {asked!r} here. Leave --device out, or give --device cpu.") from None
    return str(asked or torch.accelerator.current_accelerator(check_available=True) or "cpu")


def load_model(model: str, **options: Any) -> tuple["PreTrainedModel", "PreTrainedTokenizerBase"]:
    import transformers

    read_scheme(model, read_config(model))
    transformers.logging.disable_progress_bar()
    return load_weights(model, **options), load_tokenizer(model)


def load_weights(model: str, **options: Any) -> "PreTrainedModel":
    # transformers would otherwise fetch kernels from the Hub, which is more code than the user asked to run.
    return model_class(model, read_config(model)).from_pretrained(model, use_kernels=False, **options)


def load_tokenizer(model: str) -> "PreTrainedTokenizerBase":
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(model, trust_remote_code=False)


def model_class(model: str, config: dict[str, Any]) -> type["MultiAspectMixin"]:
    from modeling_tmm import MODEL_CLASSES

    if "export" in config:
        raise UserError(f"{model} is an exported model, which can only predict: give the model that it was made from")
    if (family := config.get("model_type", "baseline")) not in MODEL_CLASSES:
        raise UserError(f"{model} is a {family} model; choose one of {', '.join(MODEL_CLASSES)}")
    return MODEL_CLASSES[family]


def read_scheme(model: str, config: dict[str, Any]) -> Scheme:
    if "tmm" not in config:
        raise UserError(f"{model} is not a TMM model: train one on it with `tmm train --model_name_or_path {model}`")
    try:
        return Scheme.from_config(config)
    except ValueError as error:
        raise UserError(f"{model}: {error}") from None


def read_config(model: str) -> dict[str, Any]:
    path = model_file(model, "config.json")
    try:
        config = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise UserError(f"cannot load the model {model}: its config.json is damaged ({error})") from None
    if not isinstance(config, dict) or not config.keys() & {"model_type", "baseline"}:
        raise UserError(f"{model} has no model's config.json: give a finished model's folder, or a Hub id")
    return config


def model_digest(model: str) -> str:
    """Of a loaded model's files and not its name, since a folder can be trained again and a Hub model pushed again."""
    folder = model_file(model, "config.json", local_files_only=True).parent
    files = sorted(path for pattern in DECISIVE_FILES for path in folder.glob(pattern))
    return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()


def model_file(model: str, name: str, local_files_only: bool = False) -> Path:
    """In the model's folder, or else in the Hub's cache."""
    if Path(model).exists():
        return Path(model, name)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(str(model), name, local_files_only=local_files_only))
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"cannot load the model {model}, and no such folder exists. {cause}") from None
