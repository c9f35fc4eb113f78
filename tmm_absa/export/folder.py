"""An export's folder, which receives its files only once they have passed the check."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tmm_absa.inference.loading import read_config
from tmm_absa.inference.onnx_runtime import GRAPH
from tmm_absa.messages import UserError

DRAFT = ".export-"


def claim(output: Path, source_digest: str, overwrite: bool) -> None:
    """Only a new folder, an empty one or an earlier export will do."""
    if not output.exists() or (output.is_dir() and all(path.name.startswith(DRAFT) for path in output.iterdir())):
        return
    try:
        earlier = read_config(str(output))["export"]
    except (UserError, KeyError):
        raise UserError(f"{output} exists, and is not an export: choose another --output") from None
    if earlier["source"] != source_digest and not overwrite:
        raise UserError(f"{output} is an export of another model: choose another --output, or add --overwrite")


@contextmanager
def drafted(output: Path) -> Iterator[Path]:
    """A folder whose files move to `output` if all goes well, and of which nothing is left otherwise."""
    on_same_disk = next(folder for folder in (output, *output.parents) if folder.exists())
    with TemporaryDirectory(prefix=DRAFT, dir=on_same_disk) as draft:
        yield Path(draft)
        output.mkdir(parents=True, exist_ok=True)
        # The graph goes first and comes last, so that a kill never leaves it beside another model's tokenizer.
        (output / GRAPH).unlink(missing_ok=True)
        for file in sorted(Path(draft).iterdir(), key=lambda file: (file.name == GRAPH, file.name)):
            file.replace(output / file.name)
