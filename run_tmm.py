"""Train, evaluate, predict with and push a TMM model.

accelerate launch run_tmm.py recipes/mams-atsa-minilm.yaml --output_dir out
accelerate launch run_tmm.py --task atsa --model_name_or_path FacebookAI/roberta-base \
    --train_file mine.csv --output_dir out --push_to_hub
"""

import sys
from pathlib import Path
from typing import Any

from tmm_absa.inference.marking import Marker
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import plain_errors
from tmm_absa.training.adversary import Adversary
from tmm_absa.training.arguments import Arguments, as_flags, parse_arguments
from tmm_absa.training.backbone import prepare
from tmm_absa.training.calibration import calibrate
from tmm_absa.training.distillation import taught_records
from tmm_absa.training.extra_data import add_extra_data, other_task_examples
from tmm_absa.training.saving import save_model
from tmm_absa.training.splits import Splits
from tmm_absa.training.stages import Training, run_stages
from tmm_absa.training.trainer import build_trainer
from tmm_absa.training.validation import Validation


def main(argv: list[str], dataset: Any = None) -> dict[str, Any]:
    return run_stages(parse_arguments(argv, dataset), set_up, add_extra_data)


def set_up(args: Arguments, splits: Splits) -> Training:
    run, data = args.run, args.data
    records = taught_records(args, splits) if run.teacher else splits.train
    model, tokenizer, examples = prepare(
        run.model_name_or_path,
        data.task,
        records,
        max_length=run.max_length,
        keep_conflict=data.keep_conflict,
        read_category_names=run.read_category_names,
        layers=run.layers,
    )
    marker = Marker(tokenizer.backend_tokenizer, Scheme.from_config(model.config.to_dict()))
    if run.joint:
        examples += other_task_examples(splits.other_task, marker)
    if run.adversarial:
        Adversary(model, examples, run.adversarial)
    validation = Validation(splits.validation, marker, data.keep_conflict)
    trainer = build_trainer(model, args.training, examples, validation, run.lowest_rate_share)

    def save(model: Any, tokenizer: Any, folder: Path) -> None:
        calibrate(model, trainer)
        save_model(model, tokenizer, folder)

    return Training(trainer, tokenizer, save)


def run(dataset: Any = None, **flags: Any) -> dict[str, Any]:
    """The same run from Python, on a `datasets.Dataset` or `DatasetDict`. It returns the results of each stage."""
    return main(as_flags(flags), dataset)


if __name__ == "__main__":
    with plain_errors():
        main(sys.argv[1:])
