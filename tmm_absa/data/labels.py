"""One name for each label and category, however it is spelled."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain

from tmm_absa.data.options import ReadOptions
from tmm_absa.data.source import BadRow, Draft
from tmm_absa.inference.records import CONFLICT, NEUTRAL
from tmm_absa.messages import UserError

_SPELLINGS = {"positive": "pos", "negative": "neg", NEUTRAL: "neu neut", CONFLICT: "neg_pos pos_neg"}
_POLARITIES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())}
SIGNS = {"-1": "negative", "0": NEUTRAL, "1": "positive"}
_SIGN_LOOKAHEAD = 20_000  # texts
_MISSING = {"", "-", "n/a", "na", "#n/a", "nan", "null", "noaspectcategory"}

# Only for recognising where a file keeps its labels; such a label keeps its own name.
_SENTIMENT_WORD = (
    r"(?:(?:very|strong|slight|weak|mild|extreme|most|somewhat|not|non)(?:ly)?[ _-])?"
    r"(?:po[sz]it[iy]\w*|negat[iy]\w*|neu?tr\w+|pos|neg|neut?|conflict|mixed|good|bad|olumlu|olumsuz"
    r"|正面|负面|中性|正向|负向|积极|消极|긍정|부정|중립|ポジティブ|ネガティブ|позитив\w*|негатив\w*|нейтрал\w*)"
)
_JOINED = re.compile(rf"(?:(.+?)[\s#:|/_.,(-]+)??({_SENTIMENT_WORD})\)?|({_SENTIMENT_WORD})[\s#:|/_-]+(.+)", re.I)


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("−", "-").split()).rstrip(".")


def canonical_label(value: object) -> str:
    """`Pos`, `POS ` and `positive` are one label, as are `4` and `4.0`. Any other label keeps its name.

    A number stays a number: only a whole file can show that its 0 and 1 belong to -1/0/1.
    """
    folded = _folded(str(value))
    if whole := re.fullmatch(r"\+?(-?\d+)(\.0*)?", folded):
        return str(int(whole[1]))
    return _POLARITIES.get(folded) or unicodedata.normalize("NFC", str(value).strip())


def is_missing(value: object) -> bool:
    return value is None or _folded(str(value)) in _MISSING


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str | None, str | None]:
    """The category and the sentiment of `FOOD#POSITIVE`, `Food-Pos`, `NEG_price` or `positive`; else two Nones."""
    if len(tag) > 100 or not (match := _JOINED.fullmatch(canonical_label(tag))):
        return None, None
    category = match[1] or match[4]
    if category and any(map(is_sentiment, re.split("[,;|#]", category))):
        return None, None
    return category, match[2] or match[3]


def is_sentiment(value: object) -> bool:
    category, sentiment = split_tag(str(value))
    return sentiment is not None and category is None


def is_joined(value: object) -> bool:
    return split_tag(str(value))[0] is not None


def _is_list_of_sentiments(spelling: str) -> bool:
    return sum(is_sentiment(part.strip(" []'\"")) for part in re.split("[,;|#]", spelling)) > 1


def _is_number(label: str) -> bool:
    return label.removeprefix("-").isdigit()


class Names:
    """The labels and categories of one file. Names that differ only in case or spacing take the first spelling."""

    def __init__(self, options: ReadOptions) -> None:
        pairs = [pair.split("=") for pair in options.label_map.split(",")] if options.label_map else []
        if any(len(pair) != 2 or not pair[1].strip() for pair in pairs):
            raise UserError(f"--label_map {options.label_map}: write it as 0=negative,1=positive")
        self._labels = {_folded(canonical_label(old)): canonical_label(new) for old, new in pairs}
        self._categories: dict[str, str] = {}
        self._has_signs: bool | None = None
        self.label, self.category = cache(self._label), cache(self._category)
        self.absent = self.label(options.absent_label or "")

    def _category(self, spelling: str) -> str | None:
        if is_missing(spelling):
            return None
        return self._categories.setdefault(_folded(spelling), unicodedata.normalize("NFC", spelling.strip()))

    def _label(self, spelling: str) -> str | None:
        if is_missing(spelling):
            return None
        if _is_list_of_sentiments(spelling):
            raise BadRow(f"{spelling!r} is several labels; give each aspect a row of its own")
        name = canonical_label(spelling)
        misfits = name not in SIGNS if self._has_signs else (self._has_signs is False and name == "-1")
        if misfits and _is_number(name) and name not in self._labels:
            raise BadRow(f"label {name} does not fit the numbers before it; say what they mean with --label_map")
        return self._labels.setdefault(_folded(name), name)

    def settle_signs(self, drafts: Iterator[Draft]) -> Iterator[Draft]:
        """Look ahead from the first label: -1, 0 and 1 are polarities in a file with a -1 and no other number."""
        held: list[Draft] = []
        labels: set[str | None] = set()
        for draft in drafts:
            given = [aspect.get("label") for aspect in draft[1].get("aspects", ()) if isinstance(aspect, dict)]
            with suppress(BadRow):  # reported when the draft is checked
                labels.update(self.label(str(label)) for label in given if label is not None)
            if not labels:
                yield draft
                continue
            held.append(draft)
            if len(held) == _SIGN_LOOKAHEAD or (len(held) > 100 and not labels & SIGNS.keys()):
                break
        numbers = {label for label in labels if label and _is_number(label) and label != self.absent}
        if numbers <= SIGNS.keys():
            self._has_signs = "-1" in numbers
        if self._has_signs:
            self._labels |= {sign: name for sign, name in SIGNS.items() if self._labels.get(sign, sign) == sign}
            self.label.cache_clear()
            self.absent = self.label(self.absent or "")
        yield from chain(held, drafts)
