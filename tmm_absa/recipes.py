"""Recipes and grids are YAML files of flags. Reading one needs no torch, so a finished grid is skipped at once."""

from pathlib import Path
from typing import Any

import yaml

from tmm_absa.messages import UserError


def read_recipe(path: Path, kind: str = "recipe") -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} is not a {kind}: it needs one `flag: value` a line")
    return content
