"""Every baseline, trained for a moment on the toy reviews."""

import functools

import numpy as np
import pytest
import torch
from runs import predictions, state
from toys import baseline_flags, toy_records

import run_baseline
from tmm_absa.baselines.defaults import DEFAULTS
from tmm_absa.baselines.examples import collate, training_pairs
from tmm_absa.baselines.loading import load_baseline, pair_marker
from tmm_absa.baselines.models import MODELS
from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.predictor import Marked
from tmm_absa.messages import UserError

NEED_A_SPAN = ["td-lstm", "ian", "aoa", "aen", "ram", "mgan"]
RUNS = [(name, task) for name in DEFAULTS for task in ("atsa", "acsa") if task == "atsa" or name not in NEED_A_SPAN]
every_run = pytest.mark.parametrize(("name", "task"), RUNS)
MIXED = "The salmon is tasty and the ice cream was very stale, and the waiter was okay"
ODD = [
    {"text": "tea", "aspects": [{"term": "tea", "category": "food"}]},
    {"text": "\x00", "aspects": [{"start": 0, "end": 1, "category": "a new one"}]},
    {"text": MIXED, "aspects": [{"term": "ice cream", "category": "food"}, {"term": "waiter", "category": "staff"}]},
    {"text": MIXED, "aspects": [{"term": MIXED, "category": "room"}]},
]


@pytest.fixture(scope="module")
def trained(backbone, tmp_path_factory):
    @functools.cache
    def train(name, task):
        folder = tmp_path_factory.mktemp(name)
        updates = 2 if task == "acsa" else 180 if name in ("lstm", "capsnet-dr", "pair") else 60
        steps = {"max_steps": updates, "eval_strategy": "no", "save_strategy": "no"}
        run_baseline.main(baseline_flags(name, backbone, folder, task=task, **steps))
        return folder / "out"

    return train


@pytest.mark.parametrize("name", DEFAULTS)
def test_it_learns(trained, name):
    out = trained(name, "atsa")
    assert state(out)["done"]["test"]["accuracy"] > 0.8
    assert state(out)["settings"]["model"] == name
    assert [record["id"] for record in predictions(out)] == [record["id"] for record in toy_records(31, 2)]


@every_run
def test_a_prediction_depends_on_neither_padding_nor_its_batch(trained, name, task):
    model, tokenizer = load_baseline(str(trained(name, task)))
    marker = pair_marker(model, tokenizer)
    pairs = [pair for of_text in Marked.of(toy_records(6) + ODD, marker).windows for pair in of_text]
    examples = [{"input_ids": pair.input_ids, "layout": pair.positions, "labels": [0]} for pair in pairs]
    batch = collate(marker, examples)
    batch["input_ids"][batch["attention_mask"] == 0] = tokenizer.convert_tokens_to_ids("rude")
    alone = torch.cat([model(**collate(marker, [example])).logits for example in examples])
    torch.testing.assert_close(model(**batch).logits, alone, atol=1e-4, rtol=1e-4)


@every_run
def test_only_the_sentence_models_ignore_the_aspect(trained, name, task):
    predictor = load_predictor(str(trained(name, task)), "cpu")
    one, other = predictor.outputs(Marked.of([ODD[2]], predictor.marker))
    assert np.allclose(one, other, atol=1e-7, rtol=0) == (name in ("textcnn", "lstm"))


@pytest.mark.parametrize(
    ("name", "text", "offsets"),
    [
        ("ram", ["the", "ice", "cream", "is", "tasty"], [-1, 0, 0, 1, 2]),
        ("ian", ["the", None, "is", "tasty"], [-1, 0, 1, 2]),
    ],
)
def test_a_model_is_given_the_text_the_term_and_its_place(trained, name, text, offsets, monkeypatch):
    model, tokenizer = load_baseline(str(trained(name, "atsa")))
    given, classify = [], model.classify
    monkeypatch.setattr(model, "classify", lambda pair: given.append(pair) or classify(pair))
    marker, aspect = pair_marker(model, tokenizer), {"start": 4, "end": 13, "label": "positive"}
    model(**collate(marker, training_pairs([{"text": "The ice cream is tasty", "aspects": [aspect]}], marker)))

    def vectors(words):
        table, index = model.embeddings.weight, tokenizer.convert_tokens_to_ids
        return torch.stack([table[index(word)] if word else model.placeholder for word in words])[None]

    torch.testing.assert_close(given[0].text.vectors, vectors(text))
    torch.testing.assert_close(given[0].aspect.vectors, vectors(["ice", "cream"]))
    assert given[0].offsets.tolist() == [offsets]


@pytest.mark.parametrize("name", MODELS)
def test_saving_and_loading_with_from_pretrained(trained, name, tmp_path):
    model, tokenizer = load_baseline(str(trained(name, "atsa")))
    for cell in model.modules():
        if isinstance(cell, torch.nn.RNNBase):  # as on a GPU, where cuDNN keeps a cell's weights in one buffer
            flat = torch.nn.utils.parameters_to_vector(cell.parameters()).detach()
            torch.nn.utils.vector_to_parameters(flat, cell.parameters())
    model.save_pretrained(tmp_path)
    again, report = MODELS[name].from_pretrained(tmp_path, output_loading_info=True)
    assert not any(report.values())
    marker = pair_marker(model, tokenizer)
    batch = collate(marker, training_pairs(toy_records(5), marker))
    torch.testing.assert_close(again(**batch).logits, model(**batch).logits)


@pytest.mark.parametrize("name", DEFAULTS)
def test_gradients_are_finite_in_mixed_precision(trained, name, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM lacks bfloat16 on some CPUs
    model, tokenizer = load_baseline(str(trained(name, "atsa")))
    marker = pair_marker(model, tokenizer)
    with torch.autocast("cpu"):
        loss = model.train()(**collate(marker, training_pairs(toy_records(5), marker))).loss
    loss.backward()
    assert all(weights.grad.isfinite().all() for weights in model.parameters() if weights.grad is not None)


@pytest.mark.parametrize("name", NEED_A_SPAN)
def test_span_models_refuse_categories(backbone, tmp_path, name):
    with pytest.raises(UserError, match=f"{name} needs an aspect's span.*gcae"):
        run_baseline.main(baseline_flags(name, backbone, tmp_path, task="acsa"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "task"), [("pair", "atsa"), ("capsnet-bert", "acsa"), ("td-lstm", "atsa")])
@pytest.mark.parametrize("joint", [" and ", ". "])
def test_no_aspect_of_a_long_text_is_lost(trained, name, task, joint):
    text = joint.join(["The tea is tasty"] * 200 + ["The waiter is rude"])
    aspects = ["tea", "waiter"] if task == "atsa" else ["food", "staff"]
    (record,) = load_predictor(str(trained(name, task)), "cpu").predict([{"text": text, "aspects": aspects}])
    assert len(record["aspects"]) == (201 if task == "atsa" else 2)
    assert all("label" in aspect for aspect in record["aspects"])
    if task == "atsa" and joint == ". ":
        assert [aspect["label"] for aspect in record["aspects"][-2:]] == ["positive", "negative"]
