import csv
import json
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from tmm_absa.cli import main
from tmm_absa.report.dates import read_dates
from tmm_absa.report.quotes import excerpt
from tmm_absa.report.splits import split_by_period


def review(*terms, **columns):
    """A record from (term, label) pairs."""
    text, aspects = "", []
    for term, label in terms:
        aspects.append({"term": term, "start": len(text), "end": len(text) + len(term), "label": label})
        text += f"{term} was so. "
    return {"text": text, "aspects": aspects, **columns}


GOOD, BAD = ("food", "positive"), ("food", "negative")


@pytest.fixture(scope="module")
def summarise(tmp_path_factory):
    def run(records, *flags):
        folder = tmp_path_factory.mktemp("report")
        source, table = folder / "predictions.jsonl", folder / "summary.csv"
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        main(["report", str(source), "--output", str(folder / "report.html"), "--csv", str(table), *map(str, flags)])
        with table.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


def counts(rows, group="", period=""):
    return {
        row["name"]: tuple(int(row[column]) for column in ("reviews", "mentioned", "praised", "criticised"))
        for row in rows
        if (row["group"], row["period"]) == (group, period)
    }


def test_shares_count_reviews_not_mentions_or_sentences(summarise):
    sentences = [review(GOOD, GOOD, review_id="a"), review(GOOD), review(BAD, review_id="a"), review(review_id="b")]
    [row] = summarise(sentences)
    assert counts([row]) == {"food": (3, 2, 2, 1)}
    assert row["mixed"] == "1"
    interval = binomtest(2, 3).proportion_ci(method="wilson")
    figures = [float(row[f"praised_{part}"]) for part in ("share", "low", "high")]
    assert figures == pytest.approx([2 / 3, *interval], abs=1e-6)


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.integers(0, 7), st.sampled_from(["bed", "view"]), st.sampled_from(["positive", "negative"])),
        min_size=1,
    )
)
def test_each_group_is_counted_as_a_plain_count_would(summarise, mentions):
    rows = summarise([review(pair, review_id=f"r{n}", shop=f"s{n % 3}") for n, *pair in mentions], "--by", "shop")
    for shop in {n % 3 for n, _, _ in mentions}:
        own = {mention for mention in mentions if mention[0] % 3 == shop}
        said = Counter(mention[1:] for mention in own)
        assert counts(rows, f"s{shop}") == {
            term: (
                len({n for n, _, _ in own}),
                len({n for n, other, _ in own if other == term}),
                said[term, "positive"],
                said[term, "negative"],
            )
            for term, _ in said
        }


def test_case_and_plural_variants_count_together(summarise):
    terms = "tacos tacos Taco TACOS dish dishes battery batteries wine wines win new news bass bas hummus"
    rows = summarise([review((term, "positive")) for term in terms.split()])
    merged = {"tacos": 4, "dish": 2, "battery": 2, "wine": 2}
    apart = dict.fromkeys(["win", "new", "news", "bass", "bas", "hummus"], 1)
    assert {row["name"]: int(row["mentioned"]) for row in rows} == merged | apart


def test_a_term_and_its_category_are_both_counted(summarise):
    record = review(GOOD)
    record["aspects"][0]["category"] = "food"
    assert [(row["kind"], row["praised"]) for row in summarise([record])] == [("category", "1"), ("term", "1")]


def test_what_is_left_out_is_counted(summarise, capsys):
    unlabelled = {"text": "bed", "aspects": [{"term": "bed", "start": 0, "end": 3}]}
    assert counts(summarise([review(GOOD), {"text": "Nobody looked."}, unlabelled])) == {"food": (2, 1, 1, 0)}
    notes = capsys.readouterr().err
    assert "rows without predictions: 1" in notes
    assert "aspects without a label: 1" in notes


@pytest.mark.parametrize(
    ("labels", "flags", "praised", "criticised"),
    [
        (["positive", "positive", "negative"], [], 2, 1),
        (["positive", "conflict", "neutral"], [], 2, 1),
        (["very positive", "positive", "Very_Negative"], [], 2, 1),
        (["positif", "正面", "négatif", "neutre"], [], 2, 1),
        (["1", "1", "0", "-1"], [], 2, 1),
        (["5", "4", "3", "1"], [], 2, 1),
        (["5", "4", "3", "1"], ["--praise", "1", "--criticism", "4", "5"], 1, 2),
        (["hyvä", "hyvä", "huono", "ok"], ["--praise", "Hyvä", "--criticism", "huono"], 2, 1),
    ],
)
def test_label_sets(summarise, labels, flags, praised, criticised):
    rows = summarise([review(("food", label)) for label in labels], *flags)
    assert counts(rows)["food"][2:] == (praised, criticised)


@pytest.mark.parametrize("labels", [["0", "1", "2"], ["1", "2", "3"], ["hyvä", "huono"], ["positive", "angry"]])
def test_labels_that_do_not_say_which_is_praise_need_a_flag(summarise, labels):
    with pytest.raises(SystemExit, match="--praise LABEL"):
        summarise([review(("food", label)) for label in labels])


def test_groups_ignore_case_and_spacing_and_keep_blanks(summarise):
    shops = ["Buca", "Buca", " BUCA ", None, "", 4, 4.0]
    rows = summarise([review(GOOD, Shop=shop) for shop in shops], "--by", "shop")
    assert {row["group"]: row["reviews"] for row in rows} == {"": "7", "Buca": "3", "(blank)": "2", "4": "2"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("topics.yaml", "Staff: Waiters, sommelier\nDrinks:\n  - red*\nStaff: [host]\n"),
        ("topics.csv", "Term;Topic\nWaiters;Staff\nsommelier;Staff\nred*;Drinks\nhost;staff\n"),
    ],
)
def test_topics_gather_terms_and_count_a_review_once(summarise, tmp_path, capsys, name, content):
    topics = tmp_path / name
    topics.write_text(content)
    records = [review(("waiter", "negative"), ("hosts", "negative")), review(("red wine", "positive"), GOOD)]
    rows = [row for row in summarise(records, "--groups", topics) if row["kind"] == "topic"]
    assert counts(rows) == {"Staff": (2, 1, 0, 1), "Drinks": (2, 1, 1, 0)}
    assert "not among the terms found: sommelier." in capsys.readouterr().err


@pytest.mark.parametrize("content", ["", "waiter", "Staff:", "Staff: [a", "Staff: {a: b}"])
def test_a_bad_topics_file_is_shown_the_form(summarise, tmp_path, content):
    (tmp_path / "topics.yaml").write_text(content)
    with pytest.raises(SystemExit, match=r"topics\.yaml.*one topic a line"):
        summarise([review(GOOD)], "--groups", tmp_path / "topics.yaml")


def test_formulas_stay_text_in_the_summary(summarise):
    rows = summarise([review(('=HYPERLINK("x")', "positive"), shop="@SUM(A1)")], "--by", "shop")
    assert (rows[1]["group"], rows[1]["name"]) == ("'@SUM(A1)", '\'=HYPERLINK("x")')


def test_periods_leave_out_undated_reviews_with_a_count(summarise, capsys):
    records = [review(GOOD, on="01/02/2024"), review(BAD, on="02/03/2024"), review(BAD, on="n/a")]
    rows = summarise(records, "--date", "on", "--date_order", "dmy", "--period", "month")
    assert [(row["period"], row["reviews"]) for row in rows] == [("", "3"), ("Feb 2024", "1"), ("Mar 2024", "1")]
    assert "but in the trend: 1." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("records", "flags", "message"),
    [
        ([review(GOOD, Name="a")], ["--by", "Nmae"], "no column 'Nmae'. Did you mean 'Name'?"),
        ([{"text": "Nice."}], [], "holds no predictions.*tmm predict"),
        ([review(), review()], [], "no aspect was found in its 2 reviews"),
        ([review(GOOD)], ["--praise", "posistive"], "no label 'posistive'"),
        ([review(GOOD, review_id="r", shop=shop) for shop in "ab"], ["--by", "shop"], "two values of shop"),
        ([review(GOOD, on="01/02/2024")], ["--date", "on"], "dmy` if it is 01 February.*mdy` if it is 02 January"),
        ([review(GOOD, on=on) for on in ("13/01/2024", "01/13/2024")], ["--date", "on"], "mixes orders"),
        ([review(GOOD, on="3 weeks ago", id="r7")], ["--date", "on"], "'3 weeks ago' in row r7"),
        ([review(GOOD, on="Buca")], ["--date", "on"], "cannot be read as dates"),
        ([review(GOOD)], ["--period", "month"], "add --date"),
    ],
)
def test_mistakes_are_named(summarise, records, flags, message):
    with pytest.raises(SystemExit, match=message):
        summarise(records, *flags)


@pytest.mark.parametrize("flag", ["--output", "--csv"])
def test_the_input_is_never_overwritten(tmp_path, flag):
    source = tmp_path / "predictions.jsonl"
    source.write_text(content := json.dumps(review(GOOD)))
    with pytest.raises(SystemExit, match=r"predictions\.jsonl"):
        main(["report", str(source), "--output", str(tmp_path / "report.html"), flag, str(source)])
    assert source.read_text() == content


def test_the_summary_replaces_only_an_earlier_summary(tmp_path):
    source, table = tmp_path / "predictions.jsonl", tmp_path / "table.csv"
    source.write_text(json.dumps(review(GOOD)))
    command = ["report", str(source), "--output", str(tmp_path / "report.html"), "--csv", str(table)]
    main(command)
    main(command)
    table.write_text("Review\nMy only copy.\n")
    with pytest.raises(SystemExit, match="holds something else"):
        main(command)
    assert "My only copy" in table.read_text()


def test_the_report_needs_no_torch():
    check = "import sys, tmm_absa.commands.report; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@given(
    st.dates(date(1990, 1, 1), date(2025, 12, 31)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y年%m月%d日", "%Y-%m-%dT23:30:00.5-08:00", "%Y-%m-%d 10:00:00 UTC"),
            *("%d/%m/%Y", "%m/%d/%Y 1:05 PM", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%B %dth, %Y", "%d-%b-%y"),
            *("%a, %d %b %Y 10:00:00 +0100", "%a %b %d 20:19:24 +0000 %Y", "Reviewed in Canada on %B %d, %Y"),
        ]
    ),
)
def test_one_telling_date_settles_the_whole_column(day, form):
    days = [day, date(1999, 12, 31)]
    assert read_dates([day.strftime(form) for day in days], ["1", "2"], "here") == days


@pytest.mark.parametrize(
    "cell", ["45352", "45352.75", "1709294400", "1709294400000", "2024-03", "March 2024", "3/2024"]
)
def test_serial_numbers_and_months_are_dates(cell):
    assert read_dates([cell], ["1"], "here") == [date(2024, 3, 1)]


@pytest.mark.parametrize(
    ("span", "unit"), [(20, "day"), (150, "week"), (700, "month"), (2500, "quarter"), (6000, "year")]
)
def test_the_period_suits_the_bulk_of_the_dates(span, unit):
    days = [date(2005, 1, 1) + timedelta(n * span // 3000) for n in range(3000)]
    assert split_by_period("on", [*days, date(1970, 1, 1)]).unit == unit


def test_a_quote_is_the_sentence_around_the_span():
    text = "We came at 😀 noon. The soup was cold. We left."
    assert excerpt(text, 23, 27) == ("The ", "soup", " was cold.")
    before, span, after = excerpt("word " * 500 + "soup" + " word" * 500, 2500, 2504)
    assert (before[:5], span, after[-5:]) == ("…word", "soup", "word…")
    assert len(before + after) < 230
