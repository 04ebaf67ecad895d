import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from pbem.store.database import Database
from tests.support import reuse
from tests.support.postgres import running_postgres
from tests.support.programs import memory_folder
from tests.support.world import World, position

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent


def _lines_of(name):
    return [line for line in (TESTS / name).read_text().splitlines() if line[:1].isalpha()]


SLOW = _lines_of("slow.txt")
ON_POSTGRES = [line.split("::") for line in _lines_of("postgres.txt")]


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("PBEM_SAMPLES")
    if not folder:
        pytest.skip("PBEM_SAMPLES does not name a folder of public mail and map samples")
    return Path(folder)


def pytest_addoption(parser):
    parser.addoption(
        "--all-databases",
        action="store_true",
        help="repeat every test of the service on PostgreSQL, whatever tests/postgres.txt says",
    )


def pytest_configure():
    if memory := memory_folder():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", memory)  # where tmp_path goes
    reuse.share_compiled_sql()
    reuse.share_compiled_templates()
    reuse.share_shipped_maps()
    reuse.collect_garbage_less()


@pytest.hookimpl(tryfirst=True)  # before -m picks by marker
def pytest_collection_modifyitems(items):
    """Mark the slow tests, and put their files first."""
    places = {}
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        listed = [place for place, start in enumerate(SLOW) if name.startswith(start)]
        places[item.path] = min([places.get(item.path, len(SLOW)), *listed])
        if listed or _needs_postgres_or_a_browser(item):
            item.add_marker("slow")
    items.sort(key=lambda item: places[item.path])


def _needs_postgres_or_a_browser(item):
    database = item.callspec.params.get("database_url") if hasattr(item, "callspec") else None
    return database == "postgres" or bool({"postgres", "chromium"} & set(item.fixturenames))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, since the slow tests often wait for a server or a clock."""
    return len(os.sched_getaffinity(0)) + (config.option.markexpr != "not slow")


def pytest_generate_tests(metafunc):
    """Tests of the store and the service run on both databases; others only if they ask."""
    if "database_url" not in metafunc.fixturenames:
        return
    folder = metafunc.definition.path.relative_to(TESTS).parts[0]
    if asked := metafunc.definition.get_closest_marker("databases"):
        metafunc.parametrize("database_url", asked.args, indirect=True)
    elif folder in ("store", "service"):
        kinds = ("sqlite", "postgres") if _repeats_on_postgres(metafunc) else ("sqlite",)
        metafunc.parametrize("database_url", kinds, indirect=True)


def _repeats_on_postgres(metafunc):
    path = metafunc.definition.path.relative_to(TESTS).as_posix()
    chosen = {name for file, name in ON_POSTGRES if file == path}
    gone = chosen - set(vars(metafunc.module))
    assert not gone, f"tests/postgres.txt names tests that {path} does not have: {gone}"
    return metafunc.config.option.all_databases or not chosen or metafunc.definition.name in chosen


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "pbem.db"
    Database(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def database_url(request, tmp_path):
    """A database of the test's own, with its tables and no games."""
    if getattr(request, "param", "sqlite") == "sqlite":
        shutil.copy(request.getfixturevalue("migrated_sqlite"), tmp_path / "pbem.db")
        yield f"sqlite:///{tmp_path / 'pbem.db'}"
    else:
        with request.getfixturevalue("postgres").database() as url:
            yield url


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


@pytest.fixture
def together(world):
    """The same board with turns together, as round 1 begins."""
    world.create(position=position(), rules="together")
    return world
