"""The model's outputs back to aspects."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .cutting import Span
from .marking import Window, words_under
from .records import NEUTRAL, Aspect, Record
from .scheme import BEGIN, INSIDE, OUTSIDE, Scheme


class Reading(NamedTuple):
    """What the model made of one subject in one window, as probabilities."""

    polarity: list[float]
    mention: list[float]
    window: Span

    @property
    def mentioned(self) -> float:
        return 1 - self.mention[OUTSIDE] if self.mention else 1.0


class Readings(NamedTuple):
    """A text's terms or words, each read once, and its categories, each read in every window."""

    spans: dict[Span, Reading]
    categories: dict[str, list[Reading]]


def probabilities(scheme: Scheme, logits: np.ndarray) -> np.ndarray:
    """(…, labels) or, for `absa`, (…, labels + 3): a softmax over each part."""
    exponentials = [
        np.exp(part - part.max(-1, keepdims=True)) for part in np.split(logits, [len(scheme.labels)], -1) if part.size
    ]
    return np.concatenate([part / part.sum(-1, keepdims=True) for part in exponentials], -1)


def read(scheme: Scheme, windows: list[Window], outputs: Iterator[np.ndarray]) -> Readings:
    """Of one text. `outputs` gives the probabilities of each window, in order."""
    spans: dict[Span, Reading] = {}
    categories: dict[str, list[Reading]] = defaultdict(list)
    labels = len(scheme.labels)
    for window in windows:
        for subject, row in zip(window.subjects, next(outputs).tolist(), strict=False):
            reading = Reading(row[:labels], row[labels:], window.span)
            if isinstance(subject, str):
                categories[subject].append(reading)
            else:
                spans[subject] = reading
    return Readings(spans, categories)


def decode(scheme: Scheme, record: Record, asked: list[Aspect] | None, readings: Readings) -> Record:
    """The predicted record."""
    spans, categories = readings
    predicted = {key: value for key, value in record.items() if key != "annotated"}
    if asked is not None:
        return {**predicted, "aspects": list(_labelled(scheme, asked, readings))}
    if scheme.task != "absa":
        return {**predicted, "aspects": []}
    return {
        **predicted,
        "aspects": [*_found_terms(scheme, record["text"], spans), *_found_categories(scheme, categories)],
        "annotated": {"terms": scheme.terms, "categories": list(scheme.categories)},
    }


def _verdict(scheme: Scheme, polarity: list[float]) -> Aspect:
    score = max(polarity)
    return {"label": scheme.labels[polarity.index(score)], "score": round(score, 4)}


def _labelled(scheme: Scheme, asked: list[Aspect], readings: Readings) -> Iterator[Aspect]:
    for aspect, polarity in zip(asked, polarities(scheme, asked, readings), strict=True):
        yield {**aspect, **_verdict(scheme, polarity)} if polarity else aspect


def polarities(scheme: Scheme, aspects: list[Aspect], readings: Readings) -> Iterator[list[float] | None]:
    """Each aspect's probability of each label, or None if the model does not judge it."""
    spans, categories = readings
    words = list(spans)
    for aspect in aspects:
        subject = scheme.subject(aspect) if aspect.get("found", True) else None
        if isinstance(subject, str) and categories:
            yield pooled(scheme, categories[subject])
        elif isinstance(subject, tuple) and spans:
            yield spans[words[words_under(words, subject)[0]] if scheme.task == "absa" else subject].polarity
        else:
            yield None


def _found_terms(scheme: Scheme, text: str, words: dict[Span, Reading]) -> Iterator[Aspect]:
    terms: list[list[Span]] = []
    for word, tag in zip(words, _likeliest_tags(words), strict=True):
        if tag == BEGIN:
            terms.append([word])
        elif tag == INSIDE:
            terms[-1].append(word)
    for term in terms:
        start = term[0][0]
        end = start + len(text[start : term[-1][1]].rstrip(",;:!? "))  # a token such as `),` holds both
        if any(character.isalnum() for character in text[start:end]):
            yield {"term": text[start:end], "start": start, "end": end, **_verdict(scheme, words[term[0]].polarity)}


def _likeliest_tags(words: dict[Span, Reading]) -> list[int]:
    """Viterbi's path, on which a word is INSIDE only after another word of a term in the same window."""
    outside, begin, inside = 1.0, 0.0, 0.0
    came_from, window_end = [], 0
    for (start, _), reading in words.items():
        best, best_tag = max((outside, OUTSIDE), (begin, BEGIN), (inside, INSIDE))
        in_term, in_term_tag = max((begin, BEGIN), (inside, INSIDE))
        came_from.append((best_tag, best_tag, in_term_tag))
        outside, begin, inside = (probability + 1e-12 for probability in reading.mention)
        inside *= in_term / best if start < window_end else 0
        window_end = reading.window[1]
    tags = [max((outside, OUTSIDE), (begin, BEGIN), (inside, INSIDE))[1]]
    for earlier in reversed(came_from):
        tags.append(earlier[tags[-1]])
    return tags[-2::-1]


def _found_categories(scheme: Scheme, categories: dict[str, list[Reading]]) -> Iterator[Aspect]:
    for category, readings in categories.items():
        if mentions := [reading for reading in readings if reading.mentioned >= 0.5]:
            verdict = _verdict(scheme, pooled(scheme, mentions))
            label = scheme.labels.index(verdict["label"])
            best = max(mentions, key=lambda reading: reading.mentioned * reading.polarity[label])
            yield {"category": category, **verdict, "evidence": list(best.window)}


def pooled(scheme: Scheme, readings: list[Reading]) -> list[float]:
    """One polarity for a whole review: a window weighs as much as it mentions the category and holds an opinion."""
    if len(readings) == 1:
        return readings[0].polarity
    readings = [reading for reading in readings if reading.mentioned >= 0.5] or readings
    polarities = np.array([reading.polarity for reading in readings])
    weights = np.array([reading.mentioned for reading in readings])
    if NEUTRAL in scheme.labels:
        weights *= 1 - polarities[:, scheme.labels.index(NEUTRAL)]
    return np.average(polarities, axis=0, weights=weights + 1e-9).tolist()
