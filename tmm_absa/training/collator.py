"""Examples to tensors, several to a row, so that a randomly drawn batch is hardly any padding."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.functional import pad
from transformers import PreTrainedConfig

from modeling_tmm import IGNORED
from tmm_absa.inference.batching import padded, padded_inputs
from tmm_absa.training.examples import Example


def can_pack(config: PreTrainedConfig) -> bool:
    """DeBERTa multiplies its embeddings by the mask, so it takes no mask between pairs of tokens."""
    return config.model_type != "deberta-v2"


def first_position(config: PreTrainedConfig) -> int:
    return config.pad_token_id + 1 if config.model_type in ("roberta", "xlm-roberta") else 0


@dataclass(frozen=True)
class FixedShape:
    """One shape for every batch, so that `torch.compile` and CUDA graphs are built once."""

    rows: int
    width: int
    texts: int
    aspects: int

    @classmethod
    def fitting(cls, examples: list[Example], texts: int) -> "FixedShape":
        lengths = np.array([len(example["input_ids"]) for example in examples])
        width = 64 * math.ceil(max(128, lengths.max()) / 64)
        tokens = texts * lengths.mean() + 4 * math.sqrt(texts) * lengths.std()  # a rare fuller batch takes more rows
        aspects = max(len(example["aspect_positions"]) for example in examples)
        return cls(math.ceil(tokens / width), width, texts, aspects)


@dataclass
class MultiAspectCollator:
    """Pads the aspect positions and their labels. With `pack`, texts share rows and cannot see each other."""

    config: PreTrainedConfig
    pack: bool = True
    fixed: FixedShape | None = None

    def __call__(self, examples: list[Example]) -> dict[str, Any]:
        input_ids = [example["input_ids"] for example in examples]
        positions = [example["aspect_positions"] for example in examples]
        if self.pack and can_pack(self.config):
            batch = self._packed_inputs(input_ids, positions)
        else:
            batch = _tensors(padded_inputs(input_ids, positions, self.config.pad_token_id))
        names = {"labels", "mention_labels"} & examples[0].keys()
        batch |= _tensors({name: padded([example[name] for example in examples], IGNORED) for name in names})
        batch = _with_fixed_aspects(batch, self.fixed) if self.fixed else batch
        return batch | self._targets(examples, batch["labels"]) if "labels" in batch else batch

    def _targets(self, examples: list[Example], labels: torch.Tensor) -> dict[str, torch.Tensor]:
        """Only for a batch that has a teacher's probabilities, or label offsets."""
        targets, classes = {}, self.config.num_labels
        if any("taught" in example for example in examples):
            probabilities = (labels.numpy()[..., None] == np.arange(classes)).astype(np.float32)
            for text, example in enumerate(examples):
                for slot, shares in example.get("taught", []):
                    probabilities[text, slot] = shares
            targets["label_probabilities"] = torch.from_numpy(probabilities)
        if any("label_offsets" in example for example in examples):
            offsets = torch.tensor([example.get("label_offsets", [0.0] * classes) for example in examples])
            targets["label_offsets"] = pad(offsets, (0, 0, 0, len(labels) - len(examples)))
        return targets

    def _packed_inputs(self, input_ids: list[list[int]], positions: list[list[int]]) -> dict[str, Any]:
        places, shape = _arrange([len(ids) for ids in input_ids], self.fixed)
        tokens = np.full(shape, self.config.pad_token_id)
        position_ids = np.full(shape, first_position(self.config))
        texts = np.full(shape, -1)
        for text, (ids, (row, column)) in enumerate(zip(input_ids, places, strict=True)):
            place = row, slice(column, column + len(ids))
            tokens[place], texts[place] = ids, text
            position_ids[place] += np.arange(len(ids))
        rows, columns = np.array(places).T
        arrays = {
            "input_ids": tokens,
            "position_ids": position_ids,
            "text_rows": rows,
            "aspect_positions": padded(positions, 0) + columns[:, None],
        }
        return _tensors(arrays) | {"attention_mask": self._mask(texts)}

    def _mask(self, texts: np.ndarray) -> torch.Tensor | dict[str, torch.Tensor]:
        visible = texts[:, None, :, None] == texts[:, None, None, :]  # (rows, 1, tokens, tokens)
        if self.config.model_type != "modernbert":
            return _additive(visible)
        columns = np.arange(texts.shape[1])
        near = abs(columns[:, None] - columns) <= self.config.sliding_window
        return {"full_attention": _additive(visible), "sliding_attention": _additive(visible & near)}


def _tensors(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: torch.from_numpy(array).long() for name, array in arrays.items()}


def _additive(visible: np.ndarray) -> torch.Tensor:
    """Eager attention would add a boolean mask to its scores; an additive one is right for it and for SDPA."""
    return torch.from_numpy(np.where(visible, np.float32(0), np.float32("-inf")))


def _with_fixed_aspects(batch: dict[str, Any], fixed: FixedShape) -> dict[str, Any]:
    texts, aspects = batch["aspect_positions"].shape
    more_texts, more_aspects = max(0, fixed.texts - texts), max(0, fixed.aspects - aspects)
    for name, fill in ("aspect_positions", 0), ("labels", IGNORED), ("mention_labels", IGNORED):
        if name in batch:
            batch[name] = pad(batch[name], (0, more_aspects, 0, more_texts), value=fill)
    return batch | {"text_rows": pad(batch["text_rows"], (0, more_texts))}


def _arrange(lengths: list[int], fixed: FixedShape | None) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Each text's row and column, at the width that costs least: attention makes wide rows dearer for each token."""
    longest = max(lengths)
    if fixed:
        width = max(fixed.width, longest)
        places, (rows, _) = _first_fit(lengths, width)
        return places, (max(rows, fixed.rows), width)
    widths = range(longest, 2 * longest + 1, max(1, longest // 32))
    arrangements = (_first_fit(lengths, width) for width in widths)
    return min(arrangements, key=lambda found: found[1][0] * found[1][1] * (1 + found[1][1] / 1024))


def _first_fit(lengths: list[int], width: int) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    filled: list[int] = []
    places = [(0, 0)] * len(lengths)
    for text in sorted(range(len(lengths)), key=lambda text: -lengths[text]):
        row = next((row for row, used in enumerate(filled) if used + lengths[text] <= width), len(filled))
        if row == len(filled):
            filled.append(0)
        places[text] = row, filled[row]
        filled[row] += lengths[text]
    return places, (len(filled), max(filled))
