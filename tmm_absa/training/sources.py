"""A run's corpora and files as records, with one spelling for each label and category across all of them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import CORPORA, SPLIT_ALIASES, SPLITS, load_corpus
from tmm_absa.data.labels import Names
from tmm_absa.data.options import ReadOptions
from tmm_absa.data.reading import read_records
from tmm_absa.evaluation.absa_metric.figures import is_scored
from tmm_absa.inference.records import CONFLICT, NEUTRAL, Aspect, Record
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import DataArguments

POLARITIES = {"positive", "negative", NEUTRAL, CONFLICT}


@dataclass
class Source:
    name: str
    splits: dict[str, list[Record]]
    corpus: str | None = None  # its public name; the user's own data has none


def read_sources(data: DataArguments, dataset: Any, scheme: Scheme | None, left_out: Counter[str]) -> list[Source]:
    """The spellings of a finished model come first, so that it keeps what it learned of each name."""
    names = SharedNames(data.category_map or [], scheme, left_out)
    sources = _read(data, dataset)
    for source in sources:
        for split, records in source.splits.items():
            source.splits[split] = [names.respelled(record) for record in with_annotated(records)]
            _check_labelled(source.name, split, source.splits[split], data.task)
        note(f"{source.name}: " + ", ".join(f"{len(rows):,} {split} texts" for split, rows in source.splits.items()))
    if any("train" in source.splits for source in sources):
        names.check_map_was_used()
    _check_one_label_set(sources, data.task)
    return sources


def is_for(task: str, aspect: Aspect | str) -> bool:
    keys = {"atsa": {"start"}, "acsa": {"category"}, "absa": {"start", "category"}}[task]
    return isinstance(aspect, dict) and not keys.isdisjoint(aspect)


def labels_of(records: list[Record], task: str, keep_conflict: bool = True) -> Counter[str]:
    labels = (aspect.get("label") for record in records for aspect in record.get("aspects", []) if is_for(task, aspect))
    return Counter(label for label in labels if is_scored(label, keep_conflict))


def _read(data: DataArguments, dataset: Any) -> list[Source]:
    files = {"validation": data.validation_file, "test": data.test_file}
    halves = ["atsa", "acsa"] if data.task == "absa" else [data.task]
    names = [
        corpus
        for name in data.dataset_name or []
        for corpus in ([f"{name}-{half}" for half in halves] if name in ("mams", "mams-small") else [name])
    ]
    sources = [Source(name, load_corpus(name), _public_name(name)) for name in names]
    if dataset is not None:
        sources.append(Source("the data set", _dataset_splits(dataset, data)))
    for source in sources:
        source.splits = {split: records for split, records in source.splits.items() if not files.get(split)}
    paths = [*(("train", path) for path in dict.fromkeys(data.train_file or [])), *files.items()]
    return sources + [Source(path, {split: list(read_records(path, data))}) for split, path in paths if path]


def _public_name(corpus: str) -> str | None:
    return corpus if corpus in CORPORA or not Path(corpus).exists() else None


def _dataset_splits(dataset: Any, options: ReadOptions) -> dict[str, list[Record]]:
    splits = dataset if isinstance(dataset, dict) else {"train": dataset}
    splits = {SPLIT_ALIASES.get(split, split): rows for split, rows in splits.items()}
    if unknown := splits.keys() - set(SPLITS):
        raise UserError(f"the data set's splits may be {', '.join(SPLITS)}, and not {', '.join(sorted(unknown))}")
    return {split: list(read_records(splits[split], options)) for split in SPLITS if split in splits}


def _check_labelled(name: str, split: str, records: list[Record], task: str) -> None:
    # A finder also learns from a file of texts without aspects, or of aspects without polarity.
    if labels_of(records, task) or (task == "absa" and any("aspects" in record for record in records)):
        return
    if labels_of(records, "absa"):
        has, other = ("categories", "acsa") if task == "atsa" else ("terms", "atsa")
        raise UserError(f"{name} labels only {has}, which --task {task} cannot use: use --task {other}")
    if split != "test":
        raise UserError(f"{name} has no labelled aspects; `tmm check {name}` shows how it is read")


def _check_one_label_set(sources: list[Source], task: str) -> None:
    """Class numbers in one file and polarities in another would be learned as twice the classes."""
    labels = {
        source.name: sorted(found) for source in sources if (found := labels_of(source.splits.get("train", []), task))
    }
    named = [name for name in labels if POLARITIES.issuperset(labels[name])]
    others = [name for name in labels if POLARITIES.isdisjoint(labels[name])]
    if named and others:
        raise UserError(
            f"{named[0]} has the labels {', '.join(labels[named[0]])}, and {others[0]} has "
            f"{', '.join(labels[others[0]])}: give them the same names with --label_map, as in 0=negative,1=positive"
        )


class SharedNames:
    def __init__(self, category_map: list[str], scheme: Scheme | None, left_out: Counter[str]) -> None:
        if malformed := [pair for pair in category_map if "=" not in pair]:
            raise UserError(f"--category_map takes OLD=NEW, or OLD= to leave a category out, not {malformed[0]!r}")
        pairs = (pair.split("=", 1) for pair in category_map)
        self.renamed = {old.strip().casefold(): new.strip() for old, new in pairs}
        self.names, self.left_out = Names(ReadOptions()), left_out
        self.met: set[str] = set()
        for label in scheme.labels if scheme else []:
            self.names.label(label)
        for category in scheme.categories if scheme else []:
            self.names.category(category)

    def respelled(self, record: Record) -> Record:
        if "aspects" not in record:
            return record
        aspects = [aspect if isinstance(aspect, str) else self._aspect(aspect) for aspect in record["aspects"]]
        categories = sorted(set(map(self._category, record["annotated"]["categories"])) - {""})
        annotated = {**record["annotated"], "categories": categories}
        return {**record, "aspects": list(filter(None, aspects)), "annotated": annotated}

    def check_map_was_used(self) -> None:
        if unknown := self.renamed.keys() - self.met:
            raise UserError(
                f"--category_map names {', '.join(sorted(unknown))}, "
                f"but the data's categories are: {', '.join(sorted(self.met)) or 'none'}"
            )

    def _aspect(self, given: Aspect) -> Aspect | None:
        aspect = dict(given)
        if "label" in aspect:
            aspect["label"] = self.names.label(aspect["label"]) or aspect["label"]
        if "category" in aspect:
            aspect["category"] = self._category(aspect["category"])
            if not aspect["category"]:
                del aspect["category"]
                self.left_out["categories that --category_map drops"] += 1
        return aspect if aspect.keys() & {"term", "category"} else None

    def _category(self, name: str) -> str:
        self.met.add(name.casefold())
        return self.names.category(self.renamed.get(name.casefold(), name)) or ""
