import json
import shutil
import subprocess
import sys

import pytest
import yaml
from runs import ROOT, snapshot, state
from toys import toy_records, write_records

from tmm_absa.baselines.defaults import DEFAULTS
from tmm_absa.cli import main
from tmm_absa.leaderboard.cells import parse_flags, read_grid
from tmm_absa.leaderboard.grid import Grid
from tmm_absa.leaderboard.published import papers, published_for

GRIDS = ROOT / "recipes" / "grids"
WATCHED = "import sys, tmm_absa.cli as cli\ntry: cli.main()\nfinally: assert 'torch' not in sys.modules"


def write_grid(folder, *entries, **top):
    (folder / "grid.yaml").write_text(yaml.safe_dump({"runs": list(entries), **top}))
    return folder / "grid.yaml"


@pytest.fixture(scope="module")
def finished(backbone, tmp_path_factory):
    """A grid whose first cell fails, whose second is TMM and whose third is a baseline."""
    folder = tmp_path_factory.mktemp("grid")
    files = {
        f"{split}_file": str(write_records(folder / f"{split}.jsonl", toy_records(30, seed)))
        for seed, split in enumerate(["train", "validation", "test"])
    }
    (folder / "base.yaml").write_text(yaml.safe_dump({"task": "atsa", "model_name_or_path": str(backbone), **files}))
    grid = write_grid(
        folder,
        {"name": "bad", "recipe": "base.yaml", "num_train_epochs": 0},
        {"name": "toy-tmm", "recipe": "base.yaml"},
        {"name": "toy-{model}", "recipe": "base.yaml", "each": {"model": ["pair"]}},
    )
    flags = ["grid", grid, "--output_dir", folder / "runs", "--results", folder / "results", "--max_steps", "2"]
    flags = list(map(str, flags))
    return folder, flags, subprocess.run([sys.executable, "-c", WATCHED, *flags, "--jobs", "2"], capture_output=True)


def cell_of(folder, name, **flags):
    (cell,) = [cell for cell in read_grid(folder / "grid.yaml", None, {"max_steps": "2"} | flags) if cell.name == name]
    return cell


def test_a_failure_is_reported_and_does_not_stop_the_rest(finished):
    folder, _, process = finished
    assert process.returncode == 1
    said = process.stderr.decode()
    assert "bad/seed-1: error: --num_train_epochs must be above 0" in said and "1 of 3 runs failed" in said
    assert str(folder / "runs/bad/seed-1.log") in said and "Traceback" not in said
    for name in "toy-tmm", "toy-pair":
        run = state(folder / "runs" / name / "seed-1")
        assert run["done"]["train"]["updates"] == 2 and run["settings"]["seed"] == 1
        assert json.loads((folder / "results" / name / "seed-1.json").read_text()) == run


def test_finished_cells_are_skipped_without_torch(finished):
    folder, flags, _ = finished
    before = snapshot(folder / "runs/toy-tmm"), snapshot(folder / "runs/toy-tmm/seed-1")
    process = subprocess.run([sys.executable, "-c", WATCHED, *flags, "--only", "toy-*"], capture_output=True)
    assert (process.returncode, process.stderr) == (0, b"2 of 2 runs are already done\n")
    assert (snapshot(folder / "runs/toy-tmm"), snapshot(folder / "runs/toy-tmm/seed-1")) == before


def test_changed_flags_are_refused_and_the_run_is_kept(finished, capsys):
    folder, flags, _ = finished
    before = snapshot(folder / "runs/toy-tmm/seed-1")
    with pytest.raises(SystemExit, match="1 of 1 runs failed"):
        main([*flags, "--only", "toy-tmm", "--learning_rate", "0.1", "--threads", "1"])
    assert "its --learning_rate was the default, not 0.1" in capsys.readouterr().err
    assert snapshot(folder / "runs/toy-tmm/seed-1") == before


def test_a_changed_file_or_default_is_not_done(finished, tmp_path, monkeypatch):
    folder, _, _ = finished
    grid, tmm, pair = Grid(folder / "runs"), cell_of(folder, "toy-tmm"), cell_of(folder, "toy-pair")
    (edited := tmp_path / "defaults.py").touch()
    monkeypatch.setattr("tmm_absa.leaderboard.stamps.BASELINE_DEFAULTS", edited)
    assert grid.status(tmm) == grid.status(pair) == grid.status(cell_of(folder, "toy-tmm", threads=9)) == "done"
    defaults = DEFAULTS["pair"]
    monkeypatch.setitem(DEFAULTS, "pair", defaults | {"max_grad_norm": 77})
    assert (grid.status(tmm), grid.status(pair)) == ("done", "begun")
    for changed in (
        defaults | {"placeholder": True},
        {name: defaults[name] for name in defaults.keys() - {"weight_decay"}},
    ):
        monkeypatch.setitem(DEFAULTS, "pair", changed)
        assert grid.status(pair) == "begun"
    write_records(folder / "train.jsonl", toy_records(31))
    assert grid.status(tmm) == "begun"
    write_records(folder / "train.jsonl", toy_records(30))


def test_a_copy_stands_in_for_its_run_and_another_runs_copy_is_kept(finished, tmp_path):
    folder, _, _ = finished
    cell = cell_of(folder, "toy-tmm")
    assert (Grid(tmp_path).status(cell), Grid(tmp_path, folder / "results").status(cell)) == ("new", "done")
    (copy := tmp_path / "toy-tmm/seed-1.json").parent.mkdir()
    copy.write_bytes(other := (folder / "results/toy-pair/seed-1.json").read_bytes())
    assert "--overwrite_results" in Grid(folder / "runs", tmp_path).run([cell])["toy-tmm/seed-1"]
    assert copy.read_bytes() == other
    assert Grid(folder / "runs", tmp_path, overwrite_results=True).run([cell]) == {}
    assert json.loads(copy.read_text()) == state(folder / "runs/toy-tmm/seed-1")


def test_copies_compare_as_their_runs_do_and_hold_no_text(finished, tmp_path, capsys):
    folder, _, _ = finished

    def compared(root, gold="test", pair="toy-pair"):
        main(["compare", str(folder / f"{gold}.jsonl"), str(root / "toy-tmm"), str(root / pair), "--json"])
        return capsys.readouterr()

    results = shutil.copytree(folder / "results", tmp_path / "results")
    assert compared(results, pair="toy-pair/seed-1.json").out == compared(folder / "runs").out
    kept = (results / "toy-tmm/seed-1.answers.json").read_text()
    assert not any(record["text"] in kept for record in toy_records(30, 2))
    tidied = shutil.copytree(folder / "runs", tmp_path / "runs", ignore=shutil.ignore_patterns("predictions.jsonl"))
    assert Grid(tidied, results).run([cell_of(folder, "toy-tmm")]) == {}
    assert (results / "toy-tmm/seed-1.answers.json").read_text() == kept
    shutil.copy(results / "toy-tmm/seed-1.json", results / "toy-tmm/seed-2.json")
    assert "Left out: 1 of the 2 runs" in compared(results).err
    with pytest.raises(SystemExit, match=r"another test set|nothing to compare"):
        compared(results, "validation")


def test_a_dry_run_lists_first_seeds_first(tmp_path, capsys):
    grid = write_grid(tmp_path, {"name": "a-{task}", "each": {"task": ["atsa", "acsa"]}}, seeds=[1, 2, 3])
    main(["grid", str(grid), "--output-dir", str(tmp_path / "runs"), "--dry-run", "--seeds", "7", "8"])
    assert capsys.readouterr().out.split()[1::2] == ["a-atsa/seed-7", "a-acsa/seed-7", "a-atsa/seed-8", "a-acsa/seed-8"]
    assert not (tmp_path / "runs").exists()


def test_each_run_is_pushed_to_a_repository_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    command = ["grid", str(write_grid(tmp_path, {"name": "a"}, seeds=[1, 2])), "--output_dir", str(tmp_path)]
    with pytest.raises(SystemExit, match="several runs would be pushed to me/model"):
        main([*command, "--push_to_hub", "--hub_model_id", "me/model"])
    with pytest.raises(SystemExit, match="2 of 2 runs failed"):
        main([*command, "--push_to_hub"])
    recipes = [yaml.safe_load(path.read_text()) for path in sorted(tmp_path.glob("a/*.yaml"))]
    assert [recipe["hub_model_id"] for recipe in recipes] == ["a-seed-1", "a-seed-2"]


def test_flags_for_every_run():
    flags = parse_flags(["--do_train", "--train_file", "a", "b", "--max_steps=2", "--data_seed", "-1"])
    assert flags == {"do_train": [], "train_file": ["a", "b"], "max_steps": "2", "data_seed": "-1"}


@pytest.mark.parametrize(
    ("entry", "flags", "message"),
    [
        ({"name": "a", "each": {"task": ["atsa", "acsa"]}}, [], "2 runs named a/seed-1"),
        ({"name": "{tsak}", "task": "atsa"}, [], "{tsak} is not one of its flags"),
        ({"name": "../a"}, [], "is a folder's"),
        ({"task": "atsa"}, [], "entry 1 of `runs` needs a `name`"),
        ({"name": "a", "seeds": "1 2"}, [], "whole numbers"),
        ({"name": "a", "recipe": "gone.yaml"}, [], "gone.yaml"),
        ({"name": "a"}, ["--seed", "3"], "--seeds"),
        ({"name": "a"}, ["--only", "b"], "no run is named b"),
    ],
)
def test_mistakes_are_named(tmp_path, entry, flags, message):
    with pytest.raises(SystemExit) as error:
        main(["grid", str(write_grid(tmp_path, entry)), "--dry_run", *flags])
    assert message in str(error.value)


@pytest.mark.parametrize(("grid", "paper"), [("mams-paper", "jiang2019"), ("tmm-paper", "wu2020")])
def test_a_papers_grid_is_its_table(grid, paper):
    covered = set()
    for cell in read_grid(GRIDS / f"{grid}.yaml", [1]):
        model, data, task = cell.flags.get("model", "tmm"), cell.flags["dataset_name"], cell.flags["task"]
        settings = DEFAULTS.get(model, {}) | cell.flags
        encoder = settings.get("model_name_or_path", "")
        (row,) = [row for row in published_for(model, encoder, data, task) if row["paper"] == paper]
        if not encoder:
            assert settings["embedding_size"] == settings["hidden_size"] == 300
        else:
            assert row["same_encoder"] is not False
        covered.add((row["name"], f"{data}/{task}"))
    assert covered == {(row["name"], key) for row in papers()[paper]["rows"] for key in row.get("accuracy", {})}


def test_the_small_grid_has_every_model_and_a_name_means_one_thing():
    assert {cell.flags.get("model") for cell in read_grid(GRIDS / "small.yaml")} == {*DEFAULTS, None}
    flags = {}
    for cell in (cell for grid in GRIDS.glob("*.yaml") for cell in read_grid(grid)):
        assert flags.setdefault(cell.name, cell.flags) == cell.flags


def test_the_committed_results_are_of_todays_recipes_and_defaults(tmp_path):
    grid, copies = Grid(tmp_path, ROOT / "results"), ROOT.glob("results/*/seed-*.json")
    stamped = {f"{copy.parent.name}/{copy.stem}" for copy in copies if "grid" in json.loads(copy.read_bytes())}
    cells = [cell for path in GRIDS.glob("*.yaml") for cell in read_grid(path)]
    assert stamped and {str(cell) for cell in cells if grid.status(cell) == "done"} == stamped
