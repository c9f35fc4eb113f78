import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from toys import save_backbone, toy_records, train, write_records

from tmm_absa.cli import main
from tmm_absa.evaluation.absa_metric.figures import identity
from tmm_absa.inference.bulk import predict_file
from tmm_absa.inference.ensemble import Ensemble, load_ensemble
from tmm_absa.inference.loading import load_predictor
from tmm_absa.messages import UserError

RECORDS = toy_records(20, seed=7)
REVIEW = "We came by train. The salmon is tasty! The waiter was rude (very rude), and the 枕头 okay… " * 6


def edited(model, folder, tmm=(), **settings):
    config = shutil.copytree(model, folder) / "config.json"
    saved = json.loads(config.read_text())
    config.write_text(json.dumps(saved | settings | {"tmm": saved["tmm"] | dict(tmm)}))
    return folder


def constant(model, folder, **probabilities):
    """A model that always answers with these probabilities, and has its labels in this order."""
    edited(model, folder, id2label=dict(enumerate(probabilities)), label2id=None)
    weights = load_file(folder / "model.safetensors")
    weights["polarity.weight"] = np.zeros_like(weights["polarity.weight"])
    weights["polarity.bias"] = np.log(np.float32(list(probabilities.values())))
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


def verdicts(records):
    return [(aspect["label"], aspect["score"]) for record in records for aspect in record["aspects"]]


def found(predictor, records):
    predicted = enumerate(predictor.predict(records))
    return {(at, identity(aspect), aspect["label"]) for at, record in predicted for aspect in record["aspects"]}


@pytest.mark.parametrize("task", ["atsa", "acsa", "absa"])
def test_probabilities_are_averaged_by_label_name(task, request, tmp_path):
    model = request.getfixturevalue(f"{task}_model")
    first = constant(model, tmp_path / "first", negative=0.5, neutral=0.4, positive=0.1)
    second = constant(model, tmp_path / "second", positive=0.5, negative=0.05, neutral=0.45)
    assert set(verdicts(load_ensemble([first, second]).predict(RECORDS))) == {("neutral", 0.425)}


def test_a_model_with_itself_is_that_model_even_in_overlapping_windows(absa_model):
    predictor = load_predictor(str(absa_model))
    predictor.marker.scheme = replace(predictor.marker.scheme, max_length=24)
    records = [*RECORDS, {"text": REVIEW}, {"text": "the tea is lovely and " * 20}, {"text": ""}, {"text": "\u200b"}]
    assert Ensemble([predictor, predictor]).predict(records) == predictor.predict(records)


def test_finders_with_other_tokenizers_and_windows_are_aligned(absa_model, tmp_path):
    other = train(save_backbone(tmp_path / "backbone", "roberta"), tmp_path, task="absa", num_train_epochs=12)
    raw = [{"text": record["text"]} for record in toy_records(60, seed=7)]
    one, another, together = (
        found(load_ensemble(models), raw) for models in ([absa_model], [other], [absa_model, other])
    )
    assert len(one & another) > 20 and one & another <= together

    whole = edited(other, tmp_path / "whole", tmm={"by_sentence": False, "max_length": 64})
    odd = [{"text": REVIEW}, {"text": REVIEW, "aspects": ["salmon", "staff"]}, {"text": "\u200b"}]
    sought, given, blank = load_ensemble([absa_model, whole]).predict(odd)
    assert [sought, given, blank] == load_ensemble([whole, absa_model]).predict(odd)
    assert {"salmon", "waiter"} <= {aspect.get("term") for aspect in sought["aspects"]}
    assert len(verdicts([given])) == 7


def test_a_baseline_can_be_a_member(atsa_model, backbone, tmp_path):
    file = write_records(tmp_path / "train.jsonl", toy_records(40))
    flags = {"model": "pair", "task": "atsa", "model_name_or_path": backbone, "train_file": file, "max_steps": 1}
    main(["baseline", *(f"--{name}={value}" for name, value in flags.items()), f"--output_dir={tmp_path / 'pair'}"])
    sure = constant(atsa_model, tmp_path / "sure", positive=0.98, neutral=0.01, negative=0.01)
    for label, score in verdicts(load_ensemble([tmp_path / "pair", sure]).predict(RECORDS)):
        assert (label, score) == ("positive", pytest.approx((0.98 + 1 / 3) / 2, abs=0.1))


def test_members_must_answer_the_same_question(atsa_model, acsa_model, tmp_path):
    others = {
        "task": atsa_model,
        "labels": constant(acsa_model, tmp_path / "stars", one=0.2, two=0.3, three=0.5),
        "categories": edited(acsa_model, tmp_path / "wine", tmm={"categories": ["wine"]}),
    }
    for what, other in others.items():
        with pytest.raises(UserError, match=f"same {what}: .*{other.name} has"):
            load_ensemble([acsa_model, other])


def test_the_command_takes_several_models_and_an_output_belongs_to_them_all(atsa_model, tmp_path):
    source, output = write_records(tmp_path / "in.jsonl", RECORDS), tmp_path / "out.jsonl"
    second = constant(atsa_model, tmp_path / "second", negative=0.5, neutral=0.4, positive=0.1)
    main(["predict", str(source), "--model", str(atsa_model), "--model", str(second), "--output", str(output)])
    written = list(map(json.loads, output.read_text().splitlines()))
    assert verdicts(written) == verdicts(load_ensemble([atsa_model, second]).predict(RECORDS))
    predict_file(source, [atsa_model, second], output)
    for other in (atsa_model, [atsa_model, atsa_model]):
        with pytest.raises(UserError, match="--overwrite"):
            predict_file(source, other, output)
