"""The paired bootstrap. Sentences are drawn whole, since a sentence's aspects tend to be right or wrong together."""

from typing import Any

import numpy as np

from tmm_absa.evaluation.absa_metric.figures import Pair

# One run's gold and predicted labels, sentence by sentence.
Labels = list[list[Pair]]
NUMBERS_AT_ONCE = 2_000_000


def paired_bootstrap(a: list[Labels], b: list[Labels], samples: int = 10_000, seed: int = 0) -> dict[str, Any]:
    """Each side's mean over its runs, and A - B with its 95% interval and two-sided p.

    Every sample scores both sides on the same sentences. It also redraws each side's runs, so that the luck of the
    seeds counts as noise.
    """
    generator = np.random.default_rng(seed)
    counts = _counts(a + b)  # [sentences, runs, 3, labels]
    kinds, frequency = np.unique(counts.reshape(len(counts), -1), axis=0, return_counts=True)
    at_once = max(1, NUMBERS_AT_ONCE // max(kinds.shape))
    chunks = []
    for start in range(0, samples, at_once):
        drawn = generator.multinomial(len(counts), frequency / len(counts), min(at_once, samples - start))
        chunks.append(_figures((drawn @ kinds).reshape(len(drawn), *counts.shape[1:])))
    sampled = np.concatenate(chunks)  # [samples, runs, 2]
    sides = [_mean_of_redrawn_runs(side, generator) for side in np.split(sampled, [len(a)], axis=1)]
    differences = np.round(sides[0] - sides[1], 12)  # [samples, 2]; rounded so that a tie is one

    tail = np.minimum((differences <= 0).sum(axis=0), (differences >= 0).sum(axis=0))
    # Chance puts all k differing sentences on one side this often, which the bootstrap forgets when k is small.
    differing = int((counts != counts[:, :1]).any(axis=(1, 2, 3)).sum())
    p = np.minimum(1, np.maximum(2 * (tail + 1) / (samples + 1), 2.0 ** (1 - differing)))
    of_a, of_b = (side.mean(axis=0) for side in np.split(_figures(counts.sum(axis=0)), [len(a)]))
    low, high = np.quantile(differences, [0.025, 0.975], axis=0)
    columns = {"a": of_a, "b": of_b, "difference": of_a - of_b, "low": low, "high": high, "p": p}
    return {
        figure: {name: float(values[index]) for name, values in columns.items()}
        for index, figure in enumerate(("accuracy", "macro_f1"))
    }


def _counts(runs: list[Labels]) -> np.ndarray:
    """How often each label is right, predicted and gold."""
    names = {label for run in runs for sentence in run for pair in sentence for label in pair if label is not None}
    column = {label: index for index, label in enumerate(sorted(names))}
    counts = np.zeros((len(runs[0]), len(runs), 3, len(column)))
    for number, run in enumerate(runs):
        for (right, predicted, actual), sentence in zip(counts[:, number], run, strict=True):
            for gold, guess in sentence:
                actual[column[gold]] += 1
                if guess is not None:
                    predicted[column[guess]] += 1
                    right[column[guess]] += gold == guess
    return counts


def _figures(counts: np.ndarray) -> np.ndarray:
    """[..., 3, labels] to [..., 2]: the metric's accuracy, and its macro-F1 over the labels that occur."""
    right, predicted, actual = np.moveaxis(counts, -2, 0)
    macro_f1 = (2 * right / np.maximum(predicted + actual, 1)).sum(axis=-1) / (predicted + actual > 0).sum(axis=-1)
    return np.stack([right.sum(axis=-1) / actual.sum(axis=-1), macro_f1], axis=-1)


def _mean_of_redrawn_runs(figures: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    samples, runs, _ = figures.shape
    return np.take_along_axis(figures, generator.integers(runs, size=(samples, runs, 1)), axis=1).mean(axis=1)
