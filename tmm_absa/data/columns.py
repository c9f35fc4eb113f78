"""What each column of a table holds, from its name, its first rows and the user's flags."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tmm_absa.data.labels import SIGNS, canonical_label, is_missing, is_sentiment
from tmm_absa.data.source import Source

# The first rows' cells, by column name.
Sample = dict[str, list[Any]]

# Usual names in the form that `plain` gives them, the surest first.
USUAL_NAMES = {
    role: names.split()
    for role, names in {
        "text": "text sentence sentencetext reviewtext reviewbody reviewcontent reviewstext rawtext review content "
        "body comment tweet feedback",
        "id": "id sentenceid sentid textid sid",
        "review_id": "reviewid rid",
        "term": "term aspectterm span targetterm opiniontarget target aspect aspectterms aspects terms entity",
        "category": "aspectcategory category aspectcategories categories",
        "label": "label polarity sentiment aspectpolarity aspectsentiment aspectlabel sentimentpolarity "
        "sentimentlabel labels polarities sentiments class grade",
        "start": "start from startoffset startindex startchar charstart spanstart termstart fromindex begin",
        "end": "end to endoffset endindex endchar charend spanend termend toindex",
        "ordinal": "ordinal occurrence",
    }.items()
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names}
_BESIDE_TEXT = re.compile(
    r"title|summary|headline|heading|name|author|user|url|link|date|time|address|location|reply|response|product|^id$"
)
_MEASURE = re.compile(r"star|rating|score|useful|funny|cool|vote|helpful|count|like|verified|recommend")
_NOT_MENTIONED = {"none", "absent", "unknown", "notmentioned", "nomention", "unmentioned", "notapplicable"}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`Aspect Term`, `aspect_term` and `aspectTerm` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def is_prose(cell: object) -> bool:
    """Three words, or six characters of a script without spaces."""
    return isinstance(cell, str) and bool(re.search(r"[^\W\d]\S*\s+\S+\s+\S*[^\W\d]|[\u0e00-\ud7af]{6}", cell[:200]))


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_missing(cell)]


def mostly(test: Any, cells: Iterable[Any]) -> bool:
    cells = filled(cells)
    return 2 * sum(map(bool, map(test, cells))) > len(cells)


def not_mentioned(cell: object) -> bool:
    """How a column for one category says that a text is silent on it. Chinese corpora write -2, beside -1/0/1."""
    return is_missing(cell) or plain(str(cell)) in _NOT_MENTIONED or canonical_label(cell) == "-2"


def unclear(source: Source, sample: Sample, reason: str) -> Exception:
    return source.refusal(f"{reason}. The columns are: {', '.join(sample)}")


def find_column(source: Source, sample: Sample, name: str) -> str:
    for column in sorted(sample, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return column
    raise unclear(source, sample, f"no column is named {name!r}")


def _text_column(source: Source, sample: Sample) -> str:
    sample = {name: cells for name, cells in sample.items() if not any(isinstance(c, list | dict) for c in cells)}
    prose = [name for name, cells in sample.items() if mostly(is_prose, cells)]
    usual = [name for usual in USUAL_NAMES["text"] for name in sample if plain(name) == usual]
    unknown = [name for name in prose if plain(name) not in ROLE_OF]
    for candidates in (
        [name for name in usual if plain(name) == "text" or name in prose][:1],
        [name for name in unknown if not _BESIDE_TEXT.search(plain(name))],
        usual[:1],
        [name for name in sample if re.search("review|text|comment", plain(name)) and name in prose],
        unknown,
        [name for name in sample if plain(name) not in ROLE_OF and not mostly(_is_numeric, sample[name])],
    ):
        if len(candidates) == 1 and (candidates[0] in usual or filled(sample[candidates[0]])):
            return candidates[0]
        if len(candidates) > 1:
            break
    return ""


def _is_numeric(cell: object) -> bool:
    return not re.search(r"[^\W\d_eE]", str(cell))


def assign_roles(source: Source, sample: Sample, roles: Iterable[str]) -> dict[str, str]:
    """The column for each of these roles that has one. A flag wins, and `none` says that there is no such column."""
    flags = {role: getattr(source.options, f"{role}_column", None) for role in roles}
    found = {role: find_column(source, sample, flag) for role, flag in flags.items() if flag and flag != "none"}
    if "text" in flags and "text" not in found:
        found["text"] = _text_column(source, {name: sample[name] for name in sample if name not in found.values()})
        if not found["text"]:
            raise unclear(source, sample, "cannot tell which column holds the text; name it with --text_column")
    for role in (role for role, flag in flags.items() if flag is None and role not in found):
        for usual in USUAL_NAMES[role]:
            for name in sample:
                if plain(name) == usual and name not in found.values():
                    found.setdefault(role, name)
    return found


def _occurs_mostly(terms: list[Any], texts: list[Any]) -> bool:
    pairs = [(str(term), str(text)) for term, text in zip(terms, texts, strict=True) if not is_missing(term)]
    return 2 * sum(term.strip().lower() in text.lower() for term, text in pairs) >= len(pairs)


def aspect_roles(source: Source, sample: Sample, texts: list[Any]) -> dict[str, str]:
    """The columns that describe a row's aspect. A name such as `aspect`, `target` or `from` is weighed by its cells."""
    options = source.options
    roles = assign_roles(source, sample, ("term", "category", "label", "start", "end", "ordinal"))
    for role in ("start", "end"):
        guessed = role in roles and not getattr(options, f"{role}_column")
        if guessed and not mostly(
            lambda cell: re.fullmatch(r"-?\d{1,6}(\.\d+)?(e.\d+)?", str(cell).strip(), re.I), sample[roles[role]]
        ):
            del roles[role]
    if "term" in roles and not options.term_column and not roles.keys() & {"start", "ordinal"}:
        name, terms = roles["term"], filled(sample[roles["term"]])
        if "term" not in plain(name) and not _occurs_mostly(sample[name], texts):
            if mostly(lambda cell: is_sentiment(cell) or _is_numeric(cell), terms):
                roles.setdefault("label", roles.pop("term"))
            elif len(set(map(str, terms))) <= 0.75 * len(terms):
                roles.setdefault("category", roles.pop("term"))
    others = [name for name in sample if name not in roles.values()]
    if "label" not in roles and not options.label_column and roles.keys() & {"term", "category", "start"}:
        likely = [name for name in others if mostly(is_sentiment, sample[name])]
        likely = likely or [name for name in others if re.search("label|polarit|sentiment", plain(name))]
        if len(likely) > 1:
            raise unclear(source, sample, f"{' and '.join(likely)} could each hold the label; give --label_column")
        if likely:
            roles["label"] = likely[0]
    if not roles.keys() & {"term", "label"}:
        # Alone, `category` is usually the product's, and `from` and `to` are not offsets.
        is_aspect = "category" in roles and ("aspect" in plain(roles["category"]) or not others)
        return {role: name for role, name in roles.items() if getattr(options, f"{role}_column", None) or is_aspect}
    return roles


def category_columns(source: Source, sample: Sample) -> list[str]:
    """The columns that each hold one category's labels: sentiment words, or -1/0/1."""
    if source.options.category_columns:
        return [find_column(source, sample, name) for name in source.options.category_columns.split(",")]
    labels = {
        name: [canonical_label(cell) for cell in cells if not not_mentioned(cell)]
        for name, cells in sample.items()
        if plain(name) not in ROLE_OF and not _MEASURE.search(plain(name)) and plain(name) != "sentiment"
        if not any(isinstance(cell, list | dict) for cell in cells)
    }
    worded = [name for name, cells in labels.items() if mostly(is_sentiment, cells)]
    signed = [name for name, cells in labels.items() if cells and set(cells) <= SIGNS.keys()]
    names = worded or (signed if any("-1" in labels[name] for name in signed) else [])
    names = [name for name in labels if name in names or (names and not labels[name] and filled(sample[name]))]
    if len(names) > 1:
        return names
    shared = [set(cells) for cells in labels.values() if 0 < len(set(cells)) <= min(6, len(cells) - 1)]
    alike = [values for values in shared if sum(bool(values & other) for other in shared) > 1]
    if names or (len(alike) > 1 and len(alike) == len(sample)):
        reason = "these may be labels; name the categories with --category_columns, or give --text_only"
        raise unclear(source, sample, f"{', '.join(names or sample)}: {reason}")
    return []
