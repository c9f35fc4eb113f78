"""CSV, TSV and workbooks as rows of named cells, whatever stands above their header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tmm_absa.data.columns import ROLE_OF, is_prose, plain
from tmm_absa.data.formats.objects import jsonable
from tmm_absa.data.labels import is_sentiment
from tmm_absa.data.source import Row, Source

Line = tuple[int, list[Any]]
_TOP = 30  # rows in which the header is looked for


def _is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _is_number(cell: object) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+", str(cell).strip()))


def _is_totals(cells: list[Any]) -> bool:
    if str(cells[0]).strip(" :").lower() not in ("total", "totals", "grand total", "subtotal", "sum"):
        return False
    figures = [cell for cell in cells[1:] if not _is_blank(cell)]
    return bool(figures) and all(map(_is_number, figures))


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
    if any(map(is_prose, cells)) and (
        recurs or is_review or any(_is_number(cell) or is_sentiment(cell) for cell in cells)
    ):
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
        elif _is_totals(cells):
            source.counts["rows of totals left out"] += 1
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


def _sheet_lines(sheet: Any, merges: bool) -> list[Line]:
    """A cell that is merged down over several rows, as a text over its aspects, counts for each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    left = (sheet.start or (0, 0))[1]
    return [(number, [_cell(cell) for cell in row[left:]]) for number, row in enumerate(rows, 1)]


def _table_likeness(lines: list[Line]) -> tuple[bool, bool]:
    """What sets a sheet of data apart from an empty one or a page of notes."""
    header = (find_header(lines[:_TOP]) or (0, []))[1]
    return len(lines) > 1, any(ROLE_OF.get(plain(str(cell))) == "text" for cell in header)


def read_workbook(source: Source) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with source.open() as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if source.options.sheet in (None, name)]
        merges = source.path.suffix.lower() != ".ods"  # the library cannot give those of OpenDocument
        sheets = {name: _sheet_lines(book.get_sheet_by_name(name, load_merged_cells=merges), merges) for name in names}
    except CalamineError as error:
        raise source.refusal(f"not a workbook that can be read ({error}); unpack an archive first") from None
    best = max(map(_table_likeness, sheets.values()), default=None)
    names = [name for name in names if _table_likeness(sheets[name]) == best]
    if len(names) != 1:
        raise source.refusal(f"choose a sheet with --sheet. The sheets are: {', '.join(book.sheet_names)}")
    if len(sheets) > 1:
        source.note(f"reading the sheet {names[0]!r}; --sheet chooses another")
    return _named(source, iter(sheets[names[0]]))


def _cell(value: Any) -> Any:
    """A workbook keeps every number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else jsonable(value)
