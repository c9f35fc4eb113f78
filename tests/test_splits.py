"""Which records a run trains, validates and tests on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import toy_records, write_records

from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError
from tmm_absa.training.arguments import DataArguments
from tmm_absa.training.splits import load_splits, split_by_review, text_key


def review(text, label="positive", category="food", **more):
    return {"text": text, "aspects": [{"category": category, "label": label}], **more}


def reviews(name, count=20, **aspect):
    return [review(f"{name} {number}", **aspect) for number in range(count)]


def texts(records):
    return [record["text"] for record in records]


def values(records, key):
    return {aspect[key] for record in records for aspect in record["aspects"] if key in aspect}


@pytest.fixture
def splits_of(tmp_path):
    def load(*train, validation=None, test=None, task="acsa", scheme=None, **flags):
        def saved(name, records):
            return records and str(write_records(tmp_path / f"{name}.jsonl", records))

        files = {"validation_file": saved("validation", validation), "test_file": saved("test", test)}
        files["train_file"] = [saved(f"train{number}", records) for number, records in enumerate(train)]
        return load_splits(DataArguments(task=task, **files, **flags), scheme=scheme)

    return load


@given(st.lists(st.tuples(st.integers(0, 40), st.none() | st.integers(0, 15)), max_size=60))
def test_no_text_or_review_is_on_both_sides_and_none_is_lost(rows):
    records = [review(f"text {text}", review_id=group) for text, group in rows]
    train, validation = split_by_review(records)
    assert sorted(map(id, train + validation)) == sorted(map(id, records))
    assert set(texts(train)).isdisjoint(texts(validation))
    assert {r["review_id"] for r in train} & {r["review_id"] for r in validation} <= {None}


def test_validation_is_a_tenth_of_train_and_never_the_test_file(splits_of):
    splits = splits_of(reviews("train", 100), test=reviews("test"))
    assert (len(splits.train), len(splits.validation)) == (90, 10)
    assert all(text.startswith("train") for text in texts(splits.validation))
    assert texts(splits.test) == texts(reviews("test"))


def test_a_small_validation_split_has_something_to_score(splits_of):
    splits = splits_of([*reviews("mixed", 10, label="conflict"), review("good"), review("bad", "negative")])
    assert values(splits.validation, "label") - {"conflict"}


def test_shared_texts_leave_training_with_a_count_whatever_their_case_and_spacing(splits_of, capsys):
    test = [review("A  1"), review("b 0"), review("b 0")]
    splits = splits_of(reviews("a"), validation=[review("a 0"), review("b 0")], test=test)
    assert texts(splits.train) == texts(reviews("a"))[2:]
    assert (texts(splits.validation), texts(splits.test)) == (["a 0"], texts(test))
    notes = capsys.readouterr().err
    assert "2 training texts that are also in validation or test" in notes
    assert "1 validation texts that are also in test" in notes


def test_files_and_corpora_mix_and_each_gives_validation(splits_of):
    splits = splits_of(reviews("a"), reviews("b"), dataset_name=["sample"])
    for records in (splits.train, splits.validation):
        assert {"a", "b"} < {text.split()[0] for text in texts(records)}
    assert splits.described["train"]["corpora"] == ["sample", None]
    assert splits.described["test"]["corpora"] == ["sample"]


def test_a_name_has_one_spelling_across_files(splits_of):
    splits = splits_of(
        reviews("a", label="Good", category="Food"),
        reviews("b", label="GOOD", category="food "),
        test=reviews("c", label="good", category="FOOD"),
    )
    records = splits.train + splits.validation + splits.test
    assert (values(records, "label"), values(records, "category")) == ({"Good"}, {"Food"})
    assert {tuple(record["annotated"]["categories"]) for record in records} == {("Food",)}


def test_a_finished_model_sets_the_spelling(splits_of):
    scheme = Scheme("acsa", ["bad", "good"], terms=False, categories=["food"])
    splits = splits_of(reviews("a", label="Good", category="Food"), scheme=scheme)
    assert splits.train[0]["aspects"] == [{"category": "food", "label": "good"}]


def test_class_numbers_do_not_mix_with_polarities(splits_of):
    numbered = reviews("b", label="1") + reviews("c", label="0")
    with pytest.raises(UserError, match=r"train1.jsonl has 0, 1.*--label_map"):
        splits_of(reviews("a"), numbered)
    mended = splits_of(reviews("a"), numbered, label_map="0=negative,1=positive")
    assert values(mended.train, "label") == {"negative", "positive"}


def test_category_map_renames_and_drops_in_every_split(splits_of):
    splits = splits_of(
        toy_records(60), test=toy_records(20, 1), task="absa", category_map=["FOOD=product", "staff=product", "room="]
    )
    for records in (splits.train, splits.test):
        assert values(records, "category") == {"product"}
        assert records[0]["annotated"] == {"terms": True, "categories": ["product"]}
    assert "bed" in values(splits.train, "term")
    assert splits.left_out["categories that --category_map drops"] > 0


@pytest.mark.parametrize(("pair", "message"), [("food", "OLD=NEW"), ("fod=meal", "names fod.*are: food")])
def test_a_mistyped_category_map_is_refused(splits_of, pair, message):
    with pytest.raises(UserError, match=message):
        splits_of(reviews("a"), category_map=[pair])


def test_conflict_is_counted_and_still_an_aspect(splits_of):
    splits = splits_of(reviews("a") + reviews("b", 3, label="conflict"), validation=reviews("c"), task="absa")
    assert splits.left_out["`conflict` polarities in training"] == 3
    assert "conflict" in values(splits.train, "label")


def test_data_of_the_wrong_kind_is_refused(splits_of):
    with pytest.raises(UserError, match="use --task acsa"):
        splits_of(reviews("a"), task="atsa")
    with pytest.raises(UserError, match=r"test.jsonl labels only categories"):
        splits_of(toy_records(20), test=reviews("a"), task="atsa")
    with pytest.raises(UserError, match="no labelled aspects"):
        splits_of([{"text": "Nobody has looked."}])


def test_a_text_labelled_by_halves_becomes_one_record_for_absa(splits_of):
    terms = [{"text": f"tea {n}", "aspects": [{"term": "tea", "label": "positive"}]} for n in range(4)]
    splits = splits_of(terms, reviews("tea", 2), validation=reviews("other"), task="absa")
    assert [len(record["aspects"]) for record in splits.train] == [2, 2, 1, 1]
    assert [record["annotated"]["categories"] for record in splits.train] == [["food"], ["food"], [], []]


def test_the_halves_of_mams_merge_without_leaking(data_dir):
    splits = load_splits(DataArguments(task="absa", dataset_name=["mams"]))
    train, validation, test = (set(map(text_key, part)) for part in (splits.train, splits.validation, splits.test))
    assert not (train & validation or train & test or validation & test)
    assert (
        sum(record["annotated"]["terms"] and bool(record["annotated"]["categories"]) for record in splits.train) > 1000
    )
    assert sum(len(record["aspects"]) for record in splits.test) == 1336 + 901


def test_the_wrong_half_of_mams_is_refused(data_dir):
    with pytest.raises(UserError, match=r"mams-acsa labels only categories.*--task acsa"):
        load_splits(DataArguments(task="atsa", dataset_name=["mams-acsa"]))


def test_a_review_that_is_spread_over_two_files_stays_on_one_side(tmp_path):
    def sentences(word):
        aspects = [{"category": "food", "label": "positive"}]
        return [{"text": f"{word} {number}", "review_id": f"r{number}", "aspects": aspects} for number in range(100)]

    files = [
        write_records(tmp_path / "a.jsonl", sentences("Lovely")),
        write_records(tmp_path / "b.jsonl", sentences("Tasty")[::-1]),
    ]
    splits = load_splits(DataArguments(task="acsa", train_file=list(map(str, files))))
    assert (len(splits.train), len(splits.validation)) == (180, 20)
    assert not {record["review_id"] for record in splits.train} & {record["review_id"] for record in splits.validation}
