import pytest

from tests.support.site import site  # noqa: F401
from tests.support.world import position


@pytest.fixture
def friday(site):  # noqa: F811
    """The site, with the game of the `game` fixture."""
    site.world.create(position=position())
    return site


@pytest.fixture
def ada(friday):
    return friday.signed_in("Ada")
