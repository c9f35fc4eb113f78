"""A new baseline and its tokenizer, fitted to some training records."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from tmm_absa.baselines.config import BaselineConfig, baseline_settings
from tmm_absa.baselines.models import MODELS
from tmm_absa.baselines.models.capsules import GuidedRouting
from tmm_absa.baselines.pairs import BEYOND_WINDOW, with_markers
from tmm_absa.baselines.sentiment_words import sentiment_matrix
from tmm_absa.baselines.word_vectors import like_glove, read_glove
from tmm_absa.inference.loading import load_tokenizer
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError
from tmm_absa.training.arguments import DataArguments, resolved
from tmm_absa.training.backbone import fit_scheme, positions_of

LOADING = {"dtype": torch.float32, "use_kernels": False, "trust_remote_code": False}


@torch.no_grad()
def prepare(run: Any, data: DataArguments, records: list[Record]) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`run` is the run's `BaselineArguments`."""
    if run.embeddings:
        tokenizer, vectors = _word_vectors(resolved(run.embeddings), run.embedding_size, records)
        run.embedding_size, limit = vectors.shape[1], run.max_length
    else:
        tokenizer = load_tokenizer(run.model_name_or_path)
        encoder = AutoConfig.from_pretrained(run.model_name_or_path, trust_remote_code=False)
        encoder.update({"use_cache": False, "output_hidden_states": False, "output_attentions": False})
        limit = min(run.max_length, positions_of(encoder) - BEYOND_WINDOW)
    scheme, _ = fit_scheme(with_markers(tokenizer), data.task, records, limit, data.keep_conflict)
    settings = baseline_settings(run.model, scheme)

    if run.embeddings:
        model = _on_word_vectors(run, settings, vectors)
    else:
        model = (_pair if run.model == "pair" else _on_encoder)(run, settings, encoder)
    if isinstance(routing := getattr(model, "routing", None), GuidedRouting):
        routing.sentiment.copy_(sentiment_matrix(scheme.labels, tokenizer, model.get_input_embeddings().weight))
    for name, weights in model.named_parameters():
        weights.requires_grad_(run.lowest_rate_share > 0 or "embeddings" not in name)

    # Each loss is a batch's mean, which the Trainer must divide by its accumulation steps.
    model.accepts_loss_kwargs = False
    # Under a backbone's legacy names (gamma, beta), the Trainer would not load LayerNorm back from a checkpoint.
    model.save_pretrained = partial(model.save_pretrained, save_original_format=False)
    return model, tokenizer


def _word_vectors(source: str, size: int, records: list[Record]) -> tuple[PreTrainedTokenizerBase, Tensor]:
    if Path(source).is_file():
        categories = {aspect.get("category", "") for record in records for aspect in record["aspects"]}
        tokenizer, vectors = read_glove(Path(source), [*(record["text"] for record in records), *categories])
        if size and size != vectors.shape[1]:
            raise UserError(f"{source} has vectors of size {vectors.shape[1]}, and not the --embedding_size of {size}")
        return tokenizer, vectors
    embeddings = AutoModel.from_pretrained(source, **LOADING).get_input_embeddings()
    return load_tokenizer(source), like_glove(embeddings.weight, size)


def _on_word_vectors(run: Any, settings: dict[str, Any], vectors: Tensor) -> PreTrainedModel:
    source = Path(resolved(run.embeddings))
    config = BaselineConfig(
        **settings,
        embeddings=source.name if source.is_absolute() else run.embeddings,  # a saved model names no private path
        vocab_size=len(vectors),
        embedding_size=vectors.shape[1],
        placeholder=bool(run.placeholder),
        hidden_size=run.hidden_size,
        dropout=run.dropout,
    )
    model = MODELS[run.model](config)
    model.embeddings.weight.copy_(vectors)
    return model


def _on_encoder(run: Any, settings: dict[str, Any], encoder: Any) -> PreTrainedModel:
    sizes = {"embedding_size": encoder.hidden_size, "hidden_size": run.hidden_size}
    model = MODELS[run.model](BaselineConfig(**settings, **sizes, text_config=encoder, dropout=run.dropout))
    model.encoder = AutoModel.from_pretrained(run.model_name_or_path, config=encoder, **LOADING)
    encoder.name_or_path = ""
    return model


def _pair(run: Any, settings: dict[str, Any], encoder: Any) -> PreTrainedModel:
    encoder.update({**settings, "problem_type": "single_label_classification"})
    for of_tmm in ("tmm", "auto_map", "custom_pipelines"):  # the encoder may be a finished TMM model's
        vars(encoder).pop(of_tmm, None)
    if run.dropout is not None:  # each family has its own names for it
        encoder.update({name: run.dropout for name in encoder.to_dict() if "dropout" in name})
    return AutoModelForSequenceClassification.from_pretrained(
        run.model_name_or_path, config=encoder, ignore_mismatched_sizes=True, **LOADING
    )
