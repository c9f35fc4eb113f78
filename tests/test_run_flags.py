import pytest
from runs import ROOT
from toys import training_flags

from tmm_absa.messages import UserError
from tmm_absa.training.arguments import parse_arguments

RECIPES = [path for path in sorted(ROOT.glob("recipes/*.yaml")) if "model_name_or_path" in path.read_text()]


@pytest.fixture
def parsed(backbone, tmp_path):
    return lambda **flags: parse_arguments(training_flags(backbone, tmp_path, **flags))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"label_smoothing_factor": 0.1}, "cannot be changed"),
        ({"train_sampling_strategy": "group_by_length"}, "cannot be changed"),
        ({"dataloader_drop_last": True}, "cannot be changed"),
        ({"resume_from_checkpoint": "out"}, "same command again"),
        ({"num_train_epochs": 0}, "above 0"),
        ({"metric_for_best_model": "f1"}, "one of macro_f1"),
        ({"eval_steps": 5, "save_steps": 10}, "checkpoint at each validation"),
        ({"eval_strategy": "no", "load_best_model_at_end": True}, "checkpoint at each validation"),
        ({"task": None}, "--task is needed"),
        ({"output_dir": None}, "--output_dir is needed"),
        ({"test_file": None, "do_train": True, "do_predict": True}, "needs --test_file"),
        ({"train_file": None, "validation_file": None, "test_file": None}, "no data"),
        ({"do_predict": True}, "not a finished TMM model"),
        ({"model_name_or_path": "./no/such/folder"}, "no such folder"),
    ],
)
def test_flags_that_would_go_wrong_are_refused(parsed, flags, message):
    with pytest.raises(UserError, match=message):
        parsed(**flags)


def test_a_flag_is_never_abbreviated(parsed, capsys):
    with pytest.raises(SystemExit):
        parsed(learning=1e-3)
    assert "unrecognized arguments: --learning" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "evaluation", "saving", "keeps_best"),
    [
        ({}, "epoch", "epoch", True),
        ({"eval_steps": 7}, "steps", "steps", True),
        ({"save_steps": 7}, "steps", "steps", True),
        ({"eval_strategy": "steps"}, "steps", "steps", True),
        ({"eval_strategy": "no"}, "no", "epoch", False),
        ({"eval_strategy": "no", "save_steps": 7}, "no", "steps", False),
        ({"save_strategy": "no"}, "epoch", "no", False),
        ({"save_strategy": "best"}, "epoch", "best", True),
    ],
)
def test_validation_and_saving_follow_each_other(parsed, flags, evaluation, saving, keeps_best):
    training = parsed(**flags).training
    assert (training.eval_strategy, training.save_strategy) == (evaluation, saving)
    assert training.load_best_model_at_end == keeps_best
    assert training.eval_steps == training.save_steps == (7 if 7 in flags.values() else 500)


def test_flags_after_a_recipe_win(backbone, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(
        f"task: acsa\nmodel_name_or_path: {backbone}\ndataset_name: [mams, sample]\n"
        "learning_rate: 1e-4\nseed: 3\neval_strategy: no\nkeep_conflict: true\n"
    )
    start = [str(recipe), "--output_dir", str(tmp_path / "out")]
    args = parse_arguments(start)
    assert (args.data.dataset_name, args.data.keep_conflict) == (["mams", "sample"], True)
    assert (args.training.learning_rate, args.training.eval_strategy) == (1e-4, "no")
    assert args.training.do_train and args.training.do_eval and args.training.do_predict

    args = parse_arguments(
        [*start, "--seed", "42", "--keep_conflict", "false", "--dataset_name", "", "--train_file", "a"]
    )
    assert (args.training.seed, args.data.keep_conflict, args.data.dataset_name) == (42, False, [])


@pytest.mark.parametrize(("content", "message"), [("task: [", "not valid YAML"), ("- task", "not a recipe")])
def test_a_broken_recipe_is_named(tmp_path, content, message):
    (recipe := tmp_path / "recipe.yaml").write_text(content)
    with pytest.raises(UserError, match=message):
        parse_arguments([str(recipe)])


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_a_recipe_needs_only_an_output_folder(backbone, tmp_path, recipe):
    flags = [str(recipe), "--output_dir", str(tmp_path), "--model_name_or_path", str(backbone)]
    assert parse_arguments(flags).training.do_train


def test_the_trainer_is_never_given_the_hub_or_the_token(parsed):
    args = parsed(push_to_hub=True, hub_token="hf_secret")
    assert (args.training.push_to_hub, args.training.hub_token) == (False, None)
    assert (args.hub.model_id, args.hub.private, args.hub.token) == ("out", True, "hf_secret")


def test_a_stage_that_is_turned_off_is_left_out(parsed):
    training = parsed(do_predict=False).training
    assert training.do_train and training.do_eval and not training.do_predict
