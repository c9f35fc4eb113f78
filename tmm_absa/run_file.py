"""`run.json`, in which a run keeps its settings, the digests of its data, and what it has finished."""

import json
from pathlib import Path
from typing import Any

from tmm_absa.messages import UserError

FORMAT = 1


def read_run_file(path: Path, mend: str = "use another folder") -> dict[str, Any]:
    try:
        state = json.loads(path.read_bytes())
        readable = state["format"] <= FORMAT and {"trains", "settings", "data", "scored", "done"} <= state.keys()
    except (ValueError, KeyError, TypeError):
        readable = False
    if not readable:
        raise UserError(f"{path} is not a run that this release can read: upgrade the package, or {mend}")
    return state
