"""CapsNet and CapsNet-BERT (Jiang et al. 2019). A label's capsule is as long as the label is likely."""

from torch import Tensor, nn

from tmm_absa.baselines.models.base import Baseline, Pair
from tmm_absa.baselines.models.capsules import DynamicRouting, GuidedRouting, PrimaryCapsules, margin_loss
from tmm_absa.baselines.models.layers import Bidirectional
from tmm_absa.baselines.models.tokens import Tokens


class CapsNetBert(Baseline):
    """The capsule layers, on an encoder's states for the text and for the aspect."""

    first_scale = 5.0
    dynamic = False

    def build(self, size: int, hidden: int) -> None:
        labels, scale = self.config.num_labels, self.first_scale
        self.primary = PrimaryCapsules(self.build_encoding(size), size, hidden)
        self.routing = (
            DynamicRouting(hidden, labels, scale) if self.dynamic else GuidedRouting(hidden, labels, size, scale)
        )

    def build_encoding(self, size: int) -> int:
        """The size of what `encode` gives."""
        return size

    def encode(self, pair: Pair) -> Tokens:
        return pair.text

    def classify(self, pair: Pair) -> Tensor:
        capsules = self.routing(*self.primary(self.encode(pair), pair.aspect_vector))
        # The softmax of these logits is each capsule's share of the total length.
        return capsules.float().norm(dim=-1).clamp(min=1e-9).log()

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return margin_loss(logits.exp(), labels)


class CapsNet(CapsNetBert):
    """The same layers, on a two-layer BiGRU that reads the aspect beside each word."""

    first_scale = 4.0

    def build_encoding(self, size: int) -> int:
        self.lower, self.upper = Bidirectional(2 * size, size, nn.GRU), Bidirectional(2 * size, size, nn.GRU)
        return 2 * size

    def encode(self, pair: Pair) -> Tokens:
        states = self.upper(self.lower(pair.text.beside(pair.aspect_vector)))
        # Equation 1, as its authors ran it: the word's vector is added to each direction.
        return states.holding(self.dropout(states.vectors + pair.text.vectors.repeat(1, 1, 2)))


class CapsNetDr(CapsNet):
    dynamic = True


class CapsNetBertDr(CapsNetBert):
    dynamic = True
