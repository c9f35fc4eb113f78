"""Rows that hold a list of aspects: records, and the exports of doccano and Label Studio."""

import ast
import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from tmm_absa.data.columns import ROLE_OF, mostly, plain
from tmm_absa.data.labels import is_joined, is_missing, is_sentiment, split_tag
from tmm_absa.data.source import BadRow
from tmm_absa.inference.records import Aspect

_ASPECT_LISTS = {"aspects", "aspectterms", "terms", "targets", "aspectcategories"}
_LABEL_LISTS = {"label", "labels", "entities", "spans", "annotations", "opinions", "triplets", "triples", "quads"}
_KEYS = {name: role for name, role in ROLE_OF.items() if role not in ("text", "id", "review_id")} | {"text": "term"}
_RECORD_KEYS = {"term", "start", "end", "category", "label", "score", "evidence", "found"}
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
    if isinstance(item, list | tuple):
        return (_is_triple(item) and isinstance(item[2], str)) or (len(item) > 1 and is_sentiment(item[-1]))
    return isinstance(item, str) and is_joined(item) and "#" in item


def _labels_categories(cell: dict[str, Any]) -> bool:
    """As `{"food": "positive"}` does."""
    return not cell.keys() & _KEYS.keys() and mostly(is_sentiment, cell.values())


def holds_aspects(name: str, cell: Any) -> bool:
    if isinstance(cell, dict) and (plain(name) in _ASPECT_LISTS or _labels_categories(cell)):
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


def _by_position(name: str, item: list[Any] | tuple[Any, ...]) -> Aspect | None:
    """`["food", "positive"]`, `[[5, 9], "soup", "positive"]` or `["food", ["soup", 5, 9], "positive"]`."""
    *parts, label = [part for one in item for part in (one if isinstance(one, list | tuple) else [one])]
    numbers, words = [part for part in parts if type(part) is int], [part for part in parts if type(part) is not int]
    if len(numbers) == 2 and len(words) in (1, 2):
        category = words[0] if len(words) == 2 else None
        return {"term": words[-1], "start": numbers[0], "end": numbers[1], "category": category, "label": label}
    if len(words) == len(parts) == 1:
        return {"category" if "categor" in plain(name) else "term": words[0], "label": label}
    return None


def _by_key(item: dict[str, Any]) -> Aspect:
    aspect: Aspect = {}
    roles = {key: _KEYS.get(plain(str(key))) or key for key in item}
    if "aspect" in item and any(role == "term" and key not in ("aspect", "text") for key, role in roles.items()):
        roles["aspect"] = "category"  # as in `target, aspect, sentiment`
    for key, role in roles.items():
        aspect[key if role in aspect or (role != key and role in item) else role] = item[key]
    if isinstance(aspect.get("term"), list):  # tokens, so the offsets count tokens too
        aspect |= {"term": " ".join(map(str, aspect["term"])), "start": None, "end": None}
    for key in sorted(aspect.keys() - {"term", "category", "start", "end", "score"}):
        if "label" not in aspect and is_sentiment(aspect[key]):
            aspect["label"] = aspect.pop(key)
    return aspect


def _aspect(name: str, item: Any) -> Aspect | str:
    if _is_triple(item):
        return {"start": item[0], "end": item[1], "label": item[2]}
    if isinstance(item, str) and plain(name) in _ASPECT_LISTS:
        return item
    if isinstance(item, str) and is_joined(item):
        return {"label": item}
    if isinstance(item, list | tuple) and _is_aspect(item) and (placed := _by_position(name, item)):
        return placed
    if isinstance(item, dict) and (aspect := _by_key(item)).keys() & {"term", "category", "start"}:
        return aspect
    raise BadRow(f"cannot read {str(item)[:60]!r} in {name!r} as an aspect; --text_only leaves the labels aside")


def _are_ours(items: list[Any]) -> bool:
    """Aspects as a record has them. Predicted ones also carry whatever other cells they were asked for with."""
    if set(map(type, items)) - {dict}:
        return False
    keys = set().union(*items)
    others = keys - _RECORD_KEYS
    return not others or ("score" in keys and not any(plain(str(key)) in _KEYS for key in others))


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
        if items is None and isinstance(cell, str) and not cell.startswith(("[", "{")):
            items = [term.strip() for term in re.split("[,;|]", cell) if term.strip()]
        if items is None:
            raise BadRow(f"{name!r} should be a list of aspects")
        if name == "aspects" and _are_ours(items):
            aspects += items
        else:
            aspects += _merge_tags([_aspect(name, item) for item in items])
    if row.get("relations") and not any(
        is_sentiment(aspect.get("label")) for aspect in aspects if type(aspect) is dict
    ):
        raise BadRow("its sentiments seem to be in `relations`, which are not read; put them in the spans' labels")
    return aspects


def _merge_tags(found: list[Any]) -> list[Any]:
    """A tool gives a span's tags as a list, or as several spans with the same offsets."""
    spans: dict[Any, Any] = {}
    tags: dict[Any, list[Any]] = defaultdict(list)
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


def as_category(aspect: Any) -> Any:
    if isinstance(aspect, str):
        return {"category": aspect}
    if "term" in aspect and not aspect.keys() & {"category", "start"}:
        aspect["category"] = aspect.pop("term")
    return aspect


def pair_labels(row: dict[str, Any], aspects: list[Any]) -> list[Any]:
    """Labels that stand in a list of their own, one for each aspect, as Label Studio's choices for a region do."""
    for name in [name for name in row if ROLE_OF.get(plain(name)) == "label"]:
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
