"""Text files: the `$T$` format, PyABSA's marked lines, and one review a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from tmm_absa.data.labels import SIGNS, canonical_label
from tmm_absa.data.source import ROW, Draft, Source
from tmm_absa.inference.records import Aspect

PLACEHOLDER = "$T$"
MARKED = re.compile(r"\[(?:B-)?ASP\](.*?)\[(?:E-)?ASP\]")
_LABELS_FOLLOW = re.compile(r"\s*(?:!sent!|\$LABEL\$)\s*")
_UNLABELLED = ("-100", "-999")
_UNSUPPORTED = {
    "triplets or tags after ####": r"####(\[|\S+=)",
    "one token a line with BIO tags": r"^\S+\s+O\b.*\n\S+\s+[BI]-[A-Z]",
    "quadruples of token positions": r"\t-?\d+,-?\d+ \S+ \d -?\d+,-?\d+",
    "categories and labels in braces": r"^\{[^{}]+#[^{}]+,\s*\w+\}",
    "labels written into the text": r"^__label__|\[[+-]\d\]\S*##",
}
Item = tuple[int, str, list[Aspect]]


def _numbered(source: Source) -> Iterator[tuple[int, str]]:
    source.unit = "line"
    return ((number, line.rstrip("\r\n")) for number, line in enumerate(source.lines(), 1) if line.strip())


def _label(value: str) -> str | None:
    return None if value.strip() in _UNLABELLED else value


def _merged(items: Iterable[Item]) -> Iterator[Draft]:
    """These formats repeat a sentence for each of its aspects."""
    for text, group in groupby(items, key=lambda item: item[1]):
        first, *others = group
        yield first[0], {"text": text, "aspects": [a | {ROW: row} for row, _, some in (first, *others) for a in some]}


def _placeholder_items(source: Source) -> Iterator[Item]:
    blocks: list[tuple[int, list[str]]] = []
    for number, line in _numbered(source):
        if PLACEHOLDER in line or not blocks:
            blocks.append((number, []))
        blocks[-1][1].append(line)
    # The format's own labels are -1/0/1, but copies with 0/1 and 0/1/2 circulate too.
    is_signed = {canonical_label(lines[-1]) for _, lines in blocks} == {"1"} and not source.options.label_map
    for number, lines in blocks:
        if len(lines) != 3 or PLACEHOLDER not in lines[0]:
            source.reject(number, f"an item is three lines: a sentence with {PLACEHOLDER}, the term and the label")
            continue
        sentence, term, label = lines[0], lines[1].strip(), SIGNS["1"] if is_signed else _label(lines[2])
        start = sentence.index(PLACEHOLDER)
        aspect = {"term": term, "start": start, "end": start + len(term), "label": label}
        yield number, sentence.replace(PLACEHOLDER, term), [aspect]


def read_placeholders(source: Source) -> Iterator[Draft]:
    return _merged(_placeholder_items(source))


def _marked_items(source: Source) -> Iterator[Item]:
    for number, line in _numbered(source):
        marked, *rest = _LABELS_FOLLOW.split(line, maxsplit=1)
        parts = MARKED.split(marked)
        labels = rest[0].split(",") if rest else [""] * (len(parts) // 2)
        if len(parts) == 1 and rest:  # SemEval 2016's implicit targets come out so
            source.counts["labels on lines that mark no term, left out"] += 1
            labels = []
        if len(labels) != len(parts) // 2:
            source.reject(number, f"{len(parts) // 2} marked terms, but {len(labels)} labels")
            continue
        starts = [sum(map(len, parts[:index])) for index in range(1, len(parts), 2)]
        found = zip(parts[1::2], starts, labels, strict=True)
        yield number, "".join(parts), [{"term": term, "start": at, "label": _label(label)} for term, at, label in found]


def read_marked(source: Source) -> Iterator[Draft]:
    return _merged(_marked_items(source))


def refuse_unsupported(source: Source, head: list[str]) -> None:
    for kind, pattern in _UNSUPPORTED.items():
        if re.search(pattern, "\n".join(line[:2000] for line in head), re.MULTILINE):
            raise source.refusal(f"it holds {kind}, a format that is not read; save it with one row for each aspect")


def read_plain(source: Source) -> Iterator[Draft]:
    source.note("one text a line; no labels")
    return ((number, {"text": line}) for number, line in _numbered(source))
