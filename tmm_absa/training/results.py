"""A finished model's predictions, scores and mistakes, as files in the run's folder."""

import csv
import json
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

from tqdm import tqdm

from tmm_absa.evaluation.absa_metric.figures import identity, is_scored
from tmm_absa.evaluation.scoring import score_records
from tmm_absa.files import json_lines
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.records import Record
from tmm_absa.messages import note
from tmm_absa.spreadsheet import as_text
from tmm_absa.training.folder import KEPT_VALIDATION
from tmm_absa.training.splits import text_key

TEXTS_AT_ONCE = 1024
MISTAKE_COLUMNS = ("score", "gold", "predicted", "term", "category", "text", "id", "start")


def write_validation_results(
    predictor: Predictor, gold: list[Record], folder: Path, keep_conflict: bool
) -> dict[str, float]:
    given, _, scores = _assess(predictor, gold, keep_conflict, set())
    with (folder / "validation_mistakes.csv").open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(MISTAKE_COLUMNS)
        mistakes = sorted(_mistakes(gold, given, keep_conflict), key=lambda row: -row[0])
        table.writerows(map(as_text, row) for row in mistakes)
    (folder / KEPT_VALIDATION).write_bytes(json_lines(gold))
    _write_scores(folder, "eval", scores)
    return scores


def write_test_results(
    predictor: Predictor, gold: list[Record], folder: Path, keep_conflict: bool, seen: set[str]
) -> dict[str, float]:
    """Texts whose key is in `seen` were trained or validated on: they are predicted, but not scored."""
    _, predicted, scores = _assess(predictor, gold, keep_conflict, seen)
    (folder / "predictions.jsonl").write_bytes(json_lines(predicted))
    if scores:
        _write_scores(folder, "test", scores)
    return scores


def _assess(
    predictor: Predictor, gold: list[Record], keep_conflict: bool, seen: set[str]
) -> tuple[list[Record], list[Record], dict[str, float]]:
    """The given aspects labelled, the predictions proper (an `absa` model finds its own), and the scores of both."""
    predicted = given = _predict(predictor, gold)
    aspects = [aspect for record in gold for aspect in record.get("aspects", [])]
    if not any(isinstance(aspect, dict) and "label" in aspect for aspect in aspects):
        return given, predicted, {}
    unseen = [text_key(record) not in seen for record in gold]
    scored = list(compress(gold, unseen))
    scores = score_records(scored, list(compress(given, unseen)), keep_conflict=keep_conflict)
    if predictor.task == "absa":
        predicted = _predict(predictor, [{**record, "aspects": None} for record in gold])
        scores |= score_records(scored, list(compress(predicted, unseen)), found=True, keep_conflict=keep_conflict)
    if seen:
        scores["n_seen_texts_left_out"] = len(gold) - len(scored)
        note(f"Left out of the test scores: {len(gold) - len(scored):,} texts that are in the training data")
    return given, predicted, scores


def _predict(predictor: Predictor, records: list[Record]) -> list[Record]:
    starts = tqdm(range(0, len(records), TEXTS_AT_ONCE), "Predicting", leave=False, disable=None, delay=2)
    return [record for start in starts for record in predictor.predict(records[start : start + TEXTS_AT_ONCE])]


def _mistakes(gold: list[Record], given: list[Record], keep_conflict: bool) -> Iterator[tuple]:
    for record, prediction in zip(gold, given, strict=True):
        guesses = {identity(aspect): aspect for aspect in prediction["aspects"] if "label" in aspect}
        for aspect in record["aspects"]:
            guess = guesses.get(identity(aspect))
            if guess and is_scored(aspect.get("label"), keep_conflict) and guess["label"] != aspect["label"]:
                where = aspect.get("term"), aspect.get("category"), record["text"], record["id"], aspect.get("start")
                yield guess["score"], aspect["label"], guess["label"], *where


def _write_scores(folder: Path, prefix: str, scores: dict[str, float]) -> None:
    prefixed = {f"{prefix}_{name}": value for name, value in scores.items()}
    (folder / f"{prefix}_results.json").write_text(json.dumps(prefixed, indent=2) + "\n", encoding="utf-8")
