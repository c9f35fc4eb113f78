"""The folder of each model: the trained one that was given, or else one with an untrained head; and its int8 copy."""

import subprocess
import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoTokenizer
from usual import pair_classifier, with_random_weights

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.files import json_lines
from tmm_absa.inference.loading import model_digest
from tmm_absa.inference.records import Record
from tmm_absa.messages import note
from tmm_absa.training.backbone import prepare

TMM = [sys.executable, "-m", "tmm_absa"]
TASKS = {"base": "atsa", "small": "atsa", "student": "atsa", "acsa": "acsa", "absa": "absa"}
LAYERS = {"student": 4}


def corpus(task: str, split: str) -> list[Record]:
    return with_annotated(load_corpus("sample" if task == "absa" else f"mams-{task}")[split])


@dataclass
class Models:
    args: Namespace
    scratch: Path

    def is_trained(self, name: str) -> bool:
        return bool(getattr(self.args, name, None))

    def folder(self, name: str) -> str:
        if self.is_trained(name):
            return getattr(self.args, name)
        folder = self.scratch / name
        if not folder.exists():
            torch.manual_seed(0)
            backbone = self._backbone("backbone" if name in ("pair", "base") else "small_backbone")
            if name in TASKS:
                records = corpus(TASKS[name], "validation")
                model, tokenizer, _ = prepare(backbone, TASKS[name], records, layers=LAYERS.get(name))
                model.polarity.bias.data[0] = 5  # `tmm export` would refuse a head whose answers are all near ties
            else:
                model, tokenizer = pair_classifier(backbone), AutoTokenizer.from_pretrained(backbone)
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return str(folder)

    def int8(self, name: str) -> str:
        """Made by `tmm export`, or for the pair classifier with ONNX Runtime's own tools."""
        source = self.folder(name)
        digest = model_digest(source)[:12]
        target = (self.args.exports or self.scratch) / f"{name}-{digest}"
        if not (target / "config.json").exists():
            note(f"Exporting {source} to {target}.")
            if name in TASKS:
                check = self.file(corpus(TASKS[name], "validation"))
                flags = ["--model", source, "--output", str(target), "--check_file", str(check)]
                subprocess.run([*TMM, "export", *flags], check=True, stdout=sys.stderr)
            else:
                from .pairs_int8 import export_pairs

                export_pairs(source, target)
        return str(target)

    def file(self, records: list[Record]) -> Path:
        path = self.scratch / f"texts-{len(list(self.scratch.iterdir()))}.jsonl"
        path.write_bytes(json_lines({"text": record["text"], "aspects": record["aspects"]} for record in records))
        return path

    def _backbone(self, flag: str) -> str:
        name, folder = getattr(self.args, flag), self.scratch / flag
        if not self.args.random_weights:
            return name
        return str(folder) if folder.exists() else with_random_weights(name, folder)
