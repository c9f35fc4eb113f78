import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

import tmm_absa
from tmm_absa.evaluation.absa_metric.figures import all_scores

LABELS = st.sampled_from(["positive", "neutral", "negative", "conflict"])


def term(start, label="positive", **more):
    return {"term": "bed", "start": start, "end": start + 3, "label": label, **more}


def category(name, label="positive"):
    return {"category": name, "label": label}


@pytest.fixture(scope="module")
def metric(tmp_path_factory):
    """Loaded offline from a copy outside the package, as it would be from the Hub."""
    import evaluate

    folder = tmp_path_factory.mktemp("metric")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
        return evaluate.load(str(shutil.copytree(tmm_absa.METRIC_PATH, folder / "absa_metric")), cache_dir=str(folder))


@given(st.lists(st.lists(st.tuples(LABELS, LABELS), max_size=4), max_size=8), st.booleans())
def test_polarity_figures_equal_scikit_learns(texts, keep_conflict):
    gold, predicted = (
        [[term(4 * at, pair[side]) for at, pair in enumerate(text)] for text in texts] for side in (0, 1)
    )
    scores = all_scores([text[::-1] for text in predicted], gold, keep_conflict)
    texts = [[pair for pair in text if keep_conflict or pair[0] != "conflict"] for text in texts]
    for prefix, sizes in ("agreeing_", {1}), ("disagreeing_", {2, 3, 4}), ("", {1, 2, 3, 4}):
        pairs = [pair for text in texts if len({truth for truth, _ in text}) in sizes for pair in text]
        assert scores[f"n_{prefix}aspects"] == len(pairs)
        if not pairs:
            assert f"{prefix}accuracy" not in scores
            continue
        truths, guesses = zip(*pairs, strict=True)
        assert scores[f"{prefix}accuracy"] == pytest.approx(accuracy_score(truths, guesses))
        assert scores[f"{prefix}macro_f1"] == pytest.approx(f1_score(truths, guesses, average="macro"))
    if pairs:
        classes, nan = sorted({*truths, *guesses}), float("nan")
        expected = precision_recall_fscore_support(truths, guesses, labels=classes, zero_division=nan)
        for figure, values in zip(("precision", "recall", "f1"), expected, strict=False):
            ours = [scores.get(f"{figure}_{label}", nan) for label in classes]
            assert ours == pytest.approx(list(values), nan_ok=True)


@given(st.lists(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=3, max_size=3), min_size=1, max_size=6))
def test_finding_f1_equals_scikit_learns(texts):
    gold, predicted = (
        [[term(4 * at, category=f"c{at}") for at, pair in enumerate(text) if pair[side]] for text in texts]
        for side in (0, 1)
    )
    expected = f1_score(*zip(*(pair for text in texts for pair in text), strict=True), zero_division=float("nan"))
    scores = all_scores(predicted, gold)
    for key in ("term_f1", "category_f1", "term_polarity_f1", "category_polarity_f1"):
        assert scores.get(key, float("nan")) == pytest.approx(expected, nan_ok=True)


def test_the_module_takes_aspects_with_missing_and_extra_keys(metric):
    gold = [[category("food"), term(0, "negative"), term(4, "conflict")], [], [{"category": "price"}]]
    predicted = [
        [category("food") | {"evidence": [0, 9], "score": 0.9}, term(0), term(4)],
        [{"term": "warranty", "found": False}],
        [category("price")],
    ]
    scores = metric.compute(predictions=predicted, references=gold)
    assert scores == all_scores(predicted, gold)
    assert (scores["accuracy"], scores["n_conflict_left_out"], scores["n_unlabelled_left_out"]) == (0.5, 1, 1)
    assert (scores["term_f1"], scores["termless_accuracy"]) == (1, 1)
    assert metric.compute(predictions=predicted, references=gold, keep_conflict=True)["accuracy"] == 1 / 3


def test_the_module_adds_texts_one_by_one_and_takes_bare_labels(metric):
    metric.add(prediction=[{"label": 1}, {"label": 0}], reference=[{"label": 1}, {"label": 1}])
    metric.add(prediction=[{"label": 0}], reference=[{"label": 0}])
    scores = metric.compute()
    assert (scores["accuracy"], scores["text_accuracy"], scores["recall_1"]) == (2 / 3, 0.5, 0.5)


def test_the_module_refuses_lists_of_different_lengths(metric):
    with pytest.raises(ValueError, match="predictions for 1 texts and references for 2"):
        metric.compute(predictions=[[]], references=[[], []])


def test_spans_match_exactly_and_one_to_one():
    gold = [[term(0), term(10), {"term": "bedside lamp", "start": 20, "end": 32, "label": "positive"}]]
    assert all_scores([[term(0)]], gold)["term_recall"] == 1 / 3
    assert all_scores([[term(20)]], gold)["term_f1"] == 0
    assert all_scores([[term(0), term(0)]], gold)["term_precision"] == 1 / 2


def test_a_span_and_a_category_count_once():
    gold = [[term(0, category="comfort"), term(0, category="size"), term(4, category="size")]]
    scores = all_scores([[term(0), term(4), category("comfort"), category("size")]], gold)
    assert (scores["n_term_gold"], scores["n_category_gold"]) == (2, 2)
    assert scores["term_polarity_f1"] == scores["category_polarity_f1"] == scores["accuracy"] == 1


def test_giving_a_category_every_label_earns_nothing():
    scores = all_scores([[category("food"), category("food", "negative")]], [[category("food")]])
    assert (scores["category_f1"], scores["category_polarity_f1"]) == (1, 0)


def test_conflict_must_be_found_but_its_polarity_is_left_out():
    gold = [[term(0), term(4, "conflict"), term(8, "conflict")]]
    scores = all_scores([[term(0), term(4)]], gold)
    assert (scores["term_recall"], scores["term_polarity_f1"], scores["n_term_polarity_left_out"]) == (2 / 3, 1, 2)
    assert all_scores([[term(0), term(4)]], gold, keep_conflict=True)["term_polarity_f1"] == 2 / 5


def test_a_missed_aspect_is_wrong_and_an_invented_term_spoils_a_termless_text():
    scores = all_scores([[term(0)], [term(0)], []], [[term(0), term(4)], [], []])
    assert (scores["accuracy"], scores["termless_accuracy"], scores["term_precision"]) == (0.5, 0.5, 0.5)


def test_a_figure_with_nothing_to_measure_is_left_out():
    scores = all_scores([[category("food")]], [[category("food")]])
    assert not [key for key in scores if key.startswith(("term", "disagreeing"))]


def test_calibration_error_weighs_each_bins_gap_by_its_aspects(metric):
    guesses = [("positive", 0.92), ("negative", 0.98), ("positive", 0.6), ("positive", 1.0), ("positive", 0.5)]
    predicted = [[term(0, label, score=score)] for label, score in guesses]
    gold = [[term(0)]] * 4 + [[term(0, "conflict")]]
    error = metric.compute(predictions=predicted, references=gold)["calibration_error"]
    assert error == pytest.approx((0.92 + 0.98 + 1.0 - 2 + 1 - 0.6) / 4)
    assert "calibration_error" not in metric.compute(predictions=[[term(0, score="high")]], references=gold[:1])
