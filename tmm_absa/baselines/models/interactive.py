"""The text and the term each have an LSTM, and each attends to the other."""

import torch
from torch import Tensor, nn

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.layers import Bidirectional, Bilinear, Recurrent
from tmm_absa.baselines.models.tokens import Tokens, masked_softmax


class Ian(Baseline):
    """Interactive attention networks (Ma et al. 2017), reconstructed: each side's mean is the other's query."""

    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.text_lstm, self.term_lstm = Recurrent(size, hidden), Recurrent(size, hidden)
        self.text_scores, self.term_scores = Bilinear(hidden, hidden), Bilinear(hidden, hidden)
        self.biases = nn.Parameter(torch.zeros(2))
        self.output = self.output_layer(2 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        text, term = self.text_lstm(pair.text), self.term_lstm(pair.aspect)
        of_text = text.attended((self.text_scores(text, term.mean()) + self.biases[0]).tanh())
        of_term = term.attended((self.term_scores(term, text.mean()) + self.biases[1]).tanh())
        return self.output(torch.cat([of_term, of_text], -1))


class Aoa(Baseline):
    """Attention over attention (Huang et al. 2018), reconstructed.

    Each word of the term attends to the text, and counts as much as the text attends to it.
    """

    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.text_lstm, self.term_lstm = Bidirectional(size, hidden), Bidirectional(size, hidden)
        self.output = self.output_layer(2 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        text, term = self.text_lstm(pair.text), self.term_lstm(pair.aspect)
        interaction = text.vectors @ term.vectors.mT  # (pairs, text, term)
        over_text = masked_softmax(interaction, text.mask[:, :, None], dim=1)
        over_term = text.holding(masked_softmax(interaction, term.mask[:, None])).mean()  # (pairs, term)
        return self.output(text.weighted((over_text * over_term[:, None]).sum(-1)))


class Mgan(Baseline):
    """Multi-grained attention network (Fan et al. 2018), reconstructed, without its aspect alignment loss.

    Coarse attention has a mean for its query, as in IAN. Fine attention compares every two words.
    """

    needs_span = True

    def build(self, size: int, hidden: int) -> None:
        self.text_lstm, self.term_lstm = Bidirectional(size, hidden), Bidirectional(size, hidden)
        self.text_scores, self.term_scores = Bilinear(2 * hidden, 2 * hidden), Bilinear(2 * hidden, 2 * hidden)
        self.alignment = nn.Linear(6 * hidden, 1, bias=False)
        self.output = self.output_layer(8 * hidden)

    def classify(self, pair: Pair) -> Tensor:
        text, term = self.text_lstm(pair.text), self.term_lstm(pair.aspect)
        distances, context = pair.offsets.abs(), text.lengths - (pair.term_last - pair.term_start + 1)
        nearness = (1 - distances / (context + 1)) * (distances > 0)  # the term's own words weigh nothing
        text = text.holding(text.vectors * nearness[:, :, None])

        coarse_text = text.attended(self.text_scores(text, term.mean()))
        coarse_term = term.attended(self.term_scores(term, text.mean()))
        aligned = self.aligned(text, term).masked_fill(~term.mask[:, None], -torch.inf)
        fine_text = text.attended(aligned.amax(-1))
        fine_term = term.weighted(text.holding(aligned.softmax(-1)).mean())
        return self.output(torch.cat([coarse_text, coarse_term, fine_text, fine_term], -1))

    def aligned(self, text: Tokens, term: Tokens) -> Tensor:
        """(pairs, text, term): wᵀ [h; q; h ∘ q], without building that vector for every two words."""
        of_text, of_term, of_both = self.alignment.weight[0].chunk(3)
        h, q = text.vectors, term.vectors
        return (h @ of_text)[:, :, None] + (q @ of_term)[:, None] + (h * of_both) @ q.mT
