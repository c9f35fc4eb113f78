"""The flags of a run. A recipe is a YAML file of the same flags, and flags after it win."""

import json
from argparse import Namespace
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import yaml
from transformers import HfArgumentParser, TrainingArguments

from tmm_absa.data.options import ReadOptions
from tmm_absa.inference.loading import model_class, read_config
from tmm_absa.messages import UserError
from tmm_absa.training.hardware import precision_flags


def _flag(help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class DataArguments(ReadOptions):
    task: Literal["atsa", "acsa", "absa"] = _flag("polarity of given terms, of given categories, or find both too")
    dataset_name: list[str] = _flag("mams, mams-small, sample, semeval14-restaurants, or a Hub data set; one or more")
    train_file: list[str] = _flag("one or more labelled files, in any format that `tmm convert` reads")
    validation_file: str | None = _flag("chooses the checkpoint; by default a tenth of the training reviews")
    test_file: str | None = _flag("predicted, and scored if it has labels")
    category_map: list[str] = _flag("OLD=NEW renames a category, and OLD= leaves it out")
    keep_conflict: bool = _flag("train on and score the label `conflict`", False)


@dataclass
class RunArguments:
    model_name_or_path: str = _flag("an encoder, or a finished TMM model to train on from")
    max_length: int = _flag("the most tokens in one window; a longer text takes several", 512)
    threads: int | None = _flag("CPU threads for each process; by default the cores are shared out")
    overwrite_output_dir: bool = _flag("replace the run that is in --output_dir", False)


@dataclass
class Arguments:
    data: DataArguments
    run: RunArguments
    training: TrainingArguments
    push_to_hub: bool  # kept from the Trainer, which would upload checkpoints and predictions
    chosen: dict[str, Any]  # the flags that the user or the recipe set to something other than their default


# `learning_rate` and `num_train_epochs` are filled in to suit the backbone and the data, unless they are given.
DEFAULTS = {
    "learning_rate": None,
    "num_train_epochs": None,
    "per_device_train_batch_size": 32,
    "per_device_eval_batch_size": 32,
    "warmup_steps": 0.1,
    "weight_decay": 0.01,
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "save_total_limit": 1,
    "load_best_model_at_end": True,
    "disable_tqdm": False,
    "logging_steps": 20,
    "logging_nan_inf_filter": False,
    "ddp_find_unused_parameters": False,
    "remove_unused_columns": False,
    "hub_private_repo": True,
    "bf16": None,
    "fp16": None,
}

REFUSED = {
    "train_sampling_strategy": "it would reorder validation and change a resumed run; batches are packed instead",
    "label_smoothing_factor": "the Trainer would take the labels away from the model's own loss",
    "average_tokens_across_devices": "aspects on different devices would weigh differently",
    "dataloader_drop_last": "it would leave validation texts out",
    "dataloader_in_order": "validation results would come back out of order",
    "remove_unused_columns": "the collator needs every column",
    "label_names": "the model's labels have fixed names",
    "prediction_loss_only": "validation needs the predictions",
    "batch_eval_metrics": "macro-F1 needs the whole validation set",
    "eval_do_concat_batches": "macro-F1 needs the whole validation set",
    "eval_use_gather_object": "validation results would not line up with their texts",
    "save_only_model": "a resumed run would lose its optimizer",
    "ignore_data_skip": "a resumed run would repeat data",
    "resume_from_checkpoint": "running the same command again resumes it",
    "hub_strategy": "the model is uploaded once, at the end",
}


def parse_arguments(argv: list[str]) -> Arguments:
    kinds = (DataArguments, RunArguments, TrainingArguments)
    parser = HfArgumentParser(kinds, usage="%(prog)s [RECIPE.yaml] --output_dir DIR [flags]", allow_abbrev=False)
    parser.set_defaults(**DEFAULTS)
    if argv and not argv[0].startswith("-"):
        argv = _recipe_flags(Path(argv[0])) + argv[1:]
    flags, defaults = vars(parser.parse_args(argv)), vars(parser.parse_args([]))
    chosen = {name: value for name, value in flags.items() if value != defaults[name]}
    _check(chosen)

    given = Namespace(**flags)
    if not (given.do_train or given.do_eval or given.do_predict):
        flags.update(do_train=True, do_eval=True, do_predict=True)
    elif given.do_predict and not (given.test_file or given.dataset_name):
        raise UserError("--do_predict needs --test_file or --dataset_name")
    flags["task"] = _task(given.model_name_or_path, given.task, flags["do_train"])
    flags.update(
        precision_flags(given), push_to_hub=False, output_dir=str(Path(given.output_dir).expanduser().resolve())
    )
    try:
        data, run, training = (kind(**{f.name: flags[f.name] for f in fields(kind) if f.init}) for kind in kinds)
    except ValueError as error:
        raise UserError(str(error)) from None
    if given.metric_for_best_model is None:
        training.metric_for_best_model = None  # not the loss: validation names the figure for the task
    return Arguments(data, run, training, given.push_to_hub, chosen)


def _check(chosen: dict[str, Any]) -> None:
    for name in ("output_dir", "model_name_or_path"):
        if not chosen.get(name):
            raise UserError(f"--{name} is needed; see --help, or start from a file in recipes/")
    for name in sorted(chosen.keys() & REFUSED.keys()):
        raise UserError(f"--{name} cannot be changed: {REFUSED[name]}")


def _task(model: str, task: str | None, training: bool) -> str:
    """A finished model knows its task."""
    config = read_config(model)
    model_class(model, config)
    trained_for = config.get("tmm", {}).get("task")
    if not training and trained_for is None:
        raise UserError(f"{model} is not a finished TMM model: add --do_train")
    if not training and task not in (None, trained_for):
        raise UserError(f"{model} was trained for --task {trained_for}, not {task}")
    if not (task := task or trained_for):
        raise UserError("--task is needed: atsa (given terms), acsa (given categories) or absa (finds both)")
    return task


def _recipe_flags(path: Path) -> list[str]:
    try:
        recipe = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(recipe, dict):
        raise UserError(f"{path} is not a recipe: it needs one `flag: value` a line")
    flags = []
    for name, value in recipe.items():
        if value is not None:
            # YAML reads the strategy `no` as false.
            values = ["no"] if value is False else value if isinstance(value, list) else [value]
            flags += [f"--{name}", *(json.dumps(one) if isinstance(one, dict) else str(one) for one in values)]
    return flags
