"""Train, evaluate, predict with and push a TMM model.

accelerate launch run_tmm.py recipes/mams-atsa-minilm.yaml --output_dir out
accelerate launch run_tmm.py --task atsa --model_name_or_path FacebookAI/roberta-base \
    --train_file mine.csv --output_dir out --push_to_hub
"""

import sys
import time
from contextlib import ExitStack

from accelerate.utils import broadcast_object_list
from transformers import set_seed

from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import note, plain_errors
from tmm_absa.training.arguments import Arguments, parse_arguments
from tmm_absa.training.backbone import prepare
from tmm_absa.training.folder import RunFolder
from tmm_absa.training.hardware import use_hardware
from tmm_absa.training.progress import quieten_libraries
from tmm_absa.training.results import check_predictable, write_test_results, write_validation_results
from tmm_absa.training.saving import save_model
from tmm_absa.training.splits import Splits, load_splits
from tmm_absa.training.summary import summary
from tmm_absa.training.trainer import build_trainer, training_facts
from tmm_absa.training.validation import Validation


def main(argv: list[str]) -> None:
    args = parse_arguments(argv)
    quieten_libraries(args.training)
    use_hardware(args.training, args.run.threads)
    splits = load_splits(args.data, args.training.do_train)
    check_predictable(args.data.task, splits.test)

    with ExitStack() as stack:
        stack.callback(args.training.distributed_state.destroy_process_group)
        # The main process alone owns the folder; the others only train.
        folder = stack.enter_context(RunFolder(args, splits)) if args.training.process_index == 0 else None
        if args.training.do_train:
            train(args, splits, folder)
        if folder:
            evaluate(args, splits, folder)
            print(summary(folder))


def train(args: Arguments, splits: Splits, folder: RunFolder | None) -> None:
    done, checkpoint = broadcast_object_list([folder and folder.done("train"), folder and folder.newest_checkpoint()])
    if done:
        return
    started = time.monotonic()
    set_seed(args.training.seed)
    model, tokenizer, examples = prepare(
        args.run.model_name_or_path, args.data.task, splits.train, args.run.max_length, args.data.keep_conflict
    )
    marker = Marker(tokenizer.backend_tokenizer, Scheme.from_config(model.config.to_dict()))
    trainer = build_trainer(
        model, args.training, examples, Validation(splits.validation, marker, args.data.keep_conflict)
    )
    note(f"Training on {len(splits.train):,} texts and validating on {len(splits.validation):,}")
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
    stages = [
        ("validation", args.training.do_eval, splits.validation, write_validation_results),
        ("test", args.training.do_predict, splits.test, write_test_results),
    ]
    model = str(folder.path) if folder.done("train") else args.run.model_name_or_path
    predictor = None
    for stage, wanted, records, write_results in stages:
        if wanted and records and not folder.done(stage):
            predictor = predictor or load_predictor(model, str(args.training.device))
            folder.finish(stage, write_results(predictor, records, folder.path, args.data.keep_conflict))


if __name__ == "__main__":
    with plain_errors():
        main(sys.argv[1:])
