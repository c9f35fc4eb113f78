"""Cells that are safe to write into a CSV file that someone will open as a spreadsheet."""

import re

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?")


def as_text(cell: object) -> object:
    """Put an apostrophe before a string that a spreadsheet would run as a formula. Numbers such as -1 stay numbers."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
