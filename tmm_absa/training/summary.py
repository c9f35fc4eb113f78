"""What a run prints when it ends."""

import csv
from itertools import islice
from textwrap import indent

from tmm_absa.evaluation.scoring import format_scores
from tmm_absa.training.folder import RunFolder

MISTAKES_SHOWN = 5
EXCERPT = 100  # characters


def summary(folder: RunFolder) -> str:
    done = folder.state["done"]
    parts = [
        f"{split.title()}\n{indent(format_scores(done[split]), '  ')}"
        for split in ("validation", "test")
        if done.get(split)
    ]
    if (path := folder.path / "validation_mistakes.csv").exists():
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = [
                f"  {row['term'] or row['category']}: labelled {row['gold']}, predicted {row['predicted']} "
                f"({float(row['score']):.0%}) in “{_excerpt(row['text'], int(row.get('start') or 0))}”"
                for row in islice(csv.DictReader(file), MISTAKES_SHOWN)
            ]
        parts += ["\n".join([f"Most confident validation mistakes (all are in {path.name})", *lines])] if lines else []
    places = []
    if facts := done.get("train"):
        places.append(f"Model: {folder.path} (update {facts['best_update']:,} of {facts['updates']:,})")
    if "test" in done:
        places.append(f"Predictions: {folder.path / 'predictions.jsonl'}")
    if pushed := done.get("push"):
        places.append(f"On the Hub: {pushed['url']} ({'private' if pushed['private'] else 'public'})")
    return "\n\n".join([*parts, "\n".join(places)]).rstrip()


def _excerpt(text: str, around: int) -> str:
    start = max(0, min(around - EXCERPT // 2, len(text) - EXCERPT))
    return "…" * (start > 0) + " ".join(text[start : start + EXCERPT].split()) + "…" * (start + EXCERPT < len(text))
