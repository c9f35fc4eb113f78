from pathlib import Path
from tempfile import TemporaryDirectory

from tmm_absa.data.reading import ReadOptions, read_records


def read(name, content, **options):
    """The records of a file with this name and content."""
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, ReadOptions(**options)))
