import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.world import World, position

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("PBEM_SAMPLES")
    if not folder:
        pytest.skip("PBEM_SAMPLES does not name a folder of public mail and map samples")
    return Path(folder)


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'pbem.db'}"


@pytest.fixture
def world(tmp_path, database_url):
    world = World(tmp_path, database_url)
    yield world
    world.server.close()


@pytest.fixture
def game(world):
    """A world with the game "friday" at Ada's first turn; see `position`."""
    world.create(position=position())
    return world
