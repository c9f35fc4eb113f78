"""`tmm convert`: any supported file as records."""

import argparse
import json
import sys

from tmm_absa.data.reading import add_read_arguments, read_options, read_records


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a table, records, SemEval XML, a $T$ file, or a doccano or Label Studio export")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for record in read_records(args.file, read_options(args)):
        # UTF-8 whatever the locale; half an emoji, as cut-off tweets have, is written as a JSON escape.
        sys.stdout.buffer.write(f"{encode(record)}\n".encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()
