"""Adversarial training: each batch is read again with its word vectors moved in the direction that hurts most.

Both readings learn the labels, and they are held to agree.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from modeling_tmm import IGNORED, MultiAspectOutput
from tmm_absa.training.examples import Example


class Adversary:
    """It adds to the model's loss through hooks, so the Trainer and the saved model stay as they are."""

    def __init__(self, model: PreTrainedModel, examples: list[Example], size: float) -> None:
        """`size` is the length of one text's whole move, as a share of the mean length of its word vectors."""
        lengths = model.get_input_embeddings().weight.detach().norm(dim=-1)
        self.length = size * lengths[[token for example in examples for token in example["input_ids"]]].mean().item()
        self.move: Tensor | float = 0.0
        model.get_input_embeddings().register_forward_hook(self._move_vectors)
        model.register_forward_hook(self._read_again, with_kwargs=True)

    def _move_vectors(self, _: nn.Module, __: Any, vectors: Tensor) -> Tensor:
        self.vectors = vectors  # (rows, tokens, hidden)
        return vectors + self.move

    def _read_again(self, model: nn.Module, _: Any, batch: dict[str, Any], clean: Any) -> MultiAspectOutput:
        if not model.training:
            return clean
        (gradient,) = torch.autograd.grad(clean.loss, self.vectors, retain_graph=True)
        self.move = self.length * gradient / (_norm_by_text(gradient, batch["input_ids"]) + 1e-12)
        moved = model.forward(**batch)
        self.move = 0.0

        one, other = clean.logits.float().log_softmax(-1), moved.logits.float().log_softmax(-1)
        divergence = ((one.exp() - other.exp()) * (one - other)).sum(-1) / 2  # Kullback-Leibler, both ways
        labelled = batch["labels"].ne(IGNORED)
        count = torch.as_tensor(batch.get("num_items_in_batch", labelled.sum())).clamp(min=1)
        clean.loss = (clean.loss + moved.loss) / 2 + (divergence * labelled).sum() / count
        return clean


def _norm_by_text(gradient: Tensor, input_ids: Tensor) -> Tensor:
    """(rows, tokens, 1): for each token, the norm over its text. Packed or not, every text opens with one token."""
    texts = input_ids.eq(input_ids[0, 0]).flatten().cumsum(0) - 1
    squares = gradient.square().sum(-1).flatten()
    return torch.zeros_like(squares).index_add(0, texts, squares).sqrt()[texts].view(*input_ids.shape, 1)
