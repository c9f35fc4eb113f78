"""How far an export's answers are from the original's, and whether that is too far."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from tqdm import tqdm

from tmm_absa.evaluation.absa_metric.figures import identity
from tmm_absa.evaluation.scoring import score_records
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.records import Aspect, Record

# A found aspect can also move, appear or vanish, so it has twice the room.
MOST_LOST = {"given": 0.005, "found": 0.01}
MOST_CHANGED = {"given": 0.03, "found": 0.06}
MOST_DRIFT = 0.03
# Rounding tips near-ties either way, so in a small set a few answers are luck. The scores' drift needs no such room.
ANSWERS_OF_LUCK = 3

FIGURES = {
    "accuracy": ("accuracy", "n_aspects"),
    "term F1": ("term_polarity_f1", "n_term_gold"),
    "category F1": ("category_polarity_f1", "n_category_gold"),
}
TEXTS_AT_ONCE = 256

Answers = dict[str, list[Record]]  # the predicted records, with the aspects "given" and with those "found"


class Measure(NamedTuple):
    name: str
    value: float
    limit: float
    aspects: int

    @property
    def passes(self) -> bool:
        return round(self.value - self.limit, 9) <= 0

    def __str__(self) -> str:
        verdict = "" if self.passes else "  too far"
        return f"{self.name:<44}{100 * self.value:>7.2f}{100 * self.limit:>8.2f}{self.aspects:>9,}{verdict}"


def format_measures(measures: list[Measure]) -> str:
    return "\n".join([f"{'':<44}{'points':>7}{'limit':>8}{'aspects':>9}", *map(str, measures)])


def answers(predictor: Predictor, records: list[Record], title: str) -> Answers:
    asked = {"given": _with_aspects(records)}
    if predictor.task == "absa":
        asked["found"] = [{**record, "aspects": None} for record in records]
    predicted: Answers = {}
    for mode, texts in asked.items():
        starts = tqdm(range(0, len(texts), TEXTS_AT_ONCE), f"{title}, {mode} aspects", leave=False, disable=None)
        predicted[mode] = [one for start in starts for one in predictor.predict(texts[start : start + TEXTS_AT_ONCE])]
    return predicted


def compare(records: list[Record], original: Answers, exported: Answers) -> list[Measure]:
    measures: list[Measure] = []
    for mode in original:
        measures += _moves(mode, _verdicts(original[mode]), _verdicts(exported[mode]))
        measures += _losses(mode, records, original[mode], exported[mode])
    return measures


def _with_aspects(records: list[Record]) -> list[Record]:
    return [record for record in records if record.get("aspects")]


def _verdicts(predicted: list[Record]) -> dict[tuple, Aspect]:
    return {
        (number, identity(aspect)): aspect
        for number, record in enumerate(predicted)
        for aspect in record["aspects"]
        if "label" in aspect
    }


def _moves(mode: str, before: dict[tuple, Aspect], after: dict[tuple, Aspect]) -> Iterator[Measure]:
    """These need no gold labels."""
    both = [(aspect, after[key]) for key, aspect in before.items() if key in after]
    if count := len(before.keys() | after.keys()):
        changed = count - sum(old["label"] == new["label"] for old, new in both)
        limit = MOST_CHANGED[mode] + ANSWERS_OF_LUCK / count
        yield Measure(f"{mode} aspects: answers changed", changed / count, limit, count)
    if both:
        drift = fmean(abs(old["score"] - _score_of(old["label"], new)) for old, new in both)
        yield Measure(f"{mode} aspects: mean change of score", drift, MOST_DRIFT, len(both))


def _score_of(label: str, verdict: Aspect) -> float:
    """For a label that lost, the most that it can have had."""
    return verdict["score"] if verdict["label"] == label else min(verdict["score"], 1 - verdict["score"])


def _losses(mode: str, records: list[Record], original: list[Record], exported: list[Record]) -> Iterator[Measure]:
    if mode == "given":
        records = _with_aspects(records)
    kept = [number for number, record in enumerate(records) if _is_gold(record)]
    gold = [records[number] for number in kept]
    before, after = (
        score_records(gold, [predicted[number] for number in kept], found=mode == "found")
        for predicted in (original, exported)
    )
    for name, (key, counted) in FIGURES.items():
        if key in before and (count := int(before[counted])):
            old, new = before[key], after.get(key, 0.0)
            title = f"{name} lost, from {100 * old:.2f} to {100 * new:.2f}"
            yield Measure(title, old - new, max(MOST_LOST[mode], ANSWERS_OF_LUCK / count), count)


def _is_gold(record: Record) -> bool:
    return "aspects" in record and all("label" in aspect for aspect in record["aspects"])
