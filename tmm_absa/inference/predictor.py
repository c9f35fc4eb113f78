"""Records in, predicted records out, with any runtime that turns padded arrays into logits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .asking import asked_aspects
from .batching import batches_by_length, padded_inputs
from .decoding import Readings, decode, probabilities, read
from .marking import Marker, Window
from .records import Aspect, Record

Runtime = Callable[[Iterable[dict[str, np.ndarray]]], Iterable[np.ndarray]]


@dataclass
class Marked:
    records: list[Record]
    asked: list[list[Aspect] | None]
    windows: list[list[Window]]

    @classmethod
    def of(cls, records: list[Record], marker: Marker) -> "Marked":
        asked = [asked_aspects(record, marker.scheme) for record in records]
        return cls(records, asked, marker.mark([record["text"] for record in records], asked))

    def readings(self, marker: Marker, outputs: Iterable[np.ndarray]) -> Iterator[Readings]:
        remaining = iter(outputs)
        return (read(marker.scheme, of_text, remaining) for of_text in self.windows)

    def decoded(self, marker: Marker, outputs: Iterable[np.ndarray]) -> list[Record]:
        texts = zip(self.records, self.asked, self.readings(marker, outputs), strict=True)
        return [decode(marker.scheme, *text) for text in texts]


@dataclass
class Predictor:
    marker: Marker
    runtime: Runtime
    pad_id: int
    token_budget: int

    @property
    def task(self) -> str:
        return self.marker.scheme.task

    def predict(self, records: list[Record]) -> list[Record]:
        marked = Marked.of(records, self.marker)
        return marked.decoded(self.marker, self.outputs(marked))

    def outputs(self, marked: Marked) -> Iterator[np.ndarray]:
        """The probabilities of each window, in order."""
        windows = [window for of_text in marked.windows for window in of_text]
        batches = list(batches_by_length(windows, self.token_budget))
        inputs = (
            padded_inputs([windows[i].input_ids for i in batch], [windows[i].positions for i in batch], self.pad_id)
            for batch in batches
        )
        by_index: dict[int, np.ndarray] = {}
        for batch, logits in zip(batches, self.runtime(inputs), strict=True):
            by_index.update(zip(batch, probabilities(self.marker.scheme, logits), strict=True))
        return (by_index[index] for index in range(len(windows)))
