"""One name for each label and category, however it is spelled."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from tmm_absa.data.options import ReadOptions
from tmm_absa.data.source import BadRow, Draft
from tmm_absa.inference.records import CONFLICT, NEUTRAL
from tmm_absa.messages import UserError

_SPELLINGS = {"positive": "pos", "negative": "neg", NEUTRAL: "neu neut", CONFLICT: "neg_pos pos_neg"}
_POLARITIES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())}
SIGNS = {"-1": "negative", "0": NEUTRAL, "1": "positive"}
_SIGN_LOOKAHEAD = 20_000  # texts
_MISSING = {"", "-", "n/a", "na", "#n/a", "nan", "null"}

# Only for recognising where a file keeps its labels; such a label keeps its own name.
_SENTIMENT_WORD = (
    r"(?:(?:very|strongly|slightly)[ _-])?"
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
    if not (match := _JOINED.fullmatch(canonical_label(tag))):
        return None, None
    return match[1] or match[4], match[2] or match[3]


def is_sentiment(value: object) -> bool:
    return split_tag(str(value))[1] is not None


def peek_signs(drafts: Iterable[Draft], names: "Names") -> Iterator[Draft]:
    """Hold texts back from the first -1, 0 or 1 on, until it is plain whether those are signs or class numbers."""
    drafts, held, numbers = iter(drafts), [], set[str]()
    for draft in drafts:
        for aspect in draft[1].get("aspects", ()):
            if isinstance(aspect, dict) and (label := names.label(aspect.get("label"))) and _is_number(label):
                numbers |= {label} - {names.absent}
        if not numbers:
            yield draft
            continue
        held.append(draft)
        if len(held) == _SIGN_LOOKAHEAD or not numbers <= SIGNS.keys():
            break
    names.settle(numbers)
    yield from chain(held, drafts)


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
        self._by_spelling: dict[str, str | None] = {}
        self._signed: bool | None = None
        self.absent = self.label(options.absent_label)

    def category(self, value: object) -> str:
        return self._categories.setdefault(_folded(str(value)), unicodedata.normalize("NFC", str(value).strip()))

    def label(self, value: object) -> str | None:
        if (spelling := str(value)) not in self._by_spelling or value is None:
            if is_missing(value):
                return None
            self._by_spelling[spelling] = self._new_label(canonical_label(value))
        return self._by_spelling[spelling]

    def _new_label(self, name: str) -> str:
        is_new = _folded(name) not in self._labels
        if is_new and _is_number(name) and self._signed == (name not in SIGNS) and (self._signed or name == "-1"):
            raise BadRow(f"label {name} does not fit the numbers before it; say what they mean with --label_map")
        return self._labels.setdefault(_folded(name), name)

    def settle(self, numbers: set[str]) -> None:
        """Read -1, 0 and 1 as polarities if the file has a -1 and no other number."""
        if not numbers <= SIGNS.keys():
            return
        self._signed = "-1" in numbers
        if self._signed:
            self._labels |= {sign: name for sign, name in SIGNS.items() if self._labels.get(sign, sign) == sign}
            self._by_spelling.clear()
            self.absent = self.absent and self.label(self.absent)
