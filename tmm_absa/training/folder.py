"""A run's output folder: whose it is, what is finished, and where to resume. `run.json` holds the answers."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tmm_absa import __version__
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.saving import CODE_FILES, MODEL_FILES
from tmm_absa.training.splits import Splits

FORMAT = 1
RESULT_FILES = ("predictions.jsonl", "eval_results.json", "test_results.json", "validation_mistakes.csv")
OUTPUTS = ("checkpoint-[0-9]*", *RESULT_FILES, *MODEL_FILES, *CODE_FILES)

# Flags that leave the weights as they are. Data flags are here because the records themselves are compared.
_FREE = (
    *("output_dir", "overwrite_output_dir", "threads", "do_", "push_to_hub", "hub_", "log", "disable_tqdm"),
    *("report_to", "run_name", "project", "trackio_", "dataloader_", "save_total_limit", "local_rank", "ddp_"),
    *("train_file", "validation_file", "test_file", "dataset_name"),
)


class RunFolder:
    def __init__(self, args: Arguments, splits: Splits) -> None:
        """Claim the folder. It is refused if it holds anything that this run would overwrite, other than its own."""
        self.path = Path(args.training.output_dir)
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self.path / ".lock")
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise UserError(
                f"another run is writing to {self.path}: wait for it, or choose another --output_dir"
            ) from None
        self.state: dict[str, Any] = {
            "format": FORMAT,
            "version": __version__,
            "settings": {name: value for name, value in args.chosen.items() if not name.startswith(_FREE)},
            "data": {split: _digest(getattr(splits, split)) for split in ("train", "validation", "test")},
            "processes": args.training.world_size,
            "done": {},
        }
        try:
            self._claim(args)
        except UserError:
            self.__exit__()
            raise

    def __enter__(self) -> "RunFolder":
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        Path(self._lock.lock_file).unlink(missing_ok=True)

    def _claim(self, args: Arguments) -> None:
        outputs = [path for pattern in OUTPUTS for path in self.path.glob(pattern)]
        earlier = read_state(self.path)
        if Path(str(args.run.model_name_or_path)).resolve() == self.path:
            raise UserError("--output_dir is the model's own folder: choose another, so that the model stays as it is")
        if inputs := [file for file in _input_files(args) if Path(file).resolve() in outputs]:
            raise UserError(f"this run would write over its input {inputs[0]}: choose another --output_dir")
        if outputs and args.run.overwrite_output_dir and earlier:
            for path in outputs:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        elif outputs and not earlier:
            raise UserError(
                f"{self.path} holds {outputs[0].name}, which no run of ours wrote: choose another --output_dir"
            )
        elif outputs and earlier:
            if difference := _difference(earlier, self.state, args.training.do_train):
                raise UserError(
                    f"{self.path} holds another run ({difference}): "
                    "choose another --output_dir, or replace that run with --overwrite_output_dir"
                )
            self.state = earlier
        self._write()

    def done(self, stage: str) -> bool:
        return stage in self.state["done"]

    def finish(self, stage: str, facts: dict[str, Any]) -> None:
        self.state["done"][stage] = facts
        self._write()

    def newest_checkpoint(self) -> str | None:
        """The Trainer writes `trainer_state.json` last, so a checkpoint in which it parses is whole."""
        for checkpoint in sorted(self.path.glob("checkpoint-[0-9]*"), key=lambda path: -int(path.name.split("-")[1])):
            try:
                step = json.loads((checkpoint / "trainer_state.json").read_text(encoding="utf-8"))["global_step"]
            except (OSError, ValueError):
                shutil.rmtree(checkpoint)
                continue
            note(f"Resuming from step {step:,}")
            return str(checkpoint)
        return None

    def remove_checkpoints(self) -> None:
        for checkpoint in self.path.glob("checkpoint-[0-9]*"):
            shutil.rmtree(checkpoint)

    def _write(self) -> None:
        draft = self.path / "run.json.partial"
        draft.write_text(json.dumps(self.state, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        draft.replace(self.path / "run.json")


def read_state(folder: Path) -> dict[str, Any] | None:
    if not (path := folder / "run.json").exists():
        return None
    try:
        state = json.loads(path.read_text(encoding="utf-8"))
        readable = state["format"] <= FORMAT
    except (ValueError, KeyError, TypeError):
        readable = False
    if not readable:
        raise UserError(f"{path} is not a run that this release can read: choose another --output_dir")
    return state


def _input_files(args: Arguments) -> list[str]:
    return [file for file in (*(args.data.train_file or []), args.data.validation_file, args.data.test_file) if file]


def _digest(records: list[Record]) -> dict[str, Any]:
    content = json.dumps(
        [[record["text"], record.get("aspects"), record["annotated"]] for record in records], sort_keys=True
    )
    return {"texts": len(records), "sha256": hashlib.sha256(content.encode()).hexdigest()}


def _difference(earlier: dict[str, Any], now: dict[str, Any], training: bool) -> str | None:
    before, after = earlier["settings"], json.loads(json.dumps(now["settings"]))
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            return f"its --{name} was {before.get(name, 'the default')}, not {after.get(name, 'the default')}"
    for split in now["data"]:
        if earlier["data"][split] != now["data"][split]:
            return f"its {split} data differs"
    if training and "train" not in earlier["done"] and earlier["processes"] != now["processes"]:
        return f"it began with {earlier['processes']} processes, not {now['processes']}"
    return None
