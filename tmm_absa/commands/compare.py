"""`tmm compare GOLD A B`"""

import argparse
import json
from pathlib import Path
from typing import Any

from tmm_absa.data.corpora import CORPORA, load_corpus
from tmm_absa.data.reading import add_read_arguments, read_options, read_records
from tmm_absa.leaderboard.comparing import compare
from tmm_absa.messages import UserError

SAMPLES = range(1_000, 1_000_001)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", help=f"the labelled file, or the test split of one of {', '.join(CORPORA)}")
    parser.add_argument(
        "sides", nargs="+", type=Path, metavar="A B", help="each a prediction file, a run, or a folder of its seeds"
    )
    parser.add_argument("--versus", nargs="+", type=Path, help="side B, when several paths make up a side")
    parser.add_argument("--samples", type=int, default=10_000, help="bootstrap samples (default: 10,000)")
    parser.add_argument("--seed", type=int, default=0, help="of the bootstrap")
    parser.add_argument("--json", action="store_true", help="print one JSON object of fractions")
    parser.add_argument("--keep_conflict", action="store_true", help="score gold `conflict` too")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if not args.versus and len(args.sides) != 2:
        raise UserError("give two sides, as in GOLD A B, or GOLD A1 A2 --versus B1 B2")
    if args.samples not in SAMPLES or args.seed < 0:
        raise UserError(f"--samples is from {SAMPLES[0]:,} to {SAMPLES[-1]:,}, and --seed is 0 or more")
    a, b = (args.sides, args.versus) if args.versus else (args.sides[:1], args.sides[1:])
    is_corpus = args.gold in CORPORA and not Path(args.gold).is_file()
    gold = load_corpus(args.gold)["test"] if is_corpus else list(read_records(args.gold, read_options(args)))
    result = compare(gold, a, b, args.keep_conflict, args.samples, args.seed)
    if args.json:
        print(json.dumps(result, indent=2))
        return
    for side, paths in ("a", a), ("b", b):
        print(f"{side.upper()}: {' '.join(map(str, paths))}, {result[f'n_runs_{side}']} run(s)")
    print(f"{result['n_aspects']:,} aspects in {result['n_texts']:,} texts, {args.samples:,} samples\n")
    print(f"{'':10}{'A':>8}{'B':>8}{'A - B':>8}{'95% interval':>20}{'p':>9}")
    print(_line("accuracy", result["accuracy"]), _line("macro-F1", result["macro_f1"]), sep="\n")
    if result["found"]:
        print("\nThe models found their own aspects: a missed one is wrong, and a spurious one costs nothing.")
    if 1 in (result["n_runs_a"], result["n_runs_b"]):
        print("\nA side with one run leaves out the luck of its seed.")


def _line(name: str, figure: dict[str, Any]) -> str:
    a, b, difference, low, high = (100 * figure[key] for key in ("a", "b", "difference", "low", "high"))
    verdict = "may be noise" if figure["p"] >= 0.05 else f"{'A' if difference > 0 else 'B'} is better"
    return f"{name:10}{a:8.2f}{b:8.2f}{difference:+8.2f}{f'{low:+.2f} to {high:+.2f}':>20}{figure['p']:9.4f}  {verdict}"
