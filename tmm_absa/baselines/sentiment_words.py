"""The words that guide CapsNet's routing, and the sentiment matrix that they give."""

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

WORDS = {
    "positive": """
        admirable adorable affordable amazing appealing attentive attractive authentic awesome beautiful best better
        brilliant charming cheerful classy clean comfortable convenient courteous cozy creative crisp delicious
        delighted delightful dependable divine easy efficient elegant enjoy enjoyable enjoyed excellent exceptional
        exciting exquisite fabulous fantastic fast favorite fine flawless fresh friendly fun generous glad good
        gorgeous gracious great happy helpful ideal impressed impressive incredible inviting kind knowledgeable like
        love loved lovely magnificent marvelous nice outstanding perfect pleasant pleased polite praise professional
        prompt quick reasonable recommend refreshing relaxing reliable remarkable satisfied satisfying smooth solid
        splendid stunning superb sweet tasty tender terrific thoughtful warm welcoming wonderful worth
    """,
    "negative": """
        abysmal angry annoyed annoying appalling arrogant avoid awful bad bitter bland boring broken burnt careless
        cheated clueless complain complaint confusing cramped crowded defective dirty disappointed disappointing
        disaster disgusting dislike dismal dreadful dry dull expensive fail failed faulty filthy flimsy forgot
        frustrating greasy gross hate hated horrible hostile ignored impolite inadequate incompetent inferior
        insulting lacking lazy lousy mediocre mess miserable mistake nasty noisy obnoxious offensive overpriced
        painful pathetic poor problem regret ridiculous rotten rude ruined sad shabby sick sloppy slow smelly soggy
        sour stale tasteless terrible ugly unacceptable uncomfortable unfriendly unhappy unpleasant upset useless
        waste weak worse worst wrong
    """,
    "neutral": """
        about according across afternoon along also another area around arrived asked average between bring brought
        called came choose come common consists contains corner during each either enter evening first following
        general given went had here include includes including inside item later list located main medium middle
        moderate morning near neutral next normal number offered okay order ordered ordinary other outside part
        per plain point regular routine said same sat second section seen several side similar some standard street
        such table take then there thing third through time today told took type typical until used usual various
        visit walked week when where which while within
    """,
}


def sentiment_matrix(labels: list[str], tokenizer: PreTrainedTokenizerBase, vectors: Tensor) -> Tensor:
    """(labels, size): the mean vector of each label's words, standardised. Any other label starts at random."""
    rows = vectors.std() * torch.randn(len(labels), vectors.shape[1]) / 10
    for row, label in enumerate(labels):
        ids = tokenizer.encode(" " + " ".join(WORDS.get(label, "").split()), add_special_tokens=False)
        if label in WORDS and (known := [token for token in ids if token != tokenizer.unk_token_id]):
            rows[row] = vectors[known].mean(0)
    return (rows - rows.mean(0)) / (rows.std(0) + 1e-9)
