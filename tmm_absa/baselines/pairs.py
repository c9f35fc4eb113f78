"""Records to pairs, the input of every baseline: one for each aspect.

    [CLS] the salmon is tasty [SEP] salmon [SEP]
          ------ text -------       aspect
              -term-

A text is cut into windows exactly as it is for TMM, and each of a window's aspects then gets a pair of its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase

from tmm_absa.inference.cutting import encodable
from tmm_absa.inference.marking import Marker, Window, words_under
from tmm_absa.inference.records import Aspect
from tmm_absa.inference.scheme import ASPECT_END, ASPECT_START, Scheme

ASPECT_TOKENS = 32  # the most that follow the text; a longer term is still whole in the text
BEYOND_WINDOW = ASPECT_TOKENS + 2  # with the separators before them


class Layout(NamedTuple):
    """Where a pair's parts lie. It travels as the window's `positions`."""

    text_end: int
    aspect_start: int
    term_start: int = 0
    term_end: int = 0
    category: int = 0  # counted from 1; 0 is a term, or a category that training did not have


def with_markers(tokenizer: PreTrainedTokenizerBase) -> Tokenizer:
    """A copy for cutting windows, so that the model's own tokenizer stays as it came."""
    copy = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    copy.add_special_tokens([ASPECT_START, ASPECT_END])
    return copy


class PairMarker(Marker):
    def __init__(self, tokenizer: PreTrainedTokenizerBase, scheme: Scheme, with_masks: bool) -> None:
        super().__init__(with_markers(tokenizer), scheme)
        self.with_masks, self.pad_id = with_masks, tokenizer.pad_token_id
        self.unknown_id = tokenizer.unk_token_id or self.pad_id
        probe = tokenizer("a", "a")
        between = [token for token, part in zip(probe.input_ids, probe.sequence_ids(), strict=True) if part is None]
        self.separator = between[1:-1]
        self.has_token_types = any(probe.get("token_type_ids", []))

    def mark(self, texts: list[str], aspects: list[list[Aspect] | None]) -> list[list[Window]]:
        return [
            [pair for window in windows for pair in self._pairs(text, window)]
            for text, windows in zip(texts, super().mark(texts, aspects), strict=True)
        ]

    def model_inputs(self, batch: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Padded pairs and their layouts, as a model takes them. Each mask is (pairs, tokens)."""
        inputs = {name: batch[name] for name in ("input_ids", "attention_mask")}
        text_end, aspect_start, term_start, term_end, category = batch["aspect_positions"].T[:, :, None]
        at, length = np.arange(inputs["input_ids"].shape[1]), inputs["attention_mask"].sum(1, keepdims=True)
        if self.has_token_types:
            inputs["token_type_ids"] = inputs["attention_mask"] * (at >= aspect_start)
        if self.with_masks:
            inputs["text_mask"] = (at >= 1) & (at < text_end)
            inputs["term_mask"] = (at >= term_start) & (at < term_end)
            inputs["aspect_mask"] = (at >= aspect_start) & (at < length - 1)
            inputs["category_ids"] = category[:, 0]
        return inputs

    def _pairs(self, text: str, window: Window) -> Iterator[Window]:
        tokens = zip(window.input_ids[1:], window.offsets, strict=False)
        plain = [(token, offset) for token, offset in tokens if token not in (self.start_id, self.end_id)]
        ids, offsets = map(list, zip(*plain or [(self.unknown_id, window.span)], strict=True))
        start = [self.first_id, *ids, *self.separator]
        layout = Layout(text_end=1 + len(ids), aspect_start=len(start))
        for subject in window.subjects:
            if isinstance(subject, str):
                known = self.scheme.categories
                name, own = subject, layout._replace(category=known.index(subject) + 1 if subject in known else 0)
            else:
                term = words_under(offsets, subject)
                name, own = text[slice(*subject)], layout._replace(term_start=1 + term.start, term_end=1 + term.stop)
            aspect = self.tokenizer.encode(encodable(name), add_special_tokens=False).ids or [self.unknown_id]
            input_ids = [*start, *aspect[:ASPECT_TOKENS], self.last_id]
            yield replace(window, input_ids=input_ids, positions=list(own), subjects=[subject], offsets=offsets)
