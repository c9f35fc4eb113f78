"""Labelled records to training examples: one for each window."""

from collections import defaultdict

from modeling_tmm import IGNORED
from tmm_absa.inference.cutting import Span
from tmm_absa.inference.marking import Marker, Subject, Window, words_under
from tmm_absa.inference.records import Record
from tmm_absa.inference.scheme import BEGIN, INSIDE, OUTSIDE, Scheme

Example = dict[str, list[int]]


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
        examples += [_example(window, polarities, mentions) for window in of_record]
    return examples


def _example(window: Window, polarities: dict[Subject, list[int]], mentions: dict[Subject, int] | None) -> Example:
    labels = [polarities.get(subject, [IGNORED]) for subject in window.subjects]
    # A subject with several labels, such as a span under two categories, is read once more for each.
    repeats = [(at, label) for at, several in zip(window.positions, labels, strict=True) for label in several[1:]]
    example = {
        "input_ids": window.input_ids,
        "aspect_positions": window.positions + [at for at, _ in repeats],
        "labels": [first for first, *_ in labels] + [label for _, label in repeats],
    }
    if mentions is not None:
        tags = [mentions.get(subject, IGNORED) for subject in window.subjects]
        example["mention_labels"] = tags + [IGNORED] * len(repeats)
    return example


def polarities_of(record: Record, words: list[Span], scheme: Scheme) -> dict[Subject, list[int]]:
    polarities: dict[Subject, list[int]] = defaultdict(list)
    for aspect in record["aspects"]:
        if aspect.get("label") not in scheme.labels:
            continue
        subjects: list[Subject] = [aspect["category"]] if "category" in aspect else []
        if "start" in aspect and words:
            span = aspect["start"], aspect["end"]
            subjects.append(words[words_under(words, span)[0]] if scheme.task == "absa" else span)
        for subject in subjects:
            if (label := scheme.labels.index(aspect["label"])) not in polarities[subject]:
                polarities[subject].append(label)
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
