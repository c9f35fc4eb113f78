"""What every command that writes records or compares files shares."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tmm_absa.inference.records import Record

_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_lines(records: Iterable[Record]) -> bytes:
    """UTF-8 whatever the locale. Half an emoji, as cut-off tweets have, is written as a JSON escape."""
    return "".join(f"{_encode(record)}\n" for record in records).encode(errors="backslashreplace")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, content: Any) -> None:
    """Whole or not at all, whenever the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.partial")
    draft.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(path)
