"""The `tmm` command. It imports only the subcommand that was asked for, so that the light ones start at once."""

import argparse
import atexit
import gc
import sys
from importlib import import_module

from tmm_absa import __version__
from tmm_absa.messages import plain_errors

COMMANDS = {
    "train": "train, evaluate and push a model, with the flags of run_tmm.py",
    "baseline": "train one of the papers' other models, with the flags of run_baseline.py",
    "convert": "print any supported file as records",
    "check": "show statistics and problems before a long run",
    "predict": "label the given aspects, or find them",
    "score": "score predictions against a gold file",
    "report": "turn predictions into one page for an analyst",
    "explain": "show which words each aspect attends to",
    "export": "make the fast int8 CPU model",
    "grid": "run recipes over seeds, skipping what is done",
    "leaderboard": "tabulate runs beside the published figures",
    "compare": "tell whether two runs differ by more than noise",
}
SCRIPTS = {"train": "run_tmm", "baseline": "run_baseline"}


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="tmm", description="Aspect-based sentiment analysis.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=job, description=job, allow_abbrev=False)
        for name, job in COMMANDS.items()
    }
    if not argv or argv[0] not in commands:
        parser.parse_args(argv[:1] or ["--help"])
    name, *flags = argv
    _collect_garbage_seldom()
    with plain_errors():
        if name in SCRIPTS:
            import_module(SCRIPTS[name]).main(flags)
        else:
            command = import_module(f"tmm_absa.commands.{name}")
            command.add_arguments(commands[name])
            command.run(commands[name].parse_args(flags))


def _collect_garbage_seldom() -> None:
    """Searching torch's objects for cycles, as they are imported and again at exit, is a fifth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
