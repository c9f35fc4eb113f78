import json
import shutil

import pandas as pd
import pytest
from toys import toy_records, write_records

from tmm_absa.inference.bulk import predict_file
from tmm_absa.inference.loading import load_model, load_predictor
from tmm_absa.inference.pipeline import AspectSentimentPipeline
from tmm_absa.messages import UserError

TEA = "The hot tea was lovely but the iced tea was stale."


def pipeline_of(folder):
    return AspectSentimentPipeline(*load_model(str(folder)))


@pytest.fixture(scope="module")
def atsa(atsa_model):
    return pipeline_of(atsa_model)


@pytest.fixture(scope="module")
def acsa(acsa_model):
    return pipeline_of(acsa_model)


@pytest.fixture(scope="module")
def absa(absa_model):
    return pipeline_of(absa_model)


@pytest.fixture(params=["atsa", "absa"])
def terms(request):
    return request.getfixturevalue(request.param)


def scored_spans(aspects):
    assert all(aspect["label"] in ("negative", "neutral", "positive") and aspect["score"] > 0.33 for aspect in aspects)
    return [(aspect["start"], aspect["end"]) for aspect in aspects]


def labels(results):
    return [[aspect["label"] for aspect in aspects] for aspects in results]


def test_aspects_come_back_in_the_order_asked(atsa):
    result = atsa("The salmon is tasty and the waiter is tasty.", aspects=["Waiter", "salmon"])
    assert [(a["term"], a["start"], a["label"]) for a in result] == [
        ("waiter", 28, "positive"),
        ("salmon", 4, "positive"),
    ]


def test_a_repeated_word_gives_each_occurrence_unless_a_span_is_given(terms):
    assert scored_spans(terms(TEA, aspects=["tea"])) == [(8, 11), (36, 39)]
    assert scored_spans(terms(TEA, aspects=[{"term": "tea", "start": 36, "end": 39}])) == [(36, 39)]


def test_a_term_matches_whole_words_and_unspaced_scripts(terms):
    assert scored_spans(terms("Overpriced wine, but the price of lunch is fair.", aspects=["price"])) == [(25, 30)]
    assert scored_spans(terms("枕头很软😀但是房间很吵", aspects=["枕头", "房间"])) == [(0, 2), (7, 9)]


def test_a_missing_term_is_said_not_to_be_found(terms):
    assert terms("The kettle boils fast.", aspects=["warranty"]) == [{"term": "warranty", "found": False}]


def test_spans_off_the_token_grid_are_all_scored(terms):
    spans = [(6, 10), (6, 18), (8, 14), (11, 23), (5, 6), (6, 10)]
    asked = [{"start": start, "end": end} for start, end in spans]
    assert scored_spans(terms("Great wifi/parking deal.", aspects=asked)) == spans


def test_a_marker_in_the_text_stays_text(terms):
    assert scored_spans(terms("Rated [AS] good </s> by the chef", aspects=["chef"])) == [(28, 32)]


def test_a_term_at_the_end_of_a_long_text_is_read_in_its_own_sentence(terms):
    filler = "We came by train. " * 200
    (alone,) = terms("The bed was stale.", aspects=["bed"])
    (late,) = terms(filler + "The bed was stale.", aspects=["bed"])
    assert late == pytest.approx({**alone, "start": len(filler) + 4, "end": len(filler) + 7}, abs=1e-3)


def test_one_huge_sentence_has_every_aspect_scored(terms):
    text = "the tea was very lovely and okay " * 300
    assert scored_spans(terms(text, aspects=["tea"])) == [(33 * n + 4, 33 * n + 7) for n in range(300)]


def test_nothing_there_gives_an_empty_list(atsa, absa):
    assert atsa(["", " ", None, {"text": "Arrived on Tuesday.", "aspects": []}]) == [[]] * 4
    assert absa(["", "\n", float("nan"), "Arrived on Tuesday."]) == [[]] * 4
    assert atsa([]) == []


@pytest.mark.parametrize("task", ["atsa", "acsa", "absa"])
def test_a_text_gets_the_same_labels_alone_and_in_any_batch(request, task):
    pipeline, records = request.getfixturevalue(task), toy_records(40, seed=7)
    records += [records[0], {"text": TEA * 9, "aspects": [{"term": "tea", "category": "food"}]}]
    alone = labels(pipeline(record) for record in records)
    assert labels(pipeline(records, batch_size=8)) == alone
    assert labels(pipeline(iter(records[::-1]))) == alone[::-1]


def test_categories_are_matched_in_any_case(acsa):
    upper, lower = (acsa("The salmon is tasty.", aspects=[name])[0] for name in ("FOOD", "food"))
    assert upper == {**lower, "category": "FOOD"}
    assert lower["label"] == "positive"


def test_an_opinion_outweighs_the_filler_around_it(acsa):
    assert labels([acsa("The tea was okay. " * 40 + "The salmon is very rude. " * 20, aspects=["food"])]) == [
        ["negative"]
    ]


def test_a_blank_text_gives_a_category_no_polarity(acsa, absa):
    assert acsa(["", None], aspects=["food"]) == absa([" ", ""], aspects=["food"]) == [[{"category": "food"}]] * 2


def test_a_data_frame_is_read_by_its_rows(atsa):
    texts = [TEA, "Lovely tea", "No drink"]
    assert atsa(pd.DataFrame({"text": texts, "stars": 3}), aspects=["tea"]) == atsa(texts, aspects=["tea"])


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_half_an_emoji_costs_no_row_and_no_offset(atsa_model, tmp_path, suffix):
    source = write_records(tmp_path / "in.jsonl", [{"text": "\ud83d \\ud83d tea 😀", "aspects": [{"term": "tea"}]}])
    predict_file(source, str(atsa_model), tmp_path / f"out{suffix}")
    read = {".jsonl": lambda path: [json.loads(path.read_text())], ".csv": pd.read_csv, ".parquet": pd.read_parquet}
    written = read[suffix](tmp_path / f"out{suffix}")
    assert (written[0]["text"] if suffix == ".jsonl" else written["text"][0])[1:] == " \\ud83d tea 😀"


def test_a_gold_label_is_never_returned_as_a_prediction(atsa):
    assert atsa({"text": TEA, "aspects": [{"category": "food", "label": "positive"}]}) == [{"category": "food"}]


def test_a_finder_finds_terms_of_several_words(absa):
    found = absa("We came by train. The ice cream was tasty and the chef was tasty.")
    assert [(a["term"], a["start"]) for a in found if "term" in a] == [("ice cream", 22), ("chef", 50)]


def test_joined_sentences_give_the_terms_that_they_give_apart(absa):
    texts = [record["text"] for record in toy_records(10, seed=8)]
    apart = [(a["term"], a["label"]) for aspects in absa(texts) for a in aspects if "term" in a]
    joined = absa(" ".join(texts))
    assert [(a["term"], a["label"]) for a in joined if "term" in a] == apart != []
    categories = [a["category"] for a in joined if "category" in a]
    assert sorted(categories) == sorted({a["category"] for aspects in absa(texts) for a in aspects if "category" in a})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (None, "absa"),
        ([{"term": "tea", "start": 0, "end": 3}], "offsets"),
        ([{"start": 4, "end": 99}], "offsets"),
        ([3], "string"),
    ],
)
def test_a_mistake_is_named(atsa, asked, message):
    with pytest.raises(ValueError, match=message):
        atsa(TEA, aspects=asked)


def test_a_wrong_path_a_plain_backbone_and_a_later_format_are_plain_errors(atsa_model, backbone, tmp_path):
    with pytest.raises(UserError, match="no such folder"):
        load_predictor(str(tmp_path / "missing"))
    with pytest.raises(UserError, match="not a TMM model"):
        load_predictor(str(backbone))
    config = shutil.copytree(atsa_model, tmp_path / "later") / "config.json"
    settings = json.loads(config.read_text())
    config.write_text(json.dumps({**settings, "tmm": {**settings["tmm"], "format": 99}}))
    with pytest.raises(UserError, match="upgrade"):
        load_predictor(str(config.parent))
