"""Padded sequences of vectors. Whatever reduces one goes through its mask, so padding never reaches a prediction."""

from dataclasses import dataclass

import torch
from torch import Tensor


def masked_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    return scores.masked_fill(~mask, -torch.inf).softmax(dim)


@dataclass
class Tokens:
    """No row is empty, and each row's padding comes last."""

    vectors: Tensor  # (pairs, tokens, size)
    mask: Tensor  # (pairs, tokens)

    @classmethod
    def chosen(cls, vectors: Tensor, mask: Tensor) -> "Tokens":
        """The vectors that `mask` picks, moved to the start of their rows."""
        order = (~mask).byte().argsort(stable=True)[:, : int(mask.sum(1).max())]
        return cls(vectors.take_along_dim(order[:, :, None], 1), mask.gather(1, order))

    @property
    def lengths(self) -> Tensor:
        return self.mask.sum(1, keepdim=True)  # (pairs, 1)

    @property
    def places(self) -> Tensor:
        return torch.arange(self.mask.shape[1], device=self.mask.device)

    def holding(self, vectors: Tensor) -> "Tokens":
        return Tokens(vectors, self.mask)

    def beside(self, vector: Tensor) -> "Tokens":
        """With each row's one `vector` joined to each of its tokens."""
        return self.holding(torch.cat([self.vectors, vector[:, None].expand(-1, self.mask.shape[1], -1)], -1))

    def reversed(self) -> "Tokens":
        order = torch.where(self.mask, self.lengths - 1 - self.places, self.places)
        return self.holding(self.vectors.gather(1, order[:, :, None].expand_as(self.vectors)))

    def last(self) -> Tensor:
        return self.vectors.take_along_dim(self.lengths[:, :, None] - 1, 1)[:, 0]

    def max(self) -> Tensor:
        return self.vectors.masked_fill(~self.mask[:, :, None], -torch.inf).amax(1)

    def mean(self) -> Tensor:
        return self.weighted(self.mask / self.lengths)

    def attended(self, scores: Tensor) -> Tensor:
        return self.weighted(masked_softmax(scores, self.mask))

    def weighted(self, weights: Tensor) -> Tensor:
        return (weights[:, None].to(self.vectors.dtype) @ self.vectors)[:, 0]  # (pairs, size)
