"""The page. It carries counts, not reviews, within fixed budgets, so its size does not grow with the input."""

import io
from collections import defaultdict
from typing import Any

from tmm_absa import __version__
from tmm_absa.report.build import Report
from tmm_absa.report.counting import Tally
from tmm_absa.report.quotes import choose_quotes
from tmm_absa.report.splits import FEWEST_REVIEWS
from tmm_absa.report.summary import Z, write_summary
from tmm_absa.report.templates import render

MOST_GROUPS = 10_000
MOST_OF_A_KIND = 1500
MOST_COMPLETE_COUNTS = 150_000
MOST_LEADING_COUNTS = 60_000
LONGEST_NAME = 120

# A `complete` subject has its counts in every selection, so it can be compared and charted.
# A selection also gets the other subjects that lead in it.
_FIT = f"""
CREATE OR REPLACE TABLE shown AS SELECT selection FROM selections WHERE grp IS NULL OR grp < {MOST_GROUPS};

CREATE OR REPLACE TABLE listed AS
SELECT subject, sum(count(*)) OVER (ORDER BY kind = 'term', rank, kind) <= {MOST_COMPLETE_COUNTS} AS complete
FROM subjects JOIN counts USING (subject) SEMI JOIN shown USING (selection)
WHERE rank <= {MOST_OF_A_KIND} GROUP BY subject, kind, rank;

SELECT selection, subject, mentioned, praised, criticised, mixed FROM (
    FROM counts JOIN listed USING (subject) SEMI JOIN shown USING (selection) WHERE complete OR selection = 0
    UNION ALL (
        FROM counts JOIN listed USING (subject) SEMI JOIN shown USING (selection) WHERE NOT complete AND selection > 0
        ORDER BY least(row_number() OVER (PARTITION BY selection ORDER BY praised DESC, mentioned DESC, subject),
                       row_number() OVER (PARTITION BY selection ORDER BY criticised DESC, mentioned DESC, subject)),
                 selection, subject
        LIMIT {MOST_LEADING_COUNTS}
    )
) ORDER BY selection, mentioned DESC, subject
"""


def _clip(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME] + "…"


def _page_data(tally: Tally) -> dict[str, Any]:
    counts = defaultdict(list)
    for selection, *row in tally.rows(_FIT):
        counts[selection].append(row)
    subjects = {
        number: {"kind": subject.kind, "name": _clip(subject.name), "complete": complete}
        | ({"also": _clip(", ".join(subject.also))} if subject.also else {})
        for number, complete in tally.rows("SELECT subject, complete FROM listed ORDER BY subject")
        for subject in [tally.subjects[number]]
    }
    summary = io.StringIO()
    write_summary(tally, summary, where=f"selection = 0 AND rank <= {MOST_OF_A_KIND}")
    groups, periods = tally.groups, tally.periods
    return {
        "z": Z,
        "fewestReviews": FEWEST_REVIEWS,
        "groups": groups and {"column": groups.column, "names": list(map(_clip, groups.names[:MOST_GROUPS]))},
        "periods": periods and {"unit": periods.unit, "names": periods.names},
        "subjects": subjects,
        "selections": [
            [*row, counts[selection]]
            for selection, *row in tally.rows("FROM selections SEMI JOIN shown USING (selection) ORDER BY selection")
        ],
        "quotes": choose_quotes(tally),
        "summary": summary.getvalue(),
    }


def render_page(report: Report, title: str) -> str:
    tally = report.tally
    cuts = [
        f"The page lists the {MOST_OF_A_KIND:,} most mentioned of {total:,} {kind} names."
        for kind, total in tally.rows("SELECT kind, count(*) FROM subjects GROUP BY kind ORDER BY kind")
        if total > MOST_OF_A_KIND
    ]
    if tally.groups and len(tally.groups.names) > MOST_GROUPS:
        cuts.append(f"The comparison has the {MOST_GROUPS:,} largest of {len(tally.groups.names):,} groups.")
    notes = report.notes + cuts
    return render(
        "report.html", title=title, facts=report.facts, notes=notes, data=_page_data(tally), version=__version__
    )
