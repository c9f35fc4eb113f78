"""The Trainer's checkpoints, which it neither writes nor deletes atomically."""

import json
import shutil
from pathlib import Path
from zipfile import is_zipfile

from safetensors import SafetensorError, safe_open
from transformers import Trainer

STATE = "trainer_state.json"


def checkpoints(folder: Path) -> list[Path]:
    """Newest first. A copy that the user has named, such as `checkpoint-5-good`, is not the run's."""
    numbered = [path for path in folder.glob("checkpoint-*") if path.name.removeprefix("checkpoint-").isdigit()]
    return sorted(numbered, key=step_of, reverse=True)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.removeprefix("checkpoint-"))


def newest_whole_checkpoint(folder: Path, processes: int) -> Path | None:
    """Torn ones are deleted on the way."""
    for checkpoint in checkpoints(folder):
        if _is_whole(checkpoint, processes):
            _point_to_best(checkpoint)
            return checkpoint
        shutil.rmtree(checkpoint)
    return None


def _point_to_best(checkpoint: Path) -> None:
    """The Trainer records an absolute path, and would silently keep the last model in a folder that has moved."""
    state = json.loads((checkpoint / STATE).read_bytes())
    if (best := state["best_model_checkpoint"]) and Path(best).parent != checkpoint.parent:
        state["best_model_checkpoint"] = str(checkpoint.with_name(Path(best).name))
        (checkpoint / STATE).write_text(json.dumps(state), encoding="utf-8")


def _is_whole(checkpoint: Path, processes: int) -> bool:
    try:
        best = json.loads((checkpoint / STATE).read_bytes())["best_model_checkpoint"]
        for name in {checkpoint.name, Path(best or checkpoint).name}:
            safe_open(checkpoint.with_name(name) / "model.safetensors", "pt")
    except (OSError, ValueError, SafetensorError):
        return False
    generators = [f"rng_state_{rank}.pth" for rank in range(processes)] if processes > 1 else ["rng_state.pth"]
    return all(is_zipfile(checkpoint / name) for name in ("optimizer.pt", "scheduler.pt", *generators))


def kept_update(trainer: Trainer) -> int:
    """The step whose weights a finished training holds."""
    return (trainer.args.load_best_model_at_end and trainer.state.best_global_step) or trainer.state.global_step
