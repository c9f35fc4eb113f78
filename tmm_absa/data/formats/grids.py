"""CSV, TSV and workbooks as rows of named cells, whatever stands above their header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tmm_absa.data.columns import ROLE_OF, is_prose, plain
from tmm_absa.data.formats.objects import jsonable
from tmm_absa.data.source import Row, Source

Line = tuple[int, list[Any]]
_TOP = 30  # rows in which the header is looked for


def _is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _is_number(cell: object) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+", str(cell).strip()))


def _usual_names(cells: list[Any]) -> int:
    return sum(plain(str(cell)) in ROLE_OF for cell in cells)


def find_header(top: list[Line]) -> Line | None:
    """The row with the most usual names, else the first full one; None where that row looks like data."""
    rows = [(line, [cell for cell in line[1] if not _is_blank(cell)]) for line in top]
    rows = [(line, cells) for line, cells in rows if cells and not str(cells[0]).startswith("sep=")]
    if not rows:
        return None
    width = max(len(cells) for _, cells in rows)
    full = next(index for index, (_, cells) in enumerate(rows) if 2 * len(cells) > width)
    below = [row for row in rows[full + 1 : full + 3] if not any(map(is_prose, row[1])) and width > 1]
    line, cells = max(rows[: full + 1] + below, key=lambda row: (_usual_names(row[1]), 2 * len(row[1]) > width))
    if _usual_names(cells):
        return line
    recurs = any(cell in other for cell in cells for later, other in rows if later[0] > line[0])
    is_review = width == 1 and is_prose(cells[0]) and not cells[0].rstrip().endswith(("?", ":"))
    if any(map(is_prose, cells)) and (recurs or is_review or any(map(_is_number, cells))):
        return None
    return line


def _named(source: Source, lines: Iterator[Line]) -> Iterator[Row]:
    top = list(islice(lines, _TOP))
    start, header = find_header(top) or (0, [""] * max((len(cells) for _, cells in top), default=0))
    if skipped := sum(number < start and not all(map(_is_blank, cells)) for number, cells in top):
        source.counts["rows above the header left out"] = skipped
    names: list[str] = []
    for index, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column{index}"
        names.append(f"{name}_{index}" if name in names else name)
    unnamed = [name for name, cell in zip(names, header, strict=True) if _is_blank(cell) and start]
    width, gap = len(names), list[int]()
    for number, cells in chain((line for line in top if line[0] > start), lines):
        if all(map(_is_blank, cells)):
            # In a table of one column, an empty row is a blank text, unless it only trails the data.
            gap += [number] * (width == 1)
            if width > 1 or cells != [""]:
                continue
        if gap:
            yield from ((blank, {names[0]: ""}) for blank in gap)
            gap.clear()
        if len(cells) > width and not all(map(_is_blank, cells[width:])):
            source.reject(number, f"{len(cells)} cells under {width} columns; put quotes around a text with separators")
        elif cells != [""]:
            if len(cells) < width and not set(names[len(cells) :]) <= set(unnamed):
                source.counts["rows with fewer cells than the header"] += 1
            row = dict(zip(names, cells, strict=False))
            for name in unnamed:
                if row.get(name) == "":
                    del row[name]
            yield number, row


def _parsed(source: Source, lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Line]:
    reader, number = csv.reader(lines, strict=True, **dialect), 0
    while True:
        number += 1
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            source.reject(number, f"its quotes do not pair up ({error}); double each quote inside a quoted cell")


def _has_bare_quotes(head: list[str]) -> bool:
    """Tab-separated files often quote nothing, so that a text may open with a quotation mark of its own."""
    try:
        list(csv.reader(head, delimiter="\t", strict=True))
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def _dialect(head: list[str]) -> dict[str, Any]:
    from clevercsv import Sniffer

    sample = "".join(head[:100]).replace("\0", "")[:30_000]
    found = Sniffer().sniff(sample, delimiters=[",", "\t", ";", "|"])
    dialect: dict[str, Any] = {"delimiter": (found and found.delimiter) or ","}
    if found and found.escapechar == "\\" and '\\"' in sample:
        dialect["escapechar"] = "\\"
    elif dialect["delimiter"] == "\t" and _has_bare_quotes(head):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def read_csv(source: Source) -> Iterator[Row]:
    csv.field_size_limit(2**24)
    head = list(islice(source.lines(), 2000))
    dialect = _dialect(head)
    if header := find_header(list(enumerate(islice(csv.reader(head, **dialect), _TOP), 1))):
        dialect["skipinitialspace"] = all(cell.startswith(" ") for cell in header[1][1:] or [""])
        if len(header[1]) == 1:
            dialect["delimiter"] = "\x1f"  # With one column, every comma belongs to the text.
    return _named(source, _parsed(source, source.lines(), dialect))


def read_workbook(source: Source) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(source.open())
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names if source.options.sheet in (None, name)]
    except CalamineError as error:
        raise source.refusal(f"not a workbook that can be read ({error}); unpack an archive first") from None
    sheets = [sheet for sheet in sheets if sheet.height > 1] or sheets[:1]
    if len(sheets) != 1:
        raise source.refusal(f"choose a sheet with --sheet. The sheets are: {', '.join(book.sheet_names)}")
    left = (sheets[0].start or (0, 0))[1]
    rows = sheets[0].to_python(skip_empty_area=False)
    return _named(source, ((number, [_cell(cell) for cell in row[left:]]) for number, row in enumerate(rows, 1)))


def _cell(value: Any) -> Any:
    """A workbook keeps every number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else jsonable(value)
