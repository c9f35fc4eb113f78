"""Aspect-based sentiment scores, as an `evaluate` metric."""

from typing import Any

import datasets
import evaluate

from .figures import Aspect, Scores, Texts, all_scores, is_probability

DESCRIPTION = """Scores for aspect-based sentiment analysis: the polarity of given aspects (accuracy, macro-F1), and the
finding of terms and categories (exact one-to-one F1, with and without polarity)."""

INPUTS = """
Args:
    predictions: one list of aspects for each text. An aspect is a dict with a span (`term`, `start`, `end`), a
        `category` or both, a `label`, and perhaps its `score`. Other keys are ignored.
    references: the gold aspects of the same texts, in the same form.
    keep_conflict: also score the polarity of aspects whose gold label is `conflict`.
Returns:
    A flat dict of fractions, and of counts whose names start with `n_`. A figure with nothing to measure is left out.
"""

FIELDS = {"term": "string", "start": "int64", "end": "int64", "category": "string", "found": "bool"}
FIELDS |= {"label": "string", "score": "float64"}


def _with_every_field(aspects: list[Aspect]) -> list[Aspect]:
    """`evaluate` stores its inputs in Arrow, where every aspect has the same keys, each of one type."""
    filled = [{field: aspect.get(field) for field in FIELDS} for aspect in aspects]
    for aspect in filled:
        aspect["label"] = None if aspect["label"] is None else str(aspect["label"])
        aspect["score"] = aspect["score"] if is_probability(aspect["score"]) else None
    return filled


class AbsaMetric(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        aspects = datasets.List({field: datasets.Value(dtype) for field, dtype in FIELDS.items()})
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features({"predictions": aspects, "references": aspects}),
        )

    def add_batch(self, *, predictions: Texts, references: Texts, **kwargs: Any) -> None:
        """Add the aspects of several texts."""
        if len(predictions) != len(references):
            raise ValueError(
                f"There are predictions for {len(predictions)} texts and references for {len(references)}."
            )
        super().add_batch(
            predictions=[_with_every_field(aspects) for aspects in predictions],
            references=[_with_every_field(aspects) for aspects in references],
            **kwargs,
        )

    def add(self, *, prediction: list[Aspect], reference: list[Aspect], **kwargs: Any) -> None:
        """Add the aspects of one text."""
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def _enforce_nested_string_type(self, schema: Any, obj: Any) -> None:
        """Skipped: it takes the None of an absent field for a string of the wrong type."""

    def _compute(self, *, predictions: Texts, references: Texts, keep_conflict: bool = False) -> Scores:
        return all_scores(predictions, references, keep_conflict)
