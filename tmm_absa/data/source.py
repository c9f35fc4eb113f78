"""A file that is being read, and what its reader has to tell the user about it."""

import gzip
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tmm_absa.data.options import ReadOptions
from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError, note

# A row's number as an editor or a spreadsheet shows it, and its cells by column name.
Row = tuple[int, dict[str, Any]]
# A record as the file gives it, not yet checked. An aspect from a row of its own has that number under ROW.
Draft = tuple[int, Record]
ROW = "_row"


class BadRow(ValueError):
    """What is wrong with one row, and the mend."""


@dataclass
class Source:
    path: Path
    options: ReadOptions
    unit: str = "row"
    columns: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    bad_rows: list[tuple[int, str]] = field(default_factory=list)

    def open(self, mode: str = "rb", **settings: Any) -> IO[Any]:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, mode, **settings)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        with self.open() as file:
            telling = b"".join(islice((line for line in file if not line.isascii()), 200))
        if not telling:
            return "utf-8"
        import chardet

        encoding = chardet.detect(telling.translate(None, b"\0\x1b"))["encoding"] or "utf-8"
        if not encoding.lower().startswith("utf"):
            self.note(f"read as {encoding}; if letters look wrong, give --encoding")
        return encoding

    def lines(self) -> Iterator[str]:
        """Each line with its own line end. The code fence around data that was pasted from a chat reads as blank."""
        try:
            with self.open("rt", encoding=self.encoding, newline="") as file:
                first = file.readline().removeprefix("\ufeff")
                fenced = first.startswith("```")
                yield "\n" if fenced else first
                yield from ("\n" if line.strip() == "```" else line for line in file) if fenced else file
        except (UnicodeError, LookupError) as error:
            raise self.refusal(f"not {self.encoding} text ({error}). Save it as UTF-8, or give --encoding") from None

    def note(self, message: str) -> None:
        note(f"{self.path}: {message}")

    def refusal(self, reason: str) -> UserError:
        return UserError(f"{self.path}: {reason}")

    def unclear(self, reason: str) -> UserError:
        return self.refusal(f"{reason}. The columns are: {', '.join(self.columns)}")

    def reject(self, number: int, problem: object) -> None:
        self.bad_rows.append((number, str(problem)))

    def finish(self) -> None:
        """Give the counts, and every bad row at once."""
        for event, count in self.counts.items():
            self.note(f"{event}: {count:,}")
        listed = [f"  {self.path}, {self.unit} {number}: {problem}" for number, problem in sorted(self.bad_rows)]
        if listed and not self.options.skip_bad_rows:
            advice = "Mend them, or give --skip_bad_rows to leave their texts out."
            raise UserError("\n".join([f"bad rows: {len(listed):,}", *listed, advice]))
        if listed:
            self.note("\n".join([f"bad rows skipped, each with its text: {len(listed):,}", *listed[:5]]))
