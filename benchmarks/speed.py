"""Prediction from raw text to labels: TMM and the alternatives side by side, with accuracy. See docs/speed.md."""

import argparse
import json
import os
import subprocess
import time
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from side_by_side.cases import CASES, Job, make_job
from side_by_side.limits import measure_limits
from side_by_side.models import Models
from side_by_side.systems import ALTERNATIVES, DEVICE, System, load_system
from side_by_side.tables import figures, print_results, ratios

from tmm_absa.messages import UserError, note, plain_errors
from tmm_absa.training.hardware import hardware_name

SYSTEMS = list(dict.fromkeys(name for names in CASES.values() for name in names))
HEADLINE = ("pairs-by-length", "pairs-int8", "base", "base-int8", "student-int8")  # these take every turn
SHORTEST_TURN = 2  # seconds; a quicker job is run again within its turn


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    trained = parser.add_argument_group("trained models' folders (without one: an untrained head, and no accuracy)")
    trained.add_argument("--pair", help="a sequence classifier of (text, aspect) pairs")
    trained.add_argument("--base", help="an atsa model on the pair classifier's backbone")
    trained.add_argument("--small", help="an atsa model on a small backbone")
    trained.add_argument("--student", help="an atsa model on the lowest four layers of the small backbone")
    trained.add_argument("--acsa", help="an acsa model on the small backbone")
    trained.add_argument("--absa", help="an absa model")
    for name in ALTERNATIVES:
        trained.add_argument(f"--{name}", help=f"from alternatives/with_{name}.py; without it, {name} is not timed")
    parser.add_argument("--environments", type=Path, default="../environments", help="holds pyabsa/ and setfit/")
    parser.add_argument("--backbone", default="FacebookAI/roberta-base", help="in place of --pair and --base")
    parser.add_argument("--small_backbone", default="sentence-transformers/all-MiniLM-L6-v2", help="of the others")
    parser.add_argument("--random_weights", action="store_true", help="download only configs and tokenizers")
    on_gpu = DEVICE == "cuda"
    systems, cases = (["pairs", "pairs-by-length", "base"], ["atsa", "single"]) if on_gpu else (SYSTEMS, list(CASES))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=systems)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=cases)
    parser.add_argument("--split", choices=("train", "validation", "test"), default="test")
    parser.add_argument("--texts", type=int, help="only this many texts of each case")
    parser.add_argument("--reviews", default=Path(__file__).parents[1] / "data/sample/reviews.csv", help="raw texts")
    parser.add_argument("--batch_size", type=int, default=32, help="of the pair classifier")
    parser.add_argument("--int8_batch_size", type=int, default=8, help="of the pair classifier in int8")
    parser.add_argument("--repeats", type=int, default=2, help="rounds, in each of which every job takes a turn")
    parser.add_argument("--seconds", type=float, default=20, help="a lesser job takes no more turns after this long")
    parser.add_argument("--exports", type=Path, help="keep the int8 models in this folder, and use those already there")
    parser.add_argument("--json", type=Path, help="also write the figures, and every pass's time, to this file")
    return parser.parse_args()


def chosen_jobs(args: argparse.Namespace, models: Models, left_out: dict[str, str]) -> list[Job]:
    wanted = [(case, name) for case in CASES if case in args.cases for name in CASES[case] if name in args.systems]
    wanted += [("start", name) for case, name in wanted if case == "command" and "start" not in args.cases]
    systems: dict[str, System] = {}
    for name in dict.fromkeys(name for _, name in wanted):
        if name in ALTERNATIVES and not models.is_trained(name):
            left_out[name] = f"no --{name} was given"
            continue
        note(f"Loading {name}.")
        try:
            systems[name] = load_system(name, models)
        except (ImportError, FileNotFoundError, subprocess.CalledProcessError) as error:
            left_out[name] = str(error)
    if not systems:
        raise UserError(f"Nothing to time: the cases have these systems: {CASES}; left out: {left_out}")
    return [make_job(case, name, systems[name], models) for case, name in wanted if name in systems]


def take_turn(job: Job) -> None:
    turn_ends = time.perf_counter() + SHORTEST_TURN
    while (started := time.perf_counter()) < turn_ends:
        job.labels = job.run()
        job.seconds.append(time.perf_counter() - started)
    note(f"{job.case}, {job.name}: {job.seconds[-1]:.2f} s")


def race(jobs: list[Job], args: argparse.Namespace) -> dict[str, float]:
    """Times the jobs in turns, so that a drift in the machine's speed falls on all. Returns the machine's limits."""
    for job in jobs:  # a GPU chooses its kernels the first time that it sees each shape
        job.system.predict(job.records if DEVICE == "cuda" else job.records[: 1 if job.case == "long" else 4])
    limits = []
    for number in range(args.repeats):
        limits.append(measure_limits({job.system.precision for job in jobs}))
        for job in reversed(jobs) if number % 2 else jobs:
            if (job.case == "atsa" and job.name in HEADLINE) or sum(job.seconds) < args.seconds:
                take_turn(job)
    return {precision: max(measured[precision] for measured in limits) for precision in limits[0]}


def main() -> None:
    args = parse_arguments()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    os.environ["OMP_NUM_THREADS"] = str(torch.get_num_threads())  # for every process that this one starts
    left_out: dict[str, str] = {}
    with TemporaryDirectory() as scratch:
        jobs = chosen_jobs(args, Models(args, Path(scratch)), left_out)
        limits = race(jobs, args)
        rows = figures(jobs, limits)
    libraries = ["torch", "transformers", *(["onnxruntime"] if "int8" in limits else [])]
    results = {
        "hardware": hardware_name(torch.device(DEVICE)),
        "versions": ", ".join(f"{name} {version(name)}" for name in libraries),
        "split": args.split,
        "limits": limits,
        "rows": rows,
        "ratios": ratios(rows, DEVICE),
        "left_out": left_out,
    }
    print_results(results)
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    with plain_errors():
        main()
