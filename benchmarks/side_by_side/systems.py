"""Each system as a function from raw records to one label for each aspect."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from usual import pairs

from tmm_absa.inference.loading import load_model, load_predictor
from tmm_absa.inference.pipeline import AspectSentimentPipeline
from tmm_absa.inference.predictor import Marked, Predictor
from tmm_absa.inference.records import Record

from .limits import encoder_operations
from .models import TMM, Models

DEVICE, PRECISION = ("cuda", "bfloat16") if torch.cuda.is_available() else ("cpu", "float32")
ALTERNATIVES = ("pyabsa", "setfit")
PAIR_COMMAND = """
import json, sys, transformers
record = json.load(open(sys.argv[2]))
rows = [{"text": record["text"], "text_pair": aspect["term"]} for aspect in record["aspects"]]
print(transformers.pipeline("text-classification", sys.argv[1])(rows))
"""


@dataclass
class System:
    predict: Callable[[list[Record]], list[str]]
    operations: Callable[[list[Record]], int]
    precision: str
    trained: bool
    command: list[str] = field(default_factory=list)  # answers a file, which is its last argument, in a new process


def load_system(name: str, models: Models) -> System:
    if name in ALTERNATIVES:
        return _alternative(name, getattr(models.args, name), models.args.environments / name)
    if name == "pairs-int8":
        return _pairs_int8(models)
    if name in ("pairs", "pairs-by-length", "small-pairs"):
        return _pairs(models, "small-pair" if name == "small-pairs" else "pair", by_length=name != "pairs")
    return _tmm_int8(models, name.removesuffix("-int8")) if name.endswith("-int8") else _tmm(models, name)


def _tmm(models: Models, name: str) -> System:
    folder = models.folder(name)
    model, tokenizer = load_model(folder, dtype=PRECISION)
    pipeline = AspectSentimentPipeline(model.to(DEVICE), tokenizer, device=DEVICE)
    return System(
        lambda records: [aspect["label"] for aspects in pipeline(records) for aspect in aspects],
        partial(_tmm_operations, folder, pipeline.predictor),
        PRECISION,
        models.is_trained(name),
        [*TMM, "predict", "--model", folder],
    )


def _tmm_int8(models: Models, name: str) -> System:
    folder = models.int8(name)
    predictor = load_predictor(folder)
    return System(
        lambda records: labels_of(predictor.predict(records)),
        partial(_tmm_operations, models.folder(name), predictor),
        "int8",
        models.is_trained(name),
        [*TMM, "predict", "--model", folder],
    )


def labels_of(records: list[Record]) -> list[str]:
    return [aspect["label"] for record in records for aspect in record.get("aspects", [])]


def _tmm_operations(folder: str, predictor: Predictor, records: list[Record]) -> int:
    windows = Marked.of(records, predictor.marker).windows
    return encoder_operations(folder, (len(window.input_ids) for of_text in windows for window in of_text))


def _pairs(models: Models, name: str, by_length: bool) -> System:
    folder = models.folder(name)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=PRECISION).to(DEVICE)

    @torch.inference_mode()
    def logits(batches: list[Any]) -> list[Any]:
        return [model(**batch.convert_to_tensors("pt").to(DEVICE)).logits for batch in batches]

    predict = _pair_predictor(folder, logits, models.args.batch_size, by_length)
    command = [sys.executable, "-c", PAIR_COMMAND, folder]
    return System(predict, partial(_pair_operations, folder), PRECISION, models.is_trained(name), command)


def _pairs_int8(models: Models) -> System:
    from .pairs_int8 import COMMAND, pair_logits

    folder = models.int8("pair")
    predict = _pair_predictor(folder, pair_logits(folder), models.args.int8_batch_size, by_length=True)
    command = [sys.executable, "-c", COMMAND, folder]
    return System(predict, partial(_pair_operations, folder), "int8", models.is_trained("pair"), command)


def _pair_predictor(
    folder: str, logits: Callable[[list[Any]], list[Any]], batch_size: int, by_length: bool
) -> Callable[[list[Record]], list[str]]:
    tokenizer, names = AutoTokenizer.from_pretrained(folder), AutoConfig.from_pretrained(folder).id2label

    def predict(records: list[Record]) -> list[str]:
        encoded = _encoded_pairs(tokenizer, records)
        order = list(range(len(encoded["input_ids"])))
        if by_length:
            order.sort(key=lambda row: len(encoded["input_ids"][row]))
        batches = [
            tokenizer.pad({name: [cells[row] for row in rows] for name, cells in encoded.items()})
            for rows in (order[start : start + batch_size] for start in range(0, len(order), batch_size))
        ]
        best = [index for output in logits(batches) for index in output.argmax(-1).tolist()]
        return [names[index] for _, index in sorted(zip(order, best, strict=True))]

    return predict


def _encoded_pairs(tokenizer: Any, records: list[Record]) -> Any:
    rows = pairs(records)
    return tokenizer(rows["text"], rows["aspect"], truncation=True, max_length=512)


def _pair_operations(model: str, records: list[Record]) -> int:
    encoded = _encoded_pairs(AutoTokenizer.from_pretrained(model), records)
    return encoder_operations(model, map(len, encoded["input_ids"]))


def _alternative(name: str, folder: str, environment: Path) -> System:
    """A worker in its own environment. It names its backbone, then answers each line of records with their labels."""
    script = Path(__file__).parents[1] / "alternatives" / f"with_{name}.py"
    worker = subprocess.Popen(
        [environment / "bin" / "python", script, "serve", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def answer() -> Any:
        if not (worker.stdout and (line := worker.stdout.readline())):
            raise subprocess.CalledProcessError(worker.wait(), script.name)
        return json.loads(line)

    def predict(records: list[Record]) -> list[str]:
        print(json.dumps(records), file=worker.stdin, flush=True)
        return answer()

    return System(predict, partial(_pair_operations, answer()), "float32", trained=True)
