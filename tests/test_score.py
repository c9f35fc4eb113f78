import json
import subprocess
import sys

import pytest

from tmm_absa.cli import main
from tmm_absa.evaluation.scoring import format_scores, score_records
from tmm_absa.messages import UserError

TEA = {"term": "tea", "start": 5, "end": 8, "label": "positive"}
STAFF = {"term": "staff", "start": 15, "end": 20, "label": "negative"}
FOOD = {"category": "food", "label": "positive"}
PRICE = {"category": "price", "label": "neutral"}
EVERYTHING = {"terms": True, "categories": ["food", "price"]}


def record(*aspects, **more):
    return {"id": "r1", "text": "Good tea, rude staff", "aspects": list(aspects), **more}


@pytest.fixture
def score(tmp_path, capsys):
    def run(gold, predicted, *flags):
        for name, records in ("gold", gold), ("predicted", predicted):
            (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        main(["score", str(tmp_path / "gold.jsonl"), str(tmp_path / "predicted.jsonl"), *flags])
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in flags else printed

    return run


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "1 gold records and 0 predicted"),
        ([record(TEA, STAFF, text="Good tea, rude staff!")], r"Record 1 \(id r1\) has the gold text"),
        ([record(TEA)], r"\(id r1\) has no prediction for the gold aspect .*staff"),
        ([record(TEA, STAFF, FOOD)], "has no gold aspect for the prediction .*food"),
        ([record(TEA, STAFF, STAFF)], "has no gold aspect for the prediction .*staff"),
    ],
)
def test_predictions_that_do_not_line_up_are_refused(predicted, message):
    with pytest.raises(UserError, match=message):
        score_records([record(TEA, STAFF)], predicted)


def test_a_kind_that_the_model_judged_nowhere_is_left_out_with_a_count():
    scores = score_records(
        [record(TEA, STAFF, FOOD)], [record(TEA, STAFF | {"label": "neutral"}, {"category": "food"})]
    )
    assert (scores["accuracy"], scores["n_aspects"], scores["n_unjudged_left_out"]) == (0.5, 2, 1)
    assert "term_f1" not in scores
    assert "of a kind that the model does not judge: 1" in format_scores(scores)


def test_an_unlabelled_aspect_of_a_kind_that_was_judged_is_wrong():
    scores = score_records([record(FOOD, PRICE)], [record(FOOD, {"category": "price"})])
    assert (scores["accuracy"], scores["n_unanswered"]) == (0.5, 1)


def test_conflict_needs_no_prediction_unless_it_is_kept():
    gold = [record(TEA, STAFF | {"label": "conflict"})]
    assert score_records(gold, [record(TEA)])["n_conflict_left_out"] == 1
    with pytest.raises(UserError, match="staff"):
        score_records(gold, [record(TEA)], keep_conflict=True)


def test_finding_is_scored_only_on_what_both_sides_looked_for():
    predicted = [record(TEA, FOOD, PRICE, annotated=EVERYTHING)]
    terms_only = score_records([record(TEA, STAFF)], predicted, found=True)
    assert terms_only["term_f1"] == 2 / 3
    assert not {"category_f1", "accuracy"} & terms_only.keys()
    categories_only = score_records([record(FOOD, {"category": "decor", "label": "neutral"})], predicted, found=True)
    assert categories_only["category_f1"] == 1
    assert not {"term_f1", "termless_accuracy"} & categories_only.keys()


def test_each_gold_record_says_what_it_looked_for():
    gold = [
        record(TEA, annotated={"terms": True, "categories": []}),
        record(FOOD, annotated=EVERYTHING | {"terms": False}),
    ]
    scores = score_records(gold, [record(TEA, FOOD, PRICE, annotated=EVERYTHING)] * 2, found=True)
    assert (scores["term_f1"], scores["category_precision"]) == (1, 0.5)


def test_given_aspects_among_found_ones_are_refused():
    with pytest.raises(UserError, match=r"Record 2.*--find"):
        score_records([record(TEA)] * 2, [record(TEA, annotated=EVERYTHING), record(TEA)], found=True)


def test_the_command_prints_a_table_or_json(score):
    gold, predicted = [record(TEA, STAFF)], [record(TEA, STAFF | {"label": "positive"})]
    assert score(gold, predicted, "--json") == score_records(gold, predicted)
    rows = [line.split() for line in score(gold, predicted).splitlines()]
    assert ["all", "aspects", "50.00", "33.33", "2"] in rows
    assert ["negative", "-", "0.00", "0.00"] in rows


@pytest.mark.parametrize(("more", "flags"), [({"annotated": EVERYTHING}, []), ({}, ["--found"])])
def test_the_command_scores_found_aspects(score, more, flags):
    scores = score([record(TEA, STAFF)], [record(TEA, **more)], "--json", *flags)
    assert (scores["term_recall"], scores["accuracy"], scores["macro_f1"]) == (0.5, 0.5, 0.5)


def test_the_command_names_both_files_when_it_refuses(score):
    with pytest.raises(SystemExit, match=r"predicted\.jsonl does not line up with .*gold\.jsonl.*--found"):
        score([record(TEA, STAFF)], [record(TEA)])
    with pytest.raises(SystemExit, match="nothing to score"):
        score([record(FOOD)], [record({"category": "food"})])


def test_the_command_imports_nothing_heavy():
    code = "import sys, tmm_absa.commands.score; print({'torch', 'datasets', 'evaluate'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
