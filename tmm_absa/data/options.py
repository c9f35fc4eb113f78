"""The flags that settle what a file leaves open."""

import argparse
from dataclasses import dataclass, field, fields
from typing import Any


def _flag(meaning: str, default: bool | None = None) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass
class ReadOptions:
    text_column: str | None = _flag("the column that holds the text")
    id_column: str | None = _flag("the column that identifies a text")
    review_id_column: str | None = _flag("the column that groups sentences into reviews")
    term_column: str | None = _flag("the column that holds the aspect term")
    category_column: str | None = _flag("the column that holds the aspect category")
    label_column: str | None = _flag("the column that holds the aspect's label")
    start_column: str | None = _flag("the column that holds the offset of the term's first character")
    end_column: str | None = _flag("the column that holds the offset after the term's last character")
    category_columns: str | None = _flag("in a table with a column of labels for each category, those columns: a,b,c")
    absent_label: str | None = _flag("the label that stands for 'not mentioned'")
    # Not `label_names`: TrainingArguments has a flag of that name.
    label_map: str | None = _flag("new names for the file's labels: 0=negative,1=positive")
    encoding: str | None = _flag("the file's text encoding, such as cp1251 or gb18030")
    sheet: str | None = _flag("the sheet of a workbook to read")
    text_only: bool = _flag("read the texts and leave the file's aspects and labels aside", default=False)
    skip_bad_rows: bool = _flag("leave out the texts that have a bad row, with a count", default=False)


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    for option in fields(ReadOptions):
        action = "store_true" if option.default is False else "store"
        group.add_argument(f"--{option.name}", action=action, help=option.metadata["help"])


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{option.name: getattr(args, option.name) for option in fields(ReadOptions)})
