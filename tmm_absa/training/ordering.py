"""Batches of similar length, for a model that cannot be packed."""

import numpy as np
from torch.utils.data import Dataset

from tmm_absa.training.examples import Example


class OrderedByLength(Dataset):
    """Read in sequence, it gives batches of similar length in an order set by the seed and the epoch alone.

    The Trainer's `group_by_length` draws on the global generator, so a resumed run would differ.
    """

    def __init__(self, examples: list[Example], batch_size: int, seed: int) -> None:
        self.examples, self.batch_size, self.seed = examples, batch_size, seed
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        generator = np.random.default_rng([self.seed, epoch])
        lengths = np.array([len(example["input_ids"]) for example in self.examples])
        by_length = np.argsort(lengths * generator.uniform(0.95, 1.05, len(lengths)))
        whole = len(lengths) - len(lengths) % self.batch_size
        batches = generator.permutation(by_length[:whole].reshape(-1, self.batch_size))
        self.order = [*batches.flatten(), *by_length[whole:]]

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Example:
        return self.examples[self.order[index]]
