"""Several models as one: their probabilities are averaged, and then decoded as one model's are.

Members may cut a text into different words and windows. The coarsest cut is the common ground.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from tmm_absa.inference.cutting import Span
from tmm_absa.inference.decoding import Reading, Readings, decode, pooled
from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.marking import words_under
from tmm_absa.inference.predictor import Marked, Predictor
from tmm_absa.inference.records import Aspect, Record
from tmm_absa.inference.scheme import Scheme
from tmm_absa.messages import UserError


@dataclass
class Ensemble:
    members: list[Predictor]

    @property
    def scheme(self) -> Scheme:
        return self.members[0].marker.scheme

    @property
    def task(self) -> str:
        return self.scheme.task

    def predict(self, records: list[Record]) -> list[Record]:
        return [decode(self.scheme, record, *read) for record, read in zip(records, self.read(records), strict=True)]

    def read(self, records: list[Record]) -> list[tuple[list[Aspect] | None, Readings]]:
        """For each record, the aspects asked about and the members' mean probabilities."""
        scheme, by_member = self.scheme, []
        for member in self.members:
            marked = Marked.of(records, member.marker)
            order = [member.marker.scheme.labels.index(label) for label in scheme.labels]
            outputs = (rows[:, [*order, *range(len(order), rows.shape[1])]] for rows in member.outputs(marked))
            by_member.append(list(marked.readings(member.marker, outputs)))
        texts = zip(marked.asked, *by_member, strict=True)
        return [(asked, _averaged(scheme, readings)) for asked, *readings in texts]


def load_ensemble(models: Sequence[str | Path], device: str | None = None) -> Ensemble:
    """Of any kinds of model that answer the same question."""
    members = [load_predictor(str(model), device) for model in models]
    first = _question(members[0].marker.scheme)
    for model, member in zip(models, members, strict=True):
        for what, own in _question(member.marker.scheme).items():
            if own != first[what]:
                raise UserError(
                    f"The models of an ensemble need the same {what}: {models[0]} has {first[what]}, "
                    f"and {model} has {own}. Leave one of them out."
                )
    return Ensemble(members)


def _question(scheme: Scheme) -> dict[str, str]:
    return {
        "task": scheme.task,
        "labels": ", ".join(sorted(scheme.labels)),
        "categories": ", ".join(sorted(scheme.categories)) or "none",
        "kinds of aspect": "terms" if scheme.terms else "no terms",
    }


def _averaged(scheme: Scheme, members: list[Readings]) -> Readings:
    spans = [member.spans for member in members if member.spans]
    categories = [member.categories for member in members if member.categories]
    return Readings(
        _averaged_spans(spans) if spans else {},
        {name: _averaged_windows(scheme, [of[name] for of in categories]) for name in next(iter(categories), {})},
    )


def _averaged_spans(members: list[dict[Span, Reading]]) -> dict[Span, Reading]:
    """Given terms are the same spans for all. Where words differ, a word is read at its start, as a term is."""
    words = [list(member) for member in members]
    return {
        span: _mean(
            [
                member.get(span) or member[own[words_under(own, span)[0]]]
                for member, own in zip(members, words, strict=True)
            ],
            reading.window,
        )
        for span, reading in min(members, key=len).items()
    }


def _averaged_windows(scheme: Scheme, members: list[list[Reading]]) -> list[Reading]:
    windows = [[reading.window for reading in member] for member in members]
    return [
        _mean([_within(scheme, member, own, window) for member, own in zip(members, windows, strict=True)], window)
        for window in min(windows, key=len)
    ]


def _within(scheme: Scheme, readings: list[Reading], windows: list[Span], window: Span) -> Reading:
    """A member's reading of a window that may span several of its own."""
    overlapping = [readings[index] for index in words_under(windows, window)]
    parts = [reading for reading in overlapping if reading.window == window] or overlapping
    return Reading(pooled(scheme, parts), max(parts, key=lambda reading: reading.mentioned).mention, window)


def _mean(readings: list[Reading], window: Span) -> Reading:
    polarities, mentions, _ = zip(*readings, strict=True)
    polarity, mention = (list(map(fmean, zip(*rows, strict=True))) for rows in (polarities, mentions))
    return Reading(polarity, mention, window)
