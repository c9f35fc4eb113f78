"""A whole file through a model: checked first, then predicted and written a chunk at a time."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from tmm_absa import __version__
from tmm_absa.data.reading import ReadOptions, read_records
from tmm_absa.files import json_lines
from tmm_absa.inference import ranks
from tmm_absa.inference.chunks import Chunks, stored_chunks
from tmm_absa.inference.ensemble import Ensemble, load_ensemble
from tmm_absa.inference.loading import load_predictor, model_digest
from tmm_absa.inference.output import Output
from tmm_absa.inference.predictor import Predictor
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError, note

SHORTFALLS = {
    "not found": "Terms that are not in their text, marked `found: false`",
    "unlabelled": "Aspects left without a label, being of a kind or category that this model does not judge",
    "given none": "Texts left empty because they were given no aspects (with --find, an absa model looks for some)",
}


@dataclass
class Model:
    """A model or an ensemble, loaded when it is first needed, which is after the input has been checked."""

    members: list[str]
    device: str | None

    @cached_property
    def predictor(self) -> Predictor | Ensemble:
        device = ranks.own_device(self.device)
        return load_ensemble(self.members, device) if self.members[1:] else load_predictor(self.members[0], device)

    def predict(self, chunk: list[Record]) -> list[Record]:
        return self.predictor.predict(chunk)

    def digest(self) -> str:
        return " ".join(map(model_digest, self.members))


def predict_file(
    source: str | Path,
    model: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    options: ReadOptions | None = None,
    find: bool = False,
    overwrite: bool = False,
    device: str | None = None,
) -> None:
    """Write one predicted record for each record of `source`, in order, to `output` or else to standard output.

    Several models are an ensemble.
    """
    lazy_model = Model([str(model)] if isinstance(model, str | Path) else list(map(str, model)), device)
    with ranks.process_group():
        if not ranks.is_first():
            return ranks.serve(lazy_model.predict)
        target = None if output is None else Output(Path(output), Path(source), overwrite)
        records = read_records(source, options)
        with (
            target.locked() if target else nullcontext(),
            stored_chunks(map(_without_aspects, records) if find else records) as chunks,
        ):
            _check_task(lazy_model, chunks, source, find)
            if target:
                _predict_to_file(lazy_model, chunks, target)
            else:
                _predict(lazy_model, chunks, _print, done=iter([]))


def _without_aspects(record: Record) -> Record:
    return {key: value for key, value in record.items() if key not in ("aspects", "annotated")}


def _check_task(model: Model, chunks: Chunks, source: str | Path, find: bool) -> None:
    task = model.predictor.task
    if task != "absa" and (record := chunks.first_without_aspects):
        cause = "--find asks it to find them" if find else f"record {record['id']} of {source} has none"
        raise UserError(
            f"{model.members[0]} is an {task} model, which only labels aspects that it is given, and {cause}. "
            "To find aspects in raw text, use a model trained with --task absa."
        )


def _predict_to_file(model: Model, chunks: Chunks, output: Output) -> None:
    job = {"input": chunks.digest, "model": model.digest(), "version": __version__}
    if not output.begin(job):
        return note(f"{output.path} already holds this model's predictions for this input.")
    _predict(model, chunks, output.append, done=output.recover(chunks.sizes))
    output.finish(job)
    note(f"Wrote {output.path}.")


def _print(chunk: list[Record]) -> None:
    sys.stdout.buffer.write(json_lines(chunk))
    sys.stdout.flush()


def _predict(model: Model, chunks: Chunks, write: Callable[[list[Record]], None], done: Iterator[list[Record]]) -> None:
    counts: Counter[str] = Counter()
    for chunk in done:
        counts += _count(chunk)
    total = sum(chunks.sizes)
    if counts:
        note(f"Carrying on after {counts['texts']:,} of {total:,} texts.")
    if ranks.world_size() > 1:
        note(f"Sharing the work among {ranks.world_size()} processes.")
    with tqdm(
        total=total, initial=counts["texts"], unit=" texts", mininterval=0.1 if sys.stderr.isatty() else 10
    ) as bar:
        for chunk in ranks.predict_in_order(model.predict, islice(chunks, counts["chunks"], None)):
            write(chunk)
            counts += _count(chunk)
            bar.update(len(chunk))
    note(f"Labelled {counts['labelled']:,} aspects in {counts['texts']:,} texts.")
    for key, meaning in SHORTFALLS.items():
        if counts[key]:
            note(f"{meaning}: {counts[key]:,}.")


def _count(chunk: list[Record]) -> Counter[str]:
    counts = Counter(
        "labelled" if "label" in aspect else "not found" if aspect.get("found") is False else "unlabelled"
        for record in chunk
        for aspect in record["aspects"]
    )
    counts["given none"] = sum(not r["aspects"] and "annotated" not in r and bool(r["text"].strip()) for r in chunk)
    return counts + Counter(chunks=1, texts=len(chunk))
