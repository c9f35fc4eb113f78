"""Train, evaluate and predict with one of the models that the papers compare TMM with.

accelerate launch run_baseline.py --model capsnet --task acsa --dataset_name mams --output_dir out
accelerate launch run_baseline.py --model pair --model_name_or_path FacebookAI/roberta-base \
    --task atsa --train_file mine.csv --output_dir out
"""

import sys
from functools import partial
from typing import Any

from tmm_absa.baselines.arguments import parse_baseline_arguments, settings_used
from tmm_absa.baselines.examples import collate, training_pairs, validation_pairs
from tmm_absa.baselines.loading import pair_marker, save_baseline
from tmm_absa.baselines.preparing import prepare
from tmm_absa.messages import plain_errors
from tmm_absa.training.arguments import Arguments, as_flags
from tmm_absa.training.splits import Splits
from tmm_absa.training.stages import Training, run_stages
from tmm_absa.training.trainer import stock_trainer
from tmm_absa.training.validation import Validation


def main(argv: list[str], dataset: Any = None) -> dict[str, Any]:
    return run_stages(parse_baseline_arguments(argv, dataset), set_up)


def set_up(args: Arguments, splits: Splits) -> Training:
    model, tokenizer = prepare(args.run, args.data, splits.train)
    marker = pair_marker(model, tokenizer)
    examples = training_pairs(splits.train, marker)
    validation = Validation(splits.validation, marker, args.data.keep_conflict, validation_pairs)
    trainer = stock_trainer(
        model, args.training, examples, partial(collate, marker), validation, args.run.lowest_rate_share, by_length=True
    )
    facts = {"embeddings": getattr(model.config, "embeddings", None), "settings": settings_used(args)}
    return Training(trainer, tokenizer, save_baseline, facts)


def run(dataset: Any = None, **flags: Any) -> dict[str, Any]:
    """The same run from Python, as `run_tmm.run`."""
    return main(as_flags(flags), dataset)


if __name__ == "__main__":
    with plain_errors():
        main(sys.argv[1:])
