"""The training run from flags to a finished folder, and what may then be done with that folder."""

import csv
import json
import shutil
from functools import partial

import pytest
import torch
from datasets import Dataset, DatasetDict
from filelock import FileLock
from runs import assert_same_weights, predictions, snapshot, state, weights
from toys import save_backbone, toy_records, train, write_records
from transformers import Trainer

import run_tmm
from tmm_absa.messages import UserError

QUICK = {"num_train_epochs": None, "max_steps": 2}
NO_DATA = {"train_file": None, "validation_file": None, "test_file": None}


def relabelled(records, **names):
    return [
        {**record, "aspects": [{**one, "label": names.get(one["label"], one["label"])} for one in record["aspects"]]}
        for record in records
    ]


@pytest.fixture
def quick(backbone, tmp_path):
    return partial(train, backbone, tmp_path, **QUICK)


@pytest.fixture
def saved(tmp_path):
    return lambda records, name="other": write_records(tmp_path / f"{name}.jsonl", records)


@pytest.fixture
def finished(atsa_model, tmp_path):
    return shutil.copytree(atsa_model, tmp_path / "out")


def test_the_folder_is_the_model_with_its_results_and_no_pickle(atsa_model):
    assert {path.suffix for path in atsa_model.iterdir()} == {".json", ".jsonl", ".csv", ".md", ".py", ".safetensors"}
    scores = json.loads((atsa_model / "test_results.json").read_text())
    assert 0.7 < scores["test_accuracy"] <= 1 and 0.7 < scores["test_macro_f1"] <= 1
    assert [record["id"] for record in predictions(atsa_model)] == [record["id"] for record in toy_records(31, 2)]
    assert not any("annotated" in record for record in predictions(atsa_model))


def test_a_finished_command_does_nothing(quick, monkeypatch, capsys):
    before, summary = snapshot(quick()), capsys.readouterr().out
    for work in ("run_tmm.prepare", "tmm_absa.training.stages.load_predictor"):
        monkeypatch.delattr(work)
    assert snapshot(quick(logging_steps=1, per_device_eval_batch_size=4)) == before
    assert capsys.readouterr().out == summary


def test_another_run_is_replaced_only_when_told(quick, saved):
    before = snapshot(out := quick())
    with pytest.raises(UserError, match=r"--seed was the default, not 1.*--overwrite_output_dir"):
        quick(seed=1)
    with pytest.raises(UserError, match="its train data differs"):
        quick(train_file=saved(toy_records(50, 7)))
    assert snapshot(out) == before

    (out / "notes.txt").write_text("mine")
    quick(seed=1, test_file=None, overwrite_output_dir=True)
    assert state(out)["done"]["train"]["seed"] == 1
    assert (out / "notes.txt").exists() and not (out / "predictions.jsonl").exists()


@pytest.mark.parametrize("name", ["README.md", "model.safetensors", "run.json"])
def test_files_that_no_run_wrote_are_never_replaced(quick, tmp_path, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("mine")
    with pytest.raises(UserError, match="choose another --output_dir"):
        quick(overwrite_output_dir=True)
    assert [path.read_text() for path in out.iterdir()] == ["mine"]


def test_inputs_are_never_written_over(quick, finished):
    before = snapshot(finished)
    with pytest.raises(UserError, match="write over its input"):
        quick(train_file=finished / "predictions.jsonl", test_file=None, overwrite_output_dir=True)
    with pytest.raises(UserError, match="the model's own folder"):
        quick(model_name_or_path=finished, overwrite_output_dir=True)
    assert snapshot(finished) == before


def test_two_runs_do_not_share_a_folder(quick, finished):
    with FileLock(finished / ".lock"), pytest.raises(UserError, match="another run is writing"):
        quick()


def test_a_test_file_added_later_is_predicted_without_training_or_scoring_seen_texts(quick, saved):
    model = snapshot(out := quick(test_file=None))["model.safetensors"]
    unseen = [record for record in toy_records(20, 9) if record["text"][-2].isdigit()]
    quick(test_file=saved(unseen + [record for record in toy_records(20) if record["aspects"]][:5]))
    assert snapshot(out)["model.safetensors"] == model
    assert len(predictions(out)) == len(unseen) + 5
    scores = state(out)["done"]["test"]
    assert (scores["n_seen_texts_left_out"], scores["n_aspects"]) == (5, sum(len(r["aspects"]) for r in unseen))
    assert "split: test" in (out / "README.md").read_text()


@pytest.mark.parametrize("names_the_folder", [True, False])
def test_do_predict_alone_uses_the_model_in_the_folder(quick, names_the_folder):
    out = quick(do_train=True)
    assert not (out / "predictions.jsonl").exists()
    model = snapshot(out)["model.safetensors"]
    flags = {"model_name_or_path": out, "task": None, "train_file": None} if names_the_folder else {}
    quick(do_predict=True, **flags)
    assert len(predictions(out)) == 31 and snapshot(out)["model.safetensors"] == model


def test_other_predictions_are_replaced_only_when_told_and_the_model_stays(quick, finished, saved):
    before = snapshot(finished)
    flags = NO_DATA | {"model_name_or_path": finished, "do_predict": True, "test_file": saved(toy_records(4, 9))}
    with pytest.raises(UserError, match=r"predictions.jsonl is of other test data"):
        quick(**flags)
    assert snapshot(finished) == before
    quick(**flags, overwrite_output_dir=True)
    assert len(predictions(finished)) == 4
    assert all(snapshot(finished)[name] == before[name] for name in ("model.safetensors", "eval_results.json"))


def test_a_finished_model_predicts_into_another_folder(quick, atsa_model, acsa_model):
    out = quick(model_name_or_path=atsa_model, train_file=None, validation_file=None)
    assert predictions(out) == predictions(atsa_model)
    assert sorted(path.name for path in out.iterdir()) == ["predictions.jsonl", "run.json", "test_results.json"]
    with pytest.raises(UserError, match="another run"):
        quick(model_name_or_path=acsa_model, task=None, do_predict=True)


def test_predicting_never_replaces_another_model(quick, finished, atsa_model):
    with pytest.raises(UserError, match="holds a model other than"):
        quick(model_name_or_path=atsa_model, do_predict=True, overwrite_output_dir=True)
    assert_same_weights(finished, atsa_model)


def test_an_unlabelled_test_file_is_predicted_and_not_scored(quick, saved, absa_model, tmp_path):
    out = quick(test_file=saved([{"text": "The tea is stale.", "aspects": [{"term": "tea"}]}]))
    assert "label" in predictions(out)[0]["aspects"][0] and not (out / "test_results.json").exists()

    bare = {"test_file": saved([{"text": "The tea is stale."}]), "output_dir": tmp_path / "bare"}
    with pytest.raises(UserError, match="--task absa, which finds them"):
        quick(**bare)
    quick(model_name_or_path=absa_model, task=None, do_predict=True, **bare)
    assert predictions(tmp_path / "bare")[0]["aspects"][0]["term"] == "tea"


def test_a_dozen_rows_train_and_keep_the_last_checkpoint(quick, saved, capsys):
    out = quick(**NO_DATA | {"train_file": saved(toy_records(12)), "max_steps": 4})
    assert state(out)["done"]["train"]["best_update"] == 4
    assert "too few aspects" in capsys.readouterr().err


@pytest.mark.parametrize(("label", "message"), [("conflict", "nothing to score"), ("five stars", "--label_map")])
def test_validation_that_cannot_choose_a_model_is_refused_before_training(quick, saved, tmp_path, label, message):
    records = relabelled(toy_records(30, 1), positive=label, negative=label, neutral=label)
    with pytest.raises(UserError, match=message):
        quick(validation_file=saved(records))
    assert not (tmp_path / "out").exists()


def test_a_label_that_only_validation_has_is_counted(quick, saved, capsys):
    quick(validation_file=saved(relabelled(toy_records(30, 1), neutral="mixed")))
    assert "validation aspects have a label that training lacks (mixed)" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [{"eval_strategy": "no"}, {"save_strategy": "no"}, {"eval_delay": 5}])
def test_without_validation_or_checkpoints_the_last_model_is_kept_and_scored(quick, flags):
    done = state(quick(**flags))["done"]
    assert done["train"]["best_update"] == 2 and "macro_f1" in done["validation"]


def test_a_diverged_model_is_not_saved(quick, tmp_path):
    with pytest.raises(UserError, match="diverged"):
        quick(learning_rate=1e30, warmup_steps=0)
    assert not (tmp_path / "out" / "model.safetensors").exists()


def test_the_best_checkpoint_is_the_model_and_few_are_ever_on_disk(quick, tmp_path, monkeypatch):
    out, copies, on_disk = tmp_path / "out", tmp_path / "copies", []
    save, figures = Trainer._save_checkpoint, iter([0.2, 0.9, 0.5, 0.4, 0.3])

    def save_and_copy(trainer, *args):
        save(trainer, *args)
        name = f"checkpoint-{trainer.state.global_step}"
        shutil.copytree(out / name, copies / name)
        on_disk.append(len(list(out.glob("checkpoint-*"))))

    monkeypatch.setattr(Trainer, "_save_checkpoint", save_and_copy)
    monkeypatch.setattr(run_tmm.Validation, "__call__", lambda *_: {"macro_f1": next(figures)})
    quick(max_steps=10, eval_steps=2)
    assert_same_weights(out, copies / "checkpoint-4")
    assert state(out)["done"]["train"]["best_update"] == 4
    assert len(on_disk) == 5 and max(on_disk) == 2 and not list(out.glob("checkpoint-*"))


@pytest.mark.parametrize(("task", "adversarial"), [("atsa", 0), ("absa", 0), ("absa", 0.2)])
def test_gradient_accumulation_equals_a_big_batch(tmp_path, task, adversarial):
    backbone = save_backbone(tmp_path / "backbone", hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    # Adam and clipping would both hide a gradient of the wrong size.
    flags = QUICK | {"task": task, "optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.5, "warmup_steps": 0}
    flags |= {"bf16": False, "adversarial": adversarial}
    big = train(backbone, tmp_path, **flags)
    flags |= {"per_device_train_batch_size": 4, "gradient_accumulation_steps": 4, "output_dir": tmp_path / "small"}
    train(backbone, tmp_path, **flags)
    assert_same_weights(big, tmp_path / "small", 1e-5)
    assert weights(big)["polarity.bias"].abs().max() > 1e-3


@pytest.mark.parametrize(
    ("has_bf16", "flag", "precision"), [(True, None, "bf16"), (False, None, "float32"), (True, False, "float32")]
)
def test_a_cpu_trains_in_bf16_if_it_has_it_and_saves_float32(quick, monkeypatch, has_bf16, flag, precision):
    capabilities = {**torch.cpu.get_capabilities(), "avx512_bf16": has_bf16}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    out = quick(use_cpu=True, bf16=flag)
    assert state(out)["done"]["train"]["precision"] == precision
    assert {tensor.dtype for tensor in weights(out).values()} == {torch.float32}
    assert "eager" not in (out / "config.json").read_text()


def test_training_on_keeps_the_head_by_label_name_and_the_markers(quick, saved, tmp_path):
    four = toy_records(60) + relabelled(toy_records(30, 5), neutral="conflict")
    first, second = quick(train_file=saved(four), keep_conflict=True), tmp_path / "second"
    quick(model_name_or_path=first, output_dir=second, task=None, learning_rate=0)
    before, after = weights(first), weights(second)
    assert list(json.loads((first / "config.json").read_text())["label2id"])[:2] == ["conflict", "negative"]
    before |= {name: before[name][1:] for name in ("polarity.weight", "polarity.bias")}
    torch.testing.assert_close(after, before, rtol=0, atol=0)


def test_mistakes_are_listed_most_confident_first_and_stay_text(quick, atsa_model, saved, capsys):
    wrong = {"text": "=The tea is tasty", "aspects": [{"term": "tea", "label": "negative"}], "id": "slip"}
    records = [*relabelled(toy_records(30, 1), neutral="positive"), wrong]
    out = quick(model_name_or_path=atsa_model, do_eval=True, train_file=None, validation_file=saved(records))
    with (out / "validation_mistakes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    scores = state(out)["done"]["validation"]
    assert len(rows) == round(scores["n_aspects"] * (1 - scores["accuracy"])) > 2
    assert rows == sorted(rows, key=lambda row: -float(row["score"]))
    [slip] = [row for row in rows if row["id"] == "slip"]
    assert (slip["gold"], slip["predicted"], slip["text"]) == ("negative", "positive", "'=The tea is tasty")
    assert "Most confident validation mistakes" in capsys.readouterr().out


def test_a_data_set_from_python_trains_as_its_file_does(quick, backbone, tmp_path):
    rows = Dataset.from_list(toy_records(240))
    flags = {"task": "atsa", "model_name_or_path": backbone, "max_steps": 2, "learning_rate": 5e-3, "threads": 1}
    flags["per_device_train_batch_size"] = 16
    results = run_tmm.run(rows, output_dir=tmp_path / "rows", **flags)
    assert_same_weights(tmp_path / "rows", quick(validation_file=None, test_file=None))
    assert "accuracy" in results["validation"] and "test" not in results

    splits = DatasetDict(train=rows, test=Dataset.from_list(toy_records(9, 2)))
    assert "accuracy" in run_tmm.run(splits, output_dir=tmp_path / "splits", **flags)["test"]
