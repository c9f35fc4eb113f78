"""Temperature scaling, so that `score` is about the share of such answers that are right."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import Trainer

from modeling_tmm import MultiAspectMixin
from tmm_absa.training.checkpoints import kept_update

# None is below 1: a small validation set that is all right by luck would make the model sure of everything.
TEMPERATURES = np.geomspace(1, 4, 41).round(3).tolist()


def best_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The one that makes the validation labels likeliest."""
    scores, targets = torch.tensor(logits).flatten(0, -2).float(), torch.tensor(labels).flatten()
    scores, targets = scores[targets >= 0], targets[targets >= 0]
    return min(TEMPERATURES, key=lambda temperature: cross_entropy(scores / temperature, targets).item())


@torch.no_grad()
def calibrate(model: MultiAspectMixin, trainer: Trainer) -> None:
    """Folds the kept checkpoint's temperature into the head, so that every way of running the model has it."""
    state, step = trainer.state, kept_update(trainer)
    found = (log["eval_temperature"] for log in state.log_history if log["step"] == step and "eval_temperature" in log)
    temperature = next(found, 1.0)
    for weights in model.polarity.parameters():
        weights.div_(temperature)
