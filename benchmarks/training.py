"""One training epoch on MAMS, from raw text: TMM beside the usual pair classifier, with the same aspects a step."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from transformers import AutoTokenizer, DataCollatorWithPadding, Trainer, TrainerCallback, TrainingArguments
from usual import pair_classifier, pairs, with_random_weights

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.inference.records import Record
from tmm_absa.training.arguments import parse_arguments
from tmm_absa.training.backbone import prepare
from tmm_absa.training.hardware import hardware_name, use_hardware
from tmm_absa.training.trainer import build_trainer

TEXTS_A_STEP = 32
SYSTEMS = ("pairs", "pairs-by-length", "tmm", "tmm-compiled")
QUIET = {"save_strategy": "no", "eval_strategy": "no", "logging_strategy": "no", "disable_tqdm": True}


class EpochEnds(TrainerCallback):
    def __init__(self) -> None:
        self.times = [time.perf_counter()]

    def on_epoch_end(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())


def pair_trainer(system: str, backbone: str, records: list[Record], ours: TrainingArguments) -> Trainer:
    rows, tokenizer = pairs(records), AutoTokenizer.from_pretrained(backbone)
    encoded = {**tokenizer(rows["text"], rows["aspect"], truncation=True), "label": rows["label"]}
    training = TrainingArguments(
        ours.output_dir,
        per_device_train_batch_size=round(TEXTS_A_STEP * len(rows["label"]) / len(records)),
        num_train_epochs=ours.num_train_epochs,
        train_sampling_strategy="group_by_length" if system == "pairs-by-length" else "random",
        bf16=ours.bf16,
        fp16=ours.fp16,
        use_cpu=ours.use_cpu,
        dataloader_pin_memory=ours.dataloader_pin_memory,
        **QUIET,
    )
    dataset = [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]
    trainer = Trainer(pair_classifier(backbone), training, DataCollatorWithPadding(tokenizer), dataset)
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer


def our_settings(system: str, backbone: str, folder: str, args: argparse.Namespace) -> TrainingArguments:
    flags = {"task": args.task, "model_name_or_path": backbone, "dataset_name": "mams", "output_dir": folder, **QUIET}
    flags |= {"num_train_epochs": args.epochs, "per_device_train_batch_size": TEXTS_A_STEP}
    flags |= {"load_best_model_at_end": False} | ({"bf16": False} if args.float32 else {})
    flags |= {"torch_compile_mode": "reduce-overhead"} if system == "tmm-compiled" else {}
    training = parse_arguments([f"--{name}={value}" for name, value in flags.items()]).training
    use_hardware(training, None)
    return training


def tmm_trainer(task: str, backbone: str, records: list[Record], training: TrainingArguments) -> Trainer:
    model, _, examples = prepare(backbone, task, records)
    return build_trainer(model, training, examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--random_weights", action="store_true", help="download only the config and the tokenizer")
    parser.add_argument("--task", choices=("atsa", "acsa"), default="atsa")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS[:3], help="the first is the base")
    parser.add_argument("--epochs", type=int, default=1, help="the last is compared; the first includes setting up")
    parser.add_argument("--texts", type=int, help="only this many training texts")
    parser.add_argument("--steps", type=int, help="stop early; on MAMS-ATSA, 33 steps are one whole group of lengths")
    parser.add_argument("--float32", action="store_true", help="no mixed precision; else all systems have TMM's")
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    records = with_annotated(load_corpus(f"mams-{args.task}")["train"])[: args.texts]
    aspects = sum(len(record["aspects"]) for record in records)
    if args.steps:
        aspects = round(aspects * args.steps * TEXTS_A_STEP / len(records))
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    print(f"{args.backbone}, {aspects:,} aspects, {hardware_name(device)}, torch {torch.__version__}")
    print(f"{'':16}{'first epoch, s':>16}{'last epoch, s':>16}{'aspects/s':>12}{'ratio':>8}")
    with TemporaryDirectory() as folder:
        backbone = with_random_weights(args.backbone, Path(folder)) if args.random_weights else args.backbone
        base = None
        for system in args.systems:
            ends, job = EpochEnds(), (backbone, records, our_settings(system, backbone, f"{folder}/out", args))
            trainer = tmm_trainer(args.task, *job) if system.startswith("tmm") else pair_trainer(system, *job)
            trainer.args.max_steps = args.steps or -1
            trainer.add_callback(ends)
            trainer.train()
            first, last = ends.times[1] - ends.times[0], ends.times[-1] - ends.times[-2]
            base = base or last
            print(f"{system:16}{first:16.1f}{last:16.2f}{aspects / last:12,.0f}{base / last:8.2f}", flush=True)


if __name__ == "__main__":
    main()
