"""From predicted records to the counts behind a report, with a plain account of how they were reached."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tmm_absa.inference.records import Record
from tmm_absa.report.counting import Tally, count_reviews
from tmm_absa.report.dates import read_dates
from tmm_absa.report.mentions import gather_mentions
from tmm_absa.report.splits import split_by_period, split_by_value
from tmm_absa.report.subjects import fold_spellings
from tmm_absa.report.tones import Tone, label_tones
from tmm_absa.report.topics import Topics, gather_topics


@dataclass(frozen=True)
class Report:
    tally: Tally
    facts: list[str]  # what was counted
    notes: list[str]  # what was left out or assumed


def _explain_tones(tones: dict[str, Tone]) -> str:
    meanings = {Tone.PRAISE: "praise", Tone.CRITICISM: "criticism", Tone.BOTH: "both", Tone.NEITHER: "neither"}
    labels = {meaning: sorted(label for label in tones if tones[label] == tone) for tone, meaning in meanings.items()}
    return "Labels: " + "; ".join(f"{', '.join(names)} = {meaning}" for meaning, names in labels.items() if names) + "."


def build_report(
    records: Iterable[Record],
    source: str,
    *,
    by: str | None = None,
    date: str | None = None,
    date_order: str | None = None,
    period: str | None = None,
    topics: Topics | None = None,
    praise: Sequence[str] = (),
    criticism: Sequence[str] = (),
) -> Report:
    mentions = gather_mentions(records, source, filter(None, (by, date)))
    tones = label_tones(list(mentions.labels), source, praise, criticism)
    reviews = len(mentions.review_ids)
    facts = [f"{reviews:,} review{'s' * (reviews != 1)}"]
    notes = [_explain_tones(tones), *(f"Left out, {what}: {count:,}." for what, count in mentions.left_out.items())]
    if silent := reviews - len(np.unique(mentions.table["review"])):
        notes.append(f"Reviews that mention nothing, which still count towards the total: {silent:,}.")

    subjects = fold_spellings(list(mentions.spellings), np.bincount(mentions.table["spelling"]).tolist())
    if topics:
        gathered, unused = gather_topics(topics, subjects)
        subjects += gathered
        if unused:
            notes.append(f"Listed under a topic, but not among the terms found: {', '.join(unused)}.")

    groups = periods = None
    if by:
        groups = split_by_value(by, mentions.columns[by])
        facts.append(f"{len(groups.names):,} group{'s' * (len(groups.names) != 1)} by {by}")
    if date:
        days = read_dates(mentions.columns[date], mentions.review_ids, f"{source}, column {date}", date_order)
        periods = split_by_period(date, days, period)
        facts.append(f"{min(filter(None, days)):%b %Y} to {max(filter(None, days)):%b %Y}")
        if undated := days.count(None):
            notes.append(f"Reviews without a readable date, which count everywhere but in the trend: {undated:,}.")
    return Report(count_reviews(mentions, subjects, tones, groups, periods), facts, notes)
