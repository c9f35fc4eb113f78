"""A model's scores on a corpus: sentence by sentence, ten sentences to a text, and with a contrasting clause added."""

import argparse
import json

from tmm_absa.data.annotated import with_annotated
from tmm_absa.data.corpora import load_corpus
from tmm_absa.evaluation.scoring import score_records
from tmm_absa.inference.loading import load_predictor
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.records import Record
from tmm_absa.training.splits import text_key

PRAISE = ("the parking was wonderfully easy", "I loved the website", "their gift cards are a great idea")
COMPLAINTS = ("the parking was a nightmare", "I hated the website", "their gift cards are a rip-off")


def terms_only(record: Record) -> Record:
    terms = [aspect for aspect in record["aspects"] if "term" in aspect]
    return {"text": record["text"], "aspects": terms, "annotated": {"terms": True, "categories": []}}


def joined(records: list[Record]) -> Record:
    text, aspects = "", []
    for record in records:
        for aspect in record["aspects"]:
            moved = {key: aspect[key] + len(text) for key in ("start", "end") if key in aspect}
            aspects.append(aspect | moved)
        text += record["text"] + " "
    return {"text": text, "aspects": aspects, "annotated": records[0]["annotated"]}


def contrasted(record: Record, number: int) -> Record:
    """With a clause added, about something else and of the opposite sentiment. Only the original terms are scored."""
    labels = [aspect["label"] for aspect in record["aspects"]]
    clauses = PRAISE if labels.count("negative") > labels.count("positive") else COMPLAINTS
    end = max([len(record["text"].rstrip(".! ")), *(aspect["end"] for aspect in record["aspects"])])
    return record | {"text": f"{record['text'][:end]}, but {clauses[number % len(clauses)]}."}


def scores(predictor: Predictor, gold: list[Record]) -> dict[str, float]:
    given = score_records(gold, predictor.predict(gold))
    if predictor.task != "absa":
        return given
    return given | score_records(gold, predictor.predict([{"text": record["text"]} for record in gold]), found=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--corpus", default="semeval14-restaurants")
    parser.add_argument("--split", default="train", help="train serves as validation; score test once")
    parser.add_argument("--trained_on", nargs="*", default=[], help="corpora whose training texts are left out")
    parser.add_argument("--joined", action="store_true", help="also score the sentences ten to a text")
    parser.add_argument("--contrast", action="store_true", help="also score the terms with a contrasting clause added")
    args = parser.parse_args()
    seen = {text_key(record) for name in args.trained_on for record in load_corpus(name)["train"]}
    records = load_corpus(args.corpus)[args.split]
    predictor = load_predictor(args.model)
    gold = with_annotated([record for record in records if text_key(record) not in seen])
    if not set(gold[0]["annotated"]["categories"]) <= set(predictor.marker.scheme.categories):
        gold = [terms_only(record) for record in gold]
    result = {"corpus": args.corpus, "split": args.split, "texts_left_out": len(records) - len(gold)}
    result["sentences"] = scores(predictor, gold)
    if args.joined:
        result["ten_to_a_text"] = scores(predictor, [joined(gold[at : at + 10]) for at in range(0, len(gold), 10)])
    if args.contrast:
        changed = [contrasted(terms_only(record), number) for number, record in enumerate(gold)]
        result["with_a_contrasting_clause"] = score_records(changed, predictor.predict(changed))
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
