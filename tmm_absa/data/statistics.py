"""What a person wants to know about a file before a long run. Texts are kept as hashes, so big files fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tmm_absa.inference.records import Aspect, Record

_EXAMPLES = 5


@dataclass
class Statistics:
    texts: int = 0
    blank: int = 0
    unannotated: int = 0
    without_aspects: int = 0
    terms: int = 0
    unlabelled: int = 0
    # Labelled aspects in a text where another aspect of their kind has another label (Jiang et al. 2019, Table 1).
    multi_sentiment: Counter[str] = field(default_factory=Counter)
    judged: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    categories: defaultdict[str, Counter[str | None]] = field(default_factory=lambda: defaultdict(Counter))
    lengths: Counter[int] = field(default_factory=Counter)
    aspects: int = 0
    contradictions: int = 0
    examples: list[str] = field(default_factory=list)
    fingerprints: set[int] = field(default_factory=set)

    @property
    def duplicates(self) -> int:
        return self.texts - self.blank - len(self.fingerprints)

    def length_at(self, share: float) -> int:
        """The length in characters that this share of the texts does not exceed."""
        left = share * self.texts
        for length, count in sorted(self.lengths.items()):
            if (left := left - count) <= 0:
                return length
        return 0


def _count_multi_sentiment(found: Statistics, aspects: list[Aspect]) -> None:
    for kind in ("term", "category"):
        if labels := [aspect["label"] for aspect in aspects if kind in aspect and "label" in aspect]:
            found.judged[kind] += len(labels)
            if len(set(labels)) > 1:
                found.multi_sentiment[kind] += len(labels)


def measure(records: Iterable[Record]) -> Statistics:
    found, first_labels = Statistics(), dict[int, str]()
    for record in records:
        text = record["text"]
        found.texts += 1
        found.lengths[len(text)] += 1
        if text.strip():
            found.fingerprints.add(hash(text.casefold().replace(" ", "")))
        else:
            found.blank += 1
        if "aspects" not in record:
            found.unannotated += 1
            continue
        aspects = [{"term": aspect} if isinstance(aspect, str) else aspect for aspect in record["aspects"]]
        found.aspects += len(aspects)
        found.without_aspects += not aspects
        _count_multi_sentiment(found, aspects)
        for aspect in aspects:
            label, category = aspect.get("label"), aspect.get("category")
            found.terms += "term" in aspect
            if category is not None:
                found.categories[category][label] += 1
            if label is None:
                found.unlabelled += 1
                continue
            found.labels[label] += 1
            key = hash((text, aspect.get("start"), aspect.get("end"), category))
            if (first := first_labels.setdefault(key, label)) != label:
                found.contradictions += 1
                if len(found.examples) < _EXAMPLES:
                    name = aspect.get("term", category)
                    found.examples.append(f"id {record['id']}: {name!r} is {first} and {label} in {text[:60]!r}")
    return found
