"""Prediction on MAMS, from raw text to labels: the pipeline beside the usual pair classifier. Heads are untrained."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from usual import pair_classifier, pairs, with_random_weights

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.inference.pipeline import AspectSentimentPipeline
from tmm_absa.inference.records import Record
from tmm_absa.training.backbone import prepare
from tmm_absa.training.hardware import hardware_name


@torch.inference_mode()
def predict_pairs(model: Any, tokenizer: Any, batch_size: int, by_length: bool, records: list[Record]) -> list[int]:
    rows = pairs(records)
    encoded = tokenizer(rows["text"], rows["aspect"], truncation=True)
    order = list(range(len(rows["text"])))
    if by_length:
        order.sort(key=lambda row: len(encoded["input_ids"][row]))
    labels: dict[int, int] = {}
    for start in range(0, len(order), batch_size):
        chosen = order[start : start + batch_size]
        batch = tokenizer.pad(
            {name: [column[row] for row in chosen] for name, column in encoded.items()}, return_tensors="pt"
        )
        labels.update(zip(chosen, model(**batch.to(model.device)).logits.argmax(-1).tolist(), strict=True))
    return [labels[row] for row in range(len(order))]


def seconds(predict: Callable[[list[Record]], Any], records: list[Record]) -> float:
    started = time.perf_counter()
    predict(records)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--random_weights", action="store_true", help="download only the config and the tokenizer")
    parser.add_argument("--task", choices=("atsa", "acsa"), default="atsa")
    parser.add_argument("--split", default="test")
    parser.add_argument("--batch_size", type=int, default=32, help="of the pair classifier")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    records = with_annotated(load_corpus(f"mams-{args.task}")[args.split])
    device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
    with TemporaryDirectory() as folder:
        backbone = with_random_weights(args.backbone, Path(folder)) if args.random_weights else args.backbone
        model, tokenizer, _ = prepare(backbone, args.task, records)
        pair = pair_classifier(backbone, dtype).to(device), transformers.AutoTokenizer.from_pretrained(backbone)
    systems: dict[str, Callable[[list[Record]], Any]] = {
        "pairs": partial(predict_pairs, *pair, args.batch_size, False),
        "pairs-by-length": partial(predict_pairs, *pair, args.batch_size, True),
        "tmm": AspectSentimentPipeline(model.to(device, dtype), tokenizer, device=device),
    }
    aspects = sum(len(record["aspects"]) for record in records)
    print(f"{args.backbone}, {aspects:,} aspects, {hardware_name(torch.device(device))}, {dtype}")
    print(f"{'':16}{'first pass, s':>15}{'aspects/s':>12}{'ratio':>8}{'one text, ms':>15}")
    passes = [{name: seconds(predict, records) for name, predict in systems.items()} for _ in range(args.repeats)]
    medians = {name: median(one[name] for one in passes) for name in systems}
    for name, predict in systems.items():
        latency = 1000 * median(seconds(predict, [record]) for record in records[:30])
        speed, ratio = aspects / medians[name], medians["pairs"] / medians[name]
        print(f"{name:16}{passes[0][name]:15.2f}{speed:12,.0f}{ratio:8.2f}{latency:15.1f}")


if __name__ == "__main__":
    main()
