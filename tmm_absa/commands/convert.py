"""`tmm convert`: any supported file as records."""

import argparse
import sys

from tmm_absa.data.reading import add_read_arguments, read_options, read_records
from tmm_absa.files import json_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a table, records, SemEval XML, a $T$ file, or a doccano or Label Studio export")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    for record in read_records(args.file, read_options(args)):
        sys.stdout.buffer.write(json_lines([record]))
    sys.stdout.buffer.flush()
