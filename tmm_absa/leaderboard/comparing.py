"""Two sides' prediction files, lined up with the gold records by the rules of `tmm score`."""

from pathlib import Path
from typing import Any

from tmm_absa.data.reading import read_records
from tmm_absa.evaluation.scoring import label_pairs, score_records
from tmm_absa.inference.records import Record
from tmm_absa.leaderboard.answers import SUFFIX, answered
from tmm_absa.leaderboard.bootstrap import Labels, paired_bootstrap
from tmm_absa.leaderboard.runs import COPY, Run
from tmm_absa.messages import UserError, note
from tmm_absa.run_file import read_run_file


def compare(
    gold: list[Record], a: list[Path], b: list[Path], keep_conflict: bool = False, samples: int = 10_000, seed: int = 0
) -> dict[str, Any]:
    """Each side is prediction files, run folders, a grid's copies of runs, or folders of these."""
    sides = [_prediction_files(a), _prediction_files(b)]
    read = {file: _labels(gold, file, keep_conflict) for side in sides for file in side}
    first, *others = read
    asked = {file: [[truth for truth, _ in sentence] for sentence in labels] for file, (labels, _) in read.items()}
    for other in others:
        if read[other][1] != read[first][1]:
            raise UserError(f"of {first} and {other}, one found its own aspects and one was given them: predict alike")
        if asked[other] != asked[first]:
            raise UserError(f"{first} and {other} judge different aspects: compare runs of one task and test set")
    if not (aspects := sum(map(len, asked[first]))):
        raise UserError(f"there is nothing to compare: {first} and the gold file label no kind of aspect in common")
    of_a, of_b = ([list(filter(None, read[file][0])) for file in side] for side in sides)
    sizes = {"n_texts": len(of_a[0]), "n_aspects": aspects, "n_runs_a": len(of_a), "n_runs_b": len(of_b)}
    return paired_bootstrap(of_a, of_b, samples, seed) | sizes | {"found": read[first][1], "samples": samples}


def _prediction_files(paths: list[Path]) -> list[Path]:
    files = {file.resolve(): file for path in paths for file in _files_at(path)}
    states = filter(None, map(_run_file_of, files.values()))
    runs = [Run(path, read_run_file(path)) for path in states if path.exists()]
    for run in runs:
        if run.state["done"].get("test", {}).get("n_seen_texts_left_out"):
            raise UserError(
                f"The run of {run.path} was trained on some of its test texts: compare on a file without them"
            )
        if run.settings != runs[0].settings:
            raise UserError(
                f"{runs[0].path} and {run.path} differ in more than their seed: a side is the seeds of one recipe"
            )
    return list(files.values())


def _files_at(path: Path) -> list[Path]:
    if path.is_dir():
        return _files_in(path)
    answers = path.with_suffix(SUFFIX)
    return [answers if COPY.fullmatch(path.name) and answers.exists() else path]


def _files_in(folder: Path) -> list[Path]:
    if predictions := sorted(folder.rglob("predictions.jsonl")):
        return predictions
    if answers := sorted(folder.rglob(f"*{SUFFIX}")):
        copies = [copy for copy in folder.rglob("*.json") if COPY.fullmatch(copy.name)]
        if lacking := sum(not copy.with_suffix(SUFFIX).exists() for copy in copies):
            note(f"Left out: {lacking:,} of the {len(copies):,} runs in {folder}, whose answers were not kept")
        return answers
    if not (folder / "run.json").exists() and (loose := sorted(folder.glob("*.jsonl"))):
        return loose
    raise UserError(
        f"{folder} holds no predictions.jsonl, which a run writes with --do_predict, "
        f"and no seed-N{SUFFIX}, which `tmm grid --results` makes of it"
    )


def _run_file_of(file: Path) -> Path | None:
    if file.name.endswith(SUFFIX):
        return file.with_name(f"{file.name.removesuffix(SUFFIX)}.json")
    return file.with_name("run.json") if file.name == "predictions.jsonl" else None


def _labels(gold: list[Record], file: Path, keep_conflict: bool) -> tuple[Labels, bool]:
    """Each sentence's scored labels, and whether the model found its own aspects."""
    predicted = answered(gold, file) if file.name.endswith(SUFFIX) else list(read_records(file))
    found = any("annotated" in record for record in predicted)
    try:
        score_records(gold, predicted, found=found, keep_conflict=keep_conflict)
    except UserError as error:
        raise UserError(f"{file} is of another test set than the gold file. {error}") from error
    return label_pairs(gold, predicted, found=found, keep_conflict=keep_conflict), found
