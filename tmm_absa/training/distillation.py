"""A teacher's probabilities on the training records and on unlabelled ones, for a student to learn."""

from collections.abc import Iterator

from accelerate.utils import gather_object
from tqdm import tqdm

from tmm_absa.inference.decoding import decode, polarities
from tmm_absa.inference.ensemble import Ensemble, load_ensemble
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.examples import PROBABILITIES
from tmm_absa.training.extra_data import leave_out, without_label
from tmm_absa.training.results import TEXTS_AT_ONCE
from tmm_absa.training.sources import is_for, labels_of
from tmm_absa.training.splits import Splits


def taught_records(args: Arguments, splits: Splits) -> list[Record]:
    teacher = load_ensemble(args.run.teacher, str(args.training.device))
    _check(teacher, args, splits)
    # Processes share the work, which also leaves them all with the very same records.
    with args.training.distributed_state.split_between_processes(splits.train + splits.unlabelled) as share:
        starts = tqdm(range(0, len(share), TEXTS_AT_ONCE), "Asking the teacher", leave=False, disable=None, delay=2)
        own = [record for start in starts for record in _taught(teacher, share[start : start + TEXTS_AT_ONCE])]
    records = _within_task(gather_object(own), args.data.task, splits)
    judged = [PROBABILITIES in aspect for record in records for aspect in record["aspects"]]
    if not any(judged):
        raise UserError(f"the teacher is an {teacher.task} model, and judges no aspect of --task {args.data.task}")
    note(f"The teacher judged {sum(judged):,} of {len(judged):,} aspects")
    return records


def _within_task(records: list[Record], task: str, splits: Splits) -> list[Record]:
    """The student keeps to the categories of its labelled data, whatever the teacher or an unlabelled file has."""
    known = {aspect["category"] for record in splits.train for aspect in record["aspects"] if "category" in aspect}
    kept, strange = [], 0
    for record in records:
        aspects = [
            {key: value for key, value in aspect.items() if key != "category" or value in known}
            for aspect in record["aspects"]
        ]
        strange += sum(map(len, record["aspects"])) - sum(map(len, aspects))
        annotated = record["annotated"] | {"categories": sorted(known.intersection(record["annotated"]["categories"]))}
        kept.append(record | {"aspects": [one for one in aspects if is_for(task, one)], "annotated": annotated})
    leave_out(splits, strange if task != "atsa" else 0, "categories of unlabelled texts that the labelled ones lack")
    return kept


def _check(teacher: Ensemble, args: Arguments, splits: Splits) -> None:
    known = set(teacher.scheme.labels)
    needed = labels_of(splits.train, args.data.task, args.data.keep_conflict).keys()
    if known != needed:
        raise UserError(
            f"the teacher has the labels {', '.join(sorted(known))}, and the training texts have "
            f"{', '.join(sorted(needed))}: give them the same names with --label_map, or choose another teacher"
        )
    if teacher.task != "absa" and (raw := [record for record in splits.unlabelled if "aspects" not in record]):
        raise UserError(
            f"{len(raw):,} unlabelled texts have no aspects (the first has id {raw[0]['id']}), and an {teacher.task} "
            "teacher cannot find them: run `tmm predict` on the file with an absa model, and give its output"
        )


def _taught(teacher: Ensemble, records: list[Record]) -> Iterator[Record]:
    scheme = teacher.scheme
    for record, (asked, readings) in zip(records, teacher.read(records), strict=True):
        if not labels_of([record], "absa"):
            predicted = decode(scheme, record, asked, readings)  # with the aspects found, or the given ones located
            record = record | predicted | {"aspects": list(map(without_label, predicted["aspects"]))}
        answers = polarities(scheme, record["aspects"], readings)
        yield record | {
            "aspects": [
                _mixed(aspect, dict(zip(scheme.labels, answer, strict=True))) if answer else aspect
                for aspect, answer in zip(record["aspects"], answers, strict=True)
            ]
        }


def _mixed(aspect: Aspect, answer: dict[str, float]) -> Aspect:
    """Where there is a label already, it counts as much as the teacher."""
    if "label" in aspect:
        halves = {label: (share + (label == aspect["label"])) / 2 for label, share in answer.items()}
        return aspect | {PROBABILITIES: halves}
    return aspect | {"label": max(answer, key=answer.__getitem__), PROBABILITIES: answer}
