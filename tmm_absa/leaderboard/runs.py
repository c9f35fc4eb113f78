"""Finds runs, as output folders or as copies of their `run.json`, without loading torch."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tmm_absa.messages import UserError, note
from tmm_absa.run_file import read_run_file

COPY = re.compile(r"(.*?)-?seed-\d+\.json")


@dataclass
class Run:
    path: Path
    state: dict[str, Any]

    @property
    def name(self) -> str:
        """NAME, for NAME/run.json, NAME/seed-1/run.json and NAME/seed-1.json."""
        folder = self.path.resolve().parent
        if copy := COPY.fullmatch(self.path.name):
            return "-".join(filter(None, [folder.name, copy[1]]))
        return folder.parent.name if re.fullmatch(r"seed-\d+", folder.name) else folder.name

    @property
    def facts(self) -> dict[str, Any]:
        return self.state["done"].get("train", {})

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the model but the seed, with what the defaults came to."""
        given = {name: value for name, value in self.state["settings"].items() if name not in ("seed", "data_seed")}
        settled = ("learning_rate", "texts_per_update", "updates", "parameters", "embeddings")
        training = [self.state["data"][split]["sha256"] for split in ("train", "validation")]
        source = {"training_data": training} if self.state["trains"] else {"weights": self.state.get("weights")}
        used = self.facts.get("settings", {}) | {name: self.facts[name] for name in settled if self.facts.get(name)}
        return used | given | source

    @property
    def hardware(self) -> str | None:
        jobs, precision = self.state.get("grid", {}).get("jobs", 1), self.facts.get("precision", "float32")
        details = ("" if precision == "float32" else f", {precision}") + (f", {jobs} runs at once" if jobs > 1 else "")
        return self.facts.get("hardware") and self.facts["hardware"] + details


def find_runs(paths: list[Path]) -> tuple[list[Run], int]:
    """The runs, and how many files were passed over as unreadable."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist: give run folders, a folder of them, or results/")
        found = [file for file in path.rglob("*.json") if file.name == "run.json" or COPY.fullmatch(file.name)]
        for file in [path] if path.is_file() else sorted(found):
            files.setdefault(file.resolve(), file)
    runs = []
    for file in files.values():
        try:
            runs.append(Run(file, read_run_file(file)))
        except UserError as error:
            note(f"Left out: {error}")
    return runs, len(files) - len(runs)
