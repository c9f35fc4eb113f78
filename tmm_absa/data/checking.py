"""From a draft to a record: names made canonical, offsets made true, and anything else reported by row."""

from collections import defaultdict
from typing import Any

from tmm_absa.data import offsets
from tmm_absa.data.labels import Names
from tmm_absa.data.source import ROW, BadRow, Source
from tmm_absa.inference.records import Aspect, Record

_NO_TERM = {"null", "noaspectterm", "no_aspect", "noterm"}
_NESTED = {list, dict}


def as_name(value: object) -> str:
    """An id as a string. A spreadsheet's 12.0 is 12."""
    name = str(value).strip()
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() and isinstance(value, float) else name


def _tidy(text: str, given: Aspect, names: Names) -> Aspect:
    """The aspect's own keys in their usual order, without the empty ones, and then any others."""
    term, category, label = given.pop("term", None), given.pop("category", None), given.pop("label", None)
    if not _NESTED.isdisjoint((type(term), type(category), type(label))):
        raise BadRow("a term, a category and a label should each be one value, not a list")
    aspect: Aspect = {}
    spelling = "" if term is None else str(term).strip().lower()
    is_implicit = spelling in _NO_TERM and str(term) not in text
    if spelling and not is_implicit:
        aspect["term"] = str(term)
    for key in ("start", "end", "ordinal"):
        value = given.pop(key, None)
        if value is not None and not is_implicit and (number := offsets.whole_number(value, key)) is not None:
            aspect[key] = number
    if category is not None and (category := names.category(str(category))):
        aspect["category"] = category
    if label is not None and (aspect or label != "none") and (label := names.label(str(label))):
        aspect["label"] = label
    if not aspect.keys() - {"start", "end", "ordinal"} and aspect.get("end", 0) <= 0:
        return {}  # the row of a text that has no aspects
    return aspect | {key: value for key, value in given.items() if value is not None} if given else aspect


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


def _is_placed(text: str, aspect: Aspect) -> bool:
    if "term" not in aspect:
        return "category" in aspect and "start" not in aspect and "end" not in aspect and "ordinal" not in aspect
    start, end = aspect.get("start", -1), aspect.get("end", -1)
    return 0 <= start < end <= len(text) and text[start:end] == aspect["term"] and "ordinal" not in aspect


def _placed(text: str, aspect: Aspect, siblings: list[Aspect], source: Source) -> Aspect:
    rest = {key: value for key, value in aspect.items() if key not in ("start", "end", "ordinal")}
    if (span := _span(text, aspect, siblings)) is None:
        if "term" not in aspect and "category" not in aspect:
            raise BadRow("an aspect needs a term, a span or a category")
        return rest
    start, end = aspect.get("start"), aspect.get("end")
    if start not in (None, span[0]) or end not in (None, span[1]):
        is_trim = "term" not in aspect and end in range(span[1], len(text) + 1)
        source.counts["spans trimmed of spaces" if is_trim else "offsets mended"] += 1
    rest.pop("term", None)
    return {"term": text[span[0] : span[1]], "start": span[0], "end": span[1]} | rest


def _aspects(number: int, text: str, given: list[Any], source: Source, names: Names) -> list[Any]:
    aspects: list[Any] = []
    unplaced = defaultdict(list)
    for item in given:
        if isinstance(item, str):
            aspects.append(item)
            continue
        row = item.pop(ROW, number)
        try:
            aspect = _tidy(text, item, names)
        except BadRow as problem:
            source.reject(row, problem)
            continue
        if names.absent and aspect.get("label") == names.absent:
            source.counts["aspects left out as not mentioned"] += 1
        elif aspect:
            if not _is_placed(text, aspect):
                unplaced[aspect.get("term", "").strip().lower()].append((row, len(aspects)))
            aspects.append(aspect)
    for rows in unplaced.values():
        siblings = [aspects[index] for _, index in rows]
        for row, index in rows:
            try:
                aspects[index] = _placed(text, aspects[index], siblings, source)
            except BadRow as problem:
                source.reject(row, problem)
    return aspects


def checked(number: int, position: int, draft: Record, source: Source, names: Names) -> Record | None:
    """The record, or None once each of its faults has been reported to the source."""
    faults = len(source.bad_rows)
    text = "" if draft["text"] is None else draft["text"]
    if type(text) in _NESTED:
        source.reject(number, "the text should be a string")
        return None
    record: Record = {"id": None, "text": None} | draft
    record["id"] = (record["id"] is not None and as_name(record["id"])) or str(position)
    record["text"] = str(text)
    if (review := record.pop("review_id", None)) is not None and as_name(review):
        record["review_id"] = as_name(review)
    if isinstance(annotated := record.pop("annotated", None), dict):
        categories = [names.category(str(name)) or name for name in annotated.get("categories") or ()]
        record["annotated"] = {"terms": bool(annotated.get("terms")), "categories": categories}
    elif annotated is not None:
        record["input_annotated"] = annotated
    if source.options.text_only:
        record.pop("annotated", None)
        record.pop("aspects", None)
    elif "aspects" in record:
        record["aspects"] = _aspects(number, str(text), record["aspects"], source, names)
    return record if len(source.bad_rows) == faults else None
