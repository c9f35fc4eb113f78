"""Corpora by name: MAMS, SemEval-2014, the bundled sample, or a Hub data set of records."""

import os
import random
from collections import Counter
from pathlib import Path

import pooch

from tmm_absa.data.reading import read_records
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError

MAMS_URL = "https://raw.githubusercontent.com/siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data"
MAMS_SHA256 = {
    "MAMS-ATSA/raw/train.xml": "26ba39142b28169ebc80408294f4e27493bd1e127c6aa2e85ab4bc750bf8017a",
    "MAMS-ATSA/raw/val.xml": "5b7d225e2f9482a3814f15aed04ff8323105171a47d22d9899d871c4e0ba86ca",
    "MAMS-ATSA/raw/test.xml": "f1a5f53b785335e9c57a1f82b1415026f821040b9e9662a2e467d47a54f20aa9",
    "MAMS-ACSA/raw/train.xml": "24c6a1a9f769ec5a9a1fc9a63077001339cec65317e3e72cf053d8055ec5f1ac",
    "MAMS-ACSA/raw/val.xml": "d4536b0ced8e77f53f88ff1835fcf561e0de02e41a509982f76eb9b8a375b2ed",
    "MAMS-ACSA/raw/test.xml": "cc0dc3c5b711653daa9ac886c6517d3ebf8752954b73715692d7765fec4a57f5",
}
MAMS_HALVES = {"mams-atsa": "MAMS-ATSA", "mams-acsa": "MAMS-ACSA"}
MAMS_FILES = {"train": "train.xml", "validation": "val.xml", "test": "test.xml"}

# Table 2 of Jiang et al. (2019), who did not release their draw. With these seeds ours meets its counts exactly.
MAMS_SMALL = {
    "mams-small-atsa": (Counter(positive=1089, negative=892, neutral=1627), 5),
    "mams-small-acsa": (Counter(positive=1000, negative=1100, neutral=1613), 109),
}

SEMEVAL_FILES = {
    "semeval14-restaurants": {"train": "Restaurants_Train_v2.xml", "test": "Restaurants_Test_Gold.xml"},
    "semeval14-laptops": {"train": "Laptop_Train_v2.xml", "test": "Laptops_Test_Gold.xml"},
}

SAMPLE_FILES = {
    "sample": {"train": "train.jsonl", "validation": "validation.jsonl", "test": "test.jsonl"},
    "sample-extra": {"train": "extra.jsonl"},
}

CORPORA = (*MAMS_HALVES, *MAMS_SMALL, *SEMEVAL_FILES, *SAMPLE_FILES)
SPLITS = ("train", "validation", "test")
SPLIT_ALIASES = {"dev": "validation", "val": "validation", "valid": "validation"}


def load_corpus(name: str) -> dict[str, list[Record]]:
    """The records of each split that the corpus has, out of train, validation and test."""
    if name in MAMS_SMALL:
        corpus = load_corpus(name.replace("-small", ""))
        return corpus | {"train": _draw_sentences(corpus["train"], *MAMS_SMALL[name])}
    if name in MAMS_HALVES:
        return _read(_mams_files(MAMS_HALVES[name]))
    if name in SEMEVAL_FILES:
        return _read(_semeval_files(name))
    if name in SAMPLE_FILES:
        return _read(_sample_files(name))
    return _hub_corpus(name)


def _read(files: dict[str, Path]) -> dict[str, list[Record]]:
    return {split: list(read_records(path)) for split, path in files.items()}


def _cache() -> Path:
    return pooch.os_cache("tmm-absa")


def _in_data_dir(file: str) -> Path | None:
    if data_dir := os.environ.get("TMM_DATA_DIR"):
        path = Path(data_dir).expanduser() / file
        return path if path.is_file() else None
    return None


def _where_to_put(files: list[str], folder: str) -> str:
    return f"put {', '.join(files)} in {_cache() / folder}, or in $TMM_DATA_DIR/{folder}"


def _mams_files(half: str) -> dict[str, Path]:
    files = {split: f"{half}/raw/{file}" for split, file in MAMS_FILES.items()}
    try:
        return {split: _in_data_dir(f"mams/{file}") or _download(file) for split, file in files.items()}
    except (OSError, ValueError) as error:
        cause = "a file's SHA-256 is not the pinned one" if isinstance(error, ValueError) else type(error).__name__
        mend = _where_to_put(list(MAMS_FILES.values()), f"mams/{half}/raw")
        raise UserError(f"Could not download {half} from {MAMS_URL}/{half}/raw ({cause}). To go on, {mend}.") from error


def _download(file: str) -> Path:
    path = _cache() / "mams" / file
    return Path(pooch.retrieve(f"{MAMS_URL}/{file}", MAMS_SHA256[file], fname=path.name, path=path.parent))


def _semeval_files(name: str) -> dict[str, Path]:
    files = SEMEVAL_FILES[name]
    paths = {split: _in_data_dir(f"semeval14/{file}") or _cache() / "semeval14" / file for split, file in files.items()}
    if missing := [path.name for path in paths.values() if not path.is_file()]:
        raise UserError(
            f"{name} is never downloaded, because its licence has each user obtain it. "
            f"Get it from the organisers of SemEval-2014 Task 4, and {_where_to_put(missing, 'semeval14')}."
        )
    return paths


def _sample_files(name: str) -> dict[str, Path]:
    in_wheel = Path(__file__).parent / "sample"
    folder = in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "data" / "sample"
    return {split: folder / file for split, file in SAMPLE_FILES[name].items()}


def _draw_sentences(records: list[Record], quota: Counter[str], seed: int) -> list[Record]:
    """Whole sentences at random, each taken if its labels still fit the quota, in the corpus's order."""
    room, drawn = quota.copy(), []
    for index in random.Random(seed).sample(range(len(records)), len(records)):
        labels = Counter(aspect["label"] for aspect in records[index]["aspects"])
        if labels <= room:
            room -= labels
            drawn.append(index)
    return [records[index] for index in sorted(drawn)]


def _hub_corpus(name: str) -> dict[str, list[Record]]:
    choices = f"Name one of {', '.join(CORPORA)}, or a Hub data set as owner/name; a file goes to --train_file."
    if Path(name).is_file() or ("/" not in name and not Path(name).is_dir()):
        raise UserError(f"There is no corpus named {name!r}. {choices}")
    import datasets  # takes a second, which the named corpora need not pay

    try:
        dataset = datasets.load_dataset(name)
    except (OSError, ValueError, datasets.exceptions.DatasetsError) as error:
        raise UserError(f"Could not load the data set {name!r}: {error}\n{choices}") from error
    corpus = {}
    for split, rows in dataset.items():
        if (ours := SPLIT_ALIASES.get(split, split)) in SPLITS:
            try:
                corpus[ours] = list(read_records(rows))
            except UserError as error:
                raise UserError(f"{name}, split {split}: {error}") from error
    if not corpus:
        raise UserError(f"{name} has the splits {', '.join(dataset)}, and none of {', '.join(SPLITS)}.")
    return corpus
