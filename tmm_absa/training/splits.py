"""The train, validation and test records of a run, with no text or review in two of them."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tmm_absa.data.corpora import SPLITS
from tmm_absa.evaluation.absa_metric.figures import is_scored
from tmm_absa.inference.records import CONFLICT, Record
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import note
from tmm_absa.training.arguments import DataArguments
from tmm_absa.training.sources import Source, is_for, labels_of, read_sources

VALIDATION_SHARE = 0.1


@dataclass
class Splits:
    train: list[Record]
    validation: list[Record]
    test: list[Record]
    left_out: Counter[str]
    test_in_training: set[str]  # the keys of test texts that were taken out of train or validation
    described: dict[str, dict[str, Any]]  # each split, for `run.json`
    train_by_source: list[list[Record]]
    other_task: list[Record] = field(default_factory=list)  # with --joint
    unlabelled: list[Record] = field(default_factory=list)  # for a teacher to label


def load_splits(data: DataArguments, dataset: Any = None, scheme: Scheme | None = None) -> Splits:
    left_out: Counter[str] = Counter()
    sources = read_sources(data, dataset, scheme, left_out)
    for source in sources:
        for split in ("train", "validation"):
            if split in source.splits:
                source.splits[split] = _labelled(source.splits[split], data, split, left_out)
    if not data.validation_file:
        _hold_out_validation(
            [source for source in sources if "train" in source.splits and "validation" not in source.splits]
        )
    given = {
        split: _joined([source.splits.get(split, []) for source in sources], merge=data.task == "absa")
        for split in SPLITS
    }
    test = given["test"]
    validation = _without(given["validation"], test, "validation texts that are also in test", left_out)
    train = _without(given["train"], validation + test, "training texts that are also in validation or test", left_out)
    if not data.keep_conflict:
        left_out["`conflict` polarities in training"] = labels_of(train, data.task)[CONFLICT]
    for what, count in (+left_out).items():
        note(f"Left out: {count:,} {what}")
    trained_reviews = {record.get("review_id") for record in train} - {None}
    if count := sum(record.get("review_id") in trained_reviews for record in validation + test):
        # Not left out: files that are numbered separately share ids by chance.
        note(f"{count:,} validation and test texts have the review_id of a training text, which may flatter the scores")
    shared = set(map(text_key, test)).intersection(map(text_key, given["train"] + given["validation"]))
    described = {
        split: _described(split, given[split], kept, sources)
        for split, kept in zip(SPLITS, (train, validation, test), strict=True)
    }
    by_source = [source.splits["train"] for source in sources if "train" in source.splits]
    return Splits(train, validation, test, +left_out, shared, described, by_source)


def _hold_out_validation(sources: list[Source]) -> None:
    """In one draw over all the sources, since a text or a review may be in several."""
    _, validation = split_by_review([record for source in sources for record in source.splits["train"]])
    held_out = set(map(text_key, validation))
    for source in sources:
        records = source.splits["train"]
        source.splits["train"] = [record for record in records if text_key(record) not in held_out]
        source.splits["validation"] = [record for record in records if text_key(record) in held_out]


def split_by_review(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """Train and validation. The draw ignores --seed, so that runs on one file can be compared."""
    leader: dict[str, str] = {}

    def group(key: str) -> str:
        while (next_key := leader.setdefault(key, key)) != key:
            leader[key] = key = leader[next_key]
        return key

    for record in records:
        if record.get("review_id") is not None:
            leader[group(text_key(record))] = group(f"\0{record['review_id']}")
    groups = [group(text_key(record)) for record in records]
    sizes, wanted = Counter(groups), max(1, round(VALIDATION_SHARE * len(records)))
    scorable = {key for record, key in zip(records, groups, strict=True) if _is_scorable(record)}
    held_out: set[str] = set()
    for key in random.Random(0).sample(list(sizes), len(sizes)):
        # A stock sentence ("Thanks!") chains many reviews into one group, which belongs in training.
        if (wanted > 0 if held_out else key in scorable) and sizes[key] <= len(records) / 2:
            held_out.add(key)
            wanted -= sizes[key]
    train = [record for record, key in zip(records, groups, strict=True) if key not in held_out]
    return train, [record for record, key in zip(records, groups, strict=True) if key in held_out]


def text_key(record: Record) -> str:
    return "".join(record["text"].casefold().split())


def records_digest(content: list[Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def _is_scorable(record: Record) -> bool:
    return any(is_scored(aspect.get("label"), keep_conflict=False) for aspect in record["aspects"])


def _described(split: str, given: list[Record], kept: list[Record], sources: list[Source]) -> dict[str, Any]:
    def digest(records: Iterable[Record]) -> str:
        # Predictions repeat all of a test record, while training reads only these keys.
        return records_digest([r if split == "test" else [r["text"], r["aspects"], r["annotated"]] for r in records])

    corpora = list(dict.fromkeys(source.corpus for source in sources if source.splits.get(split)))
    return {"texts": len(kept), "corpora": corpora, "sha256": digest(kept), "sha256_with_overlaps": digest(given)}


def _labelled(records: list[Record], data: DataArguments, split: str, left_out: Counter[str]) -> list[Record]:
    kept = []
    for record in records:
        aspects = [aspect for aspect in record.get("aspects", []) if is_for(data.task, aspect)]
        left_out[f"{split} aspects that --task {data.task} cannot use"] += len(record.get("aspects", [])) - len(aspects)
        if "aspects" in record and (data.task == "absa" or any("label" in aspect for aspect in aspects)):
            kept.append({**record, "aspects": aspects})
    left_out[f"{split} texts with nothing labelled for --task {data.task}"] += len(records) - len(kept)
    return kept


def _joined(sources: list[list[Record]], merge: bool) -> list[Record]:
    """With `merge`, a text whose terms one source labels and whose categories another does becomes one record."""
    joined: list[Record] = []
    for source in sources:
        earlier = {record["text"]: index for index, record in enumerate(joined)} if merge else {}
        for record in source:
            index = earlier.pop(record["text"], None)
            if index is not None and (both := _merged(joined[index], record)):
                joined[index] = both
            else:
                joined.append(record)
    return joined


def _merged(first: Record, second: Record) -> Record | None:
    one, other = first["annotated"], second["annotated"]
    if (one["terms"] and other["terms"]) or set(one["categories"]) & set(other["categories"]):
        return None
    annotated = {"terms": one["terms"] or other["terms"], "categories": one["categories"] + other["categories"]}
    return {**first, "aspects": first.get("aspects", []) + second.get("aspects", []), "annotated": annotated}


def _without(records: list[Record], others: list[Record], what: str, left_out: Counter[str]) -> list[Record]:
    taken = set(map(text_key, others))
    kept = [record for record in records if text_key(record) not in taken]
    left_out[what] += len(records) - len(kept)
    return kept
