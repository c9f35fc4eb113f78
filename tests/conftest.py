import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    if "TMM_DATA_DIR" not in os.environ:
        pytest.skip("needs the real corpora: set TMM_DATA_DIR")
    return Path(os.environ["TMM_DATA_DIR"]).resolve()
