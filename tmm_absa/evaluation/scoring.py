"""Scores of predicted records against gold records, once it is sure that the two line up."""

from collections import Counter
from itertools import compress

from tmm_absa.data.annotated import with_annotated
from tmm_absa.evaluation.absa_metric import figures
from tmm_absa.evaluation.absa_metric.figures import Pair, Scores, Texts, identity, is_scored
from tmm_absa.evaluation.table import format_scores
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError

__all__ = ["format_scores", "found_accuracy", "label_pairs", "score_records"]


def score_records(
    gold: list[Record], predicted: list[Record], *, found: bool = False, keep_conflict: bool = False
) -> Scores:
    """The polarity figures of given aspects or, with `found`, the figures of a model that found its own."""
    _check_texts(gold, predicted)
    if not found:
        return _score_given(gold, predicted, keep_conflict)
    predictions, references, has_terms = _cut_to_common_ground(gold, predicted)
    terms = figures.term_scores(
        list(compress(predictions, has_terms)), list(compress(references, has_terms)), keep_conflict
    )
    return terms | figures.category_scores(predictions, references, keep_conflict)


def found_accuracy(gold: list[Record], predicted: list[Record], *, keep_conflict: bool = False) -> Scores:
    """Accuracy and macro-F1 of a model that found its own aspects, where a gold aspect that it missed is wrong."""
    predictions, references, _ = _cut_to_common_ground(gold, predicted)
    scores = figures.polarity_scores(predictions, references, keep_conflict)
    return {key: scores[key] for key in ("accuracy", "macro_f1") if key in scores}


def label_pairs(gold: list[Record], predicted: list[Record], *, found: bool, keep_conflict: bool) -> list[list[Pair]]:
    """For each text, the gold labels that accuracy counts, each with the label predicted for it."""
    predictions, references, _ = (_cut_to_common_ground if found else _cut_to_judged)(gold, predicted)
    return figures.scored_pairs(predictions, references, keep_conflict)


def _name(number: int, record: Record) -> str:
    return f"Record {number}" + (f" (id {record['id']})" if "id" in record else "")


def _check_texts(gold: list[Record], predicted: list[Record]) -> None:
    mend = "Predict on the gold file itself, and keep its order."
    if len(gold) != len(predicted):
        raise UserError(f"There are {len(gold):,} gold records and {len(predicted):,} predicted ones. {mend}")
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True), 1):
        if truth["text"] != guess["text"]:
            raise UserError(
                f"{_name(number, truth)} has the gold text {truth['text'][:60]!r}, "
                f"but its prediction has another, {guess['text'][:60]!r}. {mend}"
            )


def _kind(aspect: Aspect) -> tuple[bool, bool]:
    return "term" in aspect, "category" in aspect


def _cut_to_judged(gold: list[Record], predicted: list[Record]) -> tuple[Texts, Texts, int]:
    """Each side's aspects, without gold ones of a kind that the model labelled nowhere, and the count of those."""
    predictions = [record.get("aspects", []) for record in predicted]
    judged = {_kind(aspect) for aspects in predictions for aspect in aspects if "label" in aspect}
    references = [[aspect for aspect in record.get("aspects", []) if _kind(aspect) in judged] for record in gold]
    return predictions, references, sum(len(record.get("aspects", [])) for record in gold) - sum(map(len, references))


def _score_given(gold: list[Record], predicted: list[Record], keep_conflict: bool) -> Scores:
    predictions, references, unjudged = _cut_to_judged(gold, predicted)
    for number, (record, guesses, kept) in enumerate(zip(gold, predictions, references, strict=True), 1):
        if "aspects" in record:
            needed = [aspect for aspect in kept if is_scored(aspect.get("label"), keep_conflict)]
            _check_aspects(_name(number, record), needed, guesses, "has no prediction for the gold aspect")
            _check_aspects(_name(number, record), guesses, record["aspects"], "has no gold aspect for the prediction")
    return figures.polarity_scores(predictions, references, keep_conflict) | {"n_unjudged_left_out": unjudged}


def _check_aspects(record: str, aspects: list[Aspect], among: list[Aspect], fault: str) -> None:
    lacking = Counter(map(identity, aspects)) - Counter(map(identity, among))
    for aspect in aspects:
        if identity(aspect) in lacking:
            shown = {key: aspect[key] for key in ("term", "start", "end", "category") if key in aspect}
            raise UserError(f"{record} {fault} {shown}. If the model found its own aspects, score with --found.")


def _cut_to_common_ground(gold: list[Record], predicted: list[Record]) -> tuple[Texts, Texts, list[bool]]:
    """Each side's aspects, cut to what both looked for, and whether that includes terms."""
    says_what_it_sought = any("annotated" in record for record in predicted)
    predictions, references, has_terms = [], [], []
    for number, (truth, guess) in enumerate(zip(with_annotated(gold), predicted, strict=True), 1):
        if says_what_it_sought and guess.get("aspects") and "annotated" not in guess:
            raise UserError(
                f"{_name(number, truth)} was given its aspects, while the model found those of other records. "
                "Predict again with --find."
            )
        sought = guess.get("annotated") or truth["annotated"]
        terms = truth["annotated"]["terms"] and sought["terms"]
        categories = set(truth["annotated"]["categories"]) & set(sought["categories"])
        predictions.append(_cut(guess.get("aspects", []), terms, categories))
        references.append(_cut(truth.get("aspects", []), terms, categories))
        has_terms.append(terms)
    return predictions, references, has_terms


def _cut(aspects: list[Aspect], terms: bool, categories: set[str]) -> list[Aspect]:
    kept = []
    for aspect in aspects:
        keys = ["start", "end", "term", "found"] if terms else []
        keys += ["category"] if aspect.get("category") in categories else []
        if part := {key: aspect[key] for key in keys if key in aspect}:
            kept.append(part | {"label": aspect.get("label")})
    return kept
