"""Where a flat table keeps its labels: on a row for each aspect, in a column for each category, or nowhere."""

import re
from collections import Counter
from typing import Any

from tmm_absa.data.columns import (
    BESIDE_TEXT,
    ROLE_OF,
    Sample,
    assign_roles,
    filled,
    find_column,
    is_code,
    is_prose,
    mostly,
    not_mentioned,
    plain,
)
from tmm_absa.data.labels import SIGNS, canonical_label, is_joined, is_missing, is_sentiment
from tmm_absa.data.source import Source
from tmm_absa.inference.records import NEUTRAL

_NO_CATEGORY = re.compile(
    r"title|summary|headline|star|rating|score|useful|funny|cool|vote|helpful|count|like|verified|recommend"
)


def _is_offset(cell: object) -> bool:
    return bool(re.fullmatch(r"-?\d{1,6}(\.\d+)?(e.\d+)?", str(cell).strip(), re.IGNORECASE))


def _share_in_text(terms: list[Any], texts: list[Any]) -> float:
    pairs = [(str(term), str(text)) for term, text in zip(terms, texts, strict=True) if not is_missing(term)]
    return sum(term.strip().lower() in text.lower() for term, text in pairs) / len(pairs) if pairs else 1


def _weigh_names(source: Source, sample: Sample, texts: list[Any], roles: dict[str, str]) -> None:
    """A name such as `from`, `class`, `target` or `aspect` means several things, so the cells decide."""
    guessed = {role: name for role, name in roles.items() if not getattr(source.options, f"{role}_column", None)}
    for role in guessed.keys() & {"start", "end"}:
        if filled(sample[roles[role]]) and not mostly(_is_offset, sample[roles[role]]):
            del roles[role]
    is_vague = plain(guessed.get("label", "")) in ("class", "grade") and "term" not in roles
    if is_vague and not mostly(is_code, sample[roles["label"]]):
        del roles["label"]
    if "term" in guessed and "term" not in plain(guessed["term"]) and not roles.keys() & {"start", "ordinal"}:
        terms = filled(cells := sample[roles["term"]])
        if _share_in_text(cells, texts) < 0.5:
            if mostly(is_code, terms):
                roles.setdefault("label", roles.pop("term"))
            elif len(set(map(str, terms))) <= 0.75 * len(terms):
                roles.setdefault("category", roles.pop("term"))


def _quoted_column(sample: Sample, texts: list[Any]) -> str | None:
    """Whatever its name, a column of words taken from the texts holds terms."""
    for name, cells in sample.items():
        is_words = mostly(lambda cell: not is_code(cell) and not is_prose(cell), cells)
        if is_words and not BESIDE_TEXT.search(plain(name)) and _share_in_text(cells, texts) >= 0.9:
            return name
    return None


def _aspect_roles(source: Source, sample: Sample, texts: list[Any]) -> dict[str, str]:
    options = source.options
    roles = assign_roles(source, sample, ("term", "category", "label", "start", "end", "ordinal"))
    _weigh_names(source, sample, texts, roles)
    others = {name: cells for name, cells in sample.items() if name not in roles.values()}
    quoted = None if roles.keys() & {"term", "category"} or options.term_column else _quoted_column(others, texts)
    if "label" not in roles and not options.label_column and (quoted or roles.keys() & {"term", "category", "start"}):
        likely = [name for name in others if mostly(is_sentiment, others[name])]
        likely = likely or [name for name in others if re.search("label|polarit|sentiment", plain(name))]
        if len(likely) > 1:
            raise source.unclear(f"{' and '.join(likely)} could each hold the label; give --label_column")
        if likely:
            roles["label"] = likely[0]
    if quoted and "label" in roles:
        roles["term"] = quoted
    elif quoted and len(others) <= 3:
        raise source.unclear(f"{quoted!r} may hold terms; give --term_column and --label_column, or --text_only")
    if not roles.keys() & {"term", "label"}:
        # Alone, `category` is usually the product's, and `from` and `to` are not offsets.
        is_aspect = "category" in roles and ("aspect" in plain(roles["category"]) or not others)
        return {role: name for role, name in roles.items() if getattr(options, f"{role}_column", None) or is_aspect}
    return roles


def _category_columns(source: Source, sample: Sample) -> list[str]:
    """The columns that each hold one category's labels: sentiment words, or -1/0/1."""
    if source.options.category_columns:
        return [find_column(source, sample, name) for name in source.options.category_columns.split(",")]
    labels = {
        name: [canonical_label(cell) for cell in cells if not not_mentioned(str(cell))]
        for name, cells in sample.items()
        if plain(name) not in ROLE_OF and not _NO_CATEGORY.search(plain(name)) and plain(name) != "sentiment"
        if not any(isinstance(cell, list | dict) for cell in cells)
    }
    worded = [name for name, cells in labels.items() if mostly(is_sentiment, cells)]
    signed = [name for name, cells in labels.items() if cells and set(cells) <= SIGNS.keys()]
    names = worded or (signed if any("-1" in labels[name] for name in signed) else [])
    # Beside those, a column is a category too if it has a sentiment among few values, or only says "not mentioned".
    sparse = [name for name, cells in labels.items() if len(set(cells)) <= 6 and any(map(is_sentiment, cells))]
    silent = [name for name, cells in labels.items() if not cells and filled(sample[name])]
    names = [name for name in labels if names and name in (*names, *sparse, *silent)]
    if len(names) > 1:
        return names
    shared = [set(cells) for cells in labels.values() if len(cells) > 1 and len(set(cells)) <= 6]
    alike = [values for values in shared if sum(bool(values & other) for other in shared) > 1]
    if names or (len(alike) > 1 and len(alike) == len(sample)):
        reason = "these may be labels; give --category_columns, or --label_column and its aspect's, or --text_only"
        raise source.unclear(f"{', '.join(names or sample)}: {reason}")
    return []


def _unread_label(sample: Sample, texts: list[Any]) -> str | None:
    """A column of few values that differ between the rows of one text says something about their aspects."""
    for name, cells in sample.items():
        values = [canonical_label(cell) for cell in cells]
        varies = len(set(zip(map(str, texts), values, strict=True))) > len(set(map(str, texts)))
        if varies and len(set(values)) <= 10 and not mostly(is_prose, cells):
            return name
    return None


def has_joined_labels(sample: Sample, roles: dict[str, str]) -> bool:
    return "label" in roles and "category" not in roles and mostly(is_joined, sample[roles["label"]])


def flat_layout(source: Source, others: Sample, texts: list[Any]) -> tuple[dict[str, str], list[str]]:
    """The columns of a row's one aspect, or else the columns that are categories."""
    options = source.options
    if options.text_only:
        return {}, []
    roles = {} if options.category_columns else _aspect_roles(source, others, texts)
    rest = {name: cells for name, cells in others.items() if name not in roles.values()}
    if roles.keys() & {"term", "category", "start"} or has_joined_labels(others, roles):
        if "label" not in roles and not options.label_column and (name := _unread_label(rest, texts)):
            raise source.unclear(f"give --label_column {name!r} if it holds labels, else --label_column none")
        return roles, []
    if names := _category_columns(source, rest):
        labels = Counter(canonical_label(cell) for name in names for cell in rest[name])
        if 2 * labels[NEUTRAL] > labels.total() and not options.absent_label:
            source.note("most labels are neutral; if that stands for 'not mentioned', give --absent_label neutral")
        return {}, names
    if "label" in roles and filled(others[roles["label"]]):
        advice = "name the aspect's column with --term_column or --category_column, or give --text_only"
        raise source.unclear(f"{roles['label']!r} holds labels, but no column says what of; {advice}")
    return {}, []
