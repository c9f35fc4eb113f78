"""The text is a memory, and the aspect reads it in several hops."""

import torch
from torch import Tensor, nn

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Additive, Bidirectional

HOPS = 3


class MemNet(Baseline):
    """Deep memory network (Tang et al. 2016), reconstructed, with attention to content alone: it has no word order.

    The memory is the word vectors themselves, and the hops share their weights.
    """

    def build(self, size: int, hidden: int) -> None:
        self.scores = Additive(size, size, hidden)
        self.carried = nn.Linear(size, size)
        self.output = self.output_layer(size)

    def classify(self, pair: Pair) -> Tensor:
        state = pair.aspect_vector
        for _ in range(HOPS):
            state = pair.text.attended(self.scores(pair.text, state)) + self.carried(state)
        return self.output(state)


class Ram(Baseline):
    """Recurrent attention on memory (Chen et al. 2017), reconstructed.

    The memory is a BiLSTM's states, weighted by their nearness to the term, and a GRU joins the hops.
    """

    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.lstm = Bidirectional(size, hidden)
        self.scores = nn.ModuleList(Additive(2 * hidden + 1, hidden + size, hidden) for _ in range(HOPS))
        self.gru = nn.GRUCell(2 * hidden + 1, hidden)
        self.output = self.output_layer(hidden)

    def classify(self, pair: Pair) -> Tensor:
        offsets = (pair.offsets / pair.text.lengths)[:, :, None]
        memory = pair.text.holding(torch.cat([(1 - offsets.abs()) * self.lstm(pair.text).vectors, offsets], -1))
        episode = offsets.new_zeros(len(offsets), self.gru.hidden_size)
        for scores in self.scores:
            episode = self.gru(memory.attended(scores(memory, torch.cat([episode, pair.aspect_vector], -1))), episode)
        return self.output(episode)
