"""From rows to drafts, by the table's layout: a row for each text or each aspect, or a column for each category."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from tmm_absa.data import columns
from tmm_absa.data.columns import Sample
from tmm_absa.data.formats import spans
from tmm_absa.data.formats.label_studio import flatten_task
from tmm_absa.data.labels import is_missing, is_sentiment, split_tag
from tmm_absa.data.layouts import flat_layout, has_joined_labels
from tmm_absa.data.source import ROW, BadRow, Draft, Row, Source

_SAMPLE_ROWS = 2000
_RECORD_KEYS = ("id", "text", "review_id", "aspects")


def _renamed(source: Source, rows: Iterable[Row], roles: dict[str, str], displaced: list[str]) -> Iterator[Row]:
    """Give the text and the ids the record's names, and move other columns with those names out of their way."""
    names = {name: f"input_{name}" for name in displaced} | {column: role for role, column in roles.items()}
    for number, row in rows:
        if roles["text"] not in row:
            if roles["text"] == "text":
                source.reject(number, "there is no 'text'")
                continue
            # Shops leave the key out where a customer gave only a rating.
            source.counts[f"rows without {roles['text']!r}, read as blank"] += 1
            row[roles["text"]] = ""
        yield number, {names.get(name, name): cell for name, cell in row.items()}


def _row_per_text(source: Source, rows: Iterable[Row], lists: list[str], sample: Sample) -> Iterator[Draft]:
    settled = {*lists, *(name for name, cells in sample.items() if any(cells))}
    # An export in which nothing is marked yet has empty lists throughout.
    is_labelled = not lists or "aspects" in lists or any(spans.as_list(cell) for name in lists for cell in sample[name])
    for number, row in rows:
        names = lists + [name for name in row.keys() - settled if spans.holds_aspects(name, row[name])]
        try:
            aspects = spans.row_aspects(row, names) if names else None
            if aspects is not None and (aspects or is_labelled):
                aspects = spans.pair_labels(row, aspects)
                row["aspects"] = list(map(spans.as_category, aspects)) if source.options.category_column else aspects
            yield number, row
        except BadRow as problem:
            source.reject(number, problem)


def _column_per_category(source: Source, rows: Iterable[Row], names: list[str]) -> Iterator[Draft]:
    for number, row in rows:
        cells = {name: row.pop(name, None) for name in names}
        aspects = [
            {"category": name, "label": cell} for name, cell in cells.items() if not columns.not_mentioned(str(cell))
        ]
        if aspects and not str(row["text"] or "").strip():
            source.reject(number, "it has labels but no text")
            continue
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


def _with_texts(source: Source, rows: Iterable[Row], roles: dict[str, str]) -> Iterator[Row]:
    for number, row in rows:
        if row["text"] is not None and str(row["text"]).strip():
            yield number, row
        elif is_missing(row.get(roles["label"])):
            source.counts["rows with neither a text nor a label, left out"] += 1
        else:
            source.reject(number, "it has a label but no text; repeat the text on the row of each aspect")


def _row_per_aspect(source: Source, rows: Iterable[Row], roles: dict[str, str], sample: Sample) -> Iterator[Draft]:
    is_joined = has_joined_labels(sample, roles)
    if "label" in roles and columns.filled(sample[roles["label"]]):
        groups = _gathered(_with_texts(source, rows, roles))
    else:
        groups = (list(group) for _, group in groupby(rows, key=lambda row: (row[1].get("id"), row[1]["text"])))
    for group in groups:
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


def _holds_bare_labels(cells: list[Any]) -> bool:
    items = list(islice((item for cell in cells for item in spans.as_list(cell) or ()), 50))
    return bool(items) and all(isinstance(item, int) or is_sentiment(item) for item in items)


def _list_columns(sample: Sample) -> list[str]:
    """The columns whose cells each list a text's aspects. A list of bare labels beside them is paired with them."""
    lists = [name for name, cells in sample.items() if any(spans.holds_aspects(name, cell) for cell in cells)]
    has_labels = any(columns.ROLE_OF.get(columns.plain(name)) in ("label", "start", "ordinal") for name in sample)
    if "aspects" in sample and "aspects" not in lists and not (has_labels and any(sample["aspects"])):
        lists.append("aspects")
    lists += [name for name in sample if "tokens" in sample and name.endswith("tags")]  # to be refused, not ignored
    return [name for name in lists if not _holds_bare_labels(sample[name])] or lists


def _say_how(source: Source, roles: dict[str, str], aspect_columns: list[str]) -> None:
    read = [f"{role} from {name!r}" for role, name in roles.items()]
    if aspect_columns and not source.options.text_only:
        read.append(f"aspects from {', '.join(map(repr, aspect_columns))}")
    elif "label" not in roles:
        read.append("no labels")
    source.note("; ".join(read))


def read_table(source: Source, rows: Iterator[Row]) -> Iterator[Draft]:
    rows = ((number, flatten_task(source, row)) for number, row in rows)
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        return iter(())
    sample = {name: [row.get(name) for _, row in head] for name in dict.fromkeys(chain(*(row for _, row in head)))}
    source.columns, lists = list(sample), _list_columns(sample)
    flat = {name: cells for name, cells in sample.items() if name not in lists}
    roles = columns.assign_roles(source, flat, ("text", "id", "review_id"))
    others = {name: cells for name, cells in flat.items() if name not in roles.values()}
    aspect_roles, categories = ({}, []) if lists else flat_layout(source, others, sample[roles["text"]])
    if lists != ["aspects"]:
        _say_how(source, roles | aspect_roles, lists + categories)
    displaced = [key for key in _RECORD_KEYS if key in others and key not in aspect_roles.values()]
    rows = _renamed(source, chain(head, rows), roles, displaced)
    if aspect_roles:
        return _row_per_aspect(source, rows, aspect_roles, others)
    if categories:
        return _column_per_category(source, rows, categories)
    if source.options.text_only:
        return ((number, {name: cell for name, cell in row.items() if name not in lists}) for number, row in rows)
    return _row_per_text(source, rows, lists, sample)
