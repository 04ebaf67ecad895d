import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("PBEM_SAMPLES")
    if not folder:
        pytest.skip("PBEM_SAMPLES does not name a folder of public mail and map samples")
    return Path(folder)
