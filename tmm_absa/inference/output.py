"""An output file that appears only when it is whole, and that a stopped run can carry on.

Records gather in `NAME.partial`. Beside it, `.NAME.job` says which input and model they come from.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from tmm_absa.files import file_digest, json_lines
from tmm_absa.inference.records import Record
from tmm_absa.inference.writers import CONVERTERS
from tmm_absa.locks import held_lock
from tmm_absa.messages import UserError

# Whatever decides the predictions: {"input", "model", "version"}.
Job = dict[str, str]


class Output:
    def __init__(self, path: Path, source: Path, overwrite: bool = False) -> None:
        if path.is_dir() or path.suffix.lower() not in CONVERTERS:
            raise UserError(f"--output must be a file whose name ends in one of {', '.join(CONVERTERS)}, not {path}.")
        self.path, self.overwrite = path, overwrite
        self.partial = path.with_name(f"{path.name}.partial")
        self._job_file = path.with_name(f".{path.name}.job")
        self._scratch = path.with_name(f".{path.name}.tmp")
        if source.exists() and any(file.exists() and file.samefile(source) for file in (path, self.partial)):
            raise UserError(f"--output {path} would overwrite the input. Choose another name.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        busy = f"Another run is writing {self.path}. Wait for it, or choose another --output."
        with held_lock(self.path.with_name(f".{self.path.name}.lock"), busy):
            try:
                yield
            finally:
                self._scratch.unlink(missing_ok=True)

    def begin(self, job: Job) -> bool:
        """Make ready for the job, keeping any work already done on it. False if it is finished."""
        saved = json.loads(self._job_file.read_bytes()) if self._job_file.exists() else {}
        changed = [key for key in job if saved.get(key) != job[key]]
        if self.path.exists() and not self.overwrite:
            if changed or saved.get("output") != file_digest(self.path):
                raise UserError(
                    f"{self.path} exists, and is not what this command writes. "
                    "Choose another --output, or add --overwrite to replace it."
                )
            self.partial.unlink(missing_ok=True)
            return False
        if changed and self.partial.exists() and not self.overwrite:
            raise UserError(
                f"{self.partial} is the unfinished work of another {changed[0]}. "
                "Repeat its command to finish it, choose another --output, or add --overwrite to discard it."
            )
        if changed:
            self.partial.unlink(missing_ok=True)
            self._save(job)
        self.partial.touch()
        return True

    def recover(self, sizes: list[int]) -> Iterator[list[Record]]:
        """The whole chunks that an earlier run left. Whatever follows them is cut off."""
        with self.partial.open("r+b") as file:
            end = 0
            for size in sizes:
                try:
                    chunk = [json.loads(line) for line in islice(file, size) if line.endswith(b"\n")]
                except ValueError:
                    break
                if len(chunk) < size:
                    break
                end = file.tell()
                yield chunk
            file.truncate(end)

    def append(self, chunk: list[Record]) -> None:
        with self._saying_how_to_go_on(), self.partial.open("ab") as file:
            file.write(json_lines(chunk))

    def finish(self, job: Job) -> None:
        whole = self.partial
        with self._saying_how_to_go_on():
            if convert := CONVERTERS[self.path.suffix.lower()]:
                convert(self.partial, whole := self._scratch)
            _sync(whole)
            self._save(job | {"output": file_digest(whole)})
            whole.replace(self.path)
        self.partial.unlink(missing_ok=True)

    def _save(self, job: Job) -> None:
        new = self._job_file.with_suffix(".new")
        new.write_text(json.dumps(job))
        _sync(new)
        new.replace(self._job_file)

    @contextmanager
    def _saying_how_to_go_on(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"Could not write {self.path}: {error.strerror or error}. "
                f"The work so far is kept in {self.partial}; mend that, and the same command carries on."
            ) from error


def _sync(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())
