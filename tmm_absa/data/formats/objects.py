"""JSON, JSON Lines, Parquet and Datasets as rows."""

import json
import math
from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import date, time
from typing import Any

from tmm_absa.data.columns import ROLE_OF, plain
from tmm_absa.data.source import Row, Source

_decode = json.JSONDecoder(parse_constant=lambda _: None, strict=False).decode


def jsonable(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _rows(source: Source, values: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    for number, value in values:
        if isinstance(value, dict):
            yield number, value
        elif isinstance(value, str):
            yield number, {"text": value}
        else:
            source.reject(number, 'should be an object, such as {"text": "..."}')


def _json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        try:
            if line.strip():
                yield number, _decode(line)
        except (ValueError, RecursionError) as error:
            source.reject(number, f"not valid JSON ({error})")


def _items(document: Any) -> list[Any]:
    """The rows of a list, a wrapped list, rows by id, or whole columns as pandas writes them."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if "annotations" in document or any(
        ROLE_OF.get(plain(key)) == "text" and isinstance(document[key], str) for key in document
    ):
        return [document]
    if values and all(isinstance(value, dict) for value in values):
        if not all(key.isdigit() for key in values[0]):
            return [{"id": key} | value for key, value in document.items()]
        values = [list(value.values()) for value in values]
    lists = [value for value in values if isinstance(value, list) and value]
    if (
        len(lists) == len(values) > 1
        and len(set(map(len, lists))) == 1
        and not all(isinstance(c[0], dict) for c in lists)
    ):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*lists, strict=True)]
    tables = [rows for rows in lists if len(values) == 1 or all(isinstance(row, dict) for row in rows)]
    return tables[0] if len(tables) == 1 else [document]


def read_json(source: Source) -> Iterator[Row]:
    """Many a `.json` file holds JSON Lines, so the first lines decide."""
    lines = (line.strip() for line in source.lines() if line.strip())
    first, second = next(lines), next(lines, "")
    if first.startswith("{") and second.startswith("{") and not first.endswith("["):
        source.unit = "line"
        return _rows(source, _json_lines(source))
    source.unit = "item"
    try:
        return _rows(source, enumerate(_items(_decode("".join(source.lines()))), 1))
    except (ValueError, RecursionError) as error:
        if ".jsonl" in source.path.suffixes and not isinstance(error, RecursionError):
            source.unit = "line"
            return _rows(source, _json_lines(source))
        raise source.refusal(f"not valid JSON: {error}") from None


def _decoded(value: Any, feature: Any) -> Any:
    """The datasets library stores a class as its number, and objects whose keys differ as JSON text."""
    if value is None or not isinstance(feature, dict):
        return value
    if feature.get("_type") == "ClassLabel":
        return feature["names"][value] if value >= 0 else None
    if feature.get("_type") == "Json":
        return _decode(value)
    if isinstance(value, list):
        return [_decoded(item, feature.get("feature")) for item in value]
    return {key: _decoded(item, feature.get(key)) for key, item in value.items()} if isinstance(value, dict) else value


def _arrow_rows(schema: Any, batches: Iterable[Any]) -> Iterator[Row]:
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features")
    return enumerate((_decoded(jsonable(row), features) for batch in batches for row in batch.to_pylist()), 1)


def read_parquet(source: Source) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(source.path, buffer_size=2**20, pre_buffer=False) as file:
            yield from _arrow_rows(file.schema_arrow, file.iter_batches(batch_size=1024, use_threads=False))
    except ArrowException as error:
        raise source.refusal(f"not a whole Parquet file ({error})") from None


def read_dataset(source: Source, dataset: Any) -> Iterator[Row]:
    if isinstance(dataset, dict):
        raise source.refusal(f"choose one of its splits: {', '.join(dataset)}")
    return _arrow_rows(dataset.features.arrow_schema, dataset.with_format("arrow").iter(1024))
