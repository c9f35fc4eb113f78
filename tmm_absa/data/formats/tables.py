"""From rows to drafts, by the table's layout: a row for each text or each aspect, or a column for each category."""

import marshal
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from tmm_absa.data import columns
from tmm_absa.data.columns import Sample, filled, mostly, unclear
from tmm_absa.data.formats import spans
from tmm_absa.data.labels import canonical_label, is_sentiment, split_tag
from tmm_absa.data.source import ROW, BadRow, Draft, Row, Source
from tmm_absa.inference.records import NEUTRAL

_SAMPLE_ROWS = 2000
_RECORD_KEYS = ("id", "text", "review_id", "aspects")


def _renamed(source: Source, rows: Iterable[Row], roles: dict[str, str], kept: Iterable[str]) -> Iterator[Row]:
    """Give the text and the ids the record's names, and move other columns with those names out of their way."""
    displaced = {key: f"input_{key}" for key in _RECORD_KEYS if key not in kept}
    names = displaced | {column: role for role, column in roles.items()}
    for number, row in rows:
        if roles["text"] not in row:
            source.reject(number, f"there is no {roles['text']!r}")
        else:
            yield number, {names.get(name, name): cell for name, cell in row.items()}


def _row_per_text(source: Source, rows: Iterable[Row], lists: list[str], is_labelled: bool) -> Iterator[Draft]:
    for number, row in rows:
        late = [name for name, cell in row.items() if isinstance(cell, list | dict) and name not in lists]
        names = lists + [name for name in late if spans.holds_aspects(name, row[name])]
        try:
            aspects = spans.row_aspects(row, names)
            if aspects is not None and (aspects or is_labelled):
                row["aspects"] = spans.pair_labels(row, aspects)
            yield number, row
        except BadRow as problem:
            source.reject(number, problem)


def _column_per_category(source: Source, rows: Iterable[Row], names: list[str]) -> Iterator[Draft]:
    for number, row in rows:
        cells = {name: row.pop(name, None) for name in names}
        aspects = [{"category": name, "label": cell} for name, cell in cells.items() if not columns.not_mentioned(cell)]
        yield number, row | {"aspects": aspects, "annotated": {"terms": False, "categories": names}}


def _gathered(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The rows of each text, wherever they stand. Ids keep equal texts apart, unless they only number the rows."""
    packed, texts, ids = [], [], []
    for number, row in rows:
        packed.append(marshal.dumps((number, row)))  # a third of the memory that the dictionaries take
        texts.append(hash((str(row["text"]), str(row.get("review_id")))))
        ids.append(hash(str(row.get("id"))))
    ids_repeat = len(set(ids)) < len(ids)
    groups = defaultdict(list)
    for text, row_id, item in zip(texts, ids, packed, strict=True):
        groups[text ^ row_id if ids_repeat else text].append(item)
    del packed, texts, ids
    return ([marshal.loads(item) for item in groups.pop(key)] for key in list(groups))


def _row_per_aspect(rows: Iterable[Row], roles: dict[str, str], is_joined: bool) -> Iterator[Draft]:
    neighbours = groupby(rows, key=lambda row: (row[1].get("id"), row[1]["text"]))
    for group in _gathered(rows) if "label" in roles else (list(group) for _, group in neighbours):
        aspects = [{role: row.pop(name, None) for role, name in roles.items()} | {ROW: number} for number, row in group]
        for aspect in aspects if is_joined else ():
            category, label = split_tag(str(aspect["label"]))
            aspect |= {"category": category, "label": label} if category else {}
        number, draft = group[0]
        # A cell that differs between the rows of a text belongs to the aspects.
        differing = {name for _, row in group[1:] for name, cell in row.items() if cell != draft.get(name)}
        for aspect, (_, row) in zip(aspects, group, strict=True) if differing else ():
            aspect |= {name: cell for name, cell in row.items() if name in differing}
        yield (
            number,
            {name: cell for name, cell in draft.items() if name not in differing - {"id"}} | {"aspects": aspects},
        )


def _unread_label(sample: Sample, texts: list[Any]) -> str | None:
    """A column of few values that differ between the rows of one text says something about their aspects."""
    for name, cells in sample.items():
        values = [canonical_label(cell) for cell in cells]
        varies = len(set(zip(map(str, texts), values, strict=True))) > len(set(map(str, texts)))
        if varies and len(set(values)) <= 10 and not mostly(columns.is_prose, cells):
            return name
    return None


def _flat_layout(source: Source, sample: Sample, others: Sample, texts: list[Any]) -> tuple[dict[str, str], list[str]]:
    """The columns of a row's one aspect, or else the columns that are categories."""
    options = source.options
    if options.text_only:
        return {}, []
    roles = {} if options.category_columns else columns.aspect_roles(source, others, texts)
    rest = {name: cells for name, cells in others.items() if name not in roles.values()}
    is_joined = "label" in roles and mostly(lambda cell: split_tag(str(cell))[0], others[roles["label"]])
    if roles.keys() & {"term", "category", "start"} or is_joined:
        if "label" not in roles and not options.label_column and (name := _unread_label(rest, texts)):
            raise unclear(source, sample, f"give --label_column {name!r} if it holds labels, else --label_column none")
        return roles, []
    if names := columns.category_columns(source, rest):
        labels = Counter(canonical_label(cell) for name in names for cell in rest[name])
        if 2 * labels[NEUTRAL] > labels.total() and not options.absent_label:
            source.note("most labels are neutral; if that stands for 'not mentioned', give --absent_label neutral")
        return {}, names
    if "label" in roles and filled(others[roles["label"]]):
        advice = "name the aspect's column with --term_column or --category_column, or give --text_only"
        raise unclear(source, sample, f"{roles['label']!r} holds labels, but no column says what of; {advice}")
    return {}, []


def read_table(source: Source, rows: Iterator[Row]) -> Iterator[Draft]:
    rows = ((number, spans.flatten_task(source, row)) for number, row in rows)
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        return iter(())
    sample = {name: [row.get(name) for _, row in head] for name in dict.fromkeys(chain(*(row for _, row in head)))}
    lists = [name for name, cells in sample.items() if any(spans.holds_aspects(name, cell) for cell in cells)]
    if not any(sample.get("aspects", [True])):
        lists = list({*lists, "aspects"})
    # Beside a list of aspects, a list of bare labels is paired with it later.
    bare = [name for name in lists if _holds_bare_labels(sample[name])]
    lists = [name for name in lists if name not in bare] or lists
    flat = {name: cells for name, cells in sample.items() if name not in lists}
    roles = columns.assign_roles(source, flat, ("text", "id", "review_id"))
    others = {name: cells for name, cells in flat.items() if name not in roles.values()}
    aspect_roles, categories = ({}, []) if lists else _flat_layout(source, sample, others, sample[roles["text"]])
    if lists != ["aspects"]:
        read = [f"{role} from {name!r}" for role, name in (roles | aspect_roles).items()]
        read += [f"aspects from {', '.join(map(repr, lists + categories))}"] if lists or categories else []
        source.note("; ".join(read) + ("" if lists or categories or "label" in aspect_roles else "; no labels"))
    kept = [*lists, *aspect_roles.values(), *([] if "aspects" in sample else ["aspects"])]
    rows = _renamed(source, chain(head, rows), roles, kept + [key for key in ("id", "review_id") if key not in sample])
    if aspect_roles:
        return _row_per_aspect(rows, aspect_roles, is_joined="label" in aspect_roles and "category" not in aspect_roles)
    if categories:
        return _column_per_category(source, rows, categories)
    if source.options.text_only:
        return ((number, {name: cell for name, cell in row.items() if name not in lists}) for number, row in rows)
    # An export in which nothing is marked yet has empty lists throughout.
    is_labelled = not lists or "aspects" in lists or any(spans.as_list(cell) for name in lists for cell in sample[name])
    return _row_per_text(source, rows, lists, is_labelled)


def _holds_bare_labels(cells: list[Any]) -> bool:
    items = [item for cell in cells for item in spans.as_list(cell) or ()]
    return bool(items) and all(
        isinstance(item, int) or (is_sentiment(item) and not split_tag(str(item))[0]) for item in items[:50]
    )
