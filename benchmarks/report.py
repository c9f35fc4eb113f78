"""Time, memory and page size of `tmm report` on made-up predictions. The targets: under a minute, and under 10 MB.

python benchmarks/report.py [--reviews 300000] [--shops 5000]
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path

CATEGORIES = ["product", "service", "price", "place", "selection", "delivery", "usability", "overall"]
LABELS = ["positive", "positive", "positive", "negative", "neutral"]
TERMS = 50_000
SENTENCES = 7  # with a term in each, and a category in every other one


def _long_tail(count: int) -> list[float]:
    return list(accumulate(1 / (rank + 5) for rank in range(count)))


def write_predictions(path: Path, reviews: int, shops: int) -> None:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(3, 9))) for _ in range(TERMS)]
    clauses = [" ".join(rng.choices(words, k=8)) for _ in range(5000)]
    term_weights, shop_weights = _long_tail(TERMS), _long_tail(shops)
    with path.open("w", encoding="utf-8") as file:
        for number in range(reviews):
            text = ""
            aspects: list[dict[str, object]] = []
            categories = rng.sample(CATEGORIES, SENTENCES)
            for place, term in enumerate(rng.choices(words, cum_weights=term_weights, k=SENTENCES)):
                sentence = len(text)
                text += f"The {rng.choice(clauses)} {term}"
                verdict = {"label": rng.choice(LABELS), "score": round(rng.uniform(0.5, 1), 4)}
                aspects.append({"term": term, "start": len(text) - len(term), "end": len(text)} | verdict)
                text += f" {rng.choice(clauses)}. "
                if place % 2 == 0:
                    aspects.append({"category": categories[place], "evidence": [sentence, len(text) - 1]} | verdict)
            record = {
                "id": str(number),
                "text": text,
                "aspects": aspects,
                "annotated": {"terms": True, "categories": CATEGORIES},
                "shop": f"Shop {rng.choices(range(shops), cum_weights=shop_weights)[0]}",
                "posted": f"{datetime(2022, 1, 1) + timedelta(minutes=rng.randrange(1_570_000)):%d/%m/%Y %H:%M}",
            }
            file.write(json.dumps(record) + "\n")


def measure(predictions: Path, flags: list[str]) -> str:
    page = predictions.with_name("report.html")
    command = ["report", str(predictions), "--output", str(page), "--csv", str(page.with_suffix(".csv")), *flags]
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", "from tmm_absa.cli import main; main()", *command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("tmm report failed")
    seconds, peak = time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{seconds:.1f} s, {peak / 1e9:.2f} GB of memory, a page of {page.stat().st_size / 1e6:.1f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=300_000)
    parser.add_argument("--shops", type=int, default=5000)
    args = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        predictions = Path(folder) / "predictions.jsonl"
        write_predictions(predictions, args.reviews, args.shops)
        print(f"{args.reviews:,} reviews of {args.shops:,} shops, {predictions.stat().st_size / 1e6:.0f} MB")
        for flags in ([], ["--by", "shop", "--date", "posted"]):
            print(f"tmm report {' '.join(flags)}: {measure(predictions, flags)}", flush=True)


if __name__ == "__main__":
    main()
