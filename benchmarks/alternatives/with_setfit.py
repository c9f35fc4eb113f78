"""SetFit-ABSA on given aspects, which need only its polarity model."""

import re
from argparse import Namespace
from pathlib import Path

from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments
from worker import Predict, Records, main

SPACY_MODEL = "en_core_web_sm"  # its quickest


def rows(records: Records) -> list[dict]:
    return [
        {
            "text": record["text"],
            "span": aspect["term"],
            "ordinal": len(re.findall(re.escape(aspect["term"]), record["text"][: aspect["start"]])),
            "label": aspect["label"],
        }
        for record in records
        for aspect in record["aspects"]
    ]


def train(training: Records, validation: Records, folder: Path, args: Namespace) -> None:
    model = AbsaModel.from_pretrained(args.backbone, spacy_model=SPACY_MODEL, device="cpu")
    settings = TrainingArguments(
        str(folder), max_steps=args.steps, body_learning_rate=1e-4, save_strategy="no", report_to="none"
    )
    AbsaTrainer(model, settings, train_dataset=Dataset.from_list(rows(training))).train_polarity()
    model.save_pretrained(folder / "aspect", folder / "polarity")
    answers = zip(load(folder)(validation), rows(validation), strict=True)
    print(f"Validation accuracy: {sum(label == row['label'] for label, row in answers) / len(rows(validation)):.2%}")


def load(folder: Path) -> Predict:
    model = AbsaModel.from_pretrained(str(folder / "aspect"), str(folder / "polarity"), device="cpu")
    model.aspect_extractor.nlp.select_pipes(enable=[])  # given aspects need spaCy's tokens, but no tags or parse

    def predict(records: Records) -> list[str]:
        asked = rows(records)
        # SetFit answers in the order of the rows only if those of one text are together.
        order = sorted(range(len(asked)), key=lambda index: asked[index]["text"])
        labels = model.predict(Dataset.from_list([asked[index] for index in order]))["pred_polarity"]
        return [label for _, label in sorted(zip(order, labels, strict=True))]

    return predict


if __name__ == "__main__":
    main(train, load)
