"""The summary table, as CSV."""

import csv
from math import sqrt
from pathlib import Path
from typing import TextIO

from tmm_absa.report.counting import Tally
from tmm_absa.spreadsheet import as_text

Z = 1.959964  # a 95% interval
TERMS_IN_EACH_PART = 25

_COLUMNS = ["group", "period", "kind", "name", "reviews", "mentioned", "praised", "criticised", "mixed"]
_SHARES = [f"{count}_{part}" for count in ("mentioned", "praised", "criticised") for part in ("share", "low", "high")]


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    centre, reach = count + Z * Z / 2, Z * sqrt(count * (total - count) / total + Z * Z / 4)
    return max(0.0, (centre - reach) / (total + Z * Z)), min(1.0, (centre + reach) / (total + Z * Z))


def is_summary(path: Path) -> bool:
    with path.open("rb") as file:
        return ",".join(_COLUMNS).encode() in file.readline(500)


def write_summary(tally: Tally, file: TextIO, where: str = "true") -> None:
    """Every subject over all reviews; then, for each group and each period, all but the rarer terms."""
    rows = tally.rows(f"""
        SELECT grp, period, kind, name, reviews, mentioned, praised, criticised, mixed
        FROM counts JOIN selections USING (selection) JOIN subjects USING (subject)
        WHERE (grp IS NULL OR period IS NULL) AND (selection = 0 OR kind <> 'term' OR rank <= {TERMS_IN_EACH_PART})
          AND {where}
        ORDER BY period NULLS FIRST, grp NULLS FIRST, kind = 'term', kind DESC, mentioned DESC, rank
    """)
    groups, periods = (dict(enumerate(split.names if split else [])) for split in (tally.groups, tally.periods))
    writer = csv.writer(file)
    writer.writerow(_COLUMNS + _SHARES)
    for group, period, kind, name, reviews, *counts in rows:
        shares = [round(share, 6) for n in counts[:3] for share in (n / reviews, *wilson_interval(n, reviews))]
        writer.writerow(
            [*map(as_text, (groups.get(group), periods.get(period), kind, name)), reviews, *counts, *shares]
        )
