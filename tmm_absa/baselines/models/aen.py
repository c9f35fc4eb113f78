"""Attentional encoder network (Song et al. 2019), reconstructed. It has no sense of word order."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.tokens import Tokens, masked_softmax

HEADS = 6
LABEL_SMOOTHING = 0.2


class MultiHead(nn.Module):
    """Each head scores a key and a query by tanh(wᵀ [k; q]), and its keys are its values."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        head = -(-hidden // HEADS)
        self.key, self.query = nn.Linear(size, HEADS * head), nn.Linear(size, HEADS * head)
        self.key_score, self.query_score = nn.Linear(head, 1, bias=False), nn.Linear(head, 1, bias=False)
        self.joined = nn.Linear(HEADS * head, hidden)

    def forward(self, keys: Tokens, queries: Tokens) -> Tokens:
        k = self.key(keys.vectors).unflatten(-1, (HEADS, -1)).transpose(1, 2)  # (pairs, heads, keys, head)
        q = self.query(queries.vectors).unflatten(-1, (HEADS, -1)).transpose(1, 2)
        scores = (self.query_score(q) + self.key_score(k).mT).tanh()  # (pairs, heads, queries, keys)
        heads = masked_softmax(scores, keys.mask[:, None, None]) @ k
        return queries.holding(self.joined(heads.transpose(1, 2).flatten(2)))


class Encoder(nn.Module):
    """Attention, then the point-wise convolution transformation: two layers applied to each token."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.attention = MultiHead(size, hidden)
        self.pointwise = nn.Sequential(nn.Linear(hidden, hidden), nn.ELU(), nn.Linear(hidden, hidden))

    def forward(self, keys: Tokens, queries: Tokens) -> Tokens:
        return queries.holding(self.pointwise(self.attention(keys, queries).vectors))


class Aen(Baseline):
    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.within_text, self.term_to_text = Encoder(size, hidden), Encoder(size, hidden)
        self.target_specific = MultiHead(hidden, hidden)
        self.output = self.output_layer(3 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        text, term = self.within_text(pair.text, pair.text), self.term_to_text(pair.text, pair.aspect)
        return self.output(torch.cat([text.mean(), term.mean(), self.target_specific(text, term).mean()], -1))

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits, labels, label_smoothing=LABEL_SMOOTHING)
