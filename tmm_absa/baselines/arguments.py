"""The flags of a baseline's run: TMM's, with the model's name and its own defaults."""

from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tmm_absa.baselines.defaults import DEFAULTS
from tmm_absa.baselines.loading import read_baseline
from tmm_absa.baselines.models import MODELS
from tmm_absa.inference.loading import model_class, read_config
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError, note
from tmm_absa.training import arguments as shared
from tmm_absa.training.arguments import Arguments, RunArguments, flag, read_flags, resolved, settle, stages_of

BY_MODEL = {name for settings in DEFAULTS.values() for name in settings} - {"metric_for_best_model"}
# Not every model uses all of its weights: an encoder's pooler, say, or the categories of one that sees no aspect.
UNSET = shared.DEFAULTS | dict.fromkeys(BY_MODEL) | {"ddp_find_unused_parameters": True}
FEWEST_COMPONENTS = 3  # each vector is standardised, which leaves nothing of fewer


@dataclass
class BaselineArguments(RunArguments):
    model: str = flag(f"one of {', '.join(DEFAULTS)}")
    model_name_or_path: str = flag(
        "the encoder of `pair` or `capsnet-bert`; without training data, a finished baseline"
    )
    embeddings: str = flag("a GloVe text file, or an encoder whose token embeddings to take")
    embedding_size: int = flag("the principal components to keep of an encoder's token embeddings")
    lowest_rate_share: float = flag("the embeddings' share of the learning rate; 0 freezes word vectors")
    hidden_size: int = flag("recurrent units in each direction, filters of each width, or the size of a capsule")
    dropout: float = flag("the share of units dropped in training")
    placeholder: bool | None = flag("put one learned vector in place of the term's words in the text")


def parse_baseline_arguments(argv: list[str], dataset: Any = None) -> Arguments:
    given, chosen = read_flags(argv, BaselineArguments, UNSET, ("output_dir",))
    training = stages_of(given, dataset)["do_train"]
    scheme = None if training else _finished(given)
    if given.model not in DEFAULTS:
        raise UserError(f"--model is one of {', '.join(DEFAULTS)}")
    defaults = DEFAULTS[given.model]
    if training:
        _check(given, chosen, defaults)
    used = {name: value for name, value in defaults.items() if getattr(given, name) is None}
    vars(given).update(used)
    start = given.model_name_or_path and resolved(given.model_name_or_path)
    if training:
        _check_source(start or resolved(given.embeddings), may_be_glove=not start)
        if "embedding_size" in used and Path(resolved(given.embeddings)).is_file():
            given.embedding_size = None  # the file's own
    if "embeddings" in defaults and given.bf16 is None and given.fp16 is None:
        given.bf16 = False  # recurrent layers lose accuracy in half precision, and at this size gain no speed
    args = settle(given, chosen | {"model": given.model}, BaselineArguments, start, scheme, dataset)
    return replace(args, model_defaults=used if training else {})


def settings_used(args: Arguments) -> dict[str, float]:
    """The values that the model's tunable settings had, whether by default or by a flag."""
    values = vars(args.training) | vars(args.run)
    return {name: values[name] for name in DEFAULTS[values["model"]] if isinstance(values[name], int | float)}


def _finished(given: Namespace) -> Scheme:
    """A training command with --do_train taken out means the model that it trained."""
    named = given.model_name_or_path and resolved(given.model_name_or_path)
    if not (named and "baseline" in read_config(named)):
        if not (Path(given.output_dir) / "config.json").exists():
            raise UserError("there is no finished baseline: name one with --model_name_or_path, or add --do_train")
        named = given.output_dir
        note(f"Using the finished model in {named}")
    name, scheme = read_baseline(named)
    if given.model not in (None, name):
        raise UserError(f"{named} holds --model {name}, not {given.model}")
    given.model, given.model_name_or_path = name, named
    return scheme


def _check_source(name: str, may_be_glove: bool) -> None:
    if may_be_glove and Path(name).is_file():
        return
    if may_be_glove and name.endswith((".txt", ".vec")):
        raise UserError(f"--embeddings {name}: there is no such file")
    model_class(name, read_config(name))


def _check(given: Namespace, chosen: dict[str, Any], defaults: dict[str, Any]) -> None:
    name = given.model
    if given.task not in ("atsa", "acsa"):
        raise UserError("a baseline needs --task atsa (given terms) or acsa (given categories); only TMM finds aspects")
    if given.task == "acsa" and name in MODELS and MODELS[name].needs_span:
        others = ", ".join(other for other in DEFAULTS if not (other in MODELS and MODELS[other].needs_span))
        raise UserError(f"{name} needs an aspect's span, and a category has none. For --task acsa, choose {others}")
    for unused in sorted(chosen.keys() & BY_MODEL - defaults.keys()):
        raise UserError(f"{name} takes no --{unused}; its settings are --{', --'.join(defaults)}")
    if "embeddings" in defaults and (saving := chosen.keys() & {"activation_checkpointing", "gradient_checkpointing"}):
        raise UserError(f"--{saving.pop()} is for models on an encoder, and {name} has none: leave it out")
    if chosen.get("embedding_size", FEWEST_COMPONENTS) < FEWEST_COMPONENTS:
        raise UserError(f"--embedding_size must be {FEWEST_COMPONENTS} or more")
    if not 0 <= chosen.get("dropout", 0) < 1:
        raise UserError("--dropout must be 0 or more, and below 1")
