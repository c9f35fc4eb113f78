"""`tmm score GOLD PREDICTIONS`"""

import argparse
import json

from tmm_absa.data.reading import add_read_arguments, read_options, read_records
from tmm_absa.evaluation.scoring import format_scores, found_accuracy, score_records
from tmm_absa.messages import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", help="the labelled file, in any supported format")
    parser.add_argument("predictions", help="records predicted for it, in its order")
    parser.add_argument("--json", action="store_true", help="print one JSON object of fractions and counts")
    parser.add_argument(
        "--found", action="store_true", help="the model found its own aspects (implied by `annotated` in PREDICTIONS)"
    )
    parser.add_argument("--keep_conflict", action="store_true", help="also score the polarity of gold `conflict`")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    gold = list(read_records(args.gold, read_options(args)))
    predicted = list(read_records(args.predictions))
    found = args.found or any("annotated" in record for record in predicted)
    try:
        scores = score_records(gold, predicted, found=found, keep_conflict=args.keep_conflict)
    except UserError as error:
        raise UserError(f"{args.predictions} does not line up with {args.gold}. {error}") from error
    if all(key.startswith("n_") for key in scores):
        raise UserError(
            f"There is nothing to score: {args.gold} and {args.predictions} label no kind of aspect in common. "
            "Both need labelled terms, or labelled categories of the same names."
        )
    if found and args.json:
        scores = found_accuracy(gold, predicted, keep_conflict=args.keep_conflict) | scores
    print(json.dumps(scores, indent=2) if args.json else format_scores(scores))
