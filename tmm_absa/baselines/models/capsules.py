"""The capsule layers of Jiang et al. (2019), with that paper's equation numbers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from modeling_tmm import IGNORED
from tmm_absa.baselines.models.layers import Bilinear
from tmm_absa.baselines.models.tokens import Tokens, masked_softmax

PRESENT_MARGIN, ABSENT_MARGIN, ABSENT_WEIGHT = 0.9, 0.1, 0.6
ROUTING_ITERATIONS = 3


def squash(vectors: Tensor) -> Tensor:
    length = vectors.norm(dim=-1, keepdim=True)
    return vectors * length / (1 + length**2)  # equation 4, in a form that is defined at zero


def margin_loss(lengths: Tensor, labels: Tensor) -> Tensor:
    """Equation 9, averaged over the pairs that have a label."""
    present, labelled = one_hot(labels.clamp(min=0), lengths.shape[1]), labels != IGNORED
    too_short, too_long = (PRESENT_MARGIN - lengths).relu(), (lengths - ABSENT_MARGIN).relu()
    losses = (present * too_short**2 + ABSENT_WEIGHT * (1 - present) * too_long**2).sum(1)
    return (losses * labelled).sum() / labelled.sum().clamp(min=1)


class PrimaryCapsules(nn.Module):
    """A capsule for each token, and its weight under aspect-aware normalisation."""

    def __init__(self, size: int, aspect_size: int, capsule: int) -> None:
        super().__init__()
        self.token, self.aspect = nn.Linear(size, capsule), nn.Linear(aspect_size, capsule)
        self.scores = Bilinear(capsule, capsule)

    def forward(self, states: Tokens, aspect: Tensor) -> tuple[Tensor, Tensor]:
        primary = states.holding(squash(self.token(states.vectors)))  # equation 2
        aspect_capsule = squash(self.aspect(aspect))  # equation 3
        return primary.vectors, masked_softmax(self.scores(primary, aspect_capsule), states.mask)  # equation 5


class GuidedRouting(nn.Module):
    """A capsule goes to the labels whose sentiment words it is like."""

    def __init__(self, capsule: int, labels: int, word_size: int, scale: float) -> None:
        super().__init__()
        self.sentiment = nn.Parameter(torch.randn(labels, word_size))  # G, until it is set from sentiment words
        self.similarity = nn.Linear(word_size, capsule, bias=False)
        self.scale = nn.Parameter(torch.tensor(scale))

    def forward(self, primary: Tensor, weights: Tensor) -> Tensor:
        guides = squash(self.sentiment)  # equation 6
        routes = (primary @ self.similarity(guides).T).softmax(-1)  # equation 7, over the labels
        return squash(self.scale * (routes * weights[:, :, None]).mT @ primary)  # equation 8: (pairs, labels, capsule)


class DynamicRouting(nn.Module):
    """Sabour et al. (2017), reconstructed: a capsule goes to the labels that agree with its vote for them."""

    def __init__(self, capsule: int, labels: int, scale: float) -> None:
        super().__init__()
        self.votes = nn.Linear(capsule, labels * capsule, bias=False)
        self.scale = nn.Parameter(torch.tensor(scale))

    def forward(self, primary: Tensor, weights: Tensor) -> Tensor:
        votes = self.votes(primary).unflatten(-1, (-1, primary.shape[-1]))  # (pairs, tokens, labels, capsule)
        agreement = votes.new_zeros(votes.shape[:-1])
        for _ in range(ROUTING_ITERATIONS):
            routes = agreement.softmax(-1) * weights[:, :, None]
            capsules = squash(self.scale * (routes[..., None] * votes).sum(1))  # (pairs, labels, capsule)
            agreement = agreement + (votes * capsules[:, None]).sum(-1)
        return capsules
