"""Target-dependent LSTM (Tang et al. 2016), reconstructed."""

import torch
from torch import Tensor

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Recurrent
from tmm_absa.baselines.models.tokens import Tokens


class TdLstm(Baseline):
    """Two LSTMs read from the text's two ends towards the term, and each ends on it."""

    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.from_left, self.from_right = Recurrent(size, hidden), Recurrent(size, hidden)
        self.output = self.output_layer(2 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        left = Tokens.chosen(pair.text.vectors, pair.offsets <= 0)
        right = Tokens.chosen(pair.text.vectors, pair.text.mask & (pair.offsets >= 0))
        return self.output(torch.cat([self.from_left(left).last(), self.from_right(right.reversed()).last()], -1))
