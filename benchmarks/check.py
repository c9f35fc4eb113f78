"""Time and peak memory of `tmm check` on CSV files of a million rows, and how quickly the light commands start."""

import argparse
import csv
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

TMM = str(Path(sys.executable).with_name("tmm"))
TERMS = ["salmon", "waiter", "wine list", "patio", "bill", "dessert", "music", "host"]
OPINIONS = {"positive": "was really lovely", "neutral": "was much as expected", "negative": "let us down badly"}


def aspect_rows(count: int) -> Iterator[list[object]]:
    """Distinct texts of one to three aspects each, with a row for each aspect."""
    choose = random.Random(0)
    for visit in range(count):
        aspects = [(term, choose.choice(list(OPINIONS))) for term in choose.sample(TERMS, choose.randint(1, 3))]
        text = f"On visit {visit}, " + " and ".join(f"the {term} {OPINIONS[label]}" for term, label in aspects) + "."
        for term, label in aspects:
            yield [visit, text, term, label, text.index(term), text.index(term) + len(term)]


def tables(count: int) -> Iterator[tuple[str, list[str], Iterator[list[object]]]]:
    header = ["id", "text", "term", "label", "start", "end"]
    yield "a row for each aspect", header, aspect_rows(count)
    yield "the same without offsets", header[:4], (row[:4] for row in aspect_rows(count))
    reviews: Iterator[list[object]] = ([n % 5 + 1, f"{n}. {row[1]} " * 5] for n, row in enumerate(aspect_rows(count)))
    yield "text only", ["rating", "review"], reviews
    labels = [*OPINIONS, "", "", ""]
    by_category: Iterator[list[object]] = (
        [f"{n}. {row[1]}", *(labels[n // step % 6] for step in (1, 6, 36, 216))]
        for n, row in enumerate(aspect_rows(count))
    )
    yield "a column for each category", ["review", "food", "staff", "price", "place"], by_category


def measure(*arguments: str) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([TMM, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tmm {' '.join(arguments)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (
        f"{time.perf_counter() - started:6.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s of CPU) {megabytes:5.0f} MB"
    )


def write(path: Path, header: list[str], rows: Iterator[list[object]], count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(row for _, row in zip(range(count), rows, strict=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    count = parser.parse_args().rows
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reviews.csv")
        write(path, *next(tables(10))[1:], 10)
        for arguments in (["--help"], ["convert", str(path)], ["check", str(path)]):
            print(f"{f'start of tmm {arguments[0]}':<52}{measure(*arguments)}")
        for name, header, rows in tables(count):
            write(path, header, rows, count)
            print(f"{f'check, {count:,} rows, {name}':<52}{measure('check', str(path))}", flush=True)


if __name__ == "__main__":
    main()
