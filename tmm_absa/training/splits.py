"""The train, validation and test records of a run, with no text or review in two of them."""

import random
from collections import Counter
from dataclasses import dataclass

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.data.reading import read_records
from tmm_absa.inference.records import CONFLICT, Aspect, Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import DataArguments

VALIDATION_SHARE = 0.1
Source = dict[str, list[Record]]


@dataclass
class Splits:
    train: list[Record]
    validation: list[Record]
    test: list[Record]
    left_out: Counter[str]


def load_splits(data: DataArguments, training: bool = True) -> Splits:
    left_out: Counter[str] = Counter()
    renamed = _category_map(data.category_map or [])
    sources = [
        {
            split: [_renamed(record, renamed, left_out) for record in with_annotated(records)]
            for split, records in source.items()
        }
        for source in _sources(data)
    ]
    for source in sources:
        for split in source.keys() - {"test"}:
            source[split] = _labelled(source[split], data, split, left_out)
        if "train" in source and "validation" not in source and not data.validation_file:
            source["train"], source["validation"] = split_by_review(source["train"])
    train, validation, test = (
        _joined([source.get(split, []) for source in sources], merge=data.task == "absa")
        for split in ("train", "validation", "test")
    )
    if training:
        validation = _without(validation, test, "validation texts that are also in test", left_out)
        train = _without(train, validation + test, "training texts that are also in validation or test", left_out)
        if not data.keep_conflict:
            left_out["`conflict` polarities in training"] = sum(
                aspect.get("label") == CONFLICT and _is_for(data.task, aspect)
                for record in train
                for aspect in record["aspects"]
            )
    for what, count in (+left_out).items():
        note(f"Left out: {count:,} {what}")
    if training and not (train and validation):
        raise UserError(
            f"training needs labelled texts to learn from and others to validate on, and has {len(train)} and "
            f"{len(validation)}: give --train_file or --dataset_name, with texts that are not in validation or test"
        )
    return Splits(train, validation, test, +left_out)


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
    held_out = set()
    for key in random.Random(0).sample(list(sizes), len(sizes)):
        # A stock sentence ("Thanks!") chains many reviews into one group, which belongs in training.
        if wanted > 0 and sizes[key] <= len(records) / 2:
            held_out.add(key)
            wanted -= sizes[key]
    train = [record for record, key in zip(records, groups, strict=True) if key not in held_out]
    return train, [record for record, key in zip(records, groups, strict=True) if key in held_out]


def text_key(record: Record) -> str:
    return "".join(record["text"].casefold().split())


def _sources(data: DataArguments) -> list[Source]:
    files = {"validation": data.validation_file, "test": data.test_file}
    halves = ["atsa", "acsa"] if data.task == "absa" else [data.task]
    names = [
        corpus
        for name in data.dataset_name or []
        for corpus in ([f"{name}-{half}" for half in halves] if name in ("mams", "mams-small") else [name])
    ]
    sources = [{split: rows for split, rows in load_corpus(name).items() if not files.get(split)} for name in names]
    sources += [{"train": list(read_records(path, data))} for path in data.train_file or []]
    sources += [{split: list(read_records(path, data))} for split, path in files.items() if path]
    for name, source in zip([*names, *(data.train_file or []), *filter(None, files.values())], sources, strict=True):
        for split in source.keys() - {"test"}:
            _check_labelled(name, source[split], data.task)
    return sources


def _is_for(task: str, aspect: Aspect | str) -> bool:
    keys = {"atsa": {"start"}, "acsa": {"category"}, "absa": {"start", "category"}}[task]
    return isinstance(aspect, dict) and not keys.isdisjoint(aspect)


def _check_labelled(name: str, records: list[Record], task: str) -> None:
    aspects = [aspect for record in records for aspect in record.get("aspects", []) if isinstance(aspect, dict)]
    labelled = [aspect for aspect in aspects if "label" in aspect]
    # A finder also learns from a file of texts without aspects, or of aspects without polarity.
    if task == "absa" and any("aspects" in record for record in records):
        return
    if not labelled:
        raise UserError(f"{name} has no labelled aspects; `tmm check {name}` shows how it is read")
    if not any(_is_for(task, aspect) for aspect in labelled):
        has, other = ("categories", "acsa") if task == "atsa" else ("terms", "atsa")
        raise UserError(f"{name} labels only {has}, which --task {task} cannot learn from: use --task {other}")


def _labelled(records: list[Record], data: DataArguments, split: str, left_out: Counter[str]) -> list[Record]:
    kept = []
    for record in records:
        aspects = [aspect for aspect in record.get("aspects", []) if _is_for(data.task, aspect)]
        left_out[f"{split} aspects that --task {data.task} cannot use"] += len(record.get("aspects", [])) - len(aspects)
        if "aspects" in record and (data.task == "absa" or any("label" in aspect for aspect in aspects)):
            kept.append({**record, "aspects": aspects})
    left_out[f"{split} texts with nothing labelled for --task {data.task}"] += len(records) - len(kept)
    return kept


def _category_map(pairs: list[str]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise UserError(f"--category_map takes OLD=NEW, or OLD= to leave a category out, not {malformed[0]!r}")
    return dict(pair.split("=", 1) for pair in pairs)


def _renamed(record: Record, names: dict[str, str], left_out: Counter[str]) -> Record:
    if not names or "aspects" not in record:
        return record
    aspects = []
    for aspect in record["aspects"]:
        if isinstance(aspect, dict) and aspect.get("category") in names:
            aspect = {**aspect, "category": names[aspect["category"]]}
            if not aspect["category"]:
                del aspect["category"]
                left_out["categories that --category_map drops"] += 1
        if isinstance(aspect, str) or aspect.keys() & {"term", "category"}:
            aspects.append(aspect)
    categories = sorted({names.get(name, name) for name in record["annotated"]["categories"]} - {""})
    return {**record, "aspects": aspects, "annotated": {**record["annotated"], "categories": categories}}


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
