"""Logit adjustment: offsets explain each source's own label shares, so the model need not."""

import math

from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.examples import LABEL_OFFSETS
from tmm_absa.training.sources import labels_of
from tmm_absa.training.splits import Splits, text_key


def with_label_offsets(args: Arguments, splits: Splits) -> list[Record]:
    """A text that is in several sources takes the offsets of the first."""
    task, keep_conflict = args.data.task, args.data.keep_conflict
    expected = _shares(args.run.label_shares, sorted(labels_of(splits.train, task, keep_conflict)))
    offsets: dict[str, dict[str, float]] = {}
    for records in reversed(splits.train_by_source):
        counts = labels_of(records, task, keep_conflict)
        total = counts.total() + len(expected)
        own = {label: math.log((counts[label] + 1) / total / share) for label, share in expected.items()}
        offsets |= dict.fromkeys(map(text_key, records), own)
    return [record | {LABEL_OFFSETS: offsets[text_key(record)]} for record in splits.train]


def _shares(words: list[str], labels: list[str]) -> dict[str, float]:
    pairs = [pair.rsplit("=", 1) for pair in ",".join(words).split(",") if pair.strip()]
    try:
        given = {label.strip().casefold(): float(share.rstrip("% ")) for label, share in pairs}
    except ValueError:
        given = {}
    if not given or not all(0 < share < math.inf for share in given.values()):
        raise UserError("--label_shares takes a share above 0 for each label: positive=0.6 negative=0.2 neutral=0.2")
    if lacking := [label for label in labels if label.casefold() not in given]:
        raise UserError(f"--label_shares lacks {', '.join(lacking)}")
    total = sum(given[label.casefold()] for label in labels)
    return {label: given[label.casefold()] / total for label in labels}
