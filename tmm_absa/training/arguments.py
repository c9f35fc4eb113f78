"""The flags of a run. A recipe is a YAML file of the same flags, and flags after it win."""

# ruff: noqa: RUF009
import json
from argparse import Namespace
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from transformers import HfArgumentParser, TrainingArguments

from tmm_absa.data.options import ReadOptions
from tmm_absa.inference.loading import model_class, read_config
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError, note
from tmm_absa.recipes import read_recipe
from tmm_absa.training.hardware import device_flags
from tmm_absa.training.schedule import LOWEST_RATE_SHARE


def flag(help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class DataArguments(ReadOptions):
    task: Literal["atsa", "acsa", "absa"] = flag("polarity of given terms, of given categories, or find both too")
    dataset_name: list[str] = flag("mams, mams-small, sample, semeval14-restaurants, or a Hub data set; one or more")
    train_file: list[str] = flag("one or more labelled files, in any format that `tmm convert` reads")
    validation_file: str | None = flag("chooses the checkpoint; by default a tenth of the training reviews")
    test_file: str | None = flag("predicted, and scored if it has labels")
    category_map: list[str] = flag("OLD=NEW renames a category, and OLD= leaves it out")
    keep_conflict: bool = flag("train on and score the label `conflict`", False)


@dataclass
class RunArguments:
    model_name_or_path: str = flag("an encoder, or a finished TMM model to train on from")
    max_length: int = flag("the most tokens in one window; a longer text takes several", 512)
    lowest_rate_share: float = flag("the embeddings' share of the learning rate; 1 is one rate", LOWEST_RATE_SHARE)
    threads: int | None = flag("CPU threads for each process; by default the cores are shared out")
    overwrite_output_dir: bool = flag("replace the run that is in --output_dir", False)


@dataclass
class TmmArguments(RunArguments):
    layers: int | None = flag("keep only this many of the encoder's layers, from the lowest, for a faster model")
    adversarial: float = flag(
        "also train on word vectors moved this far to hurt; 0.2 is good, and takes 2.3× as long", 0.0
    )
    read_category_names: bool = flag("judge a category at its name's first token, and not at its marker", False)
    joint: bool = flag("also learn the data's terms for --task acsa, or its categories for --task atsa", False)
    label_shares: list[str] = flag("the labels' shares where the model will be used: positive=0.6 negative=0.2 …")
    teacher: list[str] = flag("finished models whose mean probabilities to learn, beside the labels")
    unlabelled_file: list[str] = flag("more texts for --teacher to label; any labels in them are ignored")


@dataclass
class HubArguments:
    """Kept from the Trainer, which would upload checkpoints and predictions, and pickle the token."""

    model_id: str
    private: bool
    revision: str | None
    token: str | None = field(repr=False)


@dataclass
class Arguments:
    data: DataArguments
    run: Any  # the script's own kind of RunArguments
    training: TrainingArguments
    hub: HubArguments | None  # with --push_to_hub
    dataset: Any  # a `Dataset` or `DatasetDict` from Python
    scheme: Scheme | None  # of --model_name_or_path, if that is a finished model
    chosen: dict[str, Any]  # the flags that the user or the recipe set to something other than their default
    model_defaults: dict[str, Any] = field(default_factory=dict)  # a baseline's own, where no flag replaced them


STAGES = ("do_train", "do_eval", "do_predict")
# `learning_rate` and `num_train_epochs` are filled in to suit the backbone and the data, unless they are given.
# The stage, checkpoint and precision flags that are None here follow from the others, and from the device.
DEFAULTS = {
    **dict.fromkeys(STAGES),
    "learning_rate": None,
    "num_train_epochs": None,
    "per_device_train_batch_size": 32,
    "per_device_eval_batch_size": 32,
    "warmup_steps": 0.1,
    "weight_decay": 0.01,
    "eval_strategy": None,
    "save_strategy": None,
    "save_steps": None,
    "save_total_limit": 1,
    "load_best_model_at_end": None,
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
    "train_sampling_strategy": "it would reorder validation and change a resumed run; batches already waste little",
    "label_smoothing_factor": "the Trainer would take the labels away from the model's own loss",
    "average_tokens_across_devices": "aspects on different devices would weigh differently",
    "dataloader_drop_last": "it would leave validation texts out",
    "dataloader_in_order": "validation results would come back out of order",
    "dataloader_persistent_workers": "a resumed run would differ",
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
    "fsdp": "sharded weights would not be gathered for saving; these encoders fit on one device",
    "deepspeed": "sharded weights would not be gathered for saving; these encoders fit on one device",
}
POSITIVE = (
    *("num_train_epochs", "per_device_train_batch_size", "per_device_eval_batch_size", "gradient_accumulation_steps"),
    *("eval_steps", "save_steps", "threads", "hidden_size", "adversarial", "layers"),
)
BEST_BY = ("macro_f1", "accuracy", "text_accuracy", "loss")


def parse_arguments(argv: list[str], dataset: Any = None) -> Arguments:
    given, chosen = read_flags(argv, TmmArguments, DEFAULTS, needed=("output_dir", "model_name_or_path"))
    if given.teacher:
        given.teacher = chosen["teacher"] = list(map(resolved, given.teacher))
    model, scheme = _model(given.model_name_or_path, Path(given.output_dir), stages_of(given, dataset)["do_train"])
    args = settle(given, chosen, TmmArguments, model, scheme, dataset)
    _check_together(args)
    return args


def _check_together(args: Arguments) -> None:
    run = args.run
    if run.unlabelled_file and not run.teacher:
        raise UserError("--unlabelled_file needs a --teacher to label it")
    if args.training.output_dir in (run.teacher or []):
        raise UserError("--output_dir is the teacher's own folder: choose another")
    if run.joint and args.data.task == "absa":
        raise UserError("--joint is for --task atsa or acsa; absa learns terms and categories together already")
    if run.adversarial and args.training.torch_compile:
        raise UserError("--adversarial cannot be compiled: leave it out, or leave out --torch_compile")
    if run.label_shares and run.teacher:
        raise UserError("a student learns its teacher's label shares: give --label_shares when training the teacher")
    for teacher in run.teacher if run.teacher and run.overwrite_output_dir else []:
        read_config(teacher)  # before the run in the folder is removed


def read_flags(
    argv: list[str], run_kind: type[RunArguments], defaults: dict[str, Any], needed: tuple[str, ...]
) -> tuple[Namespace, dict[str, Any]]:
    """Every flag, and those that were set to something other than their default."""
    kinds: tuple[Any, ...] = (DataArguments, run_kind, TrainingArguments)
    parser = HfArgumentParser(kinds, usage="%(prog)s [RECIPE.yaml] --output_dir DIR [flags]", allow_abbrev=False)
    parser.set_defaults(**defaults)
    if argv and not argv[0].startswith("-"):
        argv = as_flags(read_recipe(Path(argv[0]))) + argv[1:]
    given, unset = parser.parse_args(argv), vars(parser.parse_args([]))
    chosen = {name: value for name, value in vars(given).items() if value != unset[name]}
    _check(chosen, needed)
    given.output_dir = str(Path(given.output_dir).expanduser().resolve())
    given.dataset_name = list(filter(None, given.dataset_name or []))  # `--dataset_name ""` drops a recipe's
    return given, chosen


def settle(
    given: Namespace,
    chosen: dict[str, Any],
    run_kind: type[RunArguments],
    model: str,
    scheme: Scheme | None,
    dataset: Any,
) -> Arguments:
    """The arguments of a run that starts from `model`, with the flags that follow from others filled in."""
    kinds: tuple[Any, ...] = (DataArguments, run_kind, TrainingArguments)
    stages = stages_of(given, dataset)
    settled = {"model_name_or_path": model, "task": _task(given, model, scheme, stages["do_train"])}
    flags = vars(given) | settled | stages | _checkpoint_flags(given) | device_flags(given)
    flags.update(push_to_hub=False, hub_token=None)
    try:
        data, run, training = (kind(**{f.name: flags[f.name] for f in fields(kind) if f.init}) for kind in kinds)
    except ValueError as error:
        raise UserError(str(error)) from None
    training.do_eval = stages["do_eval"] or stages["do_train"]
    if given.metric_for_best_model is None:
        training.metric_for_best_model = None  # not the loss: validation names the figure for the task
    model_id = given.hub_model_id or Path(given.output_dir).name
    hub = HubArguments(model_id, given.hub_private_repo is not False, given.hub_revision, given.hub_token)
    return Arguments(data, run, training, hub if given.push_to_hub else None, dataset, scheme, chosen | settled)


def as_flags(settings: dict[str, Any]) -> list[str]:
    flags = []
    for name, value in settings.items():
        if value is not None:
            # YAML reads the strategy `no` as false.
            values = ["no"] if value is False else value if isinstance(value, list | tuple) else [value]
            flags += [f"--{name}", *(json.dumps(one) if isinstance(one, dict) else str(one) for one in values)]
    return flags


def _check(chosen: dict[str, Any], needed: tuple[str, ...]) -> None:
    for name in needed:
        if not chosen.get(name):
            raise UserError(f"--{name} is needed; see --help, or start from a file in recipes/")
    for name in sorted(chosen.keys() & REFUSED.keys()):
        raise UserError(f"--{name} cannot be changed: {REFUSED[name]}")
    for name in POSITIVE:
        if chosen.get(name, 1) <= 0:
            raise UserError(f"--{name} must be above 0")
    if chosen.get("lowest_rate_share", 0) < 0:
        raise UserError("--lowest_rate_share must be 0 or more")
    figures = (*BEST_BY, "found_f1") if chosen.get("task") == "absa" else BEST_BY
    if chosen.get("metric_for_best_model", "loss").removeprefix("eval_") not in figures:
        raise UserError(f"--metric_for_best_model is one of {', '.join(figures)}")


def stages_of(given: Namespace, dataset: Any) -> dict[str, bool]:
    """Unless a stage is asked for, the run does all that it has data for and that is not turned off."""
    has_corpus = bool(given.dataset_name) or dataset is not None
    stages = {name: bool(getattr(given, name)) for name in STAGES}
    if not any(stages.values()):
        stages = {name: getattr(given, name) is None for name in STAGES}
        stages["do_train"] &= bool(given.train_file or has_corpus)
        if not (has_corpus or given.train_file or given.validation_file or given.test_file or given.push_to_hub):
            raise UserError("there is no data: give --train_file or --dataset_name")
    elif given.do_predict and not (given.test_file or has_corpus):
        raise UserError("--do_predict needs --test_file or --dataset_name")
    elif given.do_eval and not (given.validation_file or given.train_file or has_corpus):
        raise UserError("--do_eval needs --validation_file, --train_file or --dataset_name")
    return stages


def resolved(name: str) -> str:
    """A local path in full, or a Hub id as it is."""
    return str(local.resolve()) if (local := Path(name).expanduser()).exists() else name


def _model(name: str, output_dir: Path, training: bool) -> tuple[str, Scheme | None]:
    config = read_config(name := resolved(name))
    model_class(name, config)
    if "tmm" not in config and not training:
        # A training command with --do_train taken out means the model that it trained.
        if not (output_dir / "config.json").exists() or "tmm" not in (config := read_config(str(output_dir))):
            raise UserError(f"{name} is not a finished TMM model: add --do_train, with --train_file or --dataset_name")
        name = str(output_dir)
        note(f"Using the finished model in {name}")
    try:
        return name, Scheme.from_config(config) if "tmm" in config else None
    except ValueError as error:
        raise UserError(f"{name}: {error}") from None


def _task(given: Namespace, model: str, scheme: Scheme | None, training: bool) -> str:
    """A finished model knows its task."""
    if scheme and not training and given.task not in (None, scheme.task):
        raise UserError(f"{model} was trained for --task {scheme.task}, not {given.task}")
    if not (task := given.task or (scheme and scheme.task)):
        raise UserError("--task is needed: atsa (given terms), acsa (given categories) or absa (finds both)")
    return task


def _checkpoint_flags(given: Namespace) -> dict[str, Any]:
    """Validation and saving go together, so that the best model is on disk: a flag for one sets the other too."""
    steps = given.eval_steps or given.save_steps
    asked = (given.eval_strategy, given.save_strategy, "steps" if steps else "epoch")
    interval = next(strategy for strategy in asked if strategy in ("steps", "epoch"))
    evaluation, saving = given.eval_strategy or interval, given.save_strategy or interval
    steps = steps or TrainingArguments.save_steps
    eval_steps, save_steps = given.eval_steps or steps, given.save_steps or steps
    keep_best = given.load_best_model_at_end
    if keep_best is None:
        keep_best = "no" not in (evaluation, saving)
    if keep_best and ("no" in (evaluation, saving) or (saving == "steps" and eval_steps != save_steps)):
        raise UserError(
            "keeping the best model needs a checkpoint at each validation: give --eval_steps or --save_steps alone, "
            "or keep the last model with --load_best_model_at_end false"
        )
    return {
        "eval_strategy": evaluation,
        "save_strategy": saving,
        "eval_steps": eval_steps,
        "save_steps": save_steps,
        "load_best_model_at_end": keep_best,
    }
