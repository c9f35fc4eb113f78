"""Predicted records as JSON Lines, as Parquet, or as a CSV view for spreadsheets."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tmm_absa.inference.records import Aspect, Record
from tmm_absa.spreadsheet import as_text

ASPECT_TYPES = {
    "term": pa.string(),
    "start": pa.int64(),
    "end": pa.int64(),
    "category": pa.string(),
    "label": pa.string(),
    "score": pa.float64(),
    "found": pa.bool_(),
    "evidence": pa.list_(pa.int64()),
}
ANNOTATED_TYPE = pa.struct({"terms": pa.bool_(), "categories": pa.list_(pa.string())})
BLOCK_BYTES = 1 << 20
# Neither CSV nor Parquet can hold one, so it becomes the replacement character, at the same offset.
_HALF_EMOJI = re.compile(rb"(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}")


def write_csv(source: Path, target: Path) -> None:
    """One row for each aspect of the JSON Lines in `source`, and one for each text that has none."""
    keys = dict.fromkeys(key for block in _blocks(source) for record in block for key in record)
    columns = [key for key in {"id": None, "text": None} | keys if key not in ("aspects", "annotated")]
    taken = {column.casefold() for column in columns}
    aspect_columns = list(ASPECT_TYPES)
    while taken.intersection(aspect_columns):  # the input has its own `category` or `score`, say
        aspect_columns = [f"aspect_{column}" for column in aspect_columns]
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    with target.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, columns + aspect_columns))
        for block in _blocks(source):
            for record in block:
                cells = [_cell(record.get(column)) for column in columns]
                writer.writerows(cells + _aspect_cells(aspect, record["text"]) for aspect in record["aspects"] or [{}])


def write_parquet(source: Path, target: Path) -> None:
    """One row for each record in `source`. Each column's type is first settled over the whole file."""
    types = {"id": pa.string(), "text": pa.string()}
    aspect_types = dict(ASPECT_TYPES)
    # Twice, because a late float can widen a column to a type that an early, huge integer does not fit.
    for block in chain(_blocks(source), _blocks(source)):
        _widen(types, block, skip=("aspects", "annotated"))
        _widen(aspect_types, [aspect for record in block for aspect in record["aspects"]], skip=ASPECT_TYPES)
    schema = pa.schema(types | {"aspects": pa.list_(pa.struct(aspect_types)), "annotated": ANNOTATED_TYPE})
    with pq.ParquetWriter(target, schema) as writer:
        for block in _blocks(source):
            rows = [
                _fit(record, types) | {"aspects": [_fit(aspect, aspect_types) for aspect in record["aspects"]]}
                for record in block
            ]
            writer.write_table(pa.Table.from_pylist(rows, schema))


# What turns the JSON Lines of a run into each kind of output.
CONVERTERS: dict[str, Callable[[Path, Path], None] | None] = {
    ".jsonl": None,
    ".ndjson": None,
    ".parquet": write_parquet,
    ".csv": write_csv,
}


def _blocks(source: Path) -> Iterator[list[Record]]:
    with source.open("rb") as file:
        while lines := file.readlines(BLOCK_BYTES):
            yield [json.loads(_HALF_EMOJI.sub(rb"\1\\ufffd", line)) for line in lines]


def _cell(value: Any) -> object:
    return as_text(json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value)


def _aspect_cells(aspect: Aspect, text: str) -> list[object]:
    if "evidence" in aspect:
        aspect = aspect | {"evidence": text[slice(*aspect["evidence"])]}
    return [_cell(aspect.get(key)) for key in ASPECT_TYPES]


def _widen(types: dict[str, pa.DataType], rows: list[dict[str, Any]], skip: Iterable[str]) -> None:
    """Make each column's type hold these rows too. A column that no one type can hold becomes text."""
    for key in dict.fromkeys(key for row in rows for key in row if key not in skip):
        values = [row.get(key) for row in rows]
        try:
            both = types.get(key, pa.null()), pa.array(values).type
            widened = pa.unify_schemas([pa.schema({key: one}) for one in both], promote_options="permissive").types[0]
            pa.array(values, widened)
            types[key] = pa.string() if "struct<>" in str(widened) else widened  # Parquet has no empty struct
        except (pa.ArrowException, OverflowError):
            types[key] = pa.string()


def _fit(row: dict[str, Any], types: dict[str, pa.DataType]) -> dict[str, Any]:
    return row | {
        key: json.dumps(value, ensure_ascii=False)
        for key, value in row.items()
        if not isinstance(value, str | None) and types.get(key) == pa.string()
    }
