"""The page of `tmm explain`: a row for each aspect and a column for each model."""

from collections.abc import Iterator
from typing import Any

from tmm_absa.inference.attention import Explanation
from tmm_absa.report.templates import render


def render_attention(text: str, explained: list[tuple[str, list[Explanation]]], layer: int) -> str:
    rows: dict[tuple[str, int | None], list[Any]] = {}
    for column, (_, explanations) in enumerate(explained):
        for explanation in explanations:
            aspect = explanation.aspect
            key = aspect.get("term") or aspect["category"], aspect.get("start")
            cell = {"aspect": aspect, "parts": list(_parts(text, explanation))}
            rows.setdefault(key, [None] * len(explained))[column] = cell
    return render("attention.html", text=text, models=[name for name, _ in explained], rows=rows, layer=layer)


def _parts(text: str, explanation: Explanation) -> Iterator[dict[str, Any]]:
    """The whole text in order: each word with its weight, and what lies between the words."""
    aspect, written = explanation.aspect, 0
    heaviest = max(explanation.weights.values(), default=0) or 1
    for (start, end), weight in sorted(explanation.weights.items()):
        if start >= written:
            is_term = start < aspect.get("end", 0) and end > aspect.get("start", 0)
            yield {"text": text[written:start]}
            yield {"text": text[start:end], "weight": weight, "shade": weight / heaviest, "is_term": is_term}
            written = end
    yield {"text": text[written:]}
