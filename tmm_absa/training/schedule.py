"""The learning rate and the number of epochs, where the user gives none."""

import math

from transformers import PreTrainedConfig, TrainingArguments

# By the backbone's hidden size: MiniLM, base, large.
LEARNING_RATES = {384: 2e-4, 768: 4e-5, math.inf: 1e-5}
FEWEST_UPDATES = 500
EPOCHS = range(4, 21)


def fill_in_schedule(training: TrainingArguments, config: PreTrainedConfig, examples: int) -> None:
    if training.learning_rate is None:
        training.learning_rate = next(rate for size, rate in LEARNING_RATES.items() if config.hidden_size <= size)
    if training.num_train_epochs is None:
        updates = math.ceil(examples / texts_per_update(training))
        training.num_train_epochs = next((n for n in EPOCHS if n * updates >= FEWEST_UPDATES), EPOCHS[-1])


def texts_per_update(training: TrainingArguments) -> int:
    return training.per_device_train_batch_size * training.gradient_accumulation_steps * training.world_size
