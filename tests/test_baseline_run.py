"""`run_baseline.py`: its flags, its folder, and `pair` as a stock classifier."""

import json
import re

import pytest
import torch
from runs import assert_same_weights, predictions, snapshot, state, weights
from toys import baseline_flags, save_backbone, toy_records, write_records
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer

import run_baseline
from modeling_tmm import MODEL_CLASSES
from tmm_absa import cli
from tmm_absa.baselines.arguments import parse_baseline_arguments
from tmm_absa.baselines.defaults import DEFAULTS
from tmm_absa.baselines.models import MODELS
from tmm_absa.baselines.word_vectors import like_glove
from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.predictor import Marked
from tmm_absa.messages import UserError
from tmm_absa.training.ordering import OrderedByLength


@pytest.fixture
def train(backbone, tmp_path):
    def run(model, encoder=backbone, out="out", **flags):
        run_baseline.main(
            baseline_flags(model, encoder, tmp_path, **{"max_steps": 2, "output_dir": tmp_path / out} | flags)
        )
        return tmp_path / out

    return run


@pytest.mark.parametrize(("family", "task"), [*((family, "atsa") for family in MODEL_CLASSES), ("bert", "acsa")])
def test_pair_is_a_stock_classifier(train, tmp_path, family, task):
    out = train("pair", save_backbone(tmp_path / "encoder", family, initializer_range=0.3), task=task)
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(out), AutoTokenizer.from_pretrained(out)
    text = "The ice cream is tasty and the waiter was rude."
    aspects = ["ice cream", "waiter"] if task == "atsa" else ["food", "staff"]
    predictor = load_predictor(str(out), "cpu")
    ours = predictor.outputs(Marked.of([{"text": text, "aspects": aspects}], predictor.marker))
    for aspect, probabilities in zip(aspects, ours, strict=True):
        stock = model(**tokenizer(text, aspect, return_tensors="pt")).logits.softmax(-1)
        torch.testing.assert_close(torch.from_numpy(probabilities), stock, atol=1e-5, rtol=0)


@pytest.mark.parametrize("family", MODEL_CLASSES)
def test_capsules_go_on_any_encoder_and_keep_its_weights(train, tmp_path, family):
    encoder = save_backbone(tmp_path / "encoder", family)
    out = train("capsnet-bert", encoder, learning_rate=1e-9)
    for name, pretrained in weights(encoder).items():
        torch.testing.assert_close(weights(out)[f"encoder.{name}"], pretrained)
    assert str(tmp_path) not in (out / "config.json").read_text()


@pytest.fixture
def interrupt(train, monkeypatch):
    """A run that stops after its checkpoint. It gives the flags with which to go on."""
    step = Trainer.training_step

    def stop(trainer, *args):
        if trainer.state.global_step == 21:
            raise KeyboardInterrupt
        return step(trainer, *args)

    def run(model):
        flags = {"max_steps": 24, "save_steps": 20, "load_best_model_at_end": False}
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Trainer, "training_step", stop)
            train(model, **flags)
        return flags

    return run


def test_a_run_is_not_resumed_under_other_defaults(train, interrupt, monkeypatch):
    flags = interrupt("lstm")
    monkeypatch.setitem(DEFAULTS, "lstm", DEFAULTS["lstm"] | {"weight_decay": 0.5})
    with pytest.raises(UserError, match="it began under other default settings"):
        train("lstm", **flags)


@pytest.mark.parametrize("model", ["pair", "capsnet", "capsnet-bert"])
def test_a_resumed_run_ends_as_an_undisturbed_one(train, interrupt, model, capsys):
    flags = interrupt(model)
    assert_same_weights(out := train(model, **flags), train(model, out="whole", **flags))
    assert "Resuming from step 20" in capsys.readouterr().err
    assert snapshot(out) == snapshot(train(model, **flags))


@pytest.mark.parametrize("model", ["pair", "gcae"])
def test_accumulation_weighs_the_loss_as_one_batch_does(train, model):
    flags = {"optim": "sgd", "dropout": 0, "warmup_steps": 0, "max_grad_norm": 0, "learning_rate": 0.1, "bf16": False}
    accumulated = train(model, out="parts", per_device_train_batch_size=4, gradient_accumulation_steps=4, **flags)
    assert_same_weights(train(model, **flags), accumulated, tolerance=1e-5)


def test_the_pairs_of_one_sentence_seldom_share_a_batch():
    examples = [{"input_ids": [text] * (20 + text % 30)} for text in range(2000) for _ in range(3)]
    texts = [example["input_ids"][0] for example in OrderedByLength(examples, 32, seed=0)]
    assert sum(len(set(texts[start : start + 32])) for start in range(0, len(texts), 32)) > 0.9 * len(texts)


def test_tmm_baseline_and_tmm_predict(backbone, tmp_path):
    cli.main(["baseline", *baseline_flags("ram", backbone, tmp_path, max_steps=2)])
    output = tmp_path / "predicted.jsonl"
    cli.main(["predict", str(tmp_path / "test.jsonl"), "--model", str(tmp_path / "out"), "--output", str(output)])
    assert list(map(json.loads, output.read_text().splitlines())) == predictions(tmp_path / "out")


def test_a_finished_baseline_is_scored_on_another_file(train, tmp_path):
    out, other = train("lstm"), write_records(tmp_path / "other.jsonl", toy_records(9, 7))
    done = run_baseline.run(model_name_or_path=out, test_file=other, output_dir=tmp_path / "scored")
    assert "accuracy" in done["test"] and state(tmp_path / "scored")["settings"]["model"] == "lstm"
    with pytest.raises(UserError, match="holds --model lstm, not gcae"):
        run_baseline.run(model="gcae", model_name_or_path=out, test_file=other, output_dir=tmp_path / "again")
    with pytest.raises(UserError, match="its --model was lstm, not gcae"):
        train("gcae")


def test_the_cards_example_runs(train, monkeypatch, capsys):
    monkeypatch.chdir(out := train("memnet", task="acsa"))
    card = (out / "README.md").read_text(encoding="utf-8")
    assert "`memnet`" in card and "trust_remote_code" not in card and not list(out.glob("*.py"))
    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1])
    assert capsys.readouterr().out.count("'score'") == 2


def test_word_vectors_train_when_given_a_share_of_the_rate(train):
    frozen, tuned = weights(train("lstm")), weights(train("lstm", out="tuned", lowest_rate_share=0.5))
    assert not torch.equal(frozen["embeddings.weight"], tuned["embeddings.weight"])


def test_word_vectors_are_an_encoders_principal_components():
    embeddings = torch.randn(500, 8, generator=torch.Generator().manual_seed(0))
    embeddings[:, 3:] *= 1e-3
    noisier = embeddings * torch.tensor([1, 1, 1, -1, 2, 3, 0, 5])
    lengths = [torch.pdist(like_glove(one, 3)) for one in (embeddings, noisier)]
    assert (lengths[0] - lengths[1]).abs().median() < 0.01 < lengths[0].std()


def test_the_size_of_the_word_vectors_is_recorded_as_it_was(train, tmp_path):
    (glove := tmp_path / "glove.txt").write_text("tasty 0.1 0.2 0.3\n")
    for size, flags in (8, {"embedding_size": 8}), (3, {"embeddings": glove}):
        out = train("lstm", out=str(size), **flags)
        assert weights(out)["embeddings.weight"].shape[1] == size
        assert state(out)["done"]["train"]["settings"]["embedding_size"] == size
    with pytest.raises(UserError, match="has vectors of size 3, and not the --embedding_size of 8"):
        train("lstm", embeddings=glove, embedding_size=8)


def test_capsules_take_the_trainers_flags_for_an_encoder(train):
    plain = train("capsnet-bert")
    assert_same_weights(plain, train("capsnet-bert", out="checkpointed", activation_checkpointing=True), tolerance=1e-5)
    noisy = train("capsnet-bert", out="noisy", neftune_noise_alpha=5)
    assert not torch.equal(weights(plain)["primary.token.weight"], weights(noisy)["primary.token.weight"])


def test_a_flag_wins_over_the_models_default(backbone, tmp_path):
    assert DEFAULTS.keys() == {*MODELS, "pair"}
    flags = baseline_flags("capsnet", backbone, tmp_path, learning_rate=None, per_device_train_batch_size=32)
    args = parse_baseline_arguments([*flags, "--placeholder", "false"])
    assert args.training.learning_rate == DEFAULTS["capsnet"]["learning_rate"]
    assert args.training.per_device_train_batch_size == 32 and args.run.placeholder is False


@pytest.mark.parametrize(
    ("model", "flags", "message"),
    [
        ("gru", {}, "--model is one of textcnn"),
        ("lstm", {"task": "absa"}, "only TMM finds aspects"),
        ("lstm", {"model_name_or_path": "x"}, "lstm takes no --model_name_or_path.*--embeddings"),
        ("pair", {"embeddings": "x"}, "pair takes no --embeddings"),
        ("lstm", {"embeddings": "glove.txt"}, "glove.txt: there is no such file"),
        ("lstm", {"dropout": 1}, "--dropout must be"),
        ("lstm", {"hidden_size": 0}, "--hidden_size must be"),
        ("lstm", {"embedding_size": 1}, "--embedding_size must be 3 or more"),
        ("lstm", {"activation_checkpointing": True}, "lstm has none"),
        ("pair", {"lowest_rate_share": -1}, "--lowest_rate_share must be"),
        ("lstm", {"train_file": None}, "there is no finished baseline"),
    ],
)
def test_mistaken_flags(train, model, flags, message):
    with pytest.raises(UserError, match=message):
        train(model, **flags)
