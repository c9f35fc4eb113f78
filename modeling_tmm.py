"""Transformer-based Multi-aspect Modeling (Wu et al. 2020): every aspect of a text is classified in one pass."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import (
    BertForTokenClassification,
    DebertaV2ForTokenClassification,
    DistilBertForTokenClassification,
    ModernBertForTokenClassification,
    PreTrainedConfig,
    PreTrainedModel,
    RobertaForTokenClassification,
    XLMRobertaForTokenClassification,
)
from transformers.utils import ModelOutput, can_return_tuple

IGNORED = -100


@dataclass
class MultiAspectOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # (texts, aspects, labels)
    mention_logits: Tensor | None = None  # (texts, aspects, 3): outside, begin, inside; `absa` models only
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class MultiAspectMixin(PreTrainedModel):
    """Turns a family's token classifier into a classifier of the aspects at given positions."""

    _auto_class = "AutoModel"
    accepts_loss_kwargs = True

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)
        # Under its stock name, the head would load into a stock token classifier without a warning.
        del self.classifier
        self.polarity = nn.Linear(config.hidden_size, config.num_labels)
        finds_aspects = getattr(config, "tmm", {}).get("task") == "absa"
        self.mention = nn.Linear(config.hidden_size, 3) if finds_aspects else None
        # The Trainer takes an unknown class for a causal language model, and would not count each first label.
        self.loss_type = "ForTokenClassification"
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,  # (rows, tokens)
        aspect_positions: Tensor,  # (texts, aspects): the index of each [AS] in its row
        attention_mask: Tensor | dict[str, Tensor] | None = None,
        position_ids: Tensor | None = None,
        text_rows: Tensor | None = None,  # (texts,): the row that holds each text, when several share one
        labels: Tensor | None = None,  # (texts, aspects)
        mention_labels: Tensor | None = None,  # (texts, aspects)
        num_items_in_batch: Tensor | None = None,
        label_probabilities: Tensor | None = None,  # (texts, aspects, labels): a teacher's, learned in place of labels
        label_offsets: Tensor | None = None,  # (texts, labels): added to the logits for the loss alone
        **kwargs: Any,
    ) -> MultiAspectOutput:
        encoded = self.base_model(input_ids, attention_mask=attention_mask, position_ids=position_ids, **kwargs)
        if text_rows is None:
            text_rows = torch.arange(len(input_ids), device=input_ids.device)
        aspects = self.features(encoded[0][text_rows[:, None], aspect_positions])  # (texts, aspects, hidden)
        logits = self.polarity(aspects)  # equation 1
        mention_logits = self.mention(aspects) if self.mention is not None else None

        loss = None
        if labels is not None:
            scores = logits if label_offsets is None else logits + label_offsets[:, None]
            loss = summed_cross_entropy(scores, labels if label_probabilities is None else label_probabilities)  # eq. 2
            if mention_logits is not None and mention_labels is not None:
                loss = loss + summed_cross_entropy(mention_logits, mention_labels)
            # The Trainer counts the aspects of a whole update, across accumulation steps and processes.
            count = labels.ne(IGNORED).sum() if num_items_in_batch is None else torch.as_tensor(num_items_in_batch)
            loss = loss / count.clamp(min=1)
        return MultiAspectOutput(
            loss=loss,
            logits=logits,
            mention_logits=mention_logits,
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
        )

    def features(self, aspects: Tensor) -> Tensor:
        return self.dropout(aspects)

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        # Under a backbone's legacy names (gamma, beta), the Trainer would not load LayerNorm back from a checkpoint.
        super().save_pretrained(*args, **{"save_original_format": False, **kwargs})


def summed_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """`labels` are indices, or probabilities that are all zero where there is no label."""
    return cross_entropy(logits.flatten(0, 1).float(), labels.flatten(0, 1), ignore_index=IGNORED, reduction="sum")


class BertForMultiAspectClassification(MultiAspectMixin, BertForTokenClassification): ...


class DebertaV2ForMultiAspectClassification(MultiAspectMixin, DebertaV2ForTokenClassification): ...


class DistilBertForMultiAspectClassification(MultiAspectMixin, DistilBertForTokenClassification): ...


class RobertaForMultiAspectClassification(MultiAspectMixin, RobertaForTokenClassification): ...


class XLMRobertaForMultiAspectClassification(MultiAspectMixin, XLMRobertaForTokenClassification): ...


class ModernBertForMultiAspectClassification(MultiAspectMixin, ModernBertForTokenClassification):
    def features(self, aspects: Tensor) -> Tensor:
        return self.drop(self.head(aspects))


MODEL_CLASSES: dict[str, type[MultiAspectMixin]] = {
    "bert": BertForMultiAspectClassification,
    "deberta-v2": DebertaV2ForMultiAspectClassification,
    "distilbert": DistilBertForMultiAspectClassification,
    "modernbert": ModernBertForMultiAspectClassification,
    "roberta": RobertaForMultiAspectClassification,
    "xlm-roberta": XLMRobertaForMultiAspectClassification,
}
