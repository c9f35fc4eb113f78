"""The stock Trainer, set up for marked examples."""

from collections.abc import Callable
from typing import Any

import torch
from transformers import PreTrainedModel, Trainer, TrainingArguments

from tmm_absa.training.checkpoints import kept_update
from tmm_absa.training.collator import FixedShape, MultiAspectCollator, can_pack
from tmm_absa.training.examples import Example
from tmm_absa.training.hardware import hardware_name
from tmm_absa.training.ordering import OrderedByLength
from tmm_absa.training.progress import show_progress
from tmm_absa.training.schedule import LOWEST_RATE_SHARE, fill_in_schedule, parameter_groups, texts_per_update
from tmm_absa.training.validation import Validation


def build_trainer(
    model: PreTrainedModel,
    training: TrainingArguments,
    examples: list[Example],
    validation: Validation | None = None,
    lowest_rate_share: float = LOWEST_RATE_SHARE,
) -> Trainer:
    if training.device.type == "cpu" and training.mixed_precision == "bf16":
        model.set_attn_implementation("eager")  # with dropout, the fused kind falls back to float32 there
    collator = MultiAspectCollator(model.config)
    if can_pack(model.config) and training.torch_compile:
        every = examples + (validation.examples if validation else [])
        collator.fixed = FixedShape.fitting(every, training.per_device_train_batch_size)
        training.per_device_eval_batch_size = collator.fixed.texts  # or padding would come between validation texts
    by_length = not can_pack(model.config)
    return stock_trainer(model, training, examples, collator, validation, lowest_rate_share, by_length)


def stock_trainer(
    model: PreTrainedModel,
    training: TrainingArguments,
    examples: list[Example],
    collator: Callable[[list[Example]], dict[str, Any]],
    validation: Validation | None,
    lowest_rate_share: float,
    by_length: bool,
) -> Trainer:
    fill_in_schedule(training, model.config.get_text_config(), len(examples))
    training.label_names = ["labels"]
    dataset: Any = examples
    if by_length:
        training.train_sampling_strategy = "sequential"
        dataset = OrderedByLength(examples, texts_per_update(training), training.data_seed or training.seed)
    if validation and training.metric_for_best_model is None:
        training.metric_for_best_model, training.greater_is_better = validation.best_by, True
    optimizer, settings = Trainer.get_optimizer_cls_and_kwargs(training, model)
    trainer = Trainer(
        model,
        training,
        data_collator=collator,
        train_dataset=dataset,
        eval_dataset=validation.examples if validation else None,
        compute_metrics=validation,
        optimizer_cls_and_kwargs=(
            optimizer,
            {"params": parameter_groups(model, training, lowest_rate_share), **settings},
        ),
    )
    show_progress(trainer)
    return trainer


def training_facts(trainer: Trainer) -> dict[str, Any]:
    """What the model card and `run.json` say of a finished training."""
    training, state = trainer.args, trainer.state
    return {
        "learning_rate": training.learning_rate,
        "epochs": round(state.epoch, 2),
        "texts_per_update": texts_per_update(training),
        "updates": state.global_step,
        "best_update": kept_update(trainer),
        "chosen_by": training.metric_for_best_model,
        "seed": training.seed,
        "precision": training.mixed_precision if training.mixed_precision != "no" else "float32",
        "hardware": hardware_name(training.device, training.world_size),
        "parameters": trainer.model.num_parameters(),
        "torch": torch.__version__,
    }
