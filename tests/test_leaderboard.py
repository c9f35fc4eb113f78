import json
import shutil
from xml.etree import ElementTree

import pytest

from tmm_absa.cli import main

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def save_run(path, accuracy=0.8, seed=1, task="atsa", test="t", train=None, facts=None, stages=None, **settings):
    def data(digest, corpora=None):
        return {"texts": 100, "corpora": corpora or [f"mams-{task}"], "sha256": digest, "keep_conflict": False}

    trained = {"seed": seed, "epochs": 2, "seconds": 10 * seed, "hardware": "CPU", "parameters": 2e6} | (facts or {})
    done = {"train": trained}
    for split, value in ("validation", 0.5), ("test", accuracy):
        done[split] = {"accuracy": value, "macro_f1": value - 0.1, "n_aspects": 9}
    state = {
        "format": 1,
        "trains": True,
        "settings": {"task": task, "model_name_or_path": MINILM, "seed": seed} | settings,
        "data": {"train": data(str(train), train), "validation": data("v"), "test": data(test)},
        "scored": {"validation": data("v"), "test": data(test)},
        "done": done if stages is None else {stage: done[stage] for stage in stages},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(state))


@pytest.fixture
def board(tmp_path, capsys):
    def run(*flags):
        main(["leaderboard", str(tmp_path), *map(str, flags)])
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in flags else out

    return run


def test_seeds_are_averaged_and_a_copy_counts_once(tmp_path, board):
    for seed, accuracy in enumerate([0.7, 0.8, 0.9], 1):
        save_run(tmp_path / f"runs/a/seed-{seed}/run.json", accuracy, seed)
    save_run(tmp_path / "results/a/seed-3.json", 0.9, 3)
    (tmp_path / "results/a/restaurants-test.json").write_text("[]")
    (row,) = board("--json")
    assert [row[key] for key in ("name", "model", "task", "dataset", "seeds")] == ["a", "tmm", "atsa", "mams", 3]
    assert (row["accuracy"], row["accuracy_std"], row["training"][0]["seconds"]) == pytest.approx((0.8, 0.1, 20))
    assert "80.00 ± 10.00" in board() and "left out" not in board()
    save_run(tmp_path / "again/run.json", 0.1, 3)
    assert board("--json")[0]["seeds"] == 3 and "1 repeating the settings and seed" in board()


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"warmup_steps": 5}, "warmup_steps 5"),
        ({"facts": {"settings": {"dropout": 0.5}}}, "dropout 0.5"),
        ({"facts": {"embeddings": "/home/me/glove.txt"}}, "| glove.txt"),
        ({"test": "other"}, "(set other"),
        ({"train": ["mams-atsa", "sample"]}, "extra data: sample"),
        ({"train": ["mams-atsa", None]}, "extra data: own files"),
        ({"teacher": ["/home/me/big"]}, "extra data: a teacher model"),
    ],
)
def test_other_settings_or_data_make_another_row(tmp_path, board, change, shown):
    save_run(tmp_path / "a/seed-1.json")
    save_run(tmp_path / "a/seed-2.json", seed=2, **change)
    assert [row["seeds"] for row in board("--json")] == [1, 1]
    assert shown in board() and "/home/me" not in board()


def test_word_vectors_of_one_name_in_two_folders_are_two_recipes(tmp_path, board):
    for seed, folder in enumerate("ab"):
        save_run(tmp_path / folder / "run.json", seed=seed, embeddings=f"{folder}/v.txt", facts={"embeddings": "v.txt"})
    assert [row["seeds"] for row in board("--json")] == [1, 1]


def test_notes_name_only_what_a_row_has(tmp_path, board):
    save_run(tmp_path / "plain/run.json")
    save_run(tmp_path / "taught/run.json", teacher=["a", "b"])
    assert board().count("teacher a, b") == 1 and "by default" not in board()


def test_a_speed_is_not_given_to_another_model_of_its_name(tmp_path, board):
    save_run(tmp_path / "one/out/run.json", model="lstm")
    save_run(tmp_path / "other/out/run.json", model="pair", facts={"parameters": 9e6})
    speed = {"aspects_per_second": 5, "hardware": "CPU", "parameters": 9e6}
    (tmp_path / "speeds.json").write_text(json.dumps({"out": speed}))
    assert {row["model"]: row["speed"] for row in board("--json")} == {"lstm": None, "pair": speed}


def test_validation_is_never_shown_as_test(tmp_path, board):
    save_run(tmp_path / "tuning/run.json", stages=["train", "validation"])
    save_run(tmp_path / "begun/run.json", stages=[])
    (tmp_path / "seed-1.json").write_text("{")
    with pytest.raises(SystemExit, match=r"1 unfinished, 1 without test scores, 1 unreadable.*--split validation"):
        board()
    (row,) = board("--json", "--split", "validation")
    assert (row["accuracy"], row["split"], row["published"]) == (0.5, "validation", [])
    assert "Wu et al." not in board("--split", "validation")


@pytest.mark.parametrize(
    ("model", "encoder", "figures", "same"),
    [
        ("pair", "google-bert/bert-base-uncased", [0.82218, 0.8212], True),
        ("pair", MINILM, [0.82218, 0.8212], False),
        ("pair", "FacebookAI/roberta-large", [0.8371], True),
        ("pair", "FacebookAI/roberta-base", [0.8371], False),
        ("capsnet", "glove.840B.300d.txt", [0.79776], True),
        ("capsnet", MINILM, [0.79776], False),
        (None, MINILM, [0.8564], False),
    ],
)
def test_published_figures(tmp_path, board, model, encoder, figures, same):
    save_run(tmp_path / "a/run.json", model=model, model_name_or_path=encoder)
    assert [figure["accuracy"] for figure in board("--json")[0]["published"]] == figures
    assert ("not the paper's" not in board()) is same and "F1, NLPCC test set" in board()


def test_the_final_score_pairs_one_systems_tasks(tmp_path, board):
    for rate, task, accuracy in (1, "atsa", 0.9), (1, "acsa", 0.7), (2, "atsa", 0.5):
        save_run(tmp_path / f"{task}-{rate}/run.json", accuracy, task=task, learning_rate=rate)
    save_run(tmp_path / "acsa-2/run.json", 0.3, task="acsa", model="lstm")
    finals = {row["name"]: row["final_score"] for row in board("--json")}
    assert finals == {"atsa-1": pytest.approx(0.7), "acsa-1": pytest.approx(0.7), "atsa-2": None, "acsa-2": None}
    assert "81.44" in board()


def plotted(path):
    return [text.text for text in ElementTree.parse(path).findall(".//{*}circle/../{*}text")]


def test_training_times_in_another_precision_stand_apart(tmp_path, board):
    for seed, precision in enumerate(("float32", "bf16"), 1):
        save_run(tmp_path / "lstm" / f"seed-{seed}.json", seed=seed, facts={"precision": precision})
    board("--output", page := tmp_path / "page.md")
    assert "10 s on CPU; 20 s on CPU, bf16" in page.read_text()


def test_the_plot_keeps_to_one_hardware_and_one_kind_of_speed(tmp_path, board):
    for model, hardware in ("lstm", "CPU"), ("gcae", "CPU"), ("ian", "GPU"):
        save_run(tmp_path / model / "seed-1.json", model=model, facts={"hardware": hardware})
    board("--output", page := tmp_path / "page.md")
    assert "training throughput on CPU. Rows left out, having no such figure: 1" in page.read_text()
    assert plotted(tmp_path / "page.svg") == ["gcae", "lstm"]
    (tmp_path / "speeds.json").write_text(json.dumps({"ian": {"aspects_per_second": 5, "hardware": "laptop"}}))
    board("--output", page)
    assert "prediction speed on laptop" in page.read_text() and plotted(tmp_path / "page.svg") == ["ian"]


def test_names_stay_text(tmp_path, board):
    save_run(tmp_path / (name := "<img src=x>|[a](b)&") / "run.json", facts={"hardware": "<b>\x01\n# x"})
    board("--output", page := tmp_path / "page.md")
    assert r"| \<img src=x\>\|\[a\](b)\& |" in page.read_text() and "<b>" not in page.read_text()
    assert plotted(tmp_path / "page.svg") == [f"tmm: {name}"]


def test_a_model_is_timed_for_the_copies_of_its_name(atsa_model, tmp_path, board):
    (tmp_path / atsa_model.name).mkdir()
    shutil.copy(atsa_model / "run.json", tmp_path / atsa_model.name / "seed-42.json")
    with pytest.raises(SystemExit, match="have no weights"):
        board("--time")
    (speeds := tmp_path / "speeds.json").write_text('{"kept": {"aspects_per_second": 1, "hardware": "x"}}')
    main(["leaderboard", str(atsa_model), "--time", "--speeds", str(speeds), "--output", str(tmp_path / "page.md")])
    assert json.loads(speeds.read_text()).keys() == {"kept", atsa_model.name}
    assert board("--json")[0]["speed"]["aspects_per_second"] > 0


@pytest.mark.parametrize(
    ("file", "flags", "message"),
    [
        ("speeds.json", [], "speeds.json is not of the form"),
        ("notes.md", ["--output", "notes.md"], "was not written by this command"),
    ],
)
def test_foreign_files_are_named_and_kept(tmp_path, board, monkeypatch, file, flags, message):
    monkeypatch.chdir(tmp_path)
    save_run(tmp_path / "b/seed-2.json")
    (tmp_path / file).write_text('{"a": 1}')
    with pytest.raises(SystemExit, match=message):
        board(*flags)
    assert (tmp_path / file).read_text() == '{"a": 1}'
