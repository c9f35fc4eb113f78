"""A column of dates as people write them. The order of day and month is taken from the whole column, never guessed."""

import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from tmm_absa.messages import UserError

ORDERS = ("dmy", "mdy", "ymd")
MOST_UNREADABLE = 0.1

_TIME = re.compile(
    r"(T|,?\s+(at )?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(Z|UTC|GMT)?\s*([+-][\d:]+)?", re.I
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年년] ?(\d\d?)(?:[-/.月월] ?(\d\d?))?[.月월日일]?)?|(\d{4})(\d\d)(\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_ANY_ORDER = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_MONTH_NAME = re.compile(r"(?<![a-z])(" + "|".join(sum(parser.parserinfo.MONTHS, ())) + r")(?![a-z])", re.I)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def _day(written: str, order: str) -> date:
    if match := _ANY_ORDER.fullmatch(written):
        parts = dict(zip(order, map(int, match.groups()), strict=True))
        if parts["y"] < 100:
            parts["y"] += 2000 if parts["y"] <= date.today().year % 100 else 1900
            if parts["y"] < 1970:
                raise ValueError(written)
        return date(parts["y"], parts["m"], parts["d"])
    if match := _YEAR_FIRST.fullmatch(written):
        year, month, day, *_ = [*(int(part) for part in match.groups() if part), 1, 1]
        return date(year, month, day)
    if match := _MONTH_YEAR.fullmatch(written):
        return date(int(match[2]), int(match[1]), 1)
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", written):
        return _SPREADSHEET_EPOCH + timedelta(int(written[:5]))
    if re.fullmatch(r"1\d{9}(\d{3}){0,3}(\.\d+)?", written):  # Unix time, in seconds or finer
        return datetime.fromtimestamp(int(written[:10]), UTC).date()
    if _MONTH_NAME.search(written):
        return parser.parse(written, default=datetime.min, fuzzy=True, ignoretz=True).date()
    raise ValueError(written)


def _read(written: str, order: str) -> date | None:
    try:
        day = _day(written, order)
    except (ValueError, OverflowError):
        return None
    return day if 1900 < day.year < 2200 else None  # outside lie dates without a year, and databases' placeholders


def _order(written: list[str], where: str) -> str:
    """The one order that fits every date that any order fits."""
    readings = {text: {order: _read(text, order) for order in ORDERS} for text in written if _ANY_ORDER.fullmatch(text)}
    readings = {text: days for text, days in readings.items() if any(days.values())}
    misfits = {order: next((text for text, days in readings.items() if not days[order]), None) for order in ORDERS}
    fitting = [order for order in ORDERS if not misfits[order]]
    if not fitting:
        raise UserError(
            f"{where} mixes orders of day and month: {misfits['dmy']!r} is not day first, and {misfits['mdy']!r} is "
            "not month first. Write them all one way, best as YYYY-MM-DD."
        )
    for text, days in readings.items():
        if len({days[order] for order in fitting}) > 1:
            choices = " or ".join(f"`--date_order {order}` if it is {days[order]:%d %B %Y}" for order in fitting)
            raise UserError(f"{where}: the date {text!r} can be read in more than one way. Add {choices}.")
    return fitting[0]


def read_dates(cells: list[str], ids: list[str], where: str, order: str | None = None) -> list[date | None]:
    """The day of each cell as written, whatever its time zone, or None. `ids` and `where` are for messages."""
    written = [_TIME.sub("", cell).strip() for cell in cells]
    uses = Counter(written)
    order = order or _order(list(uses), where)
    days = {text: _read(text, order) for text in uses}

    attempts = [text for text in uses if re.search(r"\d", text)]  # `n/a` and the like are blanks
    unreadable = [text for text in attempts if not days[text]]
    failures = sum(uses[text] for text in unreadable)
    if not attempts or failures > MOST_UNREADABLE * sum(uses[text] for text in attempts):
        row = written.index(unreadable[0] if unreadable else max(uses, key=bool))
        raise UserError(
            f"{where}: {failures or len(cells):,} of {len(cells):,} cells cannot be read as dates, such as "
            f"{cells[row][:60]!r} in row {ids[row]}. Name a column of dates, or write them as YYYY-MM-DD."
        )
    return [days[text] for text in written]
