"""A run's output folder: whose it is, what is finished, and where to resume. `run.json` holds the answers."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from tmm_absa import __version__
from tmm_absa.data.options import ReadOptions
from tmm_absa.files import file_digest, write_json
from tmm_absa.inference.loading import model_digest
from tmm_absa.locks import held_lock
from tmm_absa.messages import UserError, note
from tmm_absa.run_file import FORMAT, read_run_file
from tmm_absa.training.arguments import Arguments
from tmm_absa.training.checkpoints import checkpoints, newest_whole_checkpoint, step_of
from tmm_absa.training.saving import CODE_FILES, MODEL_FILES
from tmm_absa.training.splits import Splits

WEIGHTS = "model.safetensors"
KEPT_VALIDATION = "validation_records.jsonl"  # for `tmm export` to check on
# A finished stage has always written the first of its files.
RESULT_FILES = {
    "validation": ("eval_results.json", "validation_mistakes.csv", KEPT_VALIDATION),
    "test": ("predictions.jsonl", "test_results.json"),
}

# Flags that leave the weights as they are. Data flags are here because the records themselves are compared.
_FREE = (
    *("output_dir", "overwrite_output_dir", "threads", "do_", "push_to_hub", "hub_", "log", "disable_tqdm"),
    *("report_to", "run_name", "project", "trackio_", "dataloader_", "save_total_limit", "local_rank", "ddp_"),
    *("per_device_eval_batch_size", "train_file", "validation_file", "test_file", "dataset_name", "category_map"),
    "unlabelled_file",
    *(option.name for option in fields(ReadOptions)),
)


class RunFolder:
    """Entering it takes the lock and refuses what the run may not overwrite. Nothing is replaced before `start`."""

    def __init__(self, args: Arguments, splits: Splits) -> None:
        self.args, self.splits, self.path = args, splits, Path(args.training.output_dir)
        self.is_given_model = args.run.model_name_or_path == str(self.path)
        self._replaced: list[Path] = []
        self.state: dict[str, Any] = {
            "format": FORMAT,
            "version": __version__,
            "trains": args.training.do_train,
            "settings": {name: value for name, value in args.chosen.items() if not name.startswith(_FREE)},
            "data": splits.described,
            "processes": args.training.world_size,
            "scored": {},  # what each stage was scored on, which may have come after training
            "done": {},
        }
        if args.model_defaults:
            self.state["defaults"] = args.model_defaults
        if teachers := vars(args.run).get("teacher"):
            self.state["teachers"] = [model_digest(name) if Path(name).is_dir() else None for name in teachers]
        if not (args.training.do_train or self.is_given_model):
            self.state["weights"] = digest_if_present(Path(args.run.model_name_or_path) / WEIGHTS)

    def __enter__(self) -> "RunFolder":
        self.path.mkdir(parents=True, exist_ok=True)
        busy = f"another run is writing to {self.path}: wait for it, or choose another --output_dir"
        with ExitStack() as stack:
            stack.enter_context(held_lock(self.path / ".lock", busy))
            self._claim()
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @property
    def model(self) -> str:
        """The model that this run scores."""
        return str(self.path) if self.args.training.do_train else self.args.run.model_name_or_path

    def start(self) -> None:
        for path in self._replaced:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if self.done("train"):
            self.remove_checkpoints()  # a kill may have come between saving the model and tidying up
            if self.args.training.do_train:
                note(f"{self.path} is already trained")
        self.save()

    def done(self, stage: str) -> bool:
        return stage in self.state["done"]

    def finish(self, stage: str, facts: dict[str, Any]) -> None:
        self.state["done"][stage] = facts
        if stage in RESULT_FILES:
            self.state["scored"][stage] = self._scoring(stage)
        self.save()

    def stages_to_score(self) -> list[str]:
        return [stage for stage in self._asked_stages() if not self.done(stage)]

    def test_came_late(self) -> bool:
        """Whether the model was trained on today's training data before today's test texts were taken out of it."""
        same = {split: _same_data(self.state["data"][split], now) for split, now in self.splits.described.items()}
        return same["train"] and not same["test"]

    def newest_checkpoint(self) -> str | None:
        if not (checkpoint := newest_whole_checkpoint(self.path, self.state["processes"])):
            return None
        note(f"Resuming from step {step_of(checkpoint):,}")
        return str(checkpoint)

    def remove_checkpoints(self) -> None:
        for checkpoint in checkpoints(self.path):
            shutil.rmtree(checkpoint)

    def save(self) -> None:
        if read_state(self.path) != self.state:
            write_json(self.path / "run.json", self.state)

    def _claim(self) -> None:
        args, earlier = self.args, read_state(self.path)
        model = [*checkpoints(self.path), *self._existing(*MODEL_FILES, *CODE_FILES)]
        results = self._existing(*RESULT_FILES["validation"], *RESULT_FILES["test"])
        if self.is_given_model and args.training.do_train:
            raise UserError("--output_dir is the model's own folder: choose another, so that the model stays as it is")
        inputs = [args.run.model_name_or_path, args.data.validation_file, args.data.test_file]
        for file in filter(None, inputs + (args.data.train_file or []) + (vars(args.run).get("unlabelled_file") or [])):
            if Path(file).resolve() in model + results:
                raise UserError(f"this run would write over its input {file}: choose another --output_dir")
        if not earlier and (foreign := results if self.is_given_model else model + results):
            raise UserError(
                f"{self.path} holds {foreign[0].name}, which no run of ours wrote: choose another --output_dir"
            )
        if not (earlier and (model or results)):
            return
        if self.is_given_model:
            self._continue(earlier)
        elif model and not args.training.do_train:
            raise UserError(
                f"{self.path} holds a model other than {args.run.model_name_or_path}: "
                "name that folder with --model_name_or_path, or choose another --output_dir"
            )
        elif args.run.overwrite_output_dir:
            self._replaced = model + results
        elif difference := self._difference(earlier):
            raise UserError(
                f"{self.path} holds another run ({difference}): "
                "choose another --output_dir, or replace that run with --overwrite_output_dir"
            )
        else:
            self._continue(earlier)

    def _continue(self, earlier: dict[str, Any]) -> None:
        """The same model, which may now be scored on more."""
        if self.args.training.do_train and "train" not in earlier["done"]:
            earlier["data"] = self.state["data"]
        self.state = earlier
        for stage in filter(self.done, self._asked_stages()):
            files, before, now = self._existing(*RESULT_FILES[stage]), earlier["scored"][stage], self._scoring(stage)
            is_same = _same_data(before, now) and before["keep_conflict"] == now["keep_conflict"]
            if is_same and self._existing(RESULT_FILES[stage][0]):
                continue
            if files and not is_same and not self.args.run.overwrite_output_dir:
                raise UserError(
                    f"{files[0]} is of other {stage} data. To score this model again, run with --model_name_or_path "
                    f"{self.model} and no training data, and with another --output_dir or --overwrite_output_dir"
                )
            self._replaced += files
            del earlier["done"][stage], earlier["scored"][stage]

    def _difference(self, earlier: dict[str, Any]) -> str | None:
        now = json.loads(json.dumps(self.state))
        if earlier.get("trains") != now["trains"] or earlier.get("weights") != now.get("weights"):
            return "of another model"
        before, after = earlier["settings"], now["settings"]
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name):
                return f"its --{name} was {before.get(name, 'the default')}, not {after.get(name, 'the default')}"
        if not now["trains"]:
            return None
        if any(
            old and new and old != new
            for old, new in zip(earlier.get("teachers", []), now.get("teachers", []), strict=False)
        ):
            return "its teacher has been trained again"
        trained = "train" in earlier["done"]
        for split in ("train", "validation"):
            old, new = earlier["data"][split], now["data"][split]
            if not (_same_data(old, new) if trained else old["sha256"] == new["sha256"]):
                return f"its {split} data differs"
        if trained and not self._existing(WEIGHTS):
            return f"its {WEIGHTS} is gone"
        if not trained and earlier.get("defaults") != now.get("defaults"):
            return "it began under other default settings"
        if not trained and earlier["processes"] != now["processes"]:
            return f"it began with {earlier['processes']} processes, not {now['processes']}"
        return None

    def _asked_stages(self) -> list[str]:
        asked = {"validation": self.args.training.do_eval, "test": self.args.training.do_predict}
        return [stage for stage in RESULT_FILES if asked[stage] and getattr(self.splits, stage)]

    def _scoring(self, stage: str) -> dict[str, Any]:
        return {**self.splits.described[stage], "keep_conflict": self.args.data.keep_conflict}

    def _existing(self, *names: str) -> list[Path]:
        return [self.path / name for name in names if (self.path / name).exists()]


def read_state(folder: Path) -> dict[str, Any] | None:
    return read_run_file(path, "choose another --output_dir") if (path := folder / "run.json").exists() else None


def digest_if_present(path: Path) -> str | None:
    return file_digest(path) if path.is_file() else None


def _same_data(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whatever was then left out for being in a later split."""
    return one["sha256_with_overlaps"] == other["sha256_with_overlaps"]
