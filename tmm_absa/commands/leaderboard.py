"""`tmm leaderboard DIR...`"""

import argparse
import json
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from tmm_absa.leaderboard.page import as_text, format_page, left_out_sentence
from tmm_absa.leaderboard.plot import draw_plot
from tmm_absa.leaderboard.rows import Row, build_rows
from tmm_absa.leaderboard.runs import find_runs
from tmm_absa.leaderboard.speeds import read_speeds, speed_of, time_runs
from tmm_absa.messages import UserError, note

MARK = "<!-- Written by `tmm leaderboard`. -->\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="runs, folders of them, or results/")
    parser.add_argument("--split", choices=["test", "validation"], default="test", help="tune on validation")
    parser.add_argument("--json", action="store_true", help="print a list of rows, with scores as fractions")
    parser.add_argument("--output", type=Path, metavar="PAGE.md", help="write the page, and its plot as PAGE.svg")
    parser.add_argument("--speeds", type=Path, metavar="FILE", help="prediction speeds (default: DIR/speeds.json)")
    parser.add_argument("--time", action="store_true", help="first time each run's model here, into the speeds file")
    parser.add_argument("--device", choices=["cpu", "cuda", "mps"], help="for --time (default: a GPU, if any)")


def run(args: argparse.Namespace) -> None:
    if args.output:
        _check_output(args.output)
    runs, unreadable = find_runs(args.folders)
    if not runs:
        raise UserError(f"there is no readable run.json or seed-N.json in {', '.join(map(str, args.folders))}")
    files = [args.speeds] if args.speeds else [_folder(path) / "speeds.json" for path in args.folders]
    if args.time:
        time_runs(runs, files[0], args.device)
    files = [file for file in reversed(files) if file.exists() or (args.speeds and not args.time)]
    speeds = {name: speed for file in files for name, speed in read_speeds(file).items()}

    rows, left_out = build_rows(runs, args.split)
    left_out += Counter(unreadable=unreadable)
    for row in rows:
        row["speed"] = speed_of(row, speeds)
    if not rows:
        if args.time and not (args.output or args.json):
            return
        mend = " For validation scores, add --split validation." * ("without test scores" in left_out)
        raise UserError(f"no run has {args.split} scores. {left_out_sentence(left_out)}{mend}")
    if args.output:
        _write_page(args.output, rows, left_out)
    if args.json:
        print(json.dumps(rows, indent=2))
    if not (args.json or args.output):
        print(format_page(rows, left_out), end="")
    elif left_out:
        note(left_out_sentence(left_out))


def _folder(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _check_output(page: Path) -> None:
    if page.suffix.lower() != ".md":
        raise UserError(f"--output is a Markdown page, as in {page.stem}.md")
    for file in page, page.with_suffix(".svg"):
        if file.exists() and not file.read_bytes().startswith(MARK.strip().encode()):
            raise UserError(f"{file} was not written by this command: choose another --output, or delete it")


def _write_page(page: Path, rows: list[Row], left_out: Counter[str]) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    figure, picture = "", page.with_suffix(".svg")
    if plot := draw_plot(rows):
        picture.write_text(MARK + plot[0], encoding="utf-8")
        figure = f"![Accuracy against speed]({quote(picture.name)})\n\n{as_text(plot[1])}"
    page.write_text(MARK + format_page(rows, left_out, figure), encoding="utf-8")
    note(f"Wrote {page} and {picture}" if plot else f"Wrote {page}, without a plot: no run has a speed")
