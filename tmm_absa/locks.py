"""One writer at a time for an output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tmm_absa.messages import UserError


@contextmanager
def held_lock(path: Path, if_busy: str) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(if_busy) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it only on release
            path.unlink()
        lock.release()
