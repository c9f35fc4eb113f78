"""What is timed: each case's texts and systems, as jobs."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from transfer import joined
from transformers import AutoTokenizer

from tmm_absa.data.reading import read_records
from tmm_absa.inference.records import Record

from .models import Models, corpus
from .systems import ALTERNATIVES, System, labels_of

OURS = ("base", "base-int8", "small", "small-int8", "student-int8")
CASES = {
    "atsa": ("pairs", "pairs-by-length", "pairs-int8", *OURS, *ALTERNATIVES),
    "command": ("base", "student-int8"),
    "start": ("pairs-by-length", "pairs-int8", *OURS),
    "single": ("pairs-by-length", "pairs-int8", *OURS, *ALTERNATIVES),
    "acsa": ("small-pairs", "acsa", "acsa-int8"),
    "reviews": ("absa", "absa-int8"),
    "long": ("small-pairs", "small", "small-int8"),
}
COPIES = {"base": 2, "student-int8": 10}  # of the split, in the file that `tmm predict` reads
SINGLE_TEXTS, LONG_TEXTS, LONG_TOKENS = 20, 3, 512


@dataclass
class Job:
    case: str
    name: str
    system: System
    records: list[Record]
    run: Callable[[], list[str]]
    seconds: list[float] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def make_job(case: str, name: str, system: System, models: Models) -> Job:
    records = _records(case, models) * (COPIES[name] if case == "command" else 1)
    if case in ("command", "start"):
        command = [*system.command, str(models.file(records))]
        return Job(case, name, system, records, partial(_run_command, command, read=case == "command"))
    if case == "single":
        return Job(case, name, system, records, lambda: [label for one in records for label in system.predict([one])])
    return Job(case, name, system, records, partial(system.predict, records))


def _run_command(command: list[str], read: bool) -> list[str]:
    done = subprocess.run(command, capture_output=True, check=True)
    return labels_of([json.loads(line) for line in done.stdout.splitlines()]) if read else []


def _records(case: str, models: Models) -> list[Record]:
    args = models.args
    if case == "reviews":
        return [{"text": record["text"]} for record in islice(read_records(args.reviews), args.texts)]
    records = corpus("acsa" if case == "acsa" else "atsa", args.split)[: args.texts]
    if case == "long":
        return _long_texts(records, AutoTokenizer.from_pretrained(models.folder("small")))[:LONG_TEXTS]
    return records[: {"start": 1, "single": SINGLE_TEXTS}.get(case)]


def _long_texts(records: list[Record], tokenizer: Any) -> list[Record]:
    """Sentences joined into texts that, with an aspect after them, nearly fill the encoder."""
    groups: list[list[Record]] = []
    room = 0
    for record in records:
        tokens = len(tokenizer.tokenize(record["text"]))
        if tokens > room:
            groups.append([])
            room = LONG_TOKENS - 8
        groups[-1].append(record)
        room -= tokens
    return [joined(group) for group in groups]
