"""Distillation, joint and adversarial training, label shares, category names, calibration and fewer layers."""

import json
import math
import re
import shutil
from functools import partial

import pytest
import torch
from runs import predictions, state, weights
from toys import save_backbone, toy_records, train, write_records

from modeling_tmm import MODEL_CLASSES
from tmm_absa.inference.loading import load_predictor
from tmm_absa.messages import UserError
from tmm_absa.training.backbone import prepare

QUICK = {"num_train_epochs": None, "max_steps": 2}


@pytest.fixture
def run(backbone, tmp_path):
    return partial(train, backbone, tmp_path)


@pytest.fixture
def saved(tmp_path):
    return lambda records, name="other": write_records(tmp_path / f"{name}.jsonl", records)


def accuracy(folder):
    return state(folder)["done"]["test"]["accuracy"]


def all_labelled(records, label):
    return [{**record, "aspects": [{**one, "label": label} for one in record["aspects"]]} for record in records]


def one_of_each_label():
    texts = {"The tea is okay": "neutral", "The tea is tasty": "positive", "The tea is stale": "negative"}
    return [{"text": f"{text} 0", "aspects": [{"term": "tea", "label": label}]} for text, label in texts.items()]


@pytest.mark.parametrize(
    ("teacher", "student", "figure"),
    [("atsa", "atsa", "accuracy"), ("absa", "atsa", "accuracy"), ("absa", "absa", "term_f1")],
)
def test_a_student_learns_from_unlabelled_texts_what_three_labels_cannot_teach(
    run, saved, request, teacher, student, figure
):
    more = toy_records(240, 7)
    # Wrong labels, which must be ignored; an `absa` teacher needs no aspects at all.
    unlabelled = all_labelled(more, "negative") if teacher == "atsa" else [{"text": one["text"]} for one in more]
    flags = {"task": student, "train_file": saved(one_of_each_label(), "few"), "num_train_epochs": 12}
    out = run(teacher=request.getfixturevalue(f"{teacher}_model"), unlabelled_file=saved(unlabelled), **flags)
    assert state(out)["done"]["test"][figure] > 0.9


def test_a_student_learns_the_teachers_doubt(run, tmp_path):
    run(output_dir=tmp_path / "teacher", learning_rate=0, **QUICK)
    student = run(teacher=tmp_path / "teacher", num_train_epochs=12, eval_strategy="no", save_strategy="no")
    scores = [aspect["score"] for record in predictions(student) for aspect in record["aspects"]]
    assert sum(scores) / len(scores) == pytest.approx((1 + 1 / 3) / 2, abs=0.06)


def test_unlabelled_texts_that_hold_a_held_out_sentence_are_left_out_and_counted(run, saved, absa_model):
    secret = "The salmon is very tasty and the waiter was very tasty."
    test = [{"text": secret, "aspects": [{"term": "salmon", "label": "positive"}]}]
    unlabelled = [{"text": secret.upper()}, {"text": f"It rained on us. {secret}"}]
    flags = {"test_file": saved(test, "held"), "teacher": absa_model, **QUICK}
    out = run(unlabelled_file=saved(unlabelled), **flags)
    assert (
        state(out)["done"]["train"]["left_out"]["unlabelled texts that share a sentence with validation or test"] == 2
    )
    with pytest.raises(UserError, match="its train data differs"):
        run(unlabelled_file=saved([{"text": "The bed is okay."}]), **flags)


def test_a_teacher_that_cannot_serve_is_refused(run, saved, atsa_model, acsa_model):
    with pytest.raises(UserError, match="needs a --teacher"):
        run(unlabelled_file=saved([{"text": "Tea."}]))
    with pytest.raises(UserError, match="an atsa teacher cannot find them"):
        run(teacher=atsa_model, unlabelled_file=saved([{"text": "Tea."}]))
    terms = one_of_each_label()
    with pytest.raises(UserError, match="judges no aspect"):
        run(teacher=acsa_model, train_file=saved(terms))
    with pytest.raises(UserError, match="the teacher has the labels"):
        run(teacher=atsa_model, train_file=saved(terms[:2]))


def test_joint_training_adds_the_other_tasks_examples_but_no_held_out_texts(run, saved):
    def only(records, *keys):
        return [
            {**r, "aspects": [{key: one[key] for key in (*keys, "label")} for one in r["aspects"]]} for r in records
        ]

    test = [record for record in toy_records(31, 2) if record["aspects"]]
    terms = only(toy_records(240) + test, "term", "start", "end")
    out = run(
        task="acsa",
        joint=True,
        train_file=saved(only(toy_records(30, 9), "category") + terms),
        test_file=saved(test, "held"),
        num_train_epochs=1,
    )
    facts = state(out)
    assert facts["done"]["train"]["updates"] == math.ceil(facts["data"]["train"]["texts"] / 16) > 10
    assert (
        facts["done"]["train"]["left_out"]["texts of the other task that share a sentence with validation or test"] > 15
    )


def test_joint_training_needs_the_other_kind_and_keeps_validation_reviews_out(run, saved):
    with pytest.raises(UserError, match="--joint learns from labelled categories"):
        run(joint=True, train_file=saved(one_of_each_label()))
    records = [
        {"text": f"The tea is {word} {review}", "review_id": review, "aspects": [aspect | {"label": label}]}
        for review in range(20)
        for word, label, aspect in [
            ("tasty", "positive", {"term": "tea"}),
            ("okay", "neutral", {"term": "tea"}),
            ("stale", "neutral", {"category": "food"}),
        ]
    ]
    facts = state(run(joint=True, train_file=saved(records), validation_file=None, test_file=None, **QUICK))
    assert facts["data"]["train"]["texts"] == 18 * 3 and facts["data"]["validation"]["texts"] == 2 * 2


def test_a_late_test_file_is_not_scored_on_extra_texts(run, saved, atsa_model):
    extra = [record for record in toy_records(40, 7) if record["aspects"] and record["text"][-2].isdigit()]
    flags = {"teacher": atsa_model, "unlabelled_file": saved(extra), **QUICK}
    run(test_file=None, **flags)
    fresh = {"text": "The bed is okay 999.", "aspects": [{"term": "bed", "label": "neutral"}]}
    scores = state(run(test_file=saved([*extra, fresh], "late"), **flags))["done"]["test"]
    assert (scores["n_texts"], scores["n_seen_texts_left_out"]) == (1, len(extra))


def test_a_student_keeps_to_its_own_categories(run, saved, absa_model):
    raw = saved([{"text": record["text"]} for record in toy_records(60, 7)])
    out = run(task="absa", teacher=absa_model, unlabelled_file=raw, category_map=["room=", "food=meal"], **QUICK)
    assert load_predictor(str(out)).marker.scheme.categories == ["meal", "staff"]


def test_a_finished_student_outlives_its_teacher_but_not_a_new_one(run, tmp_path):
    teacher = tmp_path / "teacher"
    run(output_dir=teacher, **QUICK)
    run(teacher=teacher, **QUICK)
    run(output_dir=teacher, seed=5, overwrite_output_dir=True, **QUICK)
    with pytest.raises(UserError, match="its teacher has been trained again"):
        run(teacher=teacher, **QUICK)
    shutil.rmtree(teacher)
    assert "test" in state(run(teacher=teacher, **QUICK))["done"]


def test_adversarial_training_learns_and_changes_the_weights(run, atsa_model):
    out = run(adversarial=0.2, num_train_epochs=12)
    assert accuracy(out) > 0.9
    assert not weights(out)["polarity.weight"].equal(weights(atsa_model)["polarity.weight"])


def test_label_shares_decide_what_the_text_leaves_open(run, saved):
    aspect = {"term": "tea", "start": 4, "end": 7}
    labels = ["neutral"] * 3 + ["positive"]
    records = [{"text": "The tea", "aspects": [aspect | {"label": labels[n % 4]}]} for n in range(160)]
    flags = {"train_file": saved(records), "eval_strategy": "no", "save_strategy": "no", "num_train_epochs": 8}
    out = run(label_shares=["Positive=9,neutral=1"], **flags)
    (answer,) = load_predictor(str(out)).predict([{"text": "The tea", "aspects": ["tea"]}])[0]["aspects"]
    assert (answer["label"], answer["score"]) == ("positive", pytest.approx(0.9, abs=0.05))
    with pytest.raises(UserError, match="--label_shares lacks neutral"):
        run(label_shares=["positive=1"], **flags)


def test_a_category_is_read_at_its_name_and_the_saved_model_remembers(run, backbone):
    records = [{"text": "Tea", "aspects": [{"category": "food", "label": "positive"}], "annotated": {}}]
    _, tokenizer, (example,) = prepare(str(backbone), "acsa", records, read_category_names=True)
    assert tokenizer.decode(example["input_ids"][example["aspect_positions"][0]]) == "food"
    predictor = load_predictor(str(run(task="acsa", read_category_names=True, **QUICK)))
    assert predictor.marker.scheme.read_category_names


def test_a_model_of_the_first_format_gives_the_same_answers(acsa_model, tmp_path):
    old = shutil.copytree(acsa_model, tmp_path / "old")
    config = json.loads((old / "config.json").read_text())
    del config["tmm"]["read_category_names"]
    config["tmm"]["format"] = 1
    (old / "config.json").write_text(json.dumps(config))
    records = toy_records(20, 3)
    assert load_predictor(str(old)).predict(records) == load_predictor(str(acsa_model)).predict(records)


def test_scores_are_softened_to_match_validation(run, saved, atsa_model):
    validation = toy_records(60, 1)
    noisy = all_labelled(validation[:20], "neutral") + validation[20:]
    scores = state(run(validation_file=saved(noisy), num_train_epochs=12, load_best_model_at_end=False))["done"]
    # The same training as `atsa_model`, which is sure of every answer and right on clean texts.
    assert scores["test"]["accuracy"] > 0.85 and state(atsa_model)["done"]["test"]["calibration_error"] < 0.1
    assert scores["test"]["calibration_error"] > 0.15


@pytest.mark.parametrize("family", MODEL_CLASSES)
def test_only_the_lowest_layers_are_kept(tmp_path, family):
    backbone = save_backbone(tmp_path / "encoder", family, num_hidden_layers=3)
    out = train(backbone, tmp_path, layers=2, learning_rate=1e-9, **QUICK)
    kept = {name.partition(".")[2]: tensor for name, tensor in weights(out).items()}
    for name, pretrained in weights(backbone).items():
        if layer := re.search(r"layers?\.(\d)\.", name):
            assert (name in kept) == (int(layer[1]) < 2)
            torch.testing.assert_close(kept.get(name, pretrained), pretrained)
    assert len(predictions(out)) == 31


def test_more_layers_than_the_encoder_has_are_refused(run):
    with pytest.raises(UserError, match="--layers must be at most 2"):
        run(layers=3)
