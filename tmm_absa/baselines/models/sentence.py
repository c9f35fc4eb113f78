"""Models that never see the aspect, and so give every aspect of a sentence the same label."""

from torch import Tensor

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Convolutions, Recurrent


class TextCnn(Baseline):
    """Kim (2014), reconstructed: the strongest response of each filter."""

    def build(self, size: int, hidden: int) -> None:
        self.filters = Convolutions(size, hidden)
        self.output = self.output_layer(self.filters.size)

    def classify(self, pair: Pair) -> Tensor:
        return self.output(pair.text.holding(self.filters(pair.text).relu()).max())


class Lstm(Baseline):
    """The last state of an LSTM."""

    def build(self, size: int, hidden: int) -> None:
        self.lstm = Recurrent(size, hidden)
        self.output = self.output_layer(hidden)

    def classify(self, pair: Pair) -> Tensor:
        return self.output(self.lstm(pair.text).last())
