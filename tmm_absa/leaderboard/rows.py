"""Runs as the leaderboard's rows: one for the seeds of the same settings on the same test data."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any, TypeVar

from tmm_absa.leaderboard.published import FIGURES, published_for
from tmm_absa.leaderboard.runs import Run

Row = dict[str, Any]
T = TypeVar("T")


def build_rows(runs: list[Run], split: str = "test") -> tuple[list[Row], Counter[str]]:
    """The rows, best first within each test set, and how many runs were left out for each cause."""
    left_out: Counter[str] = Counter()
    scored = []
    for run in runs:
        if "accuracy" in run.state["done"].get(split, {}):
            scored.append(run)
        elif run.state["done"].keys() & {"validation", "test"}:
            left_out[f"without {split} scores"] += 1
        else:
            left_out["unfinished"] += 1
    rows = []
    for group in grouped(scored, lambda run: json.dumps([run.settings, _test_set(run, split)], sort_keys=True)):
        by_seed = grouped(group, lambda run: (run.facts.get("seed"), run.state["settings"].get("data_seed")))
        for repeats in by_seed:
            distinct = grouped(repeats, lambda run: json.dumps([run.facts, run.state["done"][split]], sort_keys=True))
            left_out["repeating the settings and seed of another"] += len(distinct) - 1
        rows.append(_row([first for first, *_ in by_seed], sorted({run.name for run in group}), split))
    _add_final_scores(rows)
    rows.sort(key=lambda row: (row["dataset"], row["task"] != "atsa", row["task"], row["test_set"], -row["accuracy"]))
    return rows, +left_out


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _test_set(run: Run, split: str) -> str:
    scored = run.state["scored"][split]
    return f"{scored['sha256'][:16]}-{run.state['done'][split]['n_aspects']}" + "-conflict" * scored["keep_conflict"]


def _row(runs: list[Run], names: list[str], split: str) -> Row:
    first = runs[0]
    settings, scored = first.settings, first.state["scored"][split]
    model, task = settings.get("model") or "tmm", settings["task"]
    corpora = (corpus or "own data" for corpus in scored["corpora"])
    dataset = " + ".join(dict.fromkeys(corpus.removesuffix("-atsa").removesuffix("-acsa") for corpus in corpora))
    encoder = _without_folders(settings.get("embeddings") or settings.get("model_name_or_path") or "")
    row: Row = {"model": model, "task": task, "dataset": dataset, "split": split}
    for figure in FIGURES:
        values = [run.state["done"][split][figure] for run in runs]
        row |= {figure: mean(values), f"{figure}_std": stdev(values) if len(values) > 1 else None}
    comparable = split == "test" and first.state["trains"] and not scored["keep_conflict"]
    return row | {
        "name": _shared_name(names),
        "names": names,
        "seeds": len(runs),
        "encoder": encoder,
        "parameters": first.facts.get("parameters"),
        "training": [_training(group) for group in grouped(_timed(runs), lambda run: run.hardware)],
        "extra_data": _extra_data(first, split),
        "published": published_for(model, encoder, dataset, task) if comparable else [],
        "final_score": None,
        "aspects": first.state["done"][split]["n_aspects"],
        "test_set": _test_set(first, split),
        "settings": {name: _without_folders(value) for name, value in settings.items()},
        "runs": [str(run.path) for run in runs],
    }


def _shared_name(names: list[str]) -> str:
    """`out`, for seeds in `out-1` and `out-2`."""
    stems = {re.sub(r"[-_.]?(seed[-_]?)?\d+$", "", name) for name in names}
    return (len(names) > 1 and len(stems) == 1 and stems.pop()) or names[0]


def _without_folders(value: Any) -> Any:
    """The page is for publishing, and a local path is the user's own business."""
    if isinstance(value, list):
        return list(map(_without_folders, value))
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def _timed(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.facts.get("seconds") is not None]  # a resumed run has no time


def _training(runs: list[Run]) -> dict[str, Any]:
    seconds = median(run.facts["seconds"] for run in runs)
    texts = runs[0].state["data"]["train"]["texts"] * runs[0].facts["epochs"]
    return {"hardware": runs[0].hardware, "seconds": seconds, "texts_per_second": texts / seconds if seconds else None}


def _extra_data(run: Run, split: str) -> list[str]:
    """What the model learned from, besides the training split of the one corpus that scores it."""
    if not run.state["trains"]:
        return ["unknown, as it was trained elsewhere"]
    corpora, scored_on = run.state["data"]["train"]["corpora"], run.state["scored"][split]["corpora"]
    extra = [corpus or "own files" for corpus in corpora if [corpus] != scored_on]
    return extra + ["a teacher model"] * bool(run.state["settings"].get("teacher"))


def _add_final_scores(rows: list[Row]) -> None:
    """The shared task's: the mean of both tasks' macro-F1. Among several rows, names pair them up."""
    rows = [row for row in rows if row["task"] != "absa" and "own data" not in row["dataset"]]
    for system in grouped(rows, _system):
        for pair in [system] if len(system) == 2 else grouped(system, lambda row: row["name"].replace(row["task"], "")):
            if sorted(row["task"] for row in pair) == ["acsa", "atsa"]:
                score = mean(row["macro_f1"] for row in pair)
                for row, other in (pair, pair[::-1]):
                    row.update(final_score=score, final_score_with=other["name"])


def _system(row: Row) -> Hashable:
    return row["dataset"], row["model"], row["encoder"], bool(row["extra_data"]), row["test_set"].endswith("conflict")
