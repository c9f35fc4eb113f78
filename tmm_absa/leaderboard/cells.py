"""A grid file as a list of cells: one run's name, seed and flags."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from tmm_absa.messages import UserError
from tmm_absa.recipes import read_recipe

Flags = dict[str, Any]
SET_BY_GRID = {"seed": "give `seeds`, or --seeds", "output_dir": "each run goes to OUTPUT_DIR/NAME/seed-N"}


@dataclass
class Cell:
    name: str
    seed: int
    flags: Flags

    def __str__(self) -> str:
        return f"{self.name}/seed-{self.seed}"


def read_grid(path: Path, seeds: list[int] | None = None, overrides: Flags | None = None) -> list[Cell]:
    """Every run's first seed comes before any second one, so that a grid that is cut short fills the table."""
    grid = read_recipe(path, "grid")
    if not isinstance(grid.get("runs"), list) or grid.keys() - {"runs", "seeds"}:
        raise UserError(f"{path} is not a grid: it holds a list `runs`, and perhaps `seeds`, and nothing else")
    _check_flags(overrides or {}, "on the command line")
    turns = []
    for number, entry in enumerate(grid["runs"], 1):
        where = f"{path}, entry {number} of `runs`"
        if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
            raise UserError(f'{where} needs a `name`; put one that has braces in quotes, as in "{{task}}-{{model}}"')
        own_seeds = listed(entry.pop("seeds", grid.get("seeds", 1)))
        if not own_seeds or any(type(seed) is not int for seed in own_seeds):
            raise UserError(f"{where}: `seeds` is a list of whole numbers, as in [1, 2, 3]")
        for name, flags in _crossed(entry, path.parent, where):
            for turn, seed in enumerate(dict.fromkeys(seeds or own_seeds)):
                turns.append((turn, Cell(name, seed, flags | (overrides or {}))))
    cells = [cell for _, cell in sorted(turns, key=lambda pair: pair[0])]
    for cell, count in Counter(map(str, cells)).items():
        if count > 1:
            raise UserError(f"{path} has {count} runs named {cell}: put each flag of `each` in the name, in braces")
    return cells


def parse_flags(words: list[str]) -> Flags:
    """`--do_train --max_steps 2` as a recipe would hold it."""
    flags: Flags = {}
    values = None
    for word in words:
        if word.startswith("--"):
            name, *values = word[2:].split("=", 1)
            flags[name] = values
        elif values is None:
            raise UserError(f"{word} belongs to no flag: give one grid file, then flags")
        else:
            values.append(word)
    return {name: values[0] if len(values) == 1 else values for name, values in flags.items()}


def _crossed(entry: Flags, folder: Path, where: str) -> Iterator[tuple[str, Flags]]:
    name, recipe, each = entry.pop("name"), entry.pop("recipe", None), entry.pop("each", {})
    if not isinstance(each, dict) or [] in each.values():
        raise UserError(f"{where}: `each` gives flags a list of values, as in `task: [atsa, acsa]`")
    for values in product(*map(listed, each.values())):
        flags = entry | dict(zip(each, values, strict=True))
        if recipe:
            base = read_recipe(folder / _filled(str(recipe), flags, where))
            flags = {key: value for key, value in base.items() if key not in SET_BY_GRID} | flags
        _check_flags(flags, f"in {where}")
        if not re.fullmatch(r"\w[\w.+=-]*", filled := _filled(name, flags, where)):
            raise UserError(f"{where}: the name {filled!r} is a folder's, so it takes only letters, digits and . + = -")
        yield filled, flags


def _filled(template: str, flags: Flags, where: str) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in flags:
            raise UserError(f"{where}: {match[0]} is not one of its flags ({', '.join(map(str, flags))})")
        return "+".join(Path(str(one)).name for one in listed(flags[match[1]]))

    return re.sub(r"\{(\w+)\}", value, template)


def _check_flags(flags: Flags, where: str) -> None:
    for name in sorted(flags.keys() & SET_BY_GRID.keys()):
        raise UserError(f"`{name}` cannot be set {where}: {SET_BY_GRID[name]}")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
