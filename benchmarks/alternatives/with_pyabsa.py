"""PyABSA's FAST-LCF-BERT on given aspects. Its checkpoints are pickles: serve only one that you trained."""

import os
from argparse import Namespace
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from transformers import AutoModel, AutoTokenizer
from worker import Predict, Records, main


def polarity_classification() -> ModuleType:
    """Imported without the checks for updates that would otherwise go to the network."""
    with patch("update_checker.UpdateChecker.check", return_value=None):
        from pyabsa import AspectPolarityClassification
    patch("pyabsa.utils.data_utils.dataset_manager.check_datasets_version").start()
    return AspectPolarityClassification


def marked(records: Records, form: str) -> list[str]:
    return [
        form.format(before=record["text"][: aspect["start"]], after=record["text"][aspect["end"] :], **aspect)
        for record in records
        for aspect in record["aspects"]
    ]


def train(training: Records, validation: Records, folder: Path, args: Namespace) -> None:
    tokenizer = AutoTokenizer.from_pretrained(args.backbone)
    # PyABSA lowercases text only for a backbone with "uncased" in its name.
    backbone = "backbone-uncased" if getattr(tokenizer, "do_lower_case", False) else "backbone"
    tokenizer.save_pretrained(folder / backbone)
    AutoModel.from_pretrained(args.backbone).save_pretrained(folder / backbone)
    os.chdir(folder)  # PyABSA looks for data, and writes its logs, in the working directory
    data = Path("mams")
    data.mkdir()
    for split, records in ("train", training), ("test", validation):  # it chooses its checkpoint on "test"
        lines = marked(records, "{before}$T${after}\n{term}\n{label}\n")
        (data / f"mams.{split}.dat.apc").write_text("".join(lines), encoding="utf-8")
    apc = polarity_classification()
    config = apc.APCConfigManager.get_apc_config_english()
    config.model, config.pretrained_bert = apc.APCModelList.FAST_LCF_BERT, backbone
    config.num_epoch, config.learning_rate, config.dropout, config.log_step = args.epochs, 1e-4, 0.1, -1
    config.cache_dataset = False
    apc.APCTrainer(config, str(data), auto_device="cpu", path_to_save="checkpoints")


def load(folder: Path) -> Predict:
    os.chdir(folder)
    classifier = polarity_classification().SentimentClassifier("checkpoints", auto_device="cpu")

    def predict(records: Records) -> list[str]:
        texts = marked(records, "{before}[B-ASP]{term}[E-ASP]{after}")
        results = classifier.predict(texts, print_result=False, ignore_error=False, merge_results=False)
        return [result["sentiment"] for result in results]

    return predict


if __name__ == "__main__":
    main(train, load)
