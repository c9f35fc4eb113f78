import os
from pathlib import Path

import pytest
from hypothesis import settings
from toys import save_backbone, train

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    if "TMM_DATA_DIR" not in os.environ:
        pytest.skip("needs the real corpora: set TMM_DATA_DIR")
    return Path(os.environ["TMM_DATA_DIR"]).resolve()


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return save_backbone(tmp_path_factory.mktemp("backbone"))


def _tiny_model(task):
    @pytest.fixture(scope="session", name=f"{task}_model")
    def fixture(backbone, tmp_path_factory):
        """A finished model that has learned the toy reviews."""
        folder = tmp_path_factory.mktemp(task)
        train(backbone, folder, task=task, num_train_epochs=12)
        return folder / "out"

    return fixture


atsa_model, acsa_model, absa_model = map(_tiny_model, ("atsa", "acsa", "absa"))
