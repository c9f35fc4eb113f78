"""A progress bar and one line for each validation, in place of the libraries' logs."""

from typing import Any

import transformers
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerState, TrainingArguments

from tmm_absa.messages import note

SHOWN = {"accuracy": "accuracy", "macro_f1": "macro-F1", "term_f1": "term F1", "category_f1": "category F1"}


def quieten_libraries(training: TrainingArguments) -> None:
    if training.log_level == "passive":
        training.log_level = training.log_level_replica = "error"
    transformers.logging.set_verbosity(training.get_process_log_level())
    transformers.logging.disable_progress_bar()


def show_progress(trainer: Trainer) -> None:
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(ValidationLines if trainer.args.disable_tqdm else Bar)


class ValidationLines(transformers.TrainerCallback):
    def on_evaluate(self, args: Any, state: TrainerState, control: Any, metrics: dict[str, float], **_: Any) -> None:
        shown = [f"{title} {metrics[f'eval_{key}']:.1%}" for key, title in SHOWN.items() if f"eval_{key}" in metrics]
        note(f"Epoch {state.epoch or 0:.3g}, validation: {', '.join(shown)}")


class Bar(ProgressCallback, ValidationLines):
    def on_prediction_step(self, *_: Any, **__: Any) -> None: ...

    def on_evaluate(self, *args: Any, **kwargs: Any) -> None:
        if self.training_bar is not None:
            self.training_bar.clear()
        ValidationLines.on_evaluate(self, *args, **kwargs)

    def on_log(self, args: Any, state: TrainerState, control: Any, logs: dict[str, float], **_: Any) -> None:
        if self.training_bar is not None and "loss" in logs:
            self.training_bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)
