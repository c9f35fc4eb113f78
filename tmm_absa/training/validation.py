"""Validation inside the Trainer, through the same marking, decoding and metric as any prediction."""

from collections.abc import Callable
from statistics import mean

import numpy as np
from transformers import EvalPrediction

from tmm_absa.evaluation.scoring import score_records
from tmm_absa.inference.decoding import probabilities
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.predictor import Marked
from tmm_absa.inference.records import Record
from tmm_absa.training.calibration import best_temperature
from tmm_absa.training.examples import Example, labelled_examples


class Validation:
    def __init__(
        self,
        records: list[Record],
        marker: Marker,
        keep_conflict: bool,
        examples_of: Callable[..., list[Example]] = labelled_examples,
    ) -> None:
        self.records, self.marker, self.keep_conflict = records, marker, keep_conflict
        self.marked = Marked.of(self.records, marker)
        self.examples = examples_of(self.records, self.marked.windows, marker.scheme)
        self.finds = marker.scheme.task == "absa"
        self.best_by = "found_f1" if self.finds else "macro_f1"

    def __call__(self, evaluated: EvalPrediction) -> dict[str, float]:
        logits = np.concatenate(evaluated.predictions, axis=-1) if self.finds else evaluated.predictions
        logits = logits.reshape(len(logits), -1, logits.shape[-1])  # a baseline's lack the axis of aspects
        outputs = probabilities(self.marker.scheme, logits)
        scores = score_records(
            self.records, self.marked.decoded(self.marker, outputs), keep_conflict=self.keep_conflict
        )
        if self.finds:
            unasked = Marked(self.records, [None] * len(self.records), self.marked.windows)
            found = unasked.decoded(self.marker, outputs)
            scores |= score_records(self.records, found, found=True, keep_conflict=self.keep_conflict)
            both = [scores[name] for name in ("term_polarity_f1", "category_polarity_f1") if name in scores]
            scores["found_f1"] = mean(both or [0.0])
        return scores | {
            "temperature": best_temperature(logits[..., : len(self.marker.scheme.labels)], evaluated.label_ids)
        }
