"""The key `grid` of a finished cell's `run.json`, by which it is skipped without starting the training script."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tmm_absa.files import file_digest
from tmm_absa.leaderboard.cells import Cell, listed

UNSTAMPED = ("threads", "overwrite_output_dir")
BASELINE_DEFAULTS = Path(__file__).parents[1] / "baselines" / "defaults.py"


def request_of(cell: Cell) -> list[Any]:
    """The cell's seed and flags, and the digests of the data files that they name."""
    flags = {str(name): value for name, value in cell.flags.items() if name not in UNSTAMPED}
    paths = (Path(str(one)).expanduser() for name in flags if name.endswith("_file") for one in listed(flags[name]))
    return [cell.seed, flags, [file_digest(path) for path in paths if path.is_file()]]


def stamped(state: dict[str, Any], request: list[Any], jobs: int) -> dict[str, Any]:
    stamp = {"digest": _seal(request, state), "defaults": file_digest(BASELINE_DEFAULTS)}
    return state | {"grid": state.get("grid", {}) | stamp | ({"jobs": jobs} if jobs else {})}


def is_current(cell: Cell, state: dict[str, Any]) -> bool:
    if "grid" not in state or state["grid"]["digest"] != _seal(request_of(cell), state):
        return False
    return state["grid"]["defaults"] == file_digest(BASELINE_DEFAULTS) or not changed_default(cell, state)


def changed_default(cell: Cell, state: dict[str, Any]) -> str | None:
    """A baseline's settings are mostly its defaults, which may have been tuned since it ran."""
    if not cell.flags.get("model"):
        return None
    from tmm_absa.baselines.defaults import DEFAULTS  # loads torch

    now = DEFAULTS.get(cell.flags["model"], {})
    before = state.get("defaults") or now | state["done"].get("train", {}).get("settings", {})  # 0.2.0 has no such key
    worked_out = {name for name, value in now.items() if value is None}
    for name in sorted((before.keys() | now.keys()) - cell.flags.keys() - worked_out):
        if before.get(name) != now.get(name):
            return f"it ran with --{name} {before.get(name, 'unset')}, and the default is now {now.get(name, 'unset')}"
    return None


def _seal(request: list[Any], state: dict[str, Any]) -> str:
    """Scoring the folder again by hand, on other data, breaks it."""
    return _digest(_digest(state["version"], *request), state["scored"])


def _digest(*content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()
