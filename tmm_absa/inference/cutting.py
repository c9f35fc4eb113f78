"""Where a long text is cut: at sentence boundaries, and with overlap inside a sentence that is itself too long."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import sentencex

Span = tuple[int, int]

_LINE_BREAK = re.compile(r"\n\s*")
_HEADING_END = re.compile(r":\s+\S")  # "Service:" on a line of its own belongs with what follows
_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """With the same offsets, but no half of an emoji, which an export that cuts texts short leaves behind."""
    return _SURROGATE.sub("\ufffd", text)


def sentences(text: str, unbroken: list[Span] | None = None) -> list[Span]:
    """The spans of the sentences, which cover the text. No cut falls inside a span of `unbroken`."""
    cuts = {boundary["start_index"] for boundary in sentencex.get_sentence_boundaries("en", encodable(text))}
    # Reviewers end sentences with a bare line break; before a lower-case letter, it is only wrapped text.
    cuts.update(line.end() for line in _LINE_BREAK.finditer(text) if not text[line.end() : line.end() + 1].islower())
    unbroken = [*(unbroken or []), *(heading.span() for heading in _HEADING_END.finditer(text))]
    for start, end in unbroken:
        cuts.difference_update(range(start + 1, end))
    return list(pairwise(sorted(cuts | {0, len(text)})))


def stripped(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def token_windows(length: int, room: int, boundaries: list[int]) -> Iterator[tuple[range, range]]:
    """The tokens that each window reads, at most `room`, and those it answers for. The latter cover the sequence."""
    first_read = first_own = 0
    while (limit := first_read + room) < length:
        before = bisect_right(boundaries, limit)
        if before and (boundary := boundaries[before - 1]) > first_own:
            yield range(first_read, boundary), range(first_own, boundary)
            first_read = first_own = boundary
        else:
            context = room // 4
            yield range(first_read, limit), range(first_own, limit - context)
            first_read, first_own = limit - 2 * context, limit - context
    yield range(first_read, length), range(first_own, length + 1)
