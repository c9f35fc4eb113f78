"""What every command that writes records or compares files shares."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from tmm_absa.inference.records import Record

_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_lines(records: Iterable[Record]) -> bytes:
    """UTF-8 whatever the locale. Half an emoji, as cut-off tweets have, is written as a JSON escape."""
    return "".join(f"{_encode(record)}\n" for record in records).encode(errors="backslashreplace")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
