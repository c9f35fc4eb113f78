"""`tmm check`: statistics and problems, before a long run."""

import argparse
import sys
from collections.abc import Iterator
from itertools import combinations

from tmm_absa.data.reading import add_read_arguments, read_options, read_records
from tmm_absa.data.statistics import Statistics, measure
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="such as the training, validation and test files")
    add_read_arguments(parser)


def _facts(found: Statistics) -> Iterator[tuple[str, str]]:
    yield "texts", f"{found.texts:,}"
    for name, count in (
        ("blank", found.blank),
        ("with no aspects", found.without_aspects),
        ("not annotated", found.unannotated),
    ):
        if count:
            yield f"  {name}", f"{count:,}"
    yield "duplicate texts", f"{found.duplicates:,}"
    median, high, longest = (found.length_at(share) for share in (0.5, 0.95, 1))
    yield "length in characters", f"median {median:,}, 95% up to {high:,}, longest {longest:,}"
    yield "aspects", f"{found.aspects:,}"
    if not found.aspects:
        return
    yield "  with a term", f"{found.terms:,}"
    for label, count in [*found.labels.most_common(), *[("no label", found.unlabelled)] * bool(found.unlabelled)]:
        yield f"  {label}", f"{count:,} ({count / found.aspects:.1%})"
    for kind, judged in found.judged.items():
        mixed = found.multi_sentiment[kind]
        yield "multi-aspect multi-sentiment", f"{mixed / judged:.1%} ({mixed:,} of {judged:,} {kind} instances)"
    yield "categories", f"{len(found.categories):,}"
    for category, labels in sorted(found.categories.items(), key=lambda item: -item[1].total()):
        shares = ", ".join(f"{label or 'no label'} {count:,}" for label, count in labels.most_common())
        yield f"  {category}", f"{labels.total():,} ({shares})"
    yield "contradictory labels", f"{found.contradictions:,}"
    for example in found.examples:
        yield "", example


def _until_error(records: Iterator[Record], errors: list[str]) -> Iterator[Record]:
    """The good rows are still counted, and the other files still checked."""
    try:
        yield from records
    except UserError as error:
        errors.append(str(error))


def _say(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def run(args: argparse.Namespace) -> None:
    errors: list[str] = []
    measured = []
    for path in args.files:
        found = measure(_until_error(read_records(path, read_options(args)), errors))
        if found.texts:
            measured.append((path, found))
            _say("\n".join([path, *(f"  {name:<29} {value}" for name, value in _facts(found)), ""]))
    for (path, found), (other_path, other) in combinations(measured, 2):
        _say(f"texts shared by {path} and {other_path}: {len(found.fingerprints & other.fingerprints):,}")
        if found.labels and (unseen := sorted(other.labels.keys() - found.labels.keys())):
            _say(f"labels in {other_path} that {path} lacks: {', '.join(unseen)}")
    if errors:
        raise UserError("\n".join(errors))
