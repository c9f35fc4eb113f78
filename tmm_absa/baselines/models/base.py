"""What the baselines have in common: token ids become the vectors of a text and an aspect, and logits become a loss."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoModel, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from tmm_absa.baselines.config import BaselineConfig
from tmm_absa.baselines.models.tokens import Tokens


@dataclass
class Pair:
    text: Tokens
    aspect: Tokens  # the words of the term, or of the category's name
    aspect_vector: Tensor  # (pairs, size)
    term_start: Tensor  # (pairs, 1): the term's first and last place in `text`
    term_last: Tensor

    @property
    def offsets(self) -> Tensor:
        """(pairs, tokens): how far each token of the text is before (negative) or after the term."""
        return self.text.places - self.text.places.clamp(self.term_start, self.term_last)


class Baseline(PreTrainedModel):
    """A model makes its layers in `build`, and applies them in `classify`."""

    config_class = BaselineConfig
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    needs_span = False

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.placeholder = self.categories = None
        if config.text_config:
            self.encoder = AutoModel.from_config(config.text_config)
        else:
            self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
            if categories := (config.scheme or {})["categories"]:
                self.categories = nn.Embedding(1 + len(categories), config.embedding_size, padding_idx=0)
                self.categories.weight.data *= 0.1
            elif config.placeholder:
                self.placeholder = nn.Parameter(0.4 * torch.randn(config.embedding_size))
        self.dropout = nn.Dropout(config.dropout)
        self.build(config.embedding_size, config.hidden_size)
        self.post_init()

    def build(self, size: int, hidden: int) -> None:
        raise NotImplementedError

    def classify(self, pair: Pair) -> Tensor:
        raise NotImplementedError

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits, labels)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings() if self.config.text_config else self.embeddings

    def output_layer(self, size: int) -> nn.Module:
        return nn.Sequential(nn.Dropout(self.config.dropout), nn.Linear(size, self.config.num_labels))

    def forward(
        self,
        input_ids: Tensor,  # (pairs, tokens), as are the masks
        text_mask: Tensor,
        term_mask: Tensor,
        aspect_mask: Tensor,
        category_ids: Tensor,  # (pairs,)
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        if self.config.text_config:
            types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
            vectors = self.encoder(input_ids, attention_mask=attention_mask, **types)[0]
        else:
            vectors = self.embeddings(input_ids)
        logits = self.classify(self._pair(vectors, text_mask, term_mask, aspect_mask, category_ids)).float()
        return SequenceClassifierOutput(loss=None if labels is None else self.loss(logits, labels), logits=logits)

    def _pair(self, vectors: Tensor, text: Tensor, term: Tensor, aspect: Tensor, category_ids: Tensor) -> Pair:
        aspect_words = Tokens.chosen(vectors, aspect)
        aspect_vector = aspect_words.mean()
        if self.categories is not None:  # learned, on top of the name, which is all that an unseen category has
            aspect_vector = aspect_vector + self.categories(category_ids)
        if self.placeholder is not None:  # one learned vector stands for the whole term, and so shows where it is
            first = term & (term.cumsum(1) == 1)
            vectors, text, term = torch.where(first[:, :, None], self.placeholder, vectors), text & ~term | first, first
        words = Tokens.chosen(vectors, text)
        start = (text & (term.cumsum(1) == 0)).sum(1, keepdim=True)
        last = start + term.sum(1, keepdim=True) - 1
        return Pair(words.holding(self.dropout(words.vectors)), aspect_words, aspect_vector, start, last)

    def _init_weights(self, module: Any) -> None:
        """torch's own initialisation stays: transformers' is made for deep residual networks."""
