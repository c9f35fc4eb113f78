"""The paper's Figure 4: the attention that each aspect pays to each word, averaged over heads."""

from dataclasses import dataclass

import torch

from tmm_absa.inference.cutting import Span
from tmm_absa.inference.loading import load_model
from tmm_absa.inference.marking import Subject, Window, words_of, words_under
from tmm_absa.inference.predictor import Marked
from tmm_absa.inference.records import Aspect
from tmm_absa.inference.torch_runtime import torch_predictor
from tmm_absa.messages import UserError


@dataclass
class Explanation:
    aspect: Aspect
    weights: dict[Span, float]  # by word; what goes to markers, categories and the end tokens is left out


def explain(name: str, text: str, aspects: list[str] | None, layer: int = -1) -> list[Explanation]:
    model, tokenizer = load_model(name, attn_implementation="eager")  # the fused kinds keep no attention weights
    layers = model.config.num_hidden_layers
    if not 1 <= abs(layer) <= layers:
        raise UserError(f"{name} has layers 1 to {layers}; -1 is the last")
    predictor = torch_predictor(model, tokenizer)
    marker = predictor.marker
    try:
        marked = Marked.of([{"text": text, "aspects": aspects}], marker)
    except ValueError as error:
        raise UserError(f"{name}: {error}") from None
    (predicted,) = marked.decoded(marker, predictor.outputs(marked))

    weights: dict[Subject, dict[Span, float]] = {}
    for window in marked.windows[0]:
        with torch.inference_mode():
            output = model(torch.tensor([window.input_ids]), torch.tensor([window.positions]), output_attentions=True)
        rows = output.attentions[layer - (layer > 0)][0].mean(0)[window.positions]  # (subjects, tokens)
        for subject, row in zip(window.subjects, rows.tolist(), strict=True):
            weights.setdefault(subject, {}).update(_by_word(text, window, row, {marker.start_id, marker.end_id}))

    words = [subject for subject in weights if not isinstance(subject, str)]
    explanations = []
    for aspect in predicted["aspects"]:
        read_at = marker.scheme.subject(aspect) if "label" in aspect else None
        if isinstance(read_at, tuple) and predictor.task == "absa":
            read_at = words[words_under(words, read_at)[0]]
        explanations.append(Explanation(aspect, weights[read_at] if read_at else {}))
    return explanations


def _by_word(text: str, window: Window, row: list[float], markers: set[int]) -> dict[Span, float]:
    tokens = [
        token for token in zip(window.offsets, row[1:], window.input_ids[1:], strict=False) if token[2] not in markers
    ]
    words = words_of(text, [offset for offset, _, _ in tokens])
    ends = [first for first, _ in words[1:]] + [len(tokens)]
    return {
        span: sum(weight for _, weight, _ in tokens[first:end]) for (first, span), end in zip(words, ends, strict=False)
    }
