"""Train, evaluate, predict with and push a TMM model.

accelerate launch run_tmm.py recipes/mams-atsa-minilm.yaml --output_dir out
accelerate launch run_tmm.py --task atsa --model_name_or_path FacebookAI/roberta-base \
    --train_file mine.csv --output_dir out --push_to_hub
"""

import sys
import time
from contextlib import ExitStack
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import set_seed

from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import note, plain_errors
from tmm_absa.training.arguments import Arguments, as_flags, parse_arguments
from tmm_absa.training.backbone import prepare
from tmm_absa.training.card import write_card
from tmm_absa.training.folder import RunFolder
from tmm_absa.training.hardware import use_hardware
from tmm_absa.training.progress import quieten_libraries
from tmm_absa.training.publishing import push, reserve_repository
from tmm_absa.training.readiness import check_data, distrust_small_validation
from tmm_absa.training.results import write_test_results, write_validation_results
from tmm_absa.training.saving import save_model
from tmm_absa.training.splits import Splits, load_splits
from tmm_absa.training.summary import summary
from tmm_absa.training.trainer import build_trainer, training_facts
from tmm_absa.training.validation import Validation


def main(argv: list[str], dataset: Any = None) -> dict[str, Any]:
    args = parse_arguments(argv, dataset)
    quieten_libraries(args.training)
    use_hardware(args.training, args.run.threads)
    splits = load_splits(args.data, args.dataset, args.scheme)
    check_data(args, splits)

    with ExitStack() as stack:
        stack.callback(args.training.distributed_state.destroy_process_group)
        if args.training.process_index != 0:  # the main process alone owns the folder; the others only train
            train(args, splits, None)
            return {}
        folder = stack.enter_context(RunFolder(args, splits))
        repository = reserve_repository(args.hub, folder) if args.hub else None
        folder.start()
        train(args, splits, folder)
        evaluate(args, splits, folder)
        write_card(folder, repository)
        if args.hub and repository:
            push(args.hub, folder, repository)
        print(summary(folder))
        return folder.state["done"]


def train(args: Arguments, splits: Splits, folder: RunFolder | None) -> None:
    if not args.training.do_train:
        return
    done, checkpoint = broadcast_object_list([folder and folder.done("train"), folder and folder.newest_checkpoint()])
    if done:
        return
    started = time.monotonic()
    set_seed(args.training.seed)
    model, tokenizer, examples = prepare(
        args.run.model_name_or_path, args.data.task, splits.train, args.run.max_length, args.data.keep_conflict
    )
    marker = Marker(tokenizer.backend_tokenizer, Scheme.from_config(model.config.to_dict()))
    note(f"Training on {len(splits.train):,} texts and validating on {len(splits.validation):,}")
    distrust_small_validation(args, splits)
    validation = Validation(splits.validation, marker, args.data.keep_conflict)
    trainer = build_trainer(model, args.training, examples, validation, args.run.lowest_rate_share)
    trainer.train(resume_from_checkpoint=checkpoint)
    if folder:
        save_model(
            trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False, keep_torch_compile=False),
            tokenizer,
            folder.path,
        )
        seconds = None if checkpoint else round(time.monotonic() - started)
        folder.finish("train", {**training_facts(trainer), "seconds": seconds, "left_out": splits.left_out})
        folder.remove_checkpoints()


def evaluate(args: Arguments, splits: Splits, folder: RunFolder) -> None:
    """With the saved model, as its users will load it."""
    if not (stages := folder.stages_to_score()):
        return
    predictor, keep_conflict = load_predictor(folder.model, str(args.training.device)), args.data.keep_conflict
    if "validation" in stages:
        folder.finish("validation", write_validation_results(predictor, splits.validation, folder.path, keep_conflict))
    if "test" in stages:
        seen = splits.test_in_training if folder.test_came_late() else set()
        folder.finish("test", write_test_results(predictor, splits.test, folder.path, keep_conflict, seen))


def run(dataset: Any = None, **flags: Any) -> dict[str, Any]:
    """The same run from Python, on a `datasets.Dataset` or `DatasetDict`. It returns the results of each stage."""
    return main(as_flags(flags), dataset)


if __name__ == "__main__":
    with plain_errors():
        main(sys.argv[1:])
