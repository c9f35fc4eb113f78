"""Train, evaluate, predict with and push a TMM model.

accelerate launch run_tmm.py recipes/mams-atsa-minilm.yaml --output_dir out
accelerate launch run_tmm.py --task atsa --model_name_or_path FacebookAI/roberta-base \
    --train_file mine.csv --output_dir out --push_to_hub
"""

import sys
from typing import Any

from tmm_absa.inference.marking import Marker
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import plain_errors
from tmm_absa.training.arguments import Arguments, as_flags, parse_arguments
from tmm_absa.training.backbone import prepare
from tmm_absa.training.saving import save_model
from tmm_absa.training.splits import Splits
from tmm_absa.training.stages import Training, run_stages
from tmm_absa.training.trainer import build_trainer
from tmm_absa.training.validation import Validation


def main(argv: list[str], dataset: Any = None) -> dict[str, Any]:
    return run_stages(parse_arguments(argv, dataset), set_up)


def set_up(args: Arguments, splits: Splits) -> Training:
    model, tokenizer, examples = prepare(
        args.run.model_name_or_path, args.data.task, splits.train, args.run.max_length, args.data.keep_conflict
    )
    marker = Marker(tokenizer.backend_tokenizer, Scheme.from_config(model.config.to_dict()))
    validation = Validation(splits.validation, marker, args.data.keep_conflict)
    trainer = build_trainer(model, args.training, examples, validation, args.run.lowest_rate_share)
    return Training(trainer, tokenizer, save_model)


def run(dataset: Any = None, **flags: Any) -> dict[str, Any]:
    """The same run from Python, on a `datasets.Dataset` or `DatasetDict`. It returns the results of each stage."""
    return main(as_flags(flags), dataset)


if __name__ == "__main__":
    with plain_errors():
        main(sys.argv[1:])
