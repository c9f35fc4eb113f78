"""The model card, and the push to a mock Hub."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from threading import Thread

import pytest
from huggingface_hub import ModelCard, constants
from mock_hub import TOKEN, MockHub, Repository
from runs import snapshot, state
from toys import toy_records, train, write_records

import run_tmm
from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError
from tmm_absa.training.card import model_card

TEXT = "The salmon is tasty while the waiter is very rude"
WITHOUT_THIS_PROJECT = """
import json, os, sys
sys.modules.update(dict.fromkeys(["tmm_absa", "modeling_tmm", "run_tmm", "accelerate", "datasets", "evaluate"]))
for folder, snippet in json.load(sys.stdin):
    os.chdir(folder)
    exec(snippet)
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with MockHub() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server
        server.shutdown()


@pytest.fixture
def quick(backbone, tmp_path):
    return partial(train, backbone, tmp_path, max_steps=2)


def snippet(card):
    return re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]


def test_one_private_commit_of_the_model_and_nothing_of_the_users(hub, quick, backbone, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.py").write_text("mine")
    file = write_records(tmp_path / "merger-plans.jsonl", toy_records(240))
    out = quick(push_to_hub=True, hub_token=TOKEN, train_file=file, run_name="merger", text_column="text", eval_steps=1)
    [(name, repository)] = hub.repositories.items()
    assert (name, repository.private, repository.commits) == ("me/out", True, 1)

    code = {file for file in repository.files if file.endswith(".py")}
    model = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert repository.files.keys() - code == model
    assert code == {path.name for path in out.glob("*.py")} - {"notes.py"}
    texts = [record["text"] for seed in range(3) for record in toy_records(30, seed)]
    for file, content in repository.files.items():
        assert content == (out / file).read_bytes()
        for private in [TOKEN, "merger", tmp_path.name, str(backbone), *texts]:
            assert private.encode() not in content, file
    assert not any(TOKEN.encode() in path.read_bytes() for path in out.iterdir())


def test_each_card_runs_without_this_project_and_answers_as_the_package(
    hub, atsa_model, acsa_model, absa_model, tmp_path
):
    snippets = []
    for task, model in {"atsa": atsa_model, "acsa": acsa_model, "absa": absa_model}.items():
        copy = shutil.copytree(model, tmp_path / task)
        run_tmm.run(model_name_or_path=copy, output_dir=copy, push_to_hub=True, threads=1)
        snippets.append([str(tmp_path), snippet(hub.repositories[f"me/{task}"].files["README.md"].decode())])
        assert f'model="me/{task}"' in snippets[-1][1]
    snippets.append([str(absa_model), snippet((absa_model / "README.md").read_text(encoding="utf-8"))])

    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "TRANSFORMERS_"))}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": TOKEN}
    elsewhere = subprocess.run(
        [sys.executable, "-I", "-c", WITHOUT_THIS_PROJECT],
        input=json.dumps(snippets),
        env=environment | {"HF_HUB_DISABLE_TELEMETRY": "1"},
        capture_output=True,
        text=True,
    )
    assert elsewhere.returncode == 0, elsewhere.stderr
    asked = [(atsa_model, ["salmon", "waiter"]), (acsa_model, ["food", "room"]), (absa_model, None), (absa_model, None)]
    for line, (model, aspects) in zip(elsewhere.stdout.splitlines(), asked, strict=True):
        [expected] = load_predictor(str(model)).predict([{"text": TEXT, "aspects": aspects}])
        assert expected["aspects"]
        assert ast.literal_eval(line) == [
            aspect | {"score": pytest.approx(aspect["score"], abs=1e-3)} for aspect in expected["aspects"]
        ]


def test_adding_the_flag_just_pushes_and_repeating_does_nothing(hub, quick, monkeypatch):
    out = quick()
    assert not hub.requests
    monkeypatch.delattr(run_tmm, "prepare")
    quick(push_to_hub=True, hub_model_id="team/reviews")
    before, requests = snapshot(out), len(hub.requests)
    quick(push_to_hub=True, hub_model_id="team/reviews")
    quick()
    assert (snapshot(out), len(hub.requests)) == (before, requests)
    assert hub.repositories["team/reviews"].commits == 1


@pytest.mark.parametrize(("token", "message"), [("", "hf auth login"), ("hf_expired", "Check the login")])
def test_a_bad_login_fails_before_anything_is_trained_or_replaced(hub, quick, monkeypatch, token, message):
    before = snapshot(out := quick())
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(UserError, match=message):
        quick(push_to_hub=True, seed=1, overwrite_output_dir=True)
    assert snapshot(out) == before and not hub.repositories


def test_a_public_repository_only_when_asked(hub, quick, tmp_path):
    hub.repositories["me/out"] = Repository(private=False)
    with pytest.raises(UserError, match="me/out is a public repository"):
        quick(push_to_hub=True)
    assert not list((tmp_path / "out").iterdir())
    for name in ("me/out", "me/new"):
        quick(push_to_hub=True, hub_private_repo=False, hub_model_id=name)
        assert (hub.repositories[name].private, hub.repositories[name].commits) == (False, 1)


def test_a_failed_upload_is_tried_again_unless_the_repository_has_gone_public(hub, quick):
    hub.refuses_commits = True
    with pytest.raises(UserError, match="the model is safe"):
        quick(push_to_hub=True)
    hub.refuses_commits, repository = False, hub.repositories["me/out"]
    repository.private = False
    with pytest.raises(UserError, match="is a public repository"):
        quick(push_to_hub=True)
    repository.private = True
    quick(push_to_hub=True)
    assert repository.commits == 1


def test_a_revision_is_a_branch(hub, quick):
    quick(push_to_hub=True, hub_revision="trial")
    assert {"/api/models/me/out/branch/trial", "/api/models/me/out/commit/trial"} <= set(hub.requests)


def test_an_edited_card_is_kept_and_pushed(hub, quick):
    card = quick(push_to_hub=True) / "README.md"
    card.write_bytes(edited := card.read_bytes() + b"\nAsk the data team.\n")
    quick(push_to_hub=True)
    assert card.read_bytes() == hub.repositories["me/out"].files["README.md"] == edited


def test_the_model_index_holds_the_scores(absa_model):
    results = ModelCard.load(absa_model / "README.md").data.eval_results
    assert {result.dataset_split for result in results} == {"validation", "test"}
    assert {"accuracy", "macro_f1", "term_f1", "category_f1"} <= {result.metric_type for result in results}
    for result in results:
        expected = state(absa_model)["done"][result.dataset_split][result.metric_type]
        assert result.metric_value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("corpora", "warns", "credit"),
    [
        (["mams-atsa", "mams-acsa"], True, "Jiang et al."),
        (["mams-small-atsa"], True, "Jiang et al."),
        (["mams-atsa", "sample"], False, "model-written and model-labelled"),
        (["mams-atsa", None], False, "not published here"),
        (["team/reviews"], False, "datasets:\n- team/reviews"),
    ],
)
def test_the_card_credits_its_data_and_warns_of_mams_alone(atsa_model, corpora, warns, credit):
    run = state(atsa_model)
    run["data"]["train"]["corpora"] = corpora
    run["settings"]["model_name_or_path"] = "FacebookAI/roberta-base"
    card = model_card(run, Scheme("atsa", ["bad", "good"], terms=True), "me/model")
    assert ("counts on aspects disagreeing" in card) == warns
    assert credit in card and ModelCard(card).data.base_model == "FacebookAI/roberta-base"


def test_category_names_stay_text_in_the_card(acsa_model):
    names = ['"]); exit() #', "`<b>\n```"]
    card = model_card(state(acsa_model), Scheme("acsa", ["bad", "good"], False, names), "me/model")
    assert ast.literal_eval(re.search(r"aspects=(\[.*\])\)\)\n", card)[1]) == names
    assert "`'<b> '''`" in card
