"""Whether the splits can serve the run, settled before any model is loaded."""

from collections import Counter

from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.sources import labels_of
from tmm_absa.training.splits import Splits

FEWEST_TO_CHOOSE_BY = 20  # validation aspects


def check_data(args: Arguments, splits: Splits) -> None:
    training = args.training
    if training.do_train and not (splits.train and splits.validation):
        raise UserError(
            f"training needs labelled texts to learn from and others to validate on, and has {len(splits.train)} and "
            f"{len(splits.validation)}: give --train_file or --dataset_name, with texts that are not in validation "
            "or test"
        )
    if training.do_train and not _scored(args, splits.validation):
        raise UserError(
            "validation has nothing to score: its labels are all `conflict` or missing. "
            "Give another --validation_file, or --keep_conflict"
        )
    known = set(args.scheme.labels if args.scheme and not training.do_train else _scored(args, splits.train))
    if len(known) < 2:
        raise UserError(f"training needs two labels or more, and the training texts have only {sorted(known)}")
    if training.do_eval:
        _check_labels("validation", _scored(args, splits.validation), known)
    if training.do_predict:
        if "do_predict" in args.chosen and not splits.test:
            raise UserError("--do_predict needs test texts, and the data set has none: give --test_file")
        _check_labels("test", _scored(args, splits.test), known)
        _check_predictable(args.data.task, splits.test)


def distrust_small_validation(args: Arguments, splits: Splits) -> None:
    """A handful of aspects is all right by luck in an early epoch, which would then be kept as the best."""
    aspects = _scored(args, splits.validation).total()
    is_default = args.training.load_best_model_at_end and "load_best_model_at_end" not in args.chosen
    if is_default and aspects < FEWEST_TO_CHOOSE_BY:
        args.training.load_best_model_at_end = False
        note(f"Validation has too few aspects ({aspects}) to choose a checkpoint by, so the last one is kept")


def _scored(args: Arguments, records: list[Record]) -> Counter[str]:
    return labels_of(records, args.data.task, args.data.keep_conflict)


def _check_labels(split: str, labels: Counter[str], known: set[str]) -> None:
    if not (unseen := sorted(labels.keys() - known)):
        return
    if len(unseen) == len(labels):
        raise UserError(
            f"the {split} labels ({', '.join(unseen)}) are none of the training labels ({', '.join(sorted(known))}): "
            "give them the same names with --label_map, or train on more texts"
        )
    count = sum(labels[label] for label in unseen)
    note(f"{count:,} {split} aspects have a label that training lacks ({', '.join(unseen)}), and will count as wrong")


def _check_predictable(task: str, test: list[Record]) -> None:
    if task != "absa" and (bare := [record for record in test if "aspects" not in record and record["text"].strip()]):
        raise UserError(
            f"{len(bare):,} test texts have no aspects (the first has id {bare[0]['id']}), and --task {task} "
            "only labels given aspects: add them, or train with --task absa, which finds them"
        )
