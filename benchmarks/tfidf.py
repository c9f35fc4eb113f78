"""A TF-IDF logistic regression on the split that a training run makes of the same file, to compare that run with."""

import argparse
from collections import defaultdict
from itertools import product

from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from tmm_absa.evaluation.scoring import score_records
from tmm_absa.inference.records import CONFLICT, Aspect, Record
from tmm_absa.training.arguments import DataArguments
from tmm_absa.training.splits import load_splits

NEAR = 20  # characters on each side of a term, which count twice


def document(record: Record, aspect: Aspect) -> str:
    text = record["text"]
    return f"{text} {text[max(0, aspect['start'] - NEAR) : aspect['end'] + NEAR]}" if "start" in aspect else text


def by_category(records: list[Record]) -> dict[str | None, tuple[list[str], list[Aspect]]]:
    """Each category gets a classifier of its own; terms share one."""
    groups: dict[str | None, tuple[list[str], list[Aspect]]] = defaultdict(lambda: ([], []))
    for record in records:
        for aspect in record["aspects"]:
            if aspect["label"] != CONFLICT:
                documents, aspects = groups[aspect.get("category")]
                documents.append(document(record, aspect))
                aspects.append(aspect)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--task", choices=("atsa", "acsa"), required=True)
    args = parser.parse_args()
    splits = load_splits(DataArguments(task=args.task, train_file=[args.file]))
    results = []
    for strength, weights in product((3, 30), (None, "balanced")):
        predicted = [{**record, "aspects": [dict(one) for one in record["aspects"]]} for record in splits.validation]
        training = by_category(splits.train)
        for category, (documents, aspects) in by_category(predicted).items():
            known, labels = training[category][0], [aspect["label"] for aspect in training[category][1]]
            features = make_union(
                TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
                TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
            )
            regression = LogisticRegression(C=strength, class_weight=weights, max_iter=500)
            model = make_pipeline(features, regression if len(set(labels)) > 1 else DummyClassifier())
            for aspect, label in zip(aspects, model.fit(known, labels).predict(documents), strict=True):
                aspect["label"] = str(label)
        results.append(score_records(splits.validation, predicted))
    best = max(results, key=lambda scores: scores["macro_f1"])  # as the run chooses its checkpoint
    print(f"{best['n_aspects']:,} aspects: accuracy {best['accuracy']:.1%}, macro-F1 {best['macro_f1']:.1%}")


if __name__ == "__main__":
    main()
