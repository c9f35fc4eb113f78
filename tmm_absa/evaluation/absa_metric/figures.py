"""The metric's arithmetic, on one list of aspects for each text. It needs only the standard library."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from numbers import Real
from typing import Any

Aspect = dict[str, Any]
Texts = list[list[Aspect]]
Scores = dict[str, float]
# A gold label and the label predicted for it; None where the aspect was missed or left without one.
Pair = tuple[str, str | None]


def all_scores(predictions: Texts, references: Texts, keep_conflict: bool = False) -> Scores:
    scores = polarity_scores(predictions, references, keep_conflict)
    aspects = [aspect for text in (*predictions, *references) for aspect in text]
    if not aspects or any(map(span_of, aspects)):
        scores |= term_scores(predictions, references, keep_conflict)
    return scores | category_scores(predictions, references, keep_conflict)


def span_of(aspect: Aspect) -> Hashable:
    """What identifies a term: its offsets, or else its words. None if the aspect has no term in the text."""
    if aspect.get("start") is not None:
        return aspect["start"], aspect["end"]
    return None if aspect.get("found") is False else aspect.get("term")


def category_of(aspect: Aspect) -> Hashable:
    return aspect.get("category")


def identity(aspect: Aspect) -> tuple[Hashable, Hashable]:
    return span_of(aspect), category_of(aspect)


def is_scored(label: str | None, keep_conflict: bool) -> bool:
    return label is not None and (keep_conflict or label != "conflict")


def polarity_scores(predictions: Texts, references: Texts, keep_conflict: bool = False) -> Scores:
    """How well the gold aspects were labelled. One that the predictions lack is wrong."""
    texts = [text for text in scored_pairs(predictions, references, keep_conflict) if text]
    pairs = [pair for text in texts for pair in text]
    classes = _class_counts(pairs)

    scores = _accuracy_and_macro_f1(pairs)
    confidences = [score for text in scored_pairs(predictions, references, keep_conflict, "score") for _, score in text]
    scores |= _calibration_error(pairs, confidences)
    scores |= _share("text_accuracy", sum(all(gold == guess for gold, guess in text) for text in texts), len(texts))
    for name, agreeing in ("agreeing", True), ("disagreeing", False):
        subset = [pair for text in texts if (len({gold for gold, _ in text}) == 1) == agreeing for pair in text]
        scores |= {f"{name}_{key}": value for key, value in _accuracy_and_macro_f1(subset).items()}
        scores[f"n_{name}_aspects"] = len(subset)
    for label, counts in classes.items():
        scores |= {f"{key}_{label}": value for key, value in _precision_recall_f1(*counts).items()}
    unlabelled = sum(aspect.get("label") is None for text in references for aspect in text)
    return scores | {
        "n_texts": len(texts),
        "n_aspects": len(pairs),
        "n_unanswered": sum(guess is None for _, guess in pairs),
        "n_conflict_left_out": sum(map(len, references)) - unlabelled - len(pairs),
        "n_unlabelled_left_out": unlabelled,
    }


def term_scores(predictions: Texts, references: Texts, keep_conflict: bool = False) -> Scores:
    """How well the terms were found, by their exact spans."""
    termless = [text for text, gold in zip(predictions, references, strict=True) if not any(map(span_of, gold))]
    scores = _finding_scores("term", _terms, predictions, references, keep_conflict)
    if termless:
        scores["termless_accuracy"] = sum(not any(map(span_of, text)) for text in termless) / len(termless)
        scores["n_termless_texts"] = len(termless)
    return scores


def category_scores(predictions: Texts, references: Texts, keep_conflict: bool = False) -> Scores:
    """How well the categories that each text mentions were found."""
    return _finding_scores("category", _categories, predictions, references, keep_conflict)


def scored_pairs(predictions: Texts, references: Texts, keep_conflict: bool, key: str = "label") -> list[list[Any]]:
    """For each text, its gold labels that count, each with the label (or another key) of the aspect predicted."""
    paired = (_pair_labels(predicted, gold, key) for predicted, gold in zip(predictions, references, strict=True))
    return [[pair for pair in text if is_scored(pair[0], keep_conflict)] for text in paired]


def _pair_labels(predicted: list[Aspect], gold: list[Aspect], key: str) -> list[tuple[Any, Any]]:
    waiting = defaultdict(list)
    for aspect in reversed(predicted):
        waiting[identity(aspect)].append(aspect.get(key))
    # A finder gives a span no category, so its one label answers for each category that the gold span has.
    by_span = {span: labels[-1] for (span, category), labels in waiting.items() if span and category is None}
    pairs = []
    for aspect in gold:
        fallback = by_span.get(span_of(aspect)) if category_of(aspect) else None
        labels = waiting[identity(aspect)]
        pairs.append((aspect.get("label"), labels.pop() if labels else fallback))
    return pairs


def is_probability(score: Any) -> bool:
    return isinstance(score, Real) and 0 <= float(score) <= 1


def _calibration_error(pairs: list[Pair], confidences: list[Any]) -> Scores:
    """The expected gap between `score` and accuracy, over ten bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for (gold, guess), score in zip(pairs, confidences, strict=True):
        if is_probability(score):
            gaps[min(int(10 * score), 9)] += float(score) - (gold == guess)
    return _share("calibration_error", sum(map(abs, gaps.values())), sum(map(is_probability, confidences)))


def _class_counts(pairs: list[Pair]) -> dict[str, tuple[int, int, int]]:
    """How often each label that occurs on either side was right, predicted and gold."""
    right = Counter(gold for gold, guess in pairs if gold == guess)
    predicted = Counter(guess for _, guess in pairs if guess is not None)
    actual = Counter(gold for gold, _ in pairs)
    return {label: (right[label], predicted[label], actual[label]) for label in sorted(actual | predicted)}


def _accuracy_and_macro_f1(pairs: list[Pair]) -> Scores:
    f1s = [_precision_recall_f1(*counts)["f1"] for counts in _class_counts(pairs).values()]
    right = sum(gold == guess for gold, guess in pairs)
    return _share("accuracy", right, len(pairs)) | _share("macro_f1", sum(f1s), len(f1s))


def _terms(aspects: list[Aspect]) -> dict[Hashable, set[str | None]]:
    """Each term's labels. A span's categories are one term; an aspect repeated as it stands is another."""
    terms: dict[Hashable, set[str | None]] = defaultdict(set)
    repeats: Counter[Hashable] = Counter()
    for aspect in filter(span_of, aspects):
        repeats[identity(aspect)] += 1
        terms[span_of(aspect), repeats[identity(aspect)]].add(aspect.get("label"))
    return terms


def _categories(aspects: list[Aspect]) -> dict[Hashable, set[str | None]]:
    categories: dict[Hashable, set[str | None]] = defaultdict(set)
    for aspect in filter(category_of, aspects):
        categories[category_of(aspect)].add(aspect.get("label"))
    return categories


def _finding_scores(
    name: str,
    items: Callable[[list[Aspect]], dict[Hashable, set[str | None]]],
    predictions: Texts,
    references: Texts,
    keep_conflict: bool,
) -> Scores:
    n_predicted = n_gold = matched = right = gold_left_out = predicted_left_out = 0
    for predicted, gold in zip(map(items, predictions), map(items, references), strict=True):
        left_out = {item for item, labels in gold.items() if not any(is_scored(one, keep_conflict) for one in labels)}
        both = predicted.keys() & gold.keys()
        n_predicted += len(predicted)
        n_gold += len(gold)
        matched += len(both)
        right += sum(predicted[item] <= gold[item] for item in both - left_out)
        gold_left_out += len(left_out)
        predicted_left_out += len(both & left_out)
    if not n_predicted and not n_gold:
        return {}
    scores = {f"{name}_{key}": value for key, value in _precision_recall_f1(matched, n_predicted, n_gold).items()}
    if n_gold > gold_left_out or not n_gold:
        polarity = _precision_recall_f1(right, n_predicted - predicted_left_out, n_gold - gold_left_out)
        scores |= {f"{name}_polarity_{key}": value for key, value in polarity.items()}
    return scores | {
        f"n_{name}_gold": n_gold,
        f"n_{name}_predicted": n_predicted,
        f"n_{name}_polarity_left_out": gold_left_out,
    }


def _precision_recall_f1(right: int, predicted: int, gold: int) -> Scores:
    return (
        _share("precision", right, predicted)
        | _share("recall", right, gold)
        | _share("f1", 2 * right, predicted + gold)
    )


def _share(name: str, part: float, whole: int) -> Scores:
    """The figure, or no figure when there is nothing to measure."""
    return {name: part / whole} if whole else {}
