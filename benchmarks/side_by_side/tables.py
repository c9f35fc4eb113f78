"""Timed jobs as figures, and the figures as Markdown tables."""

from statistics import mean, median
from typing import Any

from .cases import Job
from .systems import labels_of

Row = dict[str, Any]

TITLES = {
    "atsa": "MAMS-ATSA",
    "command": "`tmm predict` on copies of MAMS-ATSA, start-up included",
    "command-running": "The same, less the time it takes on one text",
    "start": "From a new process to the first answer",
    "single": "One text at a time",
    "acsa": "MAMS-ACSA",
    "reviews": "Finding the aspects of whole reviews",
    "long": "Texts of about 512 tokens",
}
COLUMNS = {
    "texts": ("texts", "{:,}"),
    "aspects_per_second": ("aspects/s", "{:,.1f}"),
    "ms_per_text": ("ms a text", "{:,.2f}"),
    "accuracy": ("accuracy", "{:.2%}"),
    "share_of_limit": ("of the limit", "{:.0%}"),
    "passes": ("passes", "{}"),
    "spread": ("spread", "{:.0%}"),
}
RATIO_COLUMNS = {
    "against": ("against", "{}"),
    "ratio": ("ratio", "{:.2f}×"),
    "target": ("target", "{}×"),
    "points": ("accuracy, points", "{:+.2f}"),
}
# The case and system of ours, the system of the `atsa` case that it is set against, and the ratio aimed for.
CPU_RATIOS = [
    ("atsa", "base", "pairs-by-length", 2.5),
    ("command-running", "base", "pairs-by-length", 2.5),
    ("command", "base", "pairs-by-length", None),
    ("atsa", "base-int8", "pairs-int8", 2.5),
    ("atsa", "small-int8", "pairs-by-length", 40),
    ("atsa", "student-int8", "pairs-by-length", 40),
    ("command-running", "student-int8", "pairs-by-length", 40),
    ("atsa", "base-int8", "base", None),
    ("atsa", "small-int8", "small", None),
    ("atsa", "small-int8", "pyabsa", None),
    ("atsa", "small-int8", "setfit", None),
]
GPU_RATIOS = [("atsa", "base", "pairs", 3), ("atsa", "base", "pairs-by-length", None)]


def figures(jobs: list[Job], limits: dict[str, float]) -> list[Row]:
    starts = {job.name: median(job.seconds) for job in jobs if job.case == "start"}
    rows = [_row(job, job.case, job.seconds, limits) for job in jobs]
    for job in jobs:
        if job.case == "command" and min(job.seconds) > starts.get(job.name, float("inf")):
            rows.append(_row(job, "command-running", [taken - starts[job.name] for taken in job.seconds], limits))
    return rows


def _row(job: Job, case: str, seconds: list[float], limits: dict[str, float]) -> Row:
    typical, gold = median(seconds), labels_of(job.records)
    row: Row = {"case": case, "system": job.name, "precision": job.system.precision, "seconds": seconds}
    row |= {"texts": len(job.records), "ms_per_text": 1000 * typical / len(job.records), "passes": len(seconds)}
    if len(seconds) > 1:
        row["spread"] = (max(seconds) - min(seconds)) / typical
    if case != "start":
        row["aspects"], row["operations"] = len(job.labels), job.system.operations(job.records)
        row["aspects_per_second"] = len(job.labels) / typical
        row["share_of_limit"] = row["operations"] / typical / limits[job.system.precision]
    if job.system.trained and case not in ("start", "single", "reviews"):
        row["accuracy"] = mean(label == right for label, right in zip(job.labels, gold, strict=True))
    return row


def ratios(rows: list[Row], device: str) -> list[Row]:
    found = {(row["case"], row["system"]): row for row in rows}
    compared = []
    for case, system, against, target in CPU_RATIOS if device == "cpu" else GPU_RATIOS:
        if (ours := found.get((case, system))) and (theirs := found.get(("atsa", against))):
            row = {"system": f"{system} ({case})", "against": against, "target": target}
            row["ratio"] = ours["aspects_per_second"] / theirs["aspects_per_second"]
            if "accuracy" in ours and "accuracy" in theirs:
                row["points"] = 100 * (ours["accuracy"] - theirs["accuracy"])
            compared.append(row)
    return compared


def print_results(results: dict[str, Any]) -> None:
    print(f"{results['hardware']}; {results['versions']}; the {results['split']} split")
    print(
        "Matrix-multiply limit:",
        ", ".join(f"{rate / 1e9:,.0f} GOP/s in {name}" for name, rate in results["limits"].items()),
    )
    for case, title in TITLES.items():
        _print_table(title, [row for row in results["rows"] if row["case"] == case], COLUMNS)
    _print_table("Ratios, in aspects a second", results["ratios"], RATIO_COLUMNS)
    for name, reason in results["left_out"].items():
        print(f"\nLeft out, {name}: {reason}")


def _print_table(title: str, rows: list[Row], columns: dict[str, tuple[str, str]]) -> None:
    if not rows:
        return
    table = []
    for key, (heading, form) in {"system": ("system", "{}"), **columns}.items():
        cells = ["" if row.get(key) is None else form.format(row[key]) for row in rows]
        if any(cells):
            width = max(map(len, [heading, *cells]))
            align, rule = (str.ljust, "-") if key in ("system", "against") else (str.rjust, ":")
            table.append([align(cell, width) for cell in (heading, rule.rjust(width, "-"), *cells)])
    print(f"\n{title}\n")
    for line in zip(*table, strict=True):
        print(f"| {' | '.join(line)} |")
