"""The record that every reader yields and every prediction is written as, and how a term is found in its text."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

# {"term", "start", "end", "category", "label", "score"}: a span, a category or both.
Aspect = dict[str, Any]
# {"id", "text", "aspects", "review_id", "annotated": {"terms": bool, "categories": [...]}}, and the input's columns.
Record = dict[str, Any]

CONFLICT = "conflict"
NEUTRAL = "neutral"

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces between words; Hangul joins particles to its nouns.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)


@lru_cache(maxsize=8192)
def _is_spaced_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not _UNSPACED.match(character)


def splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and _is_spaced_letter(text[offset - 1]) and _is_spaced_letter(text[offset])


@lru_cache(maxsize=8192)
def _term_pattern(term: str) -> re.Pattern[str]:
    forms = dict.fromkeys((term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)))
    return re.compile("|".join(r"\s+".join(map(re.escape, form.split())) for form in forms), re.IGNORECASE)


def find_term(text: str, term: str) -> list[tuple[int, int]]:
    """The span of each occurrence of `term` as whole words, whatever its case, spacing or Unicode composition."""
    if not term.strip():
        return []
    spans = map(re.Match.span, _term_pattern(term).finditer(text))
    return [(start, end) for start, end in spans if not splits_word(text, start) and not splits_word(text, end)]
