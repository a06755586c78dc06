import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real images, which is not part of the repository."""
    folder = os.environ.get("EDGE_LPR_DATA")
    if not folder or not (Path(folder) / "dev").is_dir():
        pytest.skip("set EDGE_LPR_DATA to the folder that holds dev/ and train/")
    return Path(folder)
