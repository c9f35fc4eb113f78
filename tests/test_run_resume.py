"""A run that is stopped and started again ends with the weights of one that was left alone."""

import json
import shutil
import signal
import subprocess
import sys
from functools import partial

import pytest
from runs import ROOT, assert_same_weights, state
from toys import save_backbone, toy_records, train, training_flags, write_records
from transformers import Trainer

import run_tmm
from tmm_absa.messages import UserError

KILLED_WHILE_SAVING = """
import os, signal, sys, run_tmm
from transformers import Trainer
save = Trainer._save_rng_state
die = lambda: os.kill(os.getpid(), signal.SIGKILL)
Trainer._save_rng_state = lambda self, folder: die() if self.state.epoch > 1 else save(self, folder)
run_tmm.main(sys.argv[1:])
"""


@pytest.fixture
def stopped(monkeypatch):
    """Run until the Trainer's `method` is called at update `step` or later."""

    def run(command, step, method="training_step"):
        original = getattr(Trainer, method)

        def stop(trainer, *args, **kwargs):
            if trainer.state.global_step >= step:
                raise KeyboardInterrupt
            return original(trainer, *args, **kwargs)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Trainer, method, stop)
            command()

    return run


@pytest.fixture(scope="module")
def undisturbed(backbone, tmp_path_factory):
    return train(backbone, tmp_path_factory.mktemp("undisturbed"), save_steps=4, save_total_limit=3)


@pytest.fixture
def command(backbone, tmp_path):
    return partial(train, backbone, tmp_path, save_steps=4, save_total_limit=3)


def test_a_process_killed_while_it_saves(backbone, tmp_path, capsys):
    flags = training_flags(backbone, tmp_path)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *flags], cwd=ROOT, capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr.decode()
    assert len(list((tmp_path / "out").glob("checkpoint-*"))) == 2
    run_tmm.main(flags)
    assert "Resuming from step" in capsys.readouterr().err
    train(backbone, tmp_path, output_dir=tmp_path / "whole")
    assert_same_weights(tmp_path / "out", tmp_path / "whole")


@pytest.mark.parametrize("family", ["bert", "deberta-v2"])
def test_stopped_in_the_middle_of_each_epoch(tmp_path, stopped, family, capsys):
    backbone = save_backbone(tmp_path / "backbone", family)
    command = partial(train, backbone, tmp_path, save_steps=4, eval_strategy="no")
    stopped(command, 6)
    stopped(command, 18)
    command()
    notes = capsys.readouterr().err
    assert "Resuming from step 4\n" in notes and "Resuming from step 16\n" in notes
    command(output_dir=tmp_path / "whole")
    assert_same_weights(tmp_path / "out", tmp_path / "whole")


@pytest.mark.parametrize("file", ["trainer_state.json", "model.safetensors", "optimizer.pt"])
def test_a_torn_checkpoint_gives_way_to_the_one_before(command, stopped, undisturbed, tmp_path, file, capsys):
    stopped(command, 18)
    torn = tmp_path / "out" / "checkpoint-16" / file
    torn.write_bytes(torn.read_bytes()[: torn.stat().st_size // 2])
    assert_same_weights(command(), undisturbed)
    assert "Resuming from step 12" in capsys.readouterr().err


def test_stopped_after_the_last_update_and_moved(command, stopped, undisturbed, tmp_path):
    stopped(command, 0, "_load_best_model")
    command(output_dir=shutil.move(tmp_path / "out", tmp_path / "moved"))
    assert_same_weights(tmp_path / "moved", undisturbed)
    assert state(tmp_path / "moved")["done"]["test"] == state(undisturbed)["done"]["test"]


def test_it_never_resumes_as_another_run(command, stopped, tmp_path):
    stopped(command, 6)
    with pytest.raises(UserError, match=r"--learning_rate was 0.005, not 0.001"):
        command(learning_rate=1e-3)
    with pytest.raises(UserError, match="its train data differs"):
        command(test_file=write_records(tmp_path / "leaky.jsonl", toy_records(20)))
    out = tmp_path / "out"
    (out / "run.json").write_text(json.dumps(state(out) | {"processes": 2}))
    with pytest.raises(UserError, match="began with 2 processes"):
        command()
    assert (out / "checkpoint-4").exists()
