"""The capsule layers, against values worked out by hand."""

from math import exp, log, sqrt

import pytest
import torch
from torch.testing import assert_close

from tmm_absa.baselines.models import capsules
from tmm_absa.baselines.models.capsules import DynamicRouting, GuidedRouting, PrimaryCapsules, margin_loss, squash
from tmm_absa.baselines.models.tokens import Tokens
from tmm_absa.baselines.sentiment_words import sentiment_matrix
from tmm_absa.inference.loading import load_tokenizer

EYE = torch.eye(2)


def test_squash_keeps_the_direction():
    # (3, 4) is 5 long, and becomes 25/26 long.
    assert_close(squash(torch.tensor([[3.0, 4.0], [0.0, -1.0]])), torch.tensor([[15 / 26, 20 / 26], [0.0, -0.5]]))


def test_squash_is_smooth_at_zero():
    zero = torch.zeros(2, requires_grad=True)
    squash(zero).sum().backward()
    assert squash(zero).tolist() == zero.grad.tolist() == [0, 0]


def test_margin_loss():
    lengths = torch.tensor([[0.7, 0.3, 0.05], [0.6, 0.1, 0.95], [0.5, 0.5, 0.5]])
    first, second = 0.2**2 + 0.6 * 0.2**2, 0.6 * 0.5**2
    assert margin_loss(lengths, torch.tensor([0, 2, -100])).item() == pytest.approx((first + second) / 2)


def test_primary_capsules_and_aspect_aware_normalisation():
    layer = PrimaryCapsules(2, 2, 2)
    weights = {"token.weight": EYE, "aspect.weight": EYE, "scores.query.weight": 4 * log(3) * EYE}
    layer.load_state_dict(weights | {"token.bias": torch.zeros(2), "aspect.bias": torch.zeros(2)})
    states = Tokens(torch.tensor([[[1.0, 0.0], [0.0, 2.0], [9.0, 9.0]]]), torch.tensor([[True, True, False]]))
    primary, normalised = layer(states, torch.tensor([[1.0, 0.0]]))
    assert_close(primary[0, :2], torch.tensor([[0.5, 0.0], [0.0, 0.8]]))
    # The aspect's capsule is (1/2, 0), so the scores are log 3 and 0.
    assert_close(normalised, torch.tensor([[0.75, 0.25, 0.0]]))


def test_guided_routing():
    layer = GuidedRouting(2, 2, 2, scale=4.0)
    layer.load_state_dict({"sentiment": EYE, "similarity.weight": 4 * log(3) * EYE}, strict=False)
    # The guides are (1/2, 0) and (0, 1/2): the first capsule is routed 3:1, and the second 1:3.
    # With weights 3/4 and 1/4, and times 4, the sums are (9/8, 1/8) and (3/8, 3/8).
    sums = torch.tensor([[9 / 8, 1 / 8], [3 / 8, 3 / 8]])
    shrunk = torch.tensor([[sqrt(82 / 64) / (1 + 82 / 64)], [sqrt(18 / 64) / (1 + 18 / 64)]])
    assert_close(layer(0.5 * EYE[None], torch.tensor([[0.75, 0.25]]))[0], sums * shrunk)


def test_dynamic_routing_favours_the_label_that_agrees(monkeypatch):
    monkeypatch.setattr(capsules, "ROUTING_ITERATIONS", 2)
    layer = DynamicRouting(1, 2, scale=2.0)
    layer.load_state_dict({"votes.weight": torch.tensor([[2.0], [1.0]])}, strict=False)
    # The votes are 2 and 1. Routed evenly they give capsules of 4/5 and 1/2, and so agreements of 8/5 and 1/2.
    share = exp(1.6) / (exp(1.6) + exp(0.5))
    sums = torch.tensor([2 * share * 2, 2 * (1 - share) * 1])
    assert_close(layer(torch.ones(1, 1, 1), torch.ones(1, 1)).flatten(), sums**2 / (1 + sums**2))


def test_the_sentiment_matrix_follows_the_labels_names(backbone):
    tokenizer = load_tokenizer(str(backbone))
    vectors = torch.zeros(len(tokenizer), 2)
    vectors[tokenizer.convert_tokens_to_ids(["lovely", "rude"])] = EYE
    # Each column holds one number above zero and two zeros; standardised, they are 2/√3 and -1/√3.
    expected = torch.tensor([[-1.0, 2.0], [-1.0, -1.0], [2.0, -1.0]]) / sqrt(3)
    assert_close(sentiment_matrix(["negative", "neutral", "positive"], tokenizer, vectors), expected, atol=1e-4, rtol=0)
    assert len(sentiment_matrix(["1", "2", "3"], tokenizer, vectors).unique(dim=0)) == 3
