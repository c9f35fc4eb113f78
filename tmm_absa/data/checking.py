"""From a draft to a record: names made canonical, offsets made true, and anything else reported by row."""

from collections import defaultdict
from typing import Any

from tmm_absa.data import offsets
from tmm_absa.data.labels import Names, is_missing
from tmm_absa.data.source import ROW, BadRow, Source
from tmm_absa.inference.records import Aspect, Record

_NO_TERM = {"", "null", "noaspectterm", "no_aspect", "noterm"}
_OWN_KEYS = {"term", "start", "end", "ordinal", "category", "label"}


def as_name(value: object) -> str:
    """An id as a string. A spreadsheet's 12.0 is 12."""
    name = str(value).strip()
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() and isinstance(value, float) else name


def _tidy(given: Aspect, names: Names) -> Aspect:
    """The aspect's own keys in their usual order, without the empty ones."""
    aspect: Aspect = {}
    term = given.get("term")
    if any(isinstance(given.get(key), list | dict) for key in ("term", "category", "label")):
        raise BadRow("a term, a category and a label should each be one value, not a list")
    if term is None or str(term).strip().lower() not in _NO_TERM:
        if term is not None:
            aspect["term"] = str(term)
        for key in ("start", "end", "ordinal"):
            if key in given and (number := offsets.whole_number(given[key], key)) is not None:
                aspect[key] = number
    if not is_missing(given.get("category")):
        aspect["category"] = names.category(given["category"])
    if (label := names.label(given.get("label"))) is not None:
        aspect["label"] = label
    return aspect


def _span(text: str, aspect: Aspect, siblings: list[Aspect]) -> offsets.Span | None:
    term, start, end = aspect.get("term"), aspect.get("start"), aspect.get("end")
    if term is None:
        if start is None or end is None or start == end <= 0:
            return None
        return offsets.inside(text, start, end)
    if start is not None or end is not None:
        return offsets.nearest(text, term, aspect["end"] - len(term) if start is None else start)
    if "ordinal" in aspect:
        return offsets.by_ordinal(text, term, aspect["ordinal"], max(other.get("ordinal", 0) for other in siblings))
    return offsets.in_order(text, aspect, siblings) if "label" in aspect else None


def _placed(text: str, aspect: Aspect, siblings: list[Aspect], source: Source) -> Aspect:
    start, end = aspect.get("start"), aspect.get("end")
    if start is not None and end is not None and 0 <= start < end <= len(text):  # noqa: SIM102
        if text[start:end] == aspect.get("term") and "ordinal" not in aspect:
            return aspect
    rest = {key: value for key, value in aspect.items() if key not in ("start", "end", "ordinal")}
    if (span := _span(text, aspect, siblings)) is None:
        if "term" not in aspect and "category" not in aspect:
            raise BadRow("an aspect needs a term, a span or a category")
        return rest
    if start not in (None, span[0]) or end not in (None, span[1]):
        is_trim = start is not None and "term" not in aspect and end in range(span[1], len(text) + 1)
        source.counts["spans trimmed of spaces" if is_trim else "offsets mended"] += 1
    rest.pop("term", None)
    return {"term": text[span[0] : span[1]], "start": span[0], "end": span[1]} | rest


def _aspects(number: int, text: str, given: list[Any], source: Source, names: Names) -> list[Any]:
    tidied, siblings = [], defaultdict(list)
    for item in given:
        if isinstance(item, str):
            tidied.append((number, item))
            continue
        row = item.pop(ROW, number)
        try:
            aspect = _tidy(item, names)
        except BadRow as problem:
            source.reject(row, problem)
            continue
        if names.absent is not None and aspect.get("label") == names.absent:
            source.counts["aspects left out as not mentioned"] += 1
        elif aspect.keys() - {"start", "end", "ordinal"} or aspect.get("end", 0) > 0:
            aspect |= {key: value for key, value in item.items() if key not in _OWN_KEYS and value is not None}
            tidied.append((row, aspect))
            if "term" in aspect:
                siblings[aspect["term"].strip().lower()].append(aspect)
    aspects = []
    for row, item in tidied:
        try:
            if not isinstance(item, str):
                item = _placed(text, item, siblings[item.get("term", "").strip().lower()], source)
            aspects.append(item)
        except BadRow as problem:
            source.reject(row, problem)
    return aspects


def checked(number: int, position: int, draft: Record, source: Source, names: Names) -> Record | None:
    """The record, or None once each of its faults has been reported to the source."""
    faults = len(source.bad_rows)
    text = "" if draft["text"] is None else draft["text"]
    if isinstance(text, list | dict):
        source.reject(number, "the text should be a string")
        return None
    record = {"id": None, "text": None} | draft
    record["id"] = (record["id"] is not None and as_name(record["id"])) or str(position)
    record["text"] = str(text)
    if (review := record.pop("review_id", None)) is not None and as_name(review):
        record["review_id"] = as_name(review)
    if isinstance(annotated := record.pop("annotated", None), dict):
        categories = [names.category(name) for name in annotated.get("categories") or ()]
        record["annotated"] = {"terms": bool(annotated.get("terms")), "categories": categories}
    elif annotated is not None:
        record["input_annotated"] = annotated
    if source.options.text_only:
        record.pop("annotated", None)
        record.pop("aspects", None)
    elif "aspects" in record:
        record["aspects"] = _aspects(number, str(text), record["aspects"], source, names)
    return record if len(source.bad_rows) == faults else None
