"""Prediction speed, timed side by side on one machine and kept in a file: run name -> aspects a second, hardware."""

import json
import math
import time
from pathlib import Path
from statistics import median
from typing import Any

from tmm_absa.files import write_json
from tmm_absa.inference.records import Record
from tmm_absa.leaderboard.rows import Row, grouped
from tmm_absa.leaderboard.runs import Run
from tmm_absa.messages import UserError, note

Speeds = dict[str, dict[str, Any]]
TEXTS, PASSES = 500, 3


def read_speeds(path: Path) -> Speeds:
    try:
        speeds = json.loads(path.read_bytes())
        readable = all(0 < one["aspects_per_second"] < math.inf and one["hardware"].strip() for one in speeds.values())
    except (ValueError, KeyError, TypeError, AttributeError):
        readable = False
    if not readable:
        raise UserError(f'{path} is not of the form {{"NAME": {{"aspects_per_second": 466, "hardware": "2 cores"}}}}')
    return speeds


def speed_of(row: Row, speeds: Speeds) -> dict[str, Any] | None:
    """By name, but never that of another model that has the name too, such as `out`."""
    named = (speeds[name] for name in row["names"] if name in speeds)
    return next((speed for speed in named if speed.get("parameters", row["parameters"]) == row["parameters"]), None)


def time_runs(runs: list[Run], path: Path, device: str | None = None) -> None:
    """Times one model of each name, and adds it to the file at once."""
    speeds = read_speeds(path) if path.exists() else {}
    models = [run for run in runs if run.facts and run.path.with_name("model.safetensors").exists()]
    if not models:
        raise UserError("--time needs the folders of trained runs; copies of run.json have no weights")
    for run, *_ in grouped(models, lambda run: run.name):
        if not (records := _texts(run)):
            note(f"{run.name} is not timed: it has neither a named corpus nor predictions.jsonl")
            continue
        speeds[run.name] = speed = _speed(run.path.parent, records, device) | {"parameters": run.facts["parameters"]}
        note(f"{run.name}: {speed['aspects_per_second']:,.0f} aspects a second on {speed['hardware']}")
        write_json(path, speeds)


def _texts(run: Run) -> list[Record]:
    from tmm_absa.data.corpora import load_corpus
    from tmm_absa.data.reading import read_records
    from tmm_absa.training.sources import is_for

    corpora, predictions = run.state["data"]["test"]["corpora"], run.path.with_name("predictions.jsonl")
    if corpora and corpora[0]:
        corpus = load_corpus(corpora[0])
        records = corpus.get("validation") or corpus["test"]
    else:
        records = list(read_records(predictions)) if predictions.exists() else []
    task = run.settings["task"]
    asked = ((record, [one for one in record.get("aspects", []) if is_for(task, one)]) for record in records)
    return [{"text": record["text"], "aspects": aspects} for record, aspects in asked if aspects][:TEXTS]


def _speed(folder: Path, records: list[Record], device: str | None) -> dict[str, Any]:
    """From raw text to labels, without loading the model or the first pass."""
    import torch

    from tmm_absa.inference.loading import load_predictor, torch_device
    from tmm_absa.training.hardware import hardware_name

    where = torch.device(torch_device(device))
    predictor = load_predictor(str(folder), str(where))
    predictor.predict(records if where.type != "cpu" else records[:32])  # a GPU warms up for each shape
    seconds = []
    for _ in range(PASSES):
        started = time.perf_counter()
        predicted = predictor.predict(records)
        seconds.append(time.perf_counter() - started)
    aspects = sum("label" in aspect for record in predicted for aspect in record["aspects"])
    return {"aspects_per_second": round(aspects / median(seconds), 1), "hardware": hardware_name(where)}
