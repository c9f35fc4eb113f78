"""The finished model: safetensors, tokenizer, and the code that runs it without this package."""

from pathlib import Path

from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.dynamic_module_utils import get_relative_import_files

from tmm_absa.inference import pipeline

MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "README.md")
CODE_FILES = (
    "modeling_tmm.py",
    *sorted({Path(file).name for file in [pipeline.__file__, *get_relative_import_files(pipeline.__file__)]}),
)


def save_model(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    pipeline.AspectSentimentPipeline(model, tokenizer, device=model.device).save_pretrained(folder)
