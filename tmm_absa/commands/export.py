"""`tmm export --model DIR --output DIR`"""

import argparse

from tmm_absa.data.reading import add_read_arguments, read_options
from tmm_absa.inference.loading import require_onnx
from tmm_absa.messages import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a trained model's folder or Hub id")
    parser.add_argument("--output", required=True, help="a new folder for the int8 model")
    parser.add_argument("--check_file", help="texts to compare the two models on (default: the run's validation data)")
    parser.add_argument("--overwrite", action="store_true", help="replace an export of another model")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_onnx("Exporting", "onnxruntime", "onnxscript")
    # These import torch, which --help need not wait for.
    from tmm_absa.export.checking import format_measures
    from tmm_absa.export.exporting import export_model

    options = read_options(args)
    measures = export_model(args.model, args.output, args.check_file, options=options, overwrite=args.overwrite)
    print(format_measures(measures))
    note(f"Wrote {args.output}. Use it with `tmm predict FILE --model {args.output}`.")
