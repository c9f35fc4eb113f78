"""Rows that hold a list of aspects: records, and the exports of doccano and Label Studio."""

import ast
import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

from tmm_absa.data.columns import ROLE_OF, USUAL_NAMES, plain
from tmm_absa.data.labels import is_missing, is_sentiment, split_tag
from tmm_absa.data.source import BadRow, Source
from tmm_absa.inference.records import Aspect

_ASPECT_LISTS = {"aspects", "aspectterms", "terms", "targets", "aspectcategories"}
_LABEL_LISTS = {"label", "labels", "entities", "spans", "annotations", "opinions", "triplets", "triples", "quads"}
_KEYS = {name: role for name, role in ROLE_OF.items() if role not in ("text", "id", "review_id")} | {"text": "term"}
_LABEL_STUDIO_KEYS = {"annotation_id", "lead_time"}


def as_list(cell: Any) -> list[Any] | None:
    """A cell's list: as it is, printed in a CSV, or stored column by column as the datasets library does."""
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return as_list(parse(cell))
    if isinstance(cell, dict) and cell and all(isinstance(column, list) for column in cell.values()):
        return [dict(zip(cell, values, strict=False)) for values in zip(*cell.values(), strict=False)]
    return cell if isinstance(cell, list) else None


def _is_triple(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 3 and [type(part) for part in item[:2]] == [int, int]


def _is_aspect(item: Any) -> bool:
    if isinstance(item, dict):
        roles = {_KEYS.get(plain(str(key))) for key in item}
        return "label" in roles and bool(roles & {"term", "category", "start"})
    return (_is_triple(item) and isinstance(item[2], str)) or (
        isinstance(item, str) and is_sentiment(item) and "#" in item
    )


def holds_aspects(name: str, cell: Any) -> bool:
    if plain(name) in _ASPECT_LISTS and isinstance(cell, dict):
        return True
    if (items := as_list(cell)) is None:
        return False
    return plain(name) in _ASPECT_LISTS | _LABEL_LISTS or any(map(_is_aspect, items[:1]))


def _tagged(aspect: Aspect, tags: list[Any]) -> list[Aspect]:
    """Share a span's tags out: `Food-Pos`, or `Food` beside `Positive`. A lone tag of another kind is its label."""
    split = [split_tag(str(tag)) for tag in tags]
    others = [tag for tag, (_, label) in zip(tags, split, strict=True) if label is None]
    if len(others) == len(tags):
        if len(tags) > 1:
            raise BadRow(f"cannot tell which of {tags} is the label; join them, as in Food#positive")
        return [aspect | {"label": tag} for tag in tags] or [aspect]
    return [
        aspect | ({"category": category} if category else {}) | {"label": label}
        for own, label in split
        if label is not None
        for category in ([own] if own else others or [None])
    ]


def _aspect(name: str, item: Any) -> Aspect | str:
    if _is_triple(item):
        return {"start": item[0], "end": item[1], "label": item[2]}
    if isinstance(item, str) and plain(name) in _ASPECT_LISTS:
        return item
    if isinstance(item, str) and split_tag(item)[0]:
        return {"label": item}
    if isinstance(item, dict):
        aspect: Aspect = {}
        for key, value in item.items():
            role = _KEYS.get(plain(str(key)), key)
            aspect[key if role in aspect or (role != key and role in item) else role] = value
        if isinstance(aspect.get("term"), list):
            aspect["term"] = " ".join(map(str, aspect["term"]))
        if aspect.keys() & {"term", "category", "start"}:
            unread = [key for key, value in aspect.items() if isinstance(value, str) and split_tag(value)[1] == value]
            if "label" not in aspect and (keys := set(unread) - {"term", "category"}):
                aspect["label"] = aspect.pop(min(keys))
            return aspect
    raise BadRow(f"cannot read {str(item)[:60]!r} in {name!r} as an aspect; --text_only leaves the labels aside")


def row_aspects(row: dict[str, Any], names: list[str]) -> list[Any] | None:
    """Take the aspects out of the named cells; None where nobody has looked."""
    cells = {name: row.pop(name) for name in names if name in row}
    cells = {name: cell for name, cell in cells.items() if isinstance(cell, list | dict) or not is_missing(cell)}
    if not cells:
        return [] if names and row.keys() >= _LABEL_STUDIO_KEYS else None
    aspects: list[Any] = []
    for name, cell in cells.items():
        if (items := as_list(cell)) is None and isinstance(cell, dict) and not cell.keys() & _KEYS.keys():
            items = [{"category": category, "label": label} for category, label in cell.items()]
        if items is None:
            raise BadRow(f"{name!r} should be a list of aspects")
        found = [_aspect(name, item) for item in items]
        aspects += found if name == "aspects" and "labels" not in str(items[:1]) else _merge_tags(found)
    return aspects


def _merge_tags(found: list[Any]) -> list[Any]:
    """A tool gives a span's tags as a list, or as several spans with the same offsets."""
    spans, tags = {}, defaultdict(list)
    for index, aspect in enumerate(found):
        if isinstance(aspect, str) or aspect.get("category") or aspect.get("label") is None:
            spans[index] = aspect
            continue
        given = aspect.pop("label")
        key: Any = index if aspect.get("start") is None else (str(aspect["start"]), str(aspect.get("end")))
        aspect.pop("id", None)
        spans.setdefault(key, aspect)
        tags[key] += given if isinstance(given, list) else [given]
    return [one for key, span in spans.items() for one in (_tagged(span, tags[key]) if key in tags else [span])]


def pair_labels(row: dict[str, Any], aspects: list[Any]) -> list[Any]:
    """Labels that stand in a list of their own, one for each aspect, as Label Studio's choices for a region do."""
    for name in [name for name in row if plain(name) in USUAL_NAMES["label"]]:
        labels = as_list(row[name]) or ([row[name]] if row.keys() >= _LABEL_STUDIO_KEYS and row[name] else [])
        if not labels or any(isinstance(aspect, dict) and is_sentiment(aspect.get("label")) for aspect in aspects):
            continue
        if len(labels) != len(aspects):
            raise BadRow(f"{len(aspects)} aspects, but {len(labels)} labels in {name!r}")
        del row[name]
        aspects = [{"term": aspect} if isinstance(aspect, str) else aspect for aspect in aspects]
        return [
            aspect | ({"category": aspect["label"]} if "label" in aspect else {}) | {"label": label}
            for aspect, label in zip(aspects, labels, strict=True)
        ]
    return aspects


def flatten_task(source: Source, task: dict[str, Any]) -> dict[str, Any]:
    """A task of Label Studio's full export as one row, with its ground truth or else its latest annotation."""
    if not isinstance(task.get("data"), dict) or "text" in task:
        return task
    row = ({"id": task["id"]} if "id" in task else {}) | task["data"]
    done = [one for one in task.get("annotations") or task.get("completions") or () if not one.get("was_cancelled")]
    if not done:
        return row
    if len(done) > 1:
        source.counts["tasks with several annotations, read from the ground truth or the latest"] += 1
    regions: dict[Any, Aspect] = {}
    results = max(reversed(done), key=lambda one: bool(one.get("ground_truth"))).get("result") or ()
    for index, result in enumerate(results):
        value = result.get("value") or {}
        tags = value.get("labels") or value.get("choices") or [" ".join(path) for path in value.get("taxonomy", ())]
        if "start" in value:
            span = {"term": value.get("text"), "start": value["start"], "end": value.get("end"), "labels": []}
            regions.setdefault(result.get("id", index), span)["labels"] += tags
        elif tags and all(split_tag(tag)[0] for tag in tags):
            regions |= {tag: {"start": None, "labels": [tag]} for tag in tags}
        else:
            source.counts["results that mark no span, left out"] += 1
    if results and not regions and not source.options.text_only:
        return row | {"spans": [str(results[0].get("value"))]}
    return row | {"spans": list(regions.values())}
