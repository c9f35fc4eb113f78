"""Mentions counted into reviews, for each subject within each selection of the reviews.

The tables, which the page and the summary query:

    mentions    review, text, subject, tone, start, stop, score
    reviews     review, grp, period
    subjects    subject, kind, name, rank (the most mentioned of its kind is 1)
    opinions    review, subject, tone (of all the review's mentions of it)
    selections  selection, grp, period, reviews (a NULL grp or period stands for all)
    counts      selection, subject, mentioned, praised, criticised, mixed
"""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

from tmm_absa.report.mentions import Mentions
from tmm_absa.report.splits import FEWEST_REVIEWS, NO_PART, Split
from tmm_absa.report.subjects import Subject
from tmm_absa.report.tones import Tone

MOST_TREND_POINTS = 1500  # the largest groups get a trend of their own, until their periods add up to this

_COUNT = f"""
CREATE VIEW mentions AS
SELECT review, text, subject, tone, start, stop, score
FROM spelt_mentions JOIN memberships USING (spelling) JOIN tones USING (label);

CREATE VIEW opinions AS
SELECT review, subject, bit_or(tone) AS tone FROM mentions GROUP BY ALL;

CREATE TABLE selections AS
WITH sizes AS (SELECT grp, period, count(*) AS reviews FROM reviews GROUP BY CUBE (grp, period)),
     dated AS (FROM sizes WHERE grp IS DISTINCT FROM {NO_PART} AND period IS DISTINCT FROM {NO_PART})
SELECT row_number() OVER (ORDER BY grp NULLS FIRST, period NULLS FIRST) - 1 AS selection, * FROM (
    FROM dated WHERE grp IS NULL OR period IS NULL
    UNION ALL
    FROM dated WHERE grp IS NOT NULL AND period IS NOT NULL AND reviews >= {FEWEST_REVIEWS}
    QUALIFY count(*) OVER (ORDER BY grp) <= {MOST_TREND_POINTS}
);

CREATE TABLE counts AS
WITH members AS (
    SELECT review, 0 AS selection FROM reviews
    UNION ALL SELECT review, selection FROM reviews r JOIN selections s ON r.grp = s.grp AND s.period IS NULL
    UNION ALL SELECT review, selection FROM reviews r JOIN selections s ON r.period = s.period AND s.grp IS NULL
    UNION ALL SELECT review, selection FROM reviews JOIN selections USING (grp, period)
)
SELECT selection, subject, count(*) AS mentioned,
       count(*) FILTER (tone & {Tone.PRAISE:d} > 0) AS praised,
       count(*) FILTER (tone & {Tone.CRITICISM:d} > 0) AS criticised,
       count(*) FILTER (tone = {Tone.BOTH:d}) AS mixed
FROM opinions JOIN members USING (review) GROUP BY ALL;

CREATE TABLE subjects AS
SELECT subject, kind, name, row_number() OVER (PARTITION BY kind ORDER BY mentioned DESC, name) AS rank
FROM names JOIN counts USING (subject) WHERE selection = 0;
"""


@dataclass(frozen=True)
class Tally:
    tables: duckdb.DuckDBPyConnection
    subjects: list[Subject]
    texts: list[str]
    groups: Split | None
    periods: Split | None

    def rows(self, query: str) -> list[tuple]:
        return self.tables.execute(query).fetchall()


def count_reviews(
    mentions: Mentions, subjects: list[Subject], tones: dict[str, Tone], groups: Split | None, periods: Split | None
) -> Tally:
    reviews = len(mentions.review_ids)
    unsplit = np.full(reviews, NO_PART)
    inputs = {
        "reviews": {
            "review": np.arange(reviews),
            "grp": groups.parts if groups else unsplit,
            "period": periods.parts if periods else unsplit,
        },
        "tones": {"label": list(mentions.labels.values()), "tone": [int(tones[label]) for label in mentions.labels]},
        "names": {
            "subject": np.arange(len(subjects)),
            "kind": [subject.kind for subject in subjects],
            "name": [subject.name for subject in subjects],
        },
        "memberships": {
            "subject": [number for number, subject in enumerate(subjects) for _ in subject.spellings],
            "spelling": [spelling for subject in subjects for spelling in subject.spellings],
        },
    }
    tables = duckdb.connect(config={"temp_directory": ""})
    tables.execute("SET enable_progress_bar = false")
    tables.register("spelt_mentions", mentions.table)
    for name, columns in inputs.items():
        tables.register(name, pa.table(columns))
    tables.execute(_COUNT)
    return Tally(tables, subjects, mentions.texts, groups, periods)
