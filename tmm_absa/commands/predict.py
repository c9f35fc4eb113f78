"""`tmm predict FILE --model DIR --output OUT`"""

import argparse

from tmm_absa.data.reading import add_read_arguments, read_options
from tmm_absa.inference.bulk import predict_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="the texts, in any supported format, with or without aspects")
    parser.add_argument("--model", required=True, action="append", help="a folder or Hub id; repeat it for an ensemble")
    parser.add_argument("--output", help="a .jsonl, .parquet or .csv file (default: JSON Lines on standard output)")
    parser.add_argument("--find", action="store_true", help="ignore any given aspects and find them afresh")
    parser.add_argument("--overwrite", action="store_true", help="replace an output of another input or model")
    parser.add_argument("--device", help="cpu, cuda, cuda:1, mps... (default: a GPU if there is one)")
    parser.add_argument("--use_cpu", dest="device", action="store_const", const="cpu", help="the same as --device cpu")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    predict_file(
        args.file,
        args.model,
        args.output,
        options=read_options(args),
        find=args.find,
        overwrite=args.overwrite,
        device=args.device,
    )
