"""What TMM may learn from beside its task's labels. None of it holds a validation or test text."""

from collections import Counter
from dataclasses import replace

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.reading import read_records
from tmm_absa.inference.cutting import sentences
from tmm_absa.inference.marking import Marker
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.backbone import reads_by_sentence
from tmm_absa.training.examples import Example, training_examples
from tmm_absa.training.label_shares import with_label_offsets
from tmm_absa.training.sources import SharedNames, is_for, labels_of, read_sources
from tmm_absa.training.splits import Splits, records_digest, text_key

OTHER_TASK = {"atsa": "acsa", "acsa": "atsa"}
SHORTEST_TELLING = 20  # characters; unrelated reviews share shorter sentences, such as "Great food."


def add_extra_data(args: Arguments, splits: Splits) -> None:
    if args.run.label_shares:
        splits.train = with_label_offsets(args, splits)
    if args.run.joint:
        splits.other_task = _other_task(args, splits)
    if args.run.unlabelled_file:
        splits.unlabelled = _unlabelled(args, splits)
        splits.described["train"]["unlabelled_texts"] = len(splits.unlabelled)
    splits.described["train"]["texts"] += len(splits.other_task) + len(splits.unlabelled)


def other_task_examples(records: list[Record], marker: Marker) -> list[Example]:
    """Marked as the other task marks them, for the same encoder and head."""
    task = OTHER_TASK[marker.scheme.task]
    categories = sorted({aspect["category"] for record in records for aspect in record["aspects"] if task == "acsa"})
    scheme = replace(marker.scheme, task=task, terms=task == "atsa", categories=categories, by_sentence=False)
    return training_examples(records, Marker(marker.tokenizer, scheme))


def without_label(aspect: Aspect | str) -> Aspect | str:
    return aspect if isinstance(aspect, str) else {key: value for key, value in aspect.items() if key != "label"}


def leave_out(splits: Splits, count: int, what: str) -> None:
    if count:
        splits.left_out[what] += count
        note(f"Left out: {count:,} {what}")


def _other_task(args: Arguments, splits: Splits) -> list[Record]:
    task, corpora = OTHER_TASK[args.data.task], splits.described["train"]["corpora"]
    kind = "terms" if task == "atsa" else "categories"
    note(f"For --joint, reading the data again for its {kind}")
    both = replace(args.data, task="absa", validation_file=None, test_file=None)
    records = []
    for source in read_sources(both, args.dataset, args.scheme, Counter()):
        of_source = [
            record | {"aspects": [aspect for aspect in record["aspects"] if is_for(task, aspect)]}
            for record in source.splits.get("train", [])
            if labels_of([record], task)
        ]
        records += of_source
        corpora += [source.corpus] if of_source and source.corpus not in corpora else []
    if not records:
        raise UserError(f"--joint learns from labelled {kind}, and the training data has none: leave it out")
    # A validation file of its own may number its reviews afresh.
    reviews = {record.get("review_id") for record in splits.validation if not args.data.validation_file} - {None}
    apart = [record for record in records if record.get("review_id") not in reviews]
    leave_out(splits, len(records) - len(apart), "texts of the other task that are from a validation review")
    kept = _unseen(apart, splits, "texts of the other task")
    known = labels_of(splits.train, args.data.task)
    strange = sum(count for label, count in labels_of(kept, task).items() if label not in known)
    leave_out(splits, strange, "aspects of the other task, whose label this task lacks")
    _add_to_digests(splits, records, kept)
    return kept


def _unlabelled(args: Arguments, splits: Splits) -> list[Record]:
    """Aspects are kept without their labels. For a model of single sentences, raw reviews are cut into them."""
    names = SharedNames(args.data.category_map or [], args.scheme, splits.left_out)
    for record in splits.train:  # their spellings come first
        names.respelled(record)
    files = (list(read_records(path, args.data)) for path in dict.fromkeys(args.run.unlabelled_file))
    given = [names.respelled(record) for records in files for record in with_annotated(records)]
    records = [record for record in given if record["text"].strip()]
    leave_out(splits, len(given) - len(records), "unlabelled texts that are blank")
    by_sentence = reads_by_sentence(splits.train, args.scheme)
    kept: list[Record] = []
    for record in _unseen(records, splits, "unlabelled texts"):
        text = record["text"]
        if "aspects" in record:
            kept.append(record | {"aspects": list(map(without_label, record["aspects"]))})
        else:
            spans = sentences(text) if by_sentence else [(0, len(text))]
            kept += [record | {"text": text[start:end].strip()} for start, end in spans]
    kept = _unseen(kept, splits, "unlabelled texts")  # a short sentence may be a whole validation text
    _add_to_digests(splits, records, kept)
    return kept


def _unseen(records: list[Record], splits: Splits, what: str) -> list[Record]:
    held_out = {key for record in splits.validation + splits.test for key in _keys(record)}
    keys = list(map(_keys, records))
    kept = [record for record, own in zip(records, keys, strict=True) if held_out.isdisjoint(own)]
    leave_out(splits, len(records) - len(kept), f"{what} that share a sentence with validation or test")
    every_key = set().union(*keys)
    splits.test_in_training |= {text_key(record) for record in splits.test if not every_key.isdisjoint(_keys(record))}
    return kept


def _keys(record: Record) -> set[str]:
    parts = (text_key({"text": record["text"][start:end]}) for start, end in sentences(record["text"]))
    return {text_key(record), *(key for key in parts if len(key) >= SHORTEST_TELLING)}


def _add_to_digests(splits: Splits, given: list[Record], kept: list[Record]) -> None:
    """So that a run on other extra data is another run."""
    train = splits.described["train"]
    for name, records in ("sha256", kept), ("sha256_with_overlaps", given):
        train[name] = records_digest([train[name], *([record["text"], record.get("aspects")] for record in records)])
