"""Where a flat table keeps its labels: on a row for each aspect, in a column for each category, or nowhere."""

import re
from collections import Counter
from itertools import pairwise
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
    varies,
)
from tmm_absa.data.labels import SIGNS, canonical_label, is_joined, is_missing, is_sentiment
from tmm_absa.data.source import Source
from tmm_absa.inference.records import NEUTRAL

# Words in the names of the columns that a shop or a review site puts beside a review.
_EXPORT_WORD = re.compile(
    r"\b(title|summary|headline|star|rate|rating|score|useful|funny|cool|vote|helpful(ness)?|count|like|verified"
    r"|recommend(ed)?)s?\b"
)
_LABEL_WORD = re.compile("label|polarit|sentiment", re.IGNORECASE)
_JUDGE_WORD = re.compile("vader|textblob|bert|gold|predict", re.IGNORECASE)
_PRODUCT_WORD = re.compile(r"\b(product|item|asin|sku|business|app)\b")


def _words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _is_export(sample: Sample, texts: list[Any]) -> bool:
    """A row for each review, with what a site records beside it. Rows that label aspects repeat their texts."""
    names = [name for name in sample if _EXPORT_WORD.search(_words(name)) or BESIDE_TEXT.search(plain(name))]
    return bool(names) and not _repeats_texts(sample, texts)


def _repeats_texts(sample: Sample, texts: list[Any]) -> bool:
    """Customers repeat a short text such as "Good value for money" by chance, but seldom on the next row."""
    rows = list(zip(texts, *sample.values(), strict=True))
    repeats = sum(one != other and one[0] == other[0] and is_prose(one[0]) for one, other in pairwise(rows))
    return 50 * repeats > len(rows)


def _is_products_category(source: Source, sample: Sample, texts: list[Any], name: str) -> bool:
    """Whether a `category` beside a `sentiment` is the product's, where both could describe the whole review."""
    if source.options.category_column or "aspect" in plain(name) or varies(sample[name], texts):
        return False
    products = [other for other in sample if other != name and _PRODUCT_WORD.search(_words(other))]
    if any(len(set(map(str, sample[name]))) > 1 and not varies(sample[name], sample[other]) for other in products):
        return True
    if any(_EXPORT_WORD.search(_words(other)) for other in sample) and not source.options.label_column:
        advice = f"give --category_column {name!r} if it is, or --text_only for raw reviews"
        raise source.unclear(f"{name!r} may be the aspect that is labelled, or the product's category; {advice}")
    return False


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
    for name in sample if "term" in roles and not source.options.category_column else ():
        if plain(name) == "aspect" and name not in roles.values():  # as in `target, aspect, sentiment`
            roles.setdefault("category", name)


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
    is_settled = roles.keys() & {"term", "category"} or options.term_column or _is_export(sample, texts)
    quoted = None if is_settled else _quoted_column(others, texts)
    if "label" not in roles and not options.label_column and (quoted or roles.keys() & {"term", "category", "start"}):
        likely = [name for name in others if mostly(is_sentiment, others[name])]
        likely = likely or [name for name in others if _LABEL_WORD.search(name)]
        if len(likely) > 1:
            raise source.unclear(
                f"{' and '.join(likely)} could each hold the label; give --label_column, or --text_only"
            )
        if likely:
            roles["label"] = likely[0]
    if quoted and "label" in roles:
        roles["term"] = quoted
    elif quoted and len(others) <= 3:
        raise source.unclear(f"{quoted!r} may hold terms; give --term_column and --label_column, or --text_only")
    category = roles.get("category")
    if not roles.keys() & {"term", "label"}:
        # Alone, `category` is usually the product's, and `from` and `to` are not offsets.
        is_aspect = category and ("aspect" in plain(category) or not others or _repeats_texts(sample, texts))
        return {role: name for role, name in roles.items() if getattr(options, f"{role}_column", None) or is_aspect}
    if category and roles.keys() == {"category", "label"} and _is_products_category(source, sample, texts, category):
        del roles["category"]
    return roles


def _may_be_category(name: str, cells: list[Any]) -> bool:
    """`rating` and `helpful_votes` are not categories, but a `food_score` with negative labels is."""
    if plain(name) in ROLE_OF or any(isinstance(cell, list | dict) for cell in cells):
        return False
    if not (word := _EXPORT_WORD.search(_words(name))):
        return True
    return word[0] != plain(name) and any(canonical_label(cell) in ("-1", "negative") for cell in cells)


def _category_columns(source: Source, sample: Sample, is_export: bool) -> list[str]:
    """The columns that each hold one category's labels: sentiment words, or -1/0/1."""
    if source.options.category_columns:
        return [find_column(source, sample, name) for name in source.options.category_columns.split(",")]
    labels = {
        name: [canonical_label(cell) for cell in cells if not not_mentioned(str(cell))]
        for name, cells in sample.items()
        if _may_be_category(name, cells)
    }
    worded = [name for name, cells in labels.items() if mostly(is_sentiment, cells)]
    signed = [name for name, cells in labels.items() if cells and set(cells) <= SIGNS.keys()]
    names = worded or (signed if any("-1" in labels[name] for name in signed) else [])
    # Beside those, a column is a category too if it has a sentiment among few values, or only says "not mentioned".
    sparse = [name for name, cells in labels.items() if len(set(cells)) <= 6 and any(map(is_sentiment, cells))]
    silent = [name for name, cells in labels.items() if not cells and filled(sample[name])]
    names = [name for name in labels if names and name in (*names, *sparse, *silent)]
    # A `review_sentiment`, or `vader_label` beside `predicted_label`, is one label for the whole text.
    judges_texts = all(map(_LABEL_WORD.search, names)) and (len(names) == 1 or any(map(_JUDGE_WORD.search, names)))
    if judges_texts and is_export:
        return []
    if len(names) > 1 and not judges_texts:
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
        if len(set(map(canonical_label, cells))) <= 10 and varies(cells, texts) and not mostly(is_prose, cells):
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
    is_export = _is_export(others, texts)
    if names := _category_columns(source, rest, is_export):
        labels = Counter(canonical_label(cell) for name in names for cell in rest[name])
        if 2 * labels[NEUTRAL] > labels.total() and not options.absent_label:
            source.note("most labels are neutral; if that stands for 'not mentioned', give --absent_label neutral")
        return {}, names
    if "label" in roles and filled(others[roles["label"]]):
        advice = "name the aspect's column with --term_column or --category_column"
        if options.label_column or not (is_export and mostly(is_code, others[roles["label"]])):
            reason = f"{roles['label']!r} holds labels, but no column says what of"
            raise source.unclear(f"{reason}; {advice}, or give --text_only for raw reviews")
        source.note(f"{roles['label']!r} is taken for the whole review's and passes through; if it is not, {advice}")
    return {}, []
