"""The checked input, held on disk in chunks, so that memory stays flat and a bad row stops the run at its start."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile, gettempdir
from typing import IO

from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError

# Enough sentences to sort into well-filled batches, and few enough that a kill loses only seconds.
CHUNK_RECORDS = 1_000
CHUNK_CHARACTERS = 100_000


@dataclass
class Chunks:
    """The cuts depend on the input alone, so a resumed or shared run makes the same batches, and the same scores."""

    file: IO[bytes]
    sizes: list[int] = field(default_factory=list)
    digest: str = ""
    first_without_aspects: Record | None = None

    def __iter__(self) -> Iterator[list[Record]]:
        self.file.seek(0)
        return map(json.loads, self.file)


@contextmanager
def stored_chunks(records: Iterable[Record]) -> Iterator[Chunks]:
    file = TemporaryFile()  # noqa: SIM115
    try:
        yield _store(records, file)
    finally:
        with suppress(OSError):  # on a full disk, closing fails as the write did
            file.close()


def _store(records: Iterable[Record], file: IO[bytes]) -> Chunks:
    chunks, digest = Chunks(file), hashlib.sha256()
    for chunk in _cut(records):
        line = json.dumps(chunk).encode() + b"\n"
        try:
            file.write(line)
            file.flush()
        except OSError as error:
            raise UserError(
                f"Could not keep a checked copy of the input in {gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR to another folder."
            ) from error
        digest.update(line)
        chunks.sizes.append(len(chunk))
        without_aspects = (record for record in chunk if "aspects" not in record and record["text"].strip())
        chunks.first_without_aspects = chunks.first_without_aspects or next(without_aspects, None)
    chunks.digest = digest.hexdigest()
    return chunks


def _cut(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk, characters = [], 0
    for record in records:
        chunk.append(record)
        characters += len(record["text"])
        if len(chunk) == CHUNK_RECORDS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
