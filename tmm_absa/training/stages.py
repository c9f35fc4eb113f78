"""A run of any model, stage by stage: read, train, score, write the card, push. A finished stage is skipped."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import PreTrainedModel, PreTrainedTokenizerBase, Trainer, set_seed

from tmm_absa.inference.loading import load_predictor
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.card import write_card
from tmm_absa.training.folder import RunFolder
from tmm_absa.training.hardware import use_hardware
from tmm_absa.training.progress import quieten_libraries
from tmm_absa.training.publishing import push, reserve_repository
from tmm_absa.training.readiness import check_data, distrust_small_validation
from tmm_absa.training.results import write_test_results, write_validation_results
from tmm_absa.training.splits import Splits, load_splits
from tmm_absa.training.summary import summary
from tmm_absa.training.trainer import training_facts


@dataclass
class Training:
    """What an entry script sets up."""

    trainer: Trainer
    tokenizer: PreTrainedTokenizerBase
    save: Callable[[PreTrainedModel, PreTrainedTokenizerBase, Path], None]
    facts: dict[str, Any] = field(default_factory=dict)  # for `run.json`, beside those of every training


SetUp = Callable[[Arguments, Splits], Training]


def run_stages(
    args: Arguments, set_up: SetUp, add_data: Callable[[Arguments, Splits], None] | None = None
) -> dict[str, Any]:
    quieten_libraries(args.training)
    use_hardware(args.training, args.run.threads)
    splits = load_splits(args.data, args.dataset, args.scheme)
    check_data(args, splits)
    if add_data and splits.train:
        add_data(args, splits)

    with ExitStack() as stack:
        stack.callback(args.training.distributed_state.destroy_process_group)
        if args.training.process_index != 0:  # the main process alone owns the folder; the others only train
            _train(args, splits, set_up, None)
            return {}
        folder = stack.enter_context(RunFolder(args, splits))
        repository = reserve_repository(args.hub, folder) if args.hub else None
        folder.start()
        _train(args, splits, set_up, folder)
        _evaluate(args, splits, folder)
        write_card(folder, repository)
        if args.hub and repository:
            push(args.hub, folder, repository)
        print(summary(folder))
        return folder.state["done"]


def _train(args: Arguments, splits: Splits, set_up: SetUp, folder: RunFolder | None) -> None:
    if not args.training.do_train:
        return
    done, checkpoint = broadcast_object_list([folder and folder.done("train"), folder and folder.newest_checkpoint()])
    if done:
        return
    started = time.monotonic()
    set_seed(args.training.seed)
    distrust_small_validation(args, splits)
    training = set_up(args, splits)
    trainer = training.trainer
    note(f"Training on {splits.described['train']['texts']:,} texts and validating on {len(splits.validation):,}")
    trainer.train(resume_from_checkpoint=checkpoint)
    if folder:
        model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False, keep_torch_compile=False)
        if not all(weights.isfinite().all() for weights in model.parameters()):
            raise UserError("training diverged: run again with a lower --learning_rate, and --overwrite_output_dir")
        training.save(model, training.tokenizer, folder.path)
        seconds = None if checkpoint else round(time.monotonic() - started)
        facts = {**training_facts(trainer), **training.facts, "seconds": seconds, "left_out": splits.left_out}
        folder.finish("train", facts)
        folder.remove_checkpoints()


def _evaluate(args: Arguments, splits: Splits, folder: RunFolder) -> None:
    """With the saved model, as its users will load it."""
    if not (stages := folder.stages_to_score()):
        return
    predictor, keep_conflict = load_predictor(folder.model, str(args.training.device)), args.data.keep_conflict
    if "validation" in stages:
        folder.finish("validation", write_validation_results(predictor, splits.validation, folder.path, keep_conflict))
    if "test" in stages:
        seen = splits.test_in_training if folder.test_came_late() else set()
        folder.finish("test", write_test_results(predictor, splits.test, folder.path, keep_conflict, seen))
