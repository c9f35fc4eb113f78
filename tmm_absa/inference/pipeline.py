"""The `aspect-sentiment` pipeline."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
from transformers import AutoModel, Pipeline

from .predictor import Marked
from .records import Aspect, Record
from .torch_runtime import torch_predictor

TASK = "aspect-sentiment"
TEXTS_AT_ONCE = 2048


class AspectSentimentPipeline(Pipeline):
    """Gives a list of aspects for a text or a record, and one such list for each of many."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.predictor = torch_predictor(self.model, self.tokenizer)
        # With this, `save_pretrained` ships the pipeline's code.
        self._registered_impl = {TASK: {"impl": type(self), "pt": (AutoModel,)}}

    def __call__(self, inputs: Any, aspects: Any = None, *, batch_size: int | None = None) -> Any:
        """`aspects` applies to each text that has none of its own. Batches go by tokens, whatever `batch_size` is."""
        if isinstance(inputs, str | Mapping):
            return next(self._stream([inputs], aspects))
        if hasattr(inputs, "iterrows"):  # a DataFrame iterates over its column names
            inputs = inputs.to_dict("records")
        results = self._stream(inputs, aspects)
        return results if isinstance(inputs, Iterator) else list(results)

    def _stream(self, inputs: Iterable[Any], aspects: Any) -> Iterator[list[Aspect]]:
        aspects = self._preprocess_params.get("aspects") if aspects is None else aspects
        remaining = iter(inputs)
        while chunk := list(islice(remaining, TEXTS_AT_ONCE)):
            yield from self.postprocess(self._forward(self.preprocess(chunk, aspects)))

    def _sanitize_parameters(self, aspects: Any = None, **_: Any) -> tuple[dict, dict, dict]:
        return {"aspects": aspects}, {}, {}

    def preprocess(self, inputs: list[Any], aspects: Any = None) -> Marked:
        return Marked.of([_as_record(item, aspects) for item in inputs], self.predictor.marker)

    def _forward(self, marked: Marked) -> tuple[Marked, Iterator[np.ndarray]]:
        return marked, self.predictor.outputs(marked)

    def postprocess(self, forwarded: tuple[Marked, Iterator[np.ndarray]]) -> list[list[Aspect]]:
        marked, outputs = forwarded
        return [record["aspects"] for record in marked.decoded(self.predictor.marker, outputs)]


def _as_record(item: Any, aspects: Any) -> Record:
    record = item if isinstance(item, Mapping) else {"text": item}
    if "text" not in record:
        raise ValueError(f"a record needs `text`, and this one has only {list(record)}")
    text = record["text"]
    if text is None or text != text:  # a blank cell, which pandas gives as NaN
        text = ""
    if not isinstance(text, str):
        raise ValueError(f"a text is a string, not {text!r}")
    return {"text": text, "aspects": aspects if record.get("aspects") is None else record["aspects"]}
