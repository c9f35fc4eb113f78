"""A new baseline and its tokenizer, fitted to some training records."""

from functools import partial
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedModel, PreTrainedTokenizerBase

from tmm_absa.baselines.config import baseline_settings
from tmm_absa.baselines.pairs import BEYOND_WINDOW, with_markers
from tmm_absa.inference.loading import load_tokenizer
from tmm_absa.inference.records import Record
from tmm_absa.training.arguments import DataArguments
from tmm_absa.training.backbone import fit_scheme, positions_of

LOADING = {"dtype": torch.float32, "use_kernels": False, "trust_remote_code": False}


def prepare(run: Any, data: DataArguments, records: list[Record]) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    tokenizer = load_tokenizer(run.model_name_or_path)
    config = AutoConfig.from_pretrained(run.model_name_or_path, trust_remote_code=False)
    limit = min(run.max_length, positions_of(config) - BEYOND_WINDOW)
    scheme, _ = fit_scheme(with_markers(tokenizer), data.task, records, limit, data.keep_conflict)
    config.update(
        {**baseline_settings(run.model, scheme), "use_cache": False, "problem_type": "single_label_classification"}
    )
    model = AutoModelForSequenceClassification.from_pretrained(
        run.model_name_or_path, config=config, ignore_mismatched_sizes=True, **LOADING
    )
    model.accepts_loss_kwargs = False
    model.save_pretrained = partial(model.save_pretrained, save_original_format=False)
    return model, tokenizer
