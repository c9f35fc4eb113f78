"""Any supported file, as a stream of checked records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tmm_absa.data.labels import canonical_label
from tmm_absa.data.options import ReadOptions, add_read_arguments, read_options
from tmm_absa.inference.records import Aspect, Record

__all__ = ["ReadOptions", "add_read_arguments", "read_options", "read_records"]


def _aspect(element: ElementTree.Element) -> Aspect:
    given = element.attrib
    aspect: Aspect = (
        {"term": given["term"], "start": int(given["from"]), "end": int(given["to"])}
        if "term" in given
        else {"category": given["category"]}
    )
    return aspect | ({"label": canonical_label(given["polarity"])} if "polarity" in given else {})


def _semeval(path: Path) -> Iterator[Record]:
    for sentence in ElementTree.parse(path).iter("sentence"):
        aspects = [_aspect(element) for element in sentence.findall("*/*")]
        yield {"id": sentence.get("id"), "text": sentence.findtext("text"), "aspects": aspects}


def _json_lines(path: Path) -> Iterator[Record]:
    with path.open(encoding="utf-8") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def read_records(source: Any, options: ReadOptions | None = None) -> Iterator[Record]:
    if isinstance(source, str | Path):
        source = (_semeval if Path(source).suffix == ".xml" else _json_lines)(Path(source))
    for number, record in enumerate(source, 1):
        yield record | {"id": str(number if record.get("id") is None else record["id"])}
