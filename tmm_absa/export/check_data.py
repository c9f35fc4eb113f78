"""The texts that an export is checked on: a file of the user's, or else the run's validation data."""

import heapq
import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

from tmm_absa.data.reading import ReadOptions, read_records
from tmm_absa.inference.records import Record
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import DataArguments
from tmm_absa.training.folder import KEPT_VALIDATION, read_state
from tmm_absa.training.splits import load_splits

MOST_TEXTS = 2_000
ASK = "Give --check_file: a few hundred texts like those that the model will read, best with labelled aspects."


def check_records(model: str, scheme: Scheme, file: str | Path | None, options: ReadOptions | None) -> list[Record]:
    records = _validation(model, scheme) if file is None else read_records(file, options)
    draw = random.Random(0)
    total = 0

    def lot(_: Record) -> float:
        nonlocal total
        total += 1
        return draw.random()

    usable = (
        record for record in records if record["text"].strip() and (scheme.task == "absa" or record.get("aspects"))
    )
    drawn = heapq.nsmallest(MOST_TEXTS, usable, key=lot)
    if not any(scheme.task == "absa" or any(map(scheme.subject, record["aspects"])) for record in drawn):
        raise UserError(f"{file or 'The validation data'} has nothing for an {scheme.task} model to label. {ASK}")
    drawn_from = f", drawn from {total:,}" if total > len(drawn) else ""
    note(f"Checking on {len(drawn):,} texts of {file or 'the validation data'}{drawn_from}")
    return drawn


def _validation(model: str, scheme: Scheme) -> Iterable[Record]:
    if (kept := Path(model, KEPT_VALIDATION)).is_file():
        return map(json.loads, kept.read_bytes().splitlines())
    state = read_state(Path(model))
    corpora = state["data"]["validation"]["corpora"] if state else []
    if not state or not corpora or None in corpora:
        raise UserError(f"{model} does not hold its validation data, to check the export on. {ASK}")
    # A held-out tenth is drawn from all the training corpora at once.
    names = dict.fromkeys(filter(None, state["data"]["train"]["corpora"] + corpora))
    try:
        records = load_splits(
            DataArguments(task=cast(Any, scheme.task), dataset_name=list(names)), scheme=scheme
        ).validation
    except UserError as error:
        raise UserError(f"The validation data of {model} cannot be read. {error}\n{ASK}") from None
    return [_with_known_categories(record, scheme) for record in records]


def _with_known_categories(record: Record, scheme: Scheme) -> Record:
    """The run may have renamed or dropped some with --category_map, which `run.json` does not keep."""
    aspects = [aspect for aspect in record["aspects"] if "start" in aspect or aspect["category"] in scheme.categories]
    return {**record, "aspects": aspects}
