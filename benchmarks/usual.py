"""The usual way, to compare with: a sequence classifier that reads one sentence-aspect pair a row."""

from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer, PreTrainedModel

from tmm_absa.inference.records import Record

LABELS = ["negative", "neutral", "positive"]


def pairs(records: list[Record]) -> dict[str, list]:
    aspects = [(record["text"], aspect) for record in records for aspect in record["aspects"]]
    return {
        "text": [text for text, _ in aspects],
        "aspect": [aspect.get("term") or aspect["category"] for _, aspect in aspects],
        "label": [LABELS.index(aspect["label"]) for _, aspect in aspects],
    }


def pair_classifier(backbone: str, dtype: torch.dtype = torch.float32) -> PreTrainedModel:
    return AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=len(LABELS), dtype=dtype)


def with_random_weights(backbone: str, folder: Path) -> str:
    """The backbone's shapes and tokenizer, which are all that timing needs."""
    AutoModel.from_config(AutoConfig.from_pretrained(backbone)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(backbone).save_pretrained(folder)
    return str(folder)
