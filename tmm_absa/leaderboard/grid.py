"""Runs a grid's cells as subprocesses. Whether to resume, do nothing or refuse is the training script's to say."""

import os
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tmm_absa.cores import usable_cores
from tmm_absa.files import write_json
from tmm_absa.leaderboard.answers import SUFFIX, copy_answers
from tmm_absa.leaderboard.cells import Cell
from tmm_absa.leaderboard.stamps import changed_default, is_current, request_of, stamped
from tmm_absa.messages import UserError, note
from tmm_absa.run_file import read_run_file

ATTEMPT = "=== tmm grid starts this run ==="


@dataclass
class Grid:
    output_dir: Path
    results: Path | None = None
    overwrite_results: bool = False

    def status(self, cell: Cell) -> str:
        """`done`, `new`, or `begun`, which includes a finished run of other flags."""
        state = _state(self._run_file(cell))
        # The copy stands in for a run that was made on another machine.
        known = state or (_state(self._copy(cell)) if self.results else {})
        if is_current(cell, known):
            return "done"
        return "begun" if state else "new"

    def run(self, cells: list[Cell], jobs: int = 1) -> dict[str, str]:
        """The cause of each failure, by cell."""
        repositories = Counter(cell.flags["hub_model_id"] for cell in cells if "hub_model_id" in cell.flags)
        if shared := [name for name, count in repositories.items() if count > 1]:
            raise UserError(f"several runs would be pushed to {shared[0]}: leave --hub_model_id out, or choose one run")
        requests = {str(cell): request_of(cell) for cell in cells}  # before a file can change under a long grid
        waiting = [cell for cell in cells if self.status(cell) != "done"]
        trained = {str(cell) for cell in waiting if "train" in _state(self._run_file(cell)).get("done", {})}
        note(f"{len(cells) - len(waiting):,} of {len(cells):,} runs are already done")
        jobs, failures = min(jobs, len(waiting)), {}
        for cell in cells:
            if cell not in waiting and (cause := self._copy_result(cell)):
                failures[str(cell)] = cause
        for count, (cell, code) in enumerate(self._run_all(waiting, jobs), 1):
            trained_now = str(cell) not in trained or "overwrite_output_dir" in cell.flags
            cause = self._cause(cell, code) if code else self._finish(cell, requests[str(cell)], jobs * trained_now)
            note(f"[{count}/{len(waiting)}] {cell}: {'FAILED' if cause else 'done'}")
            if cause:
                failures[str(cell)] = cause
        return failures

    def _run_all(self, cells: list[Cell], jobs: int) -> Iterator[tuple[Cell, int]]:
        waiting = deque(cells)
        running: dict[subprocess.Popen[bytes], Cell] = {}
        try:
            while waiting or running:
                while waiting and len(running) < jobs:
                    cell = waiting.popleft()
                    running[self._start(cell, jobs)] = cell
                time.sleep(0.05)
                for process in [process for process in running if process.poll() is not None]:
                    yield running.pop(process), process.returncode
        finally:
            for process in running:
                process.terminate()
            for process in running:
                process.wait()

    def _start(self, cell: Cell, jobs: int) -> subprocess.Popen[bytes]:
        folder = self.output_dir / str(cell)
        folder.parent.mkdir(parents=True, exist_ok=True)
        flags, environment = cell.flags | {"seed": cell.seed}, dict(os.environ)
        if jobs > 1:
            threads = flags.setdefault("threads", max(1, usable_cores() // jobs))
            environment.update(OMP_NUM_THREADS=str(threads), RAYON_NUM_THREADS=str(threads))
        if "push_to_hub" in flags:
            flags.setdefault("hub_model_id", f"{cell.name}-seed-{cell.seed}")
        if token := flags.pop("hub_token", None):  # not into a file
            environment["HF_TOKEN"] = str(token)
        recipe = folder.with_suffix(".yaml")
        recipe.write_text(yaml.safe_dump(flags, sort_keys=False), encoding="utf-8")
        script = "baseline" if flags.get("model") else "train"
        command = [sys.executable, "-m", "tmm_absa", script, str(recipe), "--output_dir", str(folder)]
        with folder.with_suffix(".log").open("a") as log:
            print(ATTEMPT, file=log, flush=True)
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment)

    def _cause(self, cell: Cell, code: int) -> str:
        log = (self.output_dir / str(cell)).with_suffix(".log")
        lines = log.read_text(encoding="utf-8", errors="replace").rpartition(ATTEMPT)[2].strip().splitlines()
        errors = [line for line in lines if line.startswith("error: ")] or lines
        return f"{errors[-1] if errors and code > 0 else f'exit status {code}'}\n  log: {log}"

    def _finish(self, cell: Cell, request: list[Any], jobs: int) -> str | None:
        """`jobs` is 0 if the model was trained earlier."""
        state = read_run_file(self._run_file(cell))
        if not jobs and (change := changed_default(cell, state)):
            return f"{change}: replace that run with --overwrite_output_dir"
        write_json(self._run_file(cell), stamped(state, request, jobs))
        return self._copy_result(cell)

    def _copy_result(self, cell: Cell) -> str | None:
        """What kept it from being copied, if anything."""
        if not self.results or not (state := _state(self._run_file(cell))):
            return None
        copy = self._copy(cell)
        if copy.exists() and not self.overwrite_results and not _continues(state, _state(copy)):
            return f"it is finished, but {copy} holds another run's scores: replace them with --overwrite_results"
        answers = copy.with_suffix(SUFFIX)
        if _state(copy) != state:
            answers.unlink(missing_ok=True)
            write_json(copy, state)
        copy_answers(self._run_file(cell).with_name("predictions.jsonl"), answers)
        return None

    def _run_file(self, cell: Cell) -> Path:
        return self.output_dir / str(cell) / "run.json"

    def _copy(self, cell: Cell) -> Path:
        return Path(self.results or "", f"{cell}.json")


def _state(path: Path) -> dict[str, Any]:
    try:
        return read_run_file(path)
    except (FileNotFoundError, UserError):
        return {}


def _continues(state: dict[str, Any], earlier: dict[str, Any]) -> bool:
    same_settings = earlier.get("settings") == state["settings"]
    return same_settings and all(state["done"].get(stage) == facts for stage, facts in earlier["done"].items())
