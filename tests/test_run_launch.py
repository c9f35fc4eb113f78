"""The run under `accelerate launch --config_file accelerate_config.yaml`, on the CPU."""

import os
import socket
import subprocess
import sys

import pytest
import torch
from runs import ROOT, assert_same_weights, predictions, state
from toys import save_backbone, toy_records, train, training_flags, write_records


def launch(launcher_flags, flags):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", "accelerate_config.yaml"]
    launched = subprocess.run(
        [*command, *launcher_flags, "run_tmm.py", *flags],
        cwd=ROOT,
        env=environment | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert launched.returncode == 0, launched.stderr
    return launched


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a machine whose only device is the CPU")
def test_two_ranks_make_the_update_of_one_process_and_predict_each_text_once(tmp_path):
    backbone = save_backbone(tmp_path / "backbone", hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    # Adam and clipping would both hide a gradient of the wrong size.
    flags = {"task": "absa", "optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.1, "warmup_steps": 0}
    flags |= {"max_steps": 4, "eval_steps": 2, "per_device_eval_batch_size": 4, "bf16": False}
    flags["validation_file"] = write_records(tmp_path / "uneven.jsonl", toy_records(29, 1))
    two = tmp_path / "two"
    launched = launch(
        ["--multi_gpu", "--num_processes", "2", "--main_process_port", str(free_port())],
        training_flags(backbone, tmp_path, **flags, output_dir=two, per_device_train_batch_size=8),
    )
    one = train(backbone, tmp_path, **flags)
    assert state(two)["processes"] == 2
    assert_same_weights(two, one, 1e-5)
    assert [record["id"] for record in predictions(two)] == [record["id"] for record in toy_records(31, 2)]
    assert state(two)["done"]["validation"] == pytest.approx(state(one)["done"]["validation"])
    assert launched.stdout.count("Model: ") == launched.stderr.count("Training on ") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs a machine whose only device is the CPU")
def test_one_launched_process_uses_all_the_cores(backbone, tmp_path):
    launch([], training_flags(backbone, tmp_path, threads=None, max_steps=1))
    facts = state(tmp_path / "out")["done"]["train"]
    assert f"CPU, {len(os.sched_getaffinity(0))} thread" in facts["hardware"]
    assert facts["precision"] == ("bf16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32")
