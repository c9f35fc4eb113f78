"""What the tests of the training run look at in its folder."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file

ROOT = Path(__file__).parents[1]


def state(folder):
    return json.loads((folder / "run.json").read_text(encoding="utf-8"))


def predictions(folder):
    return [json.loads(line) for line in (folder / "predictions.jsonl").read_text(encoding="utf-8").splitlines()]


def weights(folder):
    return load_file(folder / "model.safetensors")


def assert_same_weights(one, other, tolerance=0.0):
    torch.testing.assert_close(weights(one), weights(other), rtol=0, atol=tolerance)


def snapshot(folder):
    """Differs if any file was added, removed or written again."""
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir() if path.is_file()}
