"""Two ways to split the reviews: by the values of a column, and into periods of time."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from tmm_absa.messages import UserError
from tmm_absa.report.subjects import plain

BLANK = "(blank)"
NO_PART = -1
FEWEST_REVIEWS = 10  # a share of fewer is not worth a point on a chart
MOST_PERIODS = 400

# For each length of period: the running number of a day's period, and the name of the period with that number.
PERIODS: dict[str, tuple[Callable[[date], int], Callable[[int], str]]] = {
    "day": (date.toordinal, lambda n: date.fromordinal(n).isoformat()),
    "week": (lambda day: (day.toordinal() - 1) // 7, lambda n: f"Week of {date.fromordinal(7 * n + 1)}"),
    "month": (lambda day: 12 * day.year + day.month - 1, lambda n: f"{date(n // 12, n % 12 + 1, 1):%b %Y}"),
    "quarter": (lambda day: 4 * day.year + (day.month - 1) // 3, lambda n: f"Q{n % 4 + 1} {n // 4}"),
    "year": (lambda day: day.year, str),
}


@dataclass(frozen=True)
class Split:
    column: str
    names: list[str]
    parts: list[int]  # for each review, its place in `names`, or NO_PART
    unit: str = ""


def split_by_value(column: str, cells: list[str]) -> Split:
    """Largest first. Values that differ only in case are one, under the spelling that is used most."""
    names: dict[str, str] = {}
    name = {cell: names.setdefault(plain(cell), cell or BLANK) for cell, _ in Counter(cells).most_common()}
    places = {value: place for place, (value, _) in enumerate(Counter(map(name.get, cells)).most_common())}
    return Split(column, list(map(str, places)), [places[name[cell]] for cell in cells])


def _fitting_unit(days: list[date]) -> str:
    """The shortest period that gives a readable chart of the bulk of the reviews, with enough of them in each point."""
    stray = len(days) // 50
    units = list(PERIODS)
    if all(day.day == 1 for day in days):  # dates that were given only to the month, or the year
        units = units[2:] if any(day.month > 1 for day in days) else units[4:]
    fitting = units[-1]
    for unit in reversed(units):
        number = PERIODS[unit][0]
        periods = number(days[-1 - stray]) - number(days[stray]) + 1
        enough = 50 if periods > 6 else FEWEST_REVIEWS
        if periods > 40 or len(days) / periods < enough:
            break
        fitting = unit
    return fitting


def split_by_period(column: str, days: list[date | None], unit: str | None = None) -> Split:
    """In order of time, with the empty periods between the first and the last."""
    known = sorted(day for day in days if day)
    unit = unit or _fitting_unit(known)
    number, name = PERIODS[unit]
    first, last = number(known[0]), number(known[-1])
    names = [name(n) for n in range(first, last + 1)]
    if len({number(day) for day in known}) > MOST_PERIODS:
        raise UserError(f"{column} covers over {MOST_PERIODS} {unit}s, too many to chart. Choose a longer --period.")
    return Split(column, names, [number(day) - first if day else NO_PART for day in days], unit)
