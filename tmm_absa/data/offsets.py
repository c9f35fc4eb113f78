"""Where a term lies in its text: offsets are checked, mended or worked out."""

import re

from tmm_absa.data.labels import is_missing
from tmm_absa.data.source import BadRow
from tmm_absa.inference.records import Aspect, find_term, splits_word

Span = tuple[int, int]


def whole_number(value: object, name: str) -> int | None:
    try:
        number = float(value)  # type: ignore[arg-type]
        if number.is_integer():
            return int(number)
    except (TypeError, ValueError, OverflowError):
        pass
    if is_missing(value):
        return None
    raise BadRow(f"{name} is {value!r}; it should be a whole number")


def _not_found(term: str) -> BadRow:
    return BadRow(f"the term {term!r} is not in the text; mend it, or give --category_column if these are categories")


def _from_utf16(text: str, offset: int) -> int:
    """Browser tools count an emoji as two."""
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * offset].decode("utf-16-le", "ignore"))


def _substrings(text: str, term: str, flags: int = 0) -> list[Span]:
    return [match.span(1) for match in re.finditer(f"(?=({re.escape(term)}))", text, flags)]


def nearest(text: str, term: str, start: int) -> Span:
    """The occurrence that offsets were meant for. One inside a word counts only where they all but hit it."""
    term = term.strip()
    for at in (start, _from_utf16(text, start)) if start >= 0 else ():
        if text[at : at + len(term)].lower() == term.lower():
            return at, at + len(term)
    close = [span for span in _substrings(text, term, re.IGNORECASE) if abs(span[0] - start) <= 2]
    if not (spans := find_term(text, term) + close):
        raise _not_found(term)
    return min(spans, key=lambda span: abs(span[0] - start))


def inside(text: str, start: int, end: int) -> Span:
    """A span that came without its term, kept within the text and off the spaces around it."""
    given = f"{start}-{end}"
    if start >= 0 and len(text) < end and _from_utf16(text, start) < start and _from_utf16(text, end - 1) < len(text):
        start, end = _from_utf16(text, start), _from_utf16(text, end)
    term = text[start:end]
    if start < 0 or end <= start or not term.strip() or 2 * len(term) < end - start:
        raise BadRow(f"the span {given} marks no words in a text of {len(text)} characters")
    start += len(term) - len(term.lstrip())
    return start, start + len(term.strip())


def by_ordinal(text: str, term: str, ordinal: int, highest: int) -> Span:
    """SetFit counts exact substrings from 0, and people count whole words in any case."""
    exact, words = _substrings(text, term.strip()), find_term(text, term)
    if 0 <= ordinal <= highest < len(exact) and not any(splits_word(text, edge) for edge in exact[ordinal]):
        return exact[ordinal]
    for spans in (words, exact):
        if 0 <= ordinal < len(spans):
            return spans[ordinal]
    if not words:
        raise _not_found(term)
    raise BadRow(f"ordinal {ordinal} is past the {len(words)} occurrences of {term!r}; the first is 0")


def in_order(text: str, aspect: Aspect, siblings: list[Aspect]) -> Span:
    """Labelled rows for one term take its occurrences in order. A lone occurrence serves each of its categories."""
    term = aspect["term"]
    spans = find_term(text, term) or _substrings(text, term.strip(), re.IGNORECASE)
    if not spans:
        raise _not_found(term)
    if len(spans) == len(siblings) == 1:
        return spans[0]
    for rows in (siblings, [row for row in siblings if row.get("category") == aspect.get("category")]):
        if len(rows) == len(spans):
            return next(span for span, row in zip(spans, rows, strict=True) if row is aspect)
    if len(spans) == 1 and len({row.get("label") for row in rows}) == 1:
        return spans[0]
    raise BadRow(
        f"{term!r} is ambiguous: the text has it {len(spans)} time(s), and {len(siblings)} row(s) label it; "
        "give offsets or an ordinal, or one row for each occurrence"
    )
