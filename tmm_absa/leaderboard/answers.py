"""A run's test labels without the texts, kept beside the copy of its `run.json` so that it can be compared later."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, repeat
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
    given = defaultdict(list)
    for record in records:
        for aspect in record.get("aspects", []):
            if "label" in aspect:
                given[_key(record, aspect)].append(aspect["label"])
    # A text may come twice, and TMM may judge an aspect differently beside other aspects.
    earlier = {key: labels[:-1] for key, labels in given.items() if len(set(labels)) > 1}
    content = {"format": FORMAT, "labels": {key: labels[-1] for key, labels in given.items()}}
    write_json(answers, content | ({"earlier": earlier} if earlier else {}))


def answered(gold: list[Record], answers: Path) -> list[Record]:
    """The gold records with the run's labels, and without the aspects that it did not label."""
    labels = _read_labels(answers)

    def aspects_of(record: Record) -> list[Aspect]:
        keyed = ((_key(record, aspect), aspect) for aspect in record.get("aspects", []))
        return [aspect | {"label": next(labels[key])} for key, aspect in keyed if key in labels]

    return [record | {"aspects": aspects_of(record)} for record in gold]


def _read_labels(answers: Path) -> dict[str, Iterator[str]]:
    """Each aspect's labels, in the order of its occurrences."""
    try:
        content = json.loads(answers.read_bytes())
        if content["format"] <= FORMAT:
            earlier, last = dict(content.get("earlier", {})), dict(content["labels"])
            return {key: chain(earlier.get(key, []), repeat(label)) for key, label in last.items()}
    except (ValueError, KeyError, TypeError):
        pass
    raise UserError(f"{answers} cannot be read by this release: upgrade the package, or compare the run's own folder")


def _key(record: Record, aspect: Aspect) -> str:
    return hashlib.sha256(json.dumps([record["text"], identity(aspect)]).encode()).hexdigest()[:16]
