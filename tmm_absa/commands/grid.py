"""`tmm grid GRID.yaml --output_dir runs [flags for every run]`"""

import argparse
import signal
from fnmatch import fnmatchcase
from pathlib import Path

from tmm_absa.leaderboard.cells import parse_flags, read_grid
from tmm_absa.leaderboard.grid import Grid
from tmm_absa.messages import UserError, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Any other flag goes to every run, and wins over the grid's."
    parser.add_argument("grid", type=Path, help="a YAML file like those in recipes/grids/")
    parser.add_argument("--output_dir", type=Path, default="runs", help="a run goes to OUTPUT_DIR/NAME/seed-N")
    parser.add_argument("--seeds", type=int, nargs="+", help="in place of the grid's")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, which share the cores out")
    parser.add_argument(
        "--only", nargs="+", action="extend", metavar="PATTERN", help="whole names, with * for anything: '*-atsa-*'"
    )
    parser.add_argument("--results", type=Path, help="copy each finished run.json to RESULTS/NAME/seed-N.json")
    parser.add_argument("--overwrite_results", action="store_true", help="replace another run's copy there")
    parser.add_argument("--dry_run", action="store_true", help="list the runs, and start none")

    def parse_args(words: list[str]) -> argparse.Namespace:
        args, flags = parser.parse_known_args(list(map(_with_underscores, words)))
        args.flags = flags
        return args

    parser.parse_args = parse_args  # type: ignore[assignment, method-assign]


def _with_underscores(word: str) -> str:
    """The runs' flags take hyphens too, so `--dry-run` must not pass for one of theirs."""
    name, equals, value = word.partition("=")
    return f"--{name[2:].replace('-', '_')}{equals}{value}" if word.startswith("--") else word


def run(args: argparse.Namespace) -> None:
    if args.jobs < 1:
        raise UserError("--jobs must be above 0")
    cells = read_grid(args.grid, args.seeds, parse_flags(args.flags))
    for pattern in args.only or []:
        if not any(fnmatchcase(cell.name, pattern) for cell in cells):
            raise UserError(f"no run is named {pattern}: try '*{pattern.strip('*')}*', or list them with --dry_run")
    cells = [cell for cell in cells if any(fnmatchcase(cell.name, pattern) for pattern in args.only or ["*"])]
    grid = Grid(args.output_dir, args.results, args.overwrite_results)
    if args.dry_run:
        for cell in cells:
            print(f"{grid.status(cell):6}{cell}")
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a kill ends the runs too
    try:
        failures = grid.run(cells, args.jobs)
    finally:
        signal.signal(signal.SIGTERM, before)
    for name, cause in failures.items():
        note(f"{name}: {cause}")
    if failures:
        raise UserError(f"{len(failures):,} of {len(cells):,} runs failed; the same command tries them again")
