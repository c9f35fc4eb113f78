"""The analyst's own topics: a YAML file that lists the terms of each."""

import re
from collections import defaultdict
from pathlib import Path

import yaml

from tmm_absa.messages import UserError
from tmm_absa.report.subjects import Subject, plain, singular

Topics = dict[str, list[str]]

_FORM = "Write one topic a line, as in `Staff: waiter, waitress, server`, and save it as UTF-8."


def read_topics(path: Path) -> Topics:
    try:
        # Nodes, not objects: a term such as `no` stays a string, and a repeated topic keeps both of its lists.
        document = yaml.compose(path.read_bytes(), Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if getattr(error, "problem_mark", None) else ""  # type: ignore
        raise UserError(f"{path}{line} cannot be read. {_FORM} A list that starts with * needs quotes.") from error
    if not isinstance(document, yaml.MappingNode):
        raise UserError(f"{path} names no topics. {_FORM}")
    topics: Topics = {}
    for name, listed in document.value:
        items = listed.value if isinstance(listed, yaml.SequenceNode) else [listed]
        flat = all(isinstance(node, yaml.ScalarNode) for node in (name, *items))
        terms = [term.strip() for item in items if flat for term in re.split("[,;，、]", item.value) if term.strip()]
        if not terms:
            raise UserError(f"{path}, line {name.start_mark.line + 1}: this topic needs a list of terms. {_FORM}")
        topics.setdefault(name.value, []).extend(terms)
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
