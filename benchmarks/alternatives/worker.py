"""The command line that the alternatives share. They run in their own environments, without this project."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Records = list[dict[str, Any]]
Predict = Callable[[Records], list[str]]


def main(train: Callable[[Records, Records, Path, argparse.Namespace], None], load: Callable[[Path], Predict]) -> None:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train")
    training.add_argument("folder", type=Path, help="a new folder for the model")
    training.add_argument("--train_file", type=Path, required=True, help="records, as `tmm convert` writes them")
    training.add_argument("--validation_file", type=Path, required=True)
    training.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
    training.add_argument("--epochs", type=int, default=1, help="of PyABSA")
    training.add_argument("--steps", type=int, default=200, help="of SetFit's contrastive training")
    commands.add_parser("serve").add_argument("folder", type=Path)
    args = parser.parse_args()
    folder = args.folder.resolve()
    if args.command == "serve":
        return _serve(load, folder)
    splits = _read(args.train_file), _read(args.validation_file)
    folder.mkdir(parents=True)
    train(*splits, folder, args)
    (folder / "backbone.json").write_text(json.dumps(args.backbone))


def _read(path: Path) -> Records:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _serve(load: Callable[[Path], Predict], folder: Path) -> None:
    """Names the backbone once the model is loaded, then answers each line of records with a line of labels."""
    answers, sys.stdout = sys.stdout, Path(os.devnull).open("w")  # noqa: SIM115 (PyABSA prints a line for every text)
    predict = load(folder)
    print((folder / "backbone.json").read_text(), file=answers, flush=True)
    for line in sys.stdin:
        print(json.dumps(predict(json.loads(line))), file=answers, flush=True)
