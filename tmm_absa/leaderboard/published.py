"""The papers' figures, and which of them a run stands beside."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

FIGURES = ("accuracy", "macro_f1")


@cache
def papers() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def published_on(dataset: str, task: str) -> list[dict[str, Any]]:
    """Each paper's rows for one test set, as fractions."""
    key = f"{dataset}/{task}"
    return [
        {"paper": name, "same_test_set": paper["same_test_set"]}
        | {"name": row["name"], "model": row["model"], "encoder": row.get("encoder")}
        | {figure: round(row[figure][key] / 100, 5) if key in row.get(figure, {}) else None for figure in FIGURES}
        for name, paper in papers().items()
        for row in paper["rows"]
        if any(key in row.get(figure, {}) for figure in FIGURES)
    ]


def published_for(model: str, encoder: str, dataset: str, task: str) -> list[dict[str, Any]]:
    """`pair` is in the papers on BERT and on RoBERTa; any encoder that is no RoBERTa stands in for BERT."""
    rows = [row for row in published_on(dataset, task) if row["model"] == model]
    alike = [row for row in rows if ("roberta" in (row["encoder"] or "")) == ("roberta" in encoder.lower())]
    return [row | {"same_encoder": _is_same(row["encoder"], encoder)} for row in alike or rows]


def _is_same(theirs: str | None, ours: str) -> bool | None:
    """None where the paper does not say."""
    if theirs is None:
        return None
    return "glove" in ours.lower() if theirs == "glove" else ours.split("/")[-1] == theirs
