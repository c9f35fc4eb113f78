"""Gated convolutional network with aspect embedding (Xue and Li 2018), reconstructed."""

from torch import Tensor, nn

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Convolutions


class Gcae(Baseline):
    """One set of filters finds sentiment. Another, which also sees the aspect, gates it: tanh × ReLU."""

    def build(self, size: int, hidden: int) -> None:
        self.sentiment, self.gate = Convolutions(size, hidden), Convolutions(size, hidden)
        self.term = Convolutions(size, hidden, widths=(3,)) if self.categories is None else None
        self.aspect_to_gate = nn.Linear(hidden if self.term else size, self.gate.size, bias=False)
        self.output = self.output_layer(self.gate.size)

    def classify(self, pair: Pair) -> Tensor:
        aspect = pair.aspect.holding(self.term(pair.aspect).relu()).max() if self.term else pair.aspect_vector
        gate = (self.gate(pair.text) + self.aspect_to_gate(aspect)[:, None]).relu()
        return self.output(pair.text.holding(self.sentiment(pair.text).tanh() * gate).max())
