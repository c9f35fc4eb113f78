"""A few passages for each subject, with the span to highlight."""

import re

import sentencex
from jinja2.utils import htmlsafe_json_dumps

from tmm_absa.report.counting import Tally
from tmm_absa.report.tones import Tone

CONTEXT = 110  # characters on each side of the span, at most
LONGEST_SPAN = 260
MOST_QUOTES = 14_000
MOST_BYTES = 3_500_000

# The best mentions of each subject overall, then in each group and period, whose leading subjects come first.
# A whole sentence of evidence reads best at middling length; the hash spreads ties over the file.
_CHOOSE = f"""
WITH candidates AS (
    SELECT subject, tone, grp, period,
           {{'text': text, 'start': start, 'stop': stop, 'grp': grp, 'period': period}} AS quote,
           score - 300 * (stop = 0 OR stop - start > {LONGEST_SPAN})::INT + hash(text, start) / 2e19 AS merit
    FROM mentions JOIN reviews USING (review) SEMI JOIN listed USING (subject)
    WHERE tone IN ({Tone.PRAISE:d}, {Tone.CRITICISM:d})
), best AS (
    SELECT subject, tone, grp, period, count(*) AS uses, arg_max(quote, merit) AS quote
    FROM candidates GROUP BY GROUPING SETS ((subject, tone, grp), (subject, tone, period))
), overall AS (
    SELECT subject, tone, count(*) AS uses, arg_max(quote, merit, 4) AS quotes FROM candidates GROUP BY ALL
)
SELECT subject, tone, unnest(quote) FROM (
    SELECT subject, tone, unnest(quotes) AS quote, generate_subscripts(quotes, 1) AS place, 0 AS part,
           rank() OVER (ORDER BY uses DESC) / 1000 AS turn
    FROM overall
    UNION ALL
    SELECT subject, tone, quote, 0, coalesce(grp, period) + 1,
           row_number() OVER (PARTITION BY grp, period, tone ORDER BY uses DESC, subject)
    FROM best JOIN (SELECT grp AS g, period AS p FROM selections SEMI JOIN shown USING (selection))
      ON grp IS NOT DISTINCT FROM g AND period IS NOT DISTINCT FROM p
) ORDER BY turn, part, subject, tone, place, quote LIMIT {MOST_QUOTES}
"""


def excerpt(text: str, start: int, end: int) -> tuple[str, str, str]:
    """What comes before the span in its sentence, the span, and what follows. An ellipsis marks each cut."""
    if start == end:
        return "", "", _shorten(" ".join(text[: 2 * LONGEST_SPAN].split()), LONGEST_SPAN)
    end = start + len(text[start:end].rstrip())
    if end - start > LONGEST_SPAN:
        return "", _shorten(text[start:end], LONGEST_SPAN), ""
    offset = max(0, start - 2 * CONTEXT)
    window = text[offset : end + 2 * CONTEXT]
    cuts = [offset + sentence["start_index"] for sentence in sentencex.get_sentence_boundaries("en", window)]
    first = max((cut for cut in cuts if cut <= start), default=offset)
    last = min((cut for cut in cuts if cut >= end), default=offset + len(window))
    before, after = text[first:start].lstrip(), text[end:last].rstrip()
    return _shorten(before[::-1], CONTEXT)[::-1], text[start:end], _shorten(after, CONTEXT)


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else re.sub(r"\s+\S{0,20}$", "", text[:length]) + "…"


def choose_quotes(tally: Tally) -> list[tuple]:
    """Rows of subject, tone, group, period and the three parts of an excerpt, for the `listed` subjects."""
    quotes: dict[tuple, None] = {}
    room = MOST_BYTES
    for subject, tone, text, start, end, group, period in tally.rows(_CHOOSE):
        quote = (subject, tone, group, period, *excerpt(tally.texts[text], start, end))
        if quote not in quotes:
            room -= len(htmlsafe_json_dumps(quote, ensure_ascii=False).encode(errors="replace"))
            if room < 0:
                break
            quotes[quote] = None
    return list(quotes)
