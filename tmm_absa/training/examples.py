"""Labelled records to training examples: one for each window."""

from collections import defaultdict
from typing import Any

from modeling_tmm import IGNORED
from tmm_absa.inference.cutting import Span
from tmm_absa.inference.marking import Marker, Subject, Window, words_under
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.inference.scheme import BEGIN, INSIDE, OUTSIDE, Scheme

Example = dict[str, list[Any]]

# Keys that training adds to an aspect and to a record. Each holds a number for each label.
PROBABILITIES, LABEL_OFFSETS = "tmm:probabilities", "tmm:label_offsets"


def training_examples(records: list[Record], marker: Marker) -> list[Example]:
    """The examples that teach something."""
    windows = marker.mark([record["text"] for record in records], [record["aspects"] for record in records])
    return [
        example
        for example in labelled_examples(records, windows, marker.scheme)
        if {*example["labels"], *example.get("mention_labels", [])} != {IGNORED}
    ]


def labelled_examples(records: list[Record], windows: list[list[Window]], scheme: Scheme) -> list[Example]:
    examples = []
    for record, of_record in zip(records, windows, strict=True):
        words = [subject for window in of_record for subject in window.subjects if not isinstance(subject, str)]
        polarities = polarities_of(record, words, scheme)
        mentions = _mentions(record, words) if scheme.task == "absa" else None
        for window in of_record:
            example = _example(window, polarities, mentions, scheme.labels)
            if offsets := record.get(LABEL_OFFSETS):
                example["label_offsets"] = [offsets[label] for label in scheme.labels]
            examples.append(example)
    return examples


def _example(
    window: Window, polarities: dict[Subject, dict[int, Aspect]], mentions: dict[Subject, int] | None, names: list[str]
) -> Example:
    labelled = [list((polarities.get(subject) or {IGNORED: {}}).items()) for subject in window.subjects]
    # A subject with several labels, such as a span under two categories, is read once more for each.
    repeats = [(at, one) for at, several in zip(window.positions, labelled, strict=True) for one in several[1:]]
    slots = [first for first, *_ in labelled] + [one for _, one in repeats]
    example: Example = {
        "input_ids": window.input_ids,
        "aspect_positions": window.positions + [at for at, _ in repeats],
        "labels": [label for label, _ in slots],
    }
    if mentions is not None:
        tags = [mentions.get(subject, IGNORED) for subject in window.subjects]
        example["mention_labels"] = tags + [IGNORED] * len(repeats)
    taught = [(slot, aspect[PROBABILITIES]) for slot, (_, aspect) in enumerate(slots) if PROBABILITIES in aspect]
    if taught:
        example["taught"] = [(slot, [shares[name] for name in names]) for slot, shares in taught]
    return example


def polarities_of(record: Record, words: list[Span], scheme: Scheme) -> dict[Subject, dict[int, Aspect]]:
    """Each subject's labels, with an aspect that gave each."""
    polarities: dict[Subject, dict[int, Aspect]] = defaultdict(dict)
    for aspect in record["aspects"]:
        if aspect.get("label") not in scheme.labels:
            continue
        subjects: list[Subject] = [aspect["category"]] if "category" in aspect else []
        if "start" in aspect and words:
            span = aspect["start"], aspect["end"]
            subjects.append(words[words_under(words, span)[0]] if scheme.task == "absa" else span)
        for subject in subjects:
            polarities[subject].setdefault(scheme.labels.index(aspect["label"]), aspect)
    return polarities


def _mentions(record: Record, words: list[Span]) -> dict[Subject, int]:
    """Absence is taught only for what the record's labellers looked for."""
    looked_for = record["annotated"]["categories"] + (words if record["annotated"]["terms"] else [])
    mentions: dict[Subject, int] = dict.fromkeys(looked_for, OUTSIDE)
    mentions.update((aspect["category"], BEGIN) for aspect in record["aspects"] if "category" in aspect)
    spans = [(aspect["start"], aspect["end"]) for aspect in record["aspects"] if "start" in aspect]
    for span in sorted(spans, key=lambda span: span[1] - span[0]):  # of nested terms, the longest is found
        covered = words_under(words, span)
        mentions.update((words[index], BEGIN if index == covered[0] else INSIDE) for index in covered)
    return mentions
