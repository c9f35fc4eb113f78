"""Any supported file as a stream of records: a format's reader yields drafts, and each draft is then checked."""

import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tmm_absa.data.checking import checked
from tmm_absa.data.columns import ROLE_OF, plain
from tmm_absa.data.formats import grids, lines, objects, semeval
from tmm_absa.data.formats.tables import read_table
from tmm_absa.data.labels import Names
from tmm_absa.data.options import ReadOptions, add_read_arguments, read_options
from tmm_absa.data.source import Draft, Source
from tmm_absa.inference.records import Record

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["ReadOptions", "add_read_arguments", "read_options", "read_records"]


def _is_header(line: str) -> bool:
    roles = [ROLE_OF.get(plain(cell)) for cell in re.split(r"[\t,;|]", line[:500])]
    return "text" in roles and (", " not in line or len(set(roles) - {None}) > 1)


def _is_table(source: Source, head: list[str]) -> bool:
    """Excel's "Unicode text" and many exports are tables in a `.txt` file."""
    has_tabs = 2 * sum("\t" in line for line in head) > len(head)
    return has_tabs or any(map(_is_header, head[:5])) or source.options.text_column is not None


def _read_text_file(source: Source) -> Iterator[Draft]:
    head = list(islice(filter(None, map(str.strip, source.lines())), 100))
    suffixes = {suffix.lower() for suffix in source.path.suffixes[-2:]}
    if not head:
        return iter(())
    if suffixes & {".csv", ".tsv"}:
        lines.refuse_unsupported(source, head)
        return read_table(source, grids.read_csv(source))
    if suffixes & {".json", ".jsonl", ".ndjson"} or re.match(r'\{\s*"|\[\s*\{|[\[{]$', head[0]):
        return read_table(source, objects.read_json(source))
    if ".xml" in suffixes or re.match(r"<(\?xml|sentences|reviews)", head[0], re.IGNORECASE):
        return semeval.read_xml(source)
    if 6 * sum(lines.PLACEHOLDER in line for line in head) >= len(head) and not _is_header(head[0]):
        return lines.read_placeholders(source)
    if 2 * sum(bool(lines.MARKED.search(line)) for line in head) >= len(head):
        return lines.read_marked(source)
    lines.refuse_unsupported(source, head)
    return read_table(source, grids.read_csv(source)) if _is_table(source, head) else lines.read_plain(source)


def _read_file(source: Source) -> Iterator[Draft]:
    """The first bytes tell binary formats apart; for text, the extension and the first lines do."""
    if not source.path.is_file():
        raise source.refusal("not a regular file" if source.path.exists() else "no such file")
    with source.open() as file:
        start = file.read(1024)
    if start.startswith(b"PAR1"):
        return read_table(source, objects.read_parquet(source))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_table(source, grids.read_workbook(source))
    is_binary = start.startswith(b"%PDF") or start.count(b"\0") > 3
    if is_binary and not source.options.encoding and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise source.refusal("not a text file, a workbook or Parquet; if it is text, give --encoding")
    return _read_text_file(source)


def read_records(source: "str | Path | Dataset", options: ReadOptions | None = None) -> Iterator[Record]:
    """The records, in order. Bad rows are listed in one `UserError` at the end, unless they are to be skipped."""
    is_path = isinstance(source, str | Path)
    file = Source(Path(source if is_path else "the data set"), options or ReadOptions())
    names, position = Names(file.options), 0
    try:
        drafts = _read_file(file) if is_path else read_table(file, objects.read_dataset(file, source))
        for position, (number, draft) in enumerate(names.settle_signs(drafts), 1):
            if (record := checked(number, position, draft, file, names)) is not None:
                yield record
    except (EOFError, zlib.error) as error:
        raise file.refusal(f"the compressed file is damaged ({error})") from None
    file.finish()
    if not position:
        raise file.refusal("it holds no texts")
