"""What the user is told, on standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, the row and the mend."""


def note(message: str) -> None:
    """Say it once, however many processes were launched."""
    if os.environ.get("RANK", "0") == "0":
        print(message, file=sys.stderr, flush=True)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End a command on a user's mistake with its message and no traceback."""
    try:
        yield
    except BrokenPipeError:
        # The reader has gone, as with `| head`; keep the interpreter's last flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
