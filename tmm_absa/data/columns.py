"""What each column of a table holds, from its name, its first rows and the user's flags."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tmm_absa.data.labels import canonical_label, is_missing, is_sentiment
from tmm_absa.data.source import Source

# The first rows' cells, by column name.
Sample = dict[str, list[Any]]

# Usual names in the form that `plain` gives them, the surest first.
USUAL_NAMES = {
    role: names.split()
    for role, names in {
        "text": "text sentence sentencetext reviewtext reviewbody reviewcontent reviewstext rawtext review content "
        "body comment tweet feedback reviews comments",
        "id": "id sentenceid sentid textid sid",
        "review_id": "reviewid rid",
        "term": "term aspectterm span targetterm opiniontarget targetentity target aspect aspectterms "
        "aspects terms entity",
        "category": "aspectcategory category aspectcategories categories",
        "label": "label polarity sentiment aspectpolarity aspectsentiment aspectlabel sentimentpolarity "
        "sentimentlabel labels polarities sentiments class grade",
        "start": "start from startoffset startindex startchar charstart spanstart termstart fromindex begin",
        "end": "end to endoffset endindex endchar charend spanend termend toindex",
        "ordinal": "ordinal occurrence",
    }.items()
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names}
BESIDE_TEXT = re.compile(
    r"title|headline|heading|name|author|user|url|link|date|(?<!sen)time|address|location|reply|response|product|^id$"
)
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


@lru_cache(maxsize=4096)
def not_mentioned(cell: str) -> bool:
    """How a column for one category says that a text is silent on it. Chinese corpora write -2, beside -1/0/1."""
    return is_missing(cell) or plain(cell) in _NOT_MENTIONED or canonical_label(cell) == "-2"


def varies(cells: list[Any], within: list[Any]) -> bool:
    """Whether rows that agree in the second column differ in the first."""
    pairs = {(str(key), canonical_label(cell)) for key, cell in zip(within, cells, strict=True) if not is_missing(key)}
    return len(pairs) > len({key for key, _ in pairs})


def find_column(source: Source, sample: Sample, name: str) -> str:
    for column in sorted(sample, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return column
    raise source.unclear(f"no column is named {name!r}")


def _text_column(source: Source, sample: Sample) -> str:
    sample = {name: cells for name, cells in sample.items() if not any(isinstance(c, list | dict) for c in cells)}
    prose = [name for name, cells in sample.items() if mostly(is_prose, cells)]
    worded = [name for name, cells in sample.items() if mostly(lambda cell: not is_code(cell), cells)]
    usual = [name for usual in USUAL_NAMES["text"] for name in sample if plain(name) == usual]
    unknown = [name for name in prose if plain(name) not in ROLE_OF]
    likely = [name for name in unknown if not BESIDE_TEXT.search(plain(name))]
    hinted = [name for name in likely if re.search("review|text|comment", plain(name))]
    choices = (
        [name for name in usual if plain(name) == "text" or name in prose][:1],
        # A `review` of a word or two beside a column of running text may be the review or its title.
        [name for name in usual if name in worded][:1] + (hinted or likely),
        unknown,
        usual[:1],
        [name for name in worded if plain(name) not in ROLE_OF],
    )
    candidates = next(filter(None, choices), [])
    return candidates[0] if len(candidates) == 1 else ""


def is_code(cell: object) -> bool:
    """A number or a sentiment, as labels are."""
    return not re.search(r"[^\W\d_]", str(cell)) or is_sentiment(cell) or not_mentioned(str(cell))


def assign_roles(source: Source, sample: Sample, roles: Iterable[str]) -> dict[str, str]:
    """The column for each of these roles that has one. A flag wins, and `none` says that there is no such column."""
    flags = {role: getattr(source.options, f"{role}_column", None) for role in roles}
    found = {role: find_column(source, sample, flag) for role, flag in flags.items() if flag and flag != "none"}
    if "text" in flags and "text" not in found:
        found["text"] = _text_column(source, {name: sample[name] for name in sample if name not in found.values()})
        if not found["text"]:
            raise source.unclear("cannot tell which column holds the text; name it with --text_column")
    for role in (role for role, flag in flags.items() if flag is None and role not in found):
        for usual in USUAL_NAMES[role]:
            for name in sample:
                if plain(name) == usual and name not in found.values():
                    found.setdefault(role, name)
    return found
