"""The analyst's own topics: a YAML file or a table that lists the terms of each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import yaml

from tmm_absa.data.formats.grids import read_csv, read_workbook
from tmm_absa.data.options import ReadOptions
from tmm_absa.data.source import Source
from tmm_absa.messages import UserError
from tmm_absa.report.subjects import Subject, plain, singular

Topics = dict[str, list[str]]

_FORM = (
    "Write one topic a line, as in `Staff: waiter, waitress, server`, "
    "or give a .csv or .xlsx table with the columns `topic` and `term`."
)


def _yaml_entries(path: Path) -> Iterator[tuple[str, str, str]]:
    try:
        # Nodes, not objects: a term such as `no` stays a string, and a repeated topic keeps both of its lists.
        document = yaml.compose(path.read_bytes(), Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML. {_FORM} A list that starts with * needs quotes.") from error
    except yaml.YAMLError as error:
        raise UserError(f"{path}: save it as UTF-8 text. {_FORM}") from error
    for name, listed in document.value if isinstance(document, yaml.MappingNode) else ():
        items = listed.value if isinstance(listed, yaml.SequenceNode) else [listed]
        is_flat = all(isinstance(node, yaml.ScalarNode) for node in (name, *items))
        yield f"line {name.start_mark.line + 1}", name.value, ",".join(item.value for item in items if is_flat)


def _table_entries(path: Path) -> Iterator[tuple[str, str, str]]:
    source = Source(path, ReadOptions())
    for number, row in (read_workbook if path.suffix.lower() == ".xlsx" else read_csv)(source):
        cells = {plain(column).removesuffix("s"): str(cell).strip() for column, cell in row.items()}
        yield f"row {number}", cells.get("topic", cells.get("group", "")), cells.get("term", "")
    source.finish()


def read_topics(path: Path) -> Topics:
    topics: Topics = {}
    names: dict[str, str] = {}
    is_table = path.suffix.lower() in {".csv", ".tsv", ".xlsx"}
    for where, name, listed in _table_entries(path) if is_table else _yaml_entries(path):
        terms = [term.strip() for term in re.split("[,;，、\n]", listed) if term.strip()]
        if not name or not terms:
            raise UserError(f"{path}, {where}: a topic needs a name and terms. {_FORM}")
        topics.setdefault(names.setdefault(plain(name), name), []).extend(terms)
    if not topics:
        raise UserError(f"{path} names no topics. {_FORM}")
    return topics


def gather_topics(topics: Topics, subjects: list[Subject]) -> tuple[list[Subject], list[str]]:
    """A subject for each topic, and the listed terms that match nothing. `*` stands for any characters."""
    forms = {form: term for term in subjects if term.kind == "term" for form in (plain(term.name), *term.also)}
    known = forms.keys() | {plain(entry) for entries in topics.values() for entry in entries}
    by_singular = defaultdict(list)
    for form, term in forms.items():
        by_singular[singular(form, known)].append(term)

    def matching(entry: str) -> list[Subject]:
        if "*" not in entry:
            return by_singular[singular(entry, known)]
        pattern = re.compile(".*".join(map(re.escape, re.split(r"\*+", entry))))
        return [term for form, term in forms.items() if pattern.fullmatch(form)]

    gathered, unused = [], []
    for name, entries in topics.items():
        matches = {entry: matching(plain(entry)) for entry in entries}
        unused += [entry for entry in matches if not matches[entry]]
        if terms := dict.fromkeys(term for found in matches.values() for term in found):
            spellings = tuple(spelling for term in terms for spelling in term.spellings)
            gathered.append(Subject("topic", name, spellings, tuple(term.name for term in terms)))
    return gathered, unused
