"""Labelled pairs, and batches of them for the Trainer."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import torch

from modeling_tmm import IGNORED
from tmm_absa.baselines.pairs import PairMarker
from tmm_absa.inference.batching import padded_inputs
from tmm_absa.inference.marking import Window
from tmm_absa.inference.records import Record
from tmm_absa.inference.scheme import Scheme
from tmm_absa.training.examples import Example, polarities_of


def training_pairs(records: list[Record], marker: PairMarker) -> list[Example]:
    """One example for each label of each pair. As for TMM, training reads a text whole where it can."""
    whole = copy(marker)
    whole.scheme = replace(marker.scheme, by_sentence=False)
    pairs = whole.mark([record["text"] for record in records], [record["aspects"] for record in records])
    return [_example(pair, label) for pair, labels in _labelled(records, pairs, whole.scheme) for label in labels]


def validation_pairs(records: list[Record], pairs: list[list[Window]], scheme: Scheme) -> list[Example]:
    """One example for each pair, so that the outputs line up with them."""
    return [_example(pair, labels[0] if labels else IGNORED) for pair, labels in _labelled(records, pairs, scheme)]


def collate(marker: PairMarker, examples: list[Example]) -> dict[str, torch.Tensor]:
    input_ids, layouts, labels = ([example[name] for example in examples] for name in ("input_ids", "layout", "labels"))
    inputs = marker.model_inputs(padded_inputs(input_ids, layouts, marker.pad_id))
    return {name: torch.tensor(array) for name, array in inputs.items()} | {"labels": torch.tensor(labels).flatten()}


def _labelled(records: list[Record], pairs: list[list[Window]], scheme: Scheme) -> Iterator[tuple[Window, list[int]]]:
    for record, of_record in zip(records, pairs, strict=True):
        spans = [subject for pair in of_record for subject in pair.subjects if not isinstance(subject, str)]
        polarities = polarities_of(record, spans, scheme)
        yield from ((pair, list(polarities[pair.subjects[0]])) for pair in of_record)


def _example(pair: Window, label: int) -> Example:
    return {"input_ids": pair.input_ids, "layout": pair.positions, "labels": [label]}
