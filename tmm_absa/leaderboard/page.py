"""The rows as Markdown, whose tables are padded so that they read in a terminal too."""

import re
from collections import Counter
from statistics import mean
from typing import Any

from tmm_absa.leaderboard.cells import listed
from tmm_absa.leaderboard.published import papers, published_on
from tmm_absa.leaderboard.rows import Row, grouped

NLPCC = "NLPCC test set"
LEFT_ALIGNED = ("run", "model", "encoder or embeddings", "training", "notes", "data", "runs")


def format_page(rows: list[Row], left_out: Counter[str], plot: str = "") -> str:
    split = rows[0]["split"]
    parts = [
        "# Leaderboard",
        f"{split.capitalize()} scores in percent: the mean and standard deviation over seeds. "
        "Training time is the median, and compares only on the same hardware, unshared.",
        plot,
    ]
    for table in by_test_set(rows):
        parts += [f"## {as_text(title(table, rows))}", _table([_line(row, table) for row in table] + _not_run(table))]
    if finals := [_final_line(row) for row in _best_first(rows)]:
        parts += [f"## Final score, {split}", "The NLPCC 2020 task's measure: the mean of both tasks' macro-F1."]
        parts.append(_table(finals))
    if split == "test" and any(published_on(row["dataset"], row["task"]) for row in rows):
        parts += ["## Published figures", "\n".join(f"- {paper['source']}." for paper in papers().values())]
        parts.append(f"The {NLPCC}'s labels are not public, so a figure on it is a guide and not the same measurement.")
    return "\n\n".join(filter(None, [*parts, left_out_sentence(left_out)])) + "\n"


def left_out_sentence(left_out: Counter[str]) -> str:
    return f"Runs left out: {', '.join(f'{count:,} {why}' for why, count in left_out.items())}." if left_out else ""


def by_test_set(rows: list[Row]) -> list[list[Row]]:
    return grouped(rows, lambda row: (row["dataset"], row["task"], row["test_set"]))


def title(table: list[Row], rows: list[Row]) -> str:
    row = table[0]
    namesakes = sum((other["dataset"], other["task"]) == (row["dataset"], row["task"]) for other in rows)
    which = f" (set {row['test_set'][:6]})" if namesakes > len(table) else ""
    conflict = ", with conflict" if row["test_set"].endswith("conflict") else ""
    return f"{row['dataset']}, {row['task'].upper()}: {row['aspects']:,} {row['split']} aspects{conflict}{which}"


def as_text(text: str) -> str:
    """Names come from users' files and folders, and must not become markup or links."""
    return re.sub(r"[\\`*\[\]<>|&~$!#@]|(?<!\w)_|_(?![^\W_])|:(?=//)", r"\\\g<0>", " ".join(text.split()))


def _line(row: Row, table: list[Row]) -> dict[str, str]:
    speed = row.get("speed")
    return {
        "run": row["name"],
        "model": row["model"],
        "encoder or embeddings": row["encoder"].split("/")[-1],
        "accuracy": _percent(row["accuracy"], row["accuracy_std"]),
        "macro-F1": _percent(row["macro_f1"], row["macro_f1_std"]),
        **_published_cells(row["published"]),
        "seeds": str(row["seeds"]),
        "parameters": f"{row['parameters'] / 1e6:,.1f}M" if row["parameters"] else "",
        "training": "; ".join(f"{_duration(one['seconds'])} on {one['hardware']}" for one in row["training"]),
        "aspects a second": f"{speed['aspects_per_second']:,.0f} on {speed['hardware']}" if speed else "",
        "notes": "; ".join(_marks(row) + _what_sets_apart(row, table)),
    }


def _published_cells(figures: list[dict[str, Any]]) -> dict[str, str]:
    cells = {}
    for name, paper in papers().items():
        keys = ["accuracy"] if paper["same_test_set"] else ["accuracy", "macro_f1"]
        heading = f"{paper['short']}: " + ("accuracy" if paper["same_test_set"] else f"accuracy / F1, {NLPCC}")
        theirs = [figure for figure in figures if figure["paper"] == name]
        cells[heading] = " / ".join(_percent(figure[key]) for figure in theirs for key in keys)
    return cells


def _not_run(table: list[Row]) -> list[dict[str, str]]:
    """The papers' rows that no run stands beside."""
    shown = {(figure["paper"], figure["name"]) for row in table for figure in row["published"]}
    theirs = published_on(table[0]["dataset"], table[0]["task"]) if shown else []
    missing = [figure for figure in theirs if (figure["paper"], figure["name"]) not in shown]
    return [
        {"run": "not run", "model": same[0]["model"], **_published_cells(same)}
        | {"encoder or embeddings": same[0]["encoder"] or ""}
        for same in grouped(missing, lambda figure: (figure["model"], figure["model"] == "pair" and figure["encoder"]))
    ]


def _marks(row: Row) -> list[str]:
    others = dict.fromkeys(figure["encoder"] for figure in row["published"] if figure["same_encoder"] is False)
    marks = [f"not the paper's {'embeddings' if name == 'glove' else 'encoder'} ({name})" for name in others]
    return marks + ([f"extra data: {', '.join(row['extra_data'])}"] if row["extra_data"] else [])


def _what_sets_apart(row: Row, table: list[Row]) -> list[str]:
    """The settings in which it differs from other rows of the same model and encoder."""
    alike = [other["settings"] for other in table if all(other[key] == row[key] for key in ("model", "encoder"))]
    names = {name for settings in alike for name in settings if settings[name] != row["settings"].get(name)}
    names |= {name for name in row["settings"] if any(name not in settings for settings in alike)}
    flags = sorted(names - {"training_data", "weights", "updates", "parameters", "texts_per_update"})
    if not flags:
        return [f"differs in {name.replace('_', ' ')}" for name in sorted(names)]
    own = {name: listed(row["settings"][name]) for name in flags if name in row["settings"]}
    return [f"{name} {', '.join(map(str, values))}" for name, values in own.items()]


def _best_first(rows: list[Row]) -> list[Row]:
    terms = [row for row in rows if row["final_score"] is not None and row["task"] == "atsa"]
    return sorted(terms, key=lambda row: (row["dataset"], -row["final_score"]))


def _final_line(row: Row) -> dict[str, str]:
    categories = {one["name"]: one["macro_f1"] for one in published_on(row["dataset"], "acsa") if one["macro_f1"]}
    theirs = [
        mean([figure["macro_f1"], categories[figure["name"]]])
        for figure in row["published"]
        if figure["macro_f1"] and figure["name"] in categories
    ]
    return {
        "data": row["dataset"],
        "runs": f"{row['name']}, {row['final_score_with']}",
        "final score": _percent(row["final_score"]),
        f"from Wu et al., {NLPCC}": "".join(map(_percent, theirs)),
        "notes": "; ".join(_marks(row)),
    }


def _percent(value: float | None, deviation: float | None = None) -> str:
    if value is None:
        return "-"
    return f"{100 * value + 1e-9:.2f}" + ("" if deviation is None else f" ± {100 * deviation:.2f}")  # halves go up


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def _table(lines: list[dict[str, str]]) -> str:
    """A column with nothing in it is left out."""
    columns = []
    for heading in lines[0]:
        cells = [as_text(line.get(heading, "")) for line in lines]
        if any(cells):
            width, is_left = max(map(len, [heading, *cells])), heading in LEFT_ALIGNED
            rule = "-" * (width - 1) + ("-" if is_left else ":")
            columns.append([cell.ljust(width) if is_left else cell.rjust(width) for cell in [heading, rule, *cells]])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True))
