"""Predicted records as flat tables: one row for each review, and one for each mention of a term or category."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa

from tmm_absa.inference.records import Aspect, Record
from tmm_absa.messages import UserError
from tmm_absa.report.subjects import Spelling, plain

_FIELDS = ("review", "text", "spelling", "label", "start", "stop", "score")
_NOT_COLUMNS = {"text", "aspects", "annotated"}


@dataclass
class Mentions:
    """`table` has the columns of `_FIELDS`. The first four are numbers of things that are listed here."""

    table: pa.Table = None
    review_ids: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    spellings: dict[Spelling, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)  # a cell for each review
    left_out: Counter[str] = field(default_factory=Counter)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return " ".join(str(int(value) if isinstance(value, float) and value.is_integer() else value).split())


def _no_such_column(source: str, wanted: str, keys: Iterable[str]) -> UserError:
    columns = {plain(key): key for key in keys if key not in _NOT_COLUMNS}
    close = get_close_matches(plain(wanted), columns, n=1)
    hint = f" Did you mean {columns[close[0]]!r}?" if close else ""
    return UserError(f"{source} has no column {wanted!r}.{hint} Its columns are: {', '.join(columns.values())}.")


def gather_mentions(records: Iterable[Record], source: str, columns: Iterable[str]) -> Mentions:
    found = Mentions(columns={column: [] for column in columns})
    rows = array("i")
    reviews: dict[str, int] = {}
    keys: dict[str, str] = {}  # each key met so far, and its plain form
    for record in records:
        if not record.keys() <= keys.keys():
            keys |= {key: plain(key) for key in record}
            matches = {column: [key for key in keys if keys[key] == plain(column)] for column in found.columns}
        if "aspects" not in record:
            found.left_out["rows without predictions"] += 1
            continue
        review_id, review = _cell(record.get("review_id")), len(found.review_ids)
        if review_id:
            review = reviews.setdefault(review_id, review)
        if review == len(found.review_ids):
            found.review_ids.append(review_id or record["id"])
            for cells in found.columns.values():
                cells.append("")
        for column, cells in found.columns.items():
            key = column if column in record else next((key for key in matches[column] if key in record), column)
            cell = _cell(record.get(key))
            if cell and cells[review] and plain(cell) != plain(cells[review]):
                raise UserError(
                    f"{source}, row {record['id']}: review {review_id!r} has two values of {column}, "
                    f"{cells[review]!r} and {cell!r}. Give each review a review_id of its own."
                )
            cells[review] = cells[review] or cell
        _add_aspects(found, rows, record, review)

    if not rows:
        raise UserError(
            f"{source} holds no predictions: no aspect in it has a label. "
            f"Report on the output of `tmm predict {source} --model MODEL --output predictions.jsonl`."
            if found.left_out or not found.review_ids
            else f"{source} has nothing to report: no aspect was found in its {len(found.review_ids):,} reviews."
        )
    for column in found.columns:
        if not matches[column]:
            raise _no_such_column(source, column, keys)
    found.table = pa.table(dict(zip(_FIELDS, np.asarray(rows).reshape(-1, len(_FIELDS)).T, strict=True)))
    return found


def _evidence(aspect: Aspect, text: str) -> tuple[int, int]:
    """A category's supporting sentence, which a CSV file gives as text. An empty span if there is none."""
    match aspect.get("evidence"):
        case [int(start), int(end)] if 0 <= start < end <= len(text):
            return start, end
        case str(sentence) if sentence in text:
            return text.index(sentence), text.index(sentence) + len(sentence)
    return 0, 0


def _thousandths(score: Any) -> int:
    """Scores only order the quotes, so a missing or foreign one is no fault."""
    try:
        return int(1000 * float(score)) if 0 <= float(score) <= 1 else 0
    except (TypeError, ValueError):
        return 0


def _add_aspects(found: Mentions, rows: array, record: Record, review: int) -> None:
    text = len(found.texts)
    found.texts.append(record["text"])
    for aspect in record["aspects"]:
        if isinstance(aspect, str) or "label" not in aspect:
            found.left_out["aspects without a label"] += 1
            continue
        label = found.labels.setdefault(str(aspect["label"]), len(found.labels))
        start, stop = (aspect["start"], aspect["end"]) if "start" in aspect else _evidence(aspect, record["text"])
        score = _thousandths(aspect.get("score"))
        for kind in ("term", "category"):
            if aspect.get(kind):
                spelling = found.spellings.setdefault((kind, aspect[kind]), len(found.spellings))
                rows.extend((review, text, spelling, label, start, stop, score))
