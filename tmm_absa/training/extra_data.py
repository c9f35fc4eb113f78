"""What TMM may learn from beside its task's labels. None of it holds a validation or test text."""

import math
from dataclasses import replace

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.reading import read_records
from tmm_absa.inference.cutting import sentences
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.examples import LABEL_OFFSETS, Example, training_examples
from tmm_absa.training.sources import SharedNames, labels_of
from tmm_absa.training.splits import Splits, load_splits, records_digest, text_key

OTHER_TASK = {"atsa": "acsa", "acsa": "atsa"}
SHORTEST_TELLING = 20  # characters; unrelated reviews share shorter sentences, such as "Great food."


def add_extra_data(args: Arguments, splits: Splits) -> None:
    if args.run.label_shares:
        _offset_labels(args, splits)
    held_out = {key for record in splits.validation + splits.test for key in _keys(record)}
    if args.run.joint:
        note(f"For --joint, reading the data again as {OTHER_TASK[args.data.task]}")
        other = load_splits(replace(args.data, task=OTHER_TASK[args.data.task], test_file=None), args.dataset)
        splits.other_task = _unseen(other.train, held_out, "texts of the other task", splits)
        known = labels_of(splits.train, args.data.task)
        labels = labels_of(splits.other_task, OTHER_TASK[args.data.task])
        strange = sum(count for label, count in labels.items() if label not in known)
        _leave_out(splits, strange, "aspects of the other task, whose label this task lacks")
        _describe(splits, splits.other_task, other.described["train"]["corpora"])
    if args.run.unlabelled_file:
        splits.unlabelled = _unseen(_unlabelled(args, splits), held_out, "unlabelled texts", splits)
        _describe(splits, splits.unlabelled, [])
        splits.described["train"]["unlabelled_texts"] = len(splits.unlabelled)


def other_task_examples(records: list[Record], marker: Marker) -> list[Example]:
    """Marked as the other task marks them, for the same encoder and head."""
    task = OTHER_TASK[marker.scheme.task]
    categories = sorted({aspect["category"] for record in records for aspect in record["aspects"] if task == "acsa"})
    scheme = replace(marker.scheme, task=task, terms=task == "atsa", categories=categories, by_sentence=False)
    return training_examples(records, Marker(marker.tokenizer, scheme))


def _offset_labels(args: Arguments, splits: Splits) -> None:
    """Logit adjustment (Menon et al. 2021): offsets explain a source's own label shares, so the model need not."""
    expected = _shares(args.run.label_shares)
    offsets: dict[str, dict[str, float]] = {}
    for records in reversed(splits.train_by_source):
        counts = labels_of(records, args.data.task, args.data.keep_conflict)
        if not counts.keys() <= expected.keys():
            raise UserError(f"--label_shares lacks {', '.join(sorted(counts.keys() - expected.keys()))}")
        total = counts.total() + len(expected)
        own = {label: math.log((counts[label] + 1) / total / share) for label, share in expected.items()}
        offsets |= dict.fromkeys(map(text_key, records), own)
    splits.train = [record | {LABEL_OFFSETS: offsets[text_key(record)]} for record in splits.train]


def _shares(pairs: list[str]) -> dict[str, float]:
    try:
        shares = {label: float(share) for label, share in (pair.rsplit("=", 1) for pair in pairs)}
    except ValueError:
        shares = {}
    if not shares or not all(0 < share < math.inf for share in shares.values()):
        raise UserError("--label_shares takes a share above 0 for each label: positive=0.6 negative=0.2 neutral=0.2")
    return {label: share / sum(shares.values()) for label, share in shares.items()}


def _unlabelled(args: Arguments, splits: Splits) -> list[Record]:
    """Aspects are kept without their labels. For a model of single sentences, raw reviews are cut into them."""
    names = SharedNames(args.data.category_map or [], args.scheme, splits.left_out)
    for record in splits.train:  # their spellings come first
        names.respelled(record)
    by_sentence = sum(len(sentences(record["text"])) > 1 for record in splits.train) <= 0.1 * len(splits.train)
    unlabelled: list[Record] = []
    for path in dict.fromkeys(args.run.unlabelled_file):
        for record in map(names.respelled, with_annotated(list(read_records(path, args.data)))):
            text = record["text"]
            if "aspects" in record:
                unlabelled.append(record | {"aspects": list(map(without_label, record["aspects"]))})
            elif text.strip():
                spans = sentences(text) if by_sentence else [(0, len(text))]
                unlabelled += [record | {"text": text[start:end].strip()} for start, end in spans]
    return unlabelled


def without_label(aspect: Aspect | str) -> Aspect | str:
    return aspect if isinstance(aspect, str) else {key: value for key, value in aspect.items() if key != "label"}


def _keys(record: Record) -> set[str]:
    parts = (text_key({"text": record["text"][start:end]}) for start, end in sentences(record["text"]))
    return {text_key(record), *(key for key in parts if len(key) >= SHORTEST_TELLING)}


def _unseen(records: list[Record], held_out: set[str], what: str, splits: Splits) -> list[Record]:
    kept = [record for record in records if held_out.isdisjoint(_keys(record))]
    _leave_out(splits, len(records) - len(kept), f"{what} that share a sentence with validation or test")
    return kept


def _leave_out(splits: Splits, count: int, what: str) -> None:
    if count:
        splits.left_out[what] += count
        note(f"Left out: {count:,} {what}")


def _describe(splits: Splits, records: list[Record], corpora: list[str | None]) -> None:
    """As part of the training data, so that a run on other extra data is another run."""
    train = splits.described["train"]
    train["texts"] += len(records)
    train["corpora"] = list(dict.fromkeys(train["corpora"] + corpora))
    for name in ("sha256", "sha256_with_overlaps"):
        train[name] = records_digest([train[name], *([record["text"], record.get("aspects")] for record in records)])
