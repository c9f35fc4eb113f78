import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmm_absa.inference.decoding import decode, read
from tmm_absa.inference.marking import Window
from tmm_absa.inference.scheme import BEGIN, INSIDE, OUTSIDE, Scheme

SCHEME = Scheme("absa", ["negative", "neutral", "positive"], terms=True, categories=["food"])


def found(text, windows, outputs):
    return decode(SCHEME, {"text": text}, None, read(SCHEME, windows, map(np.array, outputs)))["aspects"]


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_found_terms_are_the_likeliest_valid_tagging(seed, count):
    mentions = np.random.default_rng(seed).dirichlet([1, 1, 1], count).tolist()
    valid = [tags for tags in product(range(3), repeat=count) if (OUTSIDE, INSIDE) not in pairwise((OUTSIDE, *tags))]
    best = max(valid, key=lambda tags: math.prod(row[tag] for row, tag in zip(mentions, tags, strict=True)))
    window = Window([], [], [(2 * word, 2 * word + 1) for word in range(count)], (0, 2 * count))
    tags = [OUTSIDE] * count
    for term in found("x " * count, [window], [[[0, 0, 1, *row] for row in mentions]]):
        first, last = term["start"] // 2, term["end"] // 2
        tags[first : last + 1] = [BEGIN] + [INSIDE] * (last - first)
    assert tuple(tags) == best


def test_a_term_never_runs_into_the_next_sentence():
    windows = [Window([], [], [(0, 3)], (0, 3)), Window([], [], [(4, 7)], (4, 7))]
    terms = found("tea\nTea", windows, [[[0, 0, 1, 0, 1, 0]], [[0, 0, 1, 0, 0.1, 0.9]]])
    assert [term["term"] for term in terms] == ["tea", "Tea"]


def test_a_category_takes_the_opinion_over_passing_mentions_and_other_sentences():
    passing, opinion, elsewhere = [0, 0.95, 0.05, 0, 1, 0], [0.9, 0.1, 0, 0.1, 0.9, 0], [0, 0, 1, 0.9, 0.1, 0]
    rows = [passing, passing, opinion, elsewhere, elsewhere]
    windows = [Window([], [], ["food"], (at, at + 1)) for at in range(5)]
    (category,) = found("abcde", windows, [[row] for row in rows])
    assert category == {
        "category": "food",
        "label": "negative",
        "score": pytest.approx(0.8, abs=0.01),
        "evidence": [2, 3],
    }
