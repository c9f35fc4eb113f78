"""An LSTM reads the text, and the aspect attends to its states."""

from torch import Tensor, nn

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Additive, Bidirectional, Recurrent


class AtLstm(Baseline):
    """Wang et al. (2016), reconstructed: the attended states r and the last state h give tanh(Wp r + Wx h)."""

    aspect_in_input = False

    def build(self, size: int, hidden: int) -> None:
        self.lstm = Recurrent(2 * size if self.aspect_in_input else size, hidden)
        self.scores = Additive(hidden, size, hidden)
        self.from_attended, self.from_last = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden, bias=False)
        self.output = self.output_layer(hidden)

    def classify(self, pair: Pair) -> Tensor:
        states = self.lstm(pair.text.beside(pair.aspect_vector) if self.aspect_in_input else pair.text)
        attended = states.attended(self.scores(states, pair.aspect_vector))
        return self.output((self.from_attended(attended) + self.from_last(states.last())).tanh())


class AtaeLstm(AtLstm):
    """The same, with the aspect's vector joined to every word that the LSTM reads."""

    aspect_in_input = True


class BiLstmAttention(Baseline):
    """The MAMS paper's "BiLSTM enhanced with attention mechanism", reconstructed from those words."""

    def build(self, size: int, hidden: int) -> None:
        self.lstm = Bidirectional(size, hidden)
        self.scores = Additive(2 * hidden, size, hidden)
        self.output = self.output_layer(2 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        states = self.lstm(pair.text)
        return self.output(states.attended(self.scores(states, pair.aspect_vector)))
