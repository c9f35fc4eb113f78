"""A run's test labels without the texts, kept beside the copy of its `run.json` so that it can be compared later."""

import hashlib
import json
from pathlib import Path

from tmm_absa.evaluation.absa_metric.figures import identity
from tmm_absa.files import write_json
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError

FORMAT = 1
SUFFIX = ".answers.json"


def copy_answers(predictions: Path, answers: Path) -> None:
    """Only of given aspects: those that a model found cannot be written down without their words."""
    records = list(map(json.loads, predictions.read_bytes().splitlines())) if predictions.exists() else []
    if not records or any("annotated" in record for record in records):
        return
    labelled = ((record, aspect) for record in records for aspect in record.get("aspects", []) if "label" in aspect)
    labels = {_key(record, aspect): aspect["label"] for record, aspect in labelled}
    write_json(answers, {"format": FORMAT, "labels": labels})


def answered(gold: list[Record], answers: Path) -> list[Record]:
    """The gold records with the run's labels, and without the aspects that it did not label."""
    labels = _read_labels(answers)

    def aspects_of(record: Record) -> list[Aspect]:
        keyed = ((_key(record, aspect), aspect) for aspect in record.get("aspects", []))
        return [aspect | {"label": labels[key]} for key, aspect in keyed if key in labels]

    return [record | {"aspects": aspects_of(record)} for record in gold]


def _read_labels(answers: Path) -> dict[str, str]:
    try:
        content = json.loads(answers.read_bytes())
        if content["format"] <= FORMAT:
            return dict(content["labels"])
    except (ValueError, KeyError, TypeError):
        pass
    raise UserError(f"{answers} cannot be read by this release: upgrade the package, or compare the run's own folder")


def _key(record: Record, aspect: Aspect) -> str:
    return hashlib.sha256(json.dumps([record["text"], identity(aspect)]).encode()).hexdigest()[:16]
