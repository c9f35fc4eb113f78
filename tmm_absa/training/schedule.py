"""Learning rates by layer, and the rate and number of epochs where the user gives none."""

import math
import re
from collections import defaultdict
from typing import Any

from transformers import PreTrainedConfig, PreTrainedModel, TrainingArguments

# By the backbone's hidden size times its layers: MiniLM-L6, MiniLM-L12 or DistilBERT, base, large.
LEARNING_RATES = {384 * 6: 4e-4, 384 * 12: 2e-4, 768 * 12: 8e-5, math.inf: 2e-5}
LOWEST_RATE_SHARE = 0.25
FEWEST_UPDATES = 500
EPOCHS = range(4, 21)


def fill_in_schedule(training: TrainingArguments, config: PreTrainedConfig, examples: int) -> None:
    if training.learning_rate is None:
        size = config.hidden_size * config.num_hidden_layers
        training.learning_rate = next(rate for largest, rate in LEARNING_RATES.items() if size <= largest)
    if training.num_train_epochs is None:
        updates = math.ceil(examples / texts_per_update(training))
        training.num_train_epochs = next((n for n in EPOCHS if n * updates >= FEWEST_UPDATES), EPOCHS[-1])


def texts_per_update(training: TrainingArguments) -> int:
    return training.per_device_train_batch_size * training.gradient_accumulation_steps * training.world_size


def parameter_groups(model: PreTrainedModel, training: TrainingArguments, lowest_share: float) -> list[dict[str, Any]]:
    """The rate falls geometrically from the top layer to the embeddings, which get `lowest_share` of it."""
    layers = model.config.get_text_config().num_hidden_layers
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        layer = re.search(r"\.layers?\.(\d+)\.", name)
        depth = layers - 1 - int(layer[1]) if layer else layers if "embeddings" in name else 0
        groups[depth, parameter.ndim > 1].append(parameter)
    return [
        {
            "params": parameters,
            "lr": training.learning_rate * lowest_share ** (depth / layers),
            "weight_decay": training.weight_decay if is_matrix else 0.0,
        }
        for (depth, is_matrix), parameters in sorted(groups.items(), key=lambda group: group[0])
    ]
