"""Windows to padded arrays, in batches of similar length."""

from collections.abc import Iterator, Sequence

import numpy as np

from .marking import Window

# Below this many tokens a pass costs more in overhead than in padding.
_SMALLEST_WORTHWHILE = 256


def padded(rows: Sequence[Sequence[int]], fill: int, width: int | None = None) -> np.ndarray:
    array = np.full((len(rows), width or max(map(len, rows))), fill, dtype=np.int64)
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return array


def padded_inputs(input_ids: list[list[int]], positions: list[list[int]], pad_id: int) -> dict[str, np.ndarray]:
    return {
        "input_ids": padded(input_ids, pad_id),
        "attention_mask": padded([[1] * len(ids) for ids in input_ids], 0),
        "aspect_positions": padded(positions, 0),
    }


def batches_by_length(windows: list[Window], token_budget: int) -> Iterator[list[int]]:
    """Indices of the windows, longest first. A batch ends at the budget, or before a window that is 15% padding."""
    batch: list[int] = []
    width = 0
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index].input_ids)):
        length, tokens = len(windows[index].input_ids), (len(batch) + 1) * width
        if tokens > token_budget or (length < 0.85 * width and tokens > _SMALLEST_WORTHWHILE):
            yield batch
            batch = []
        width = width if batch else length
        batch.append(index)
    if batch:
        yield batch
