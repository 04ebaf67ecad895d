import pytest

from pbem.letters.sample_game import SampleGame
from pbem.letters.samples import sample_letters
from pbem.letters.writer import Writer
from pbem.maps import load_map
from pbem.presets import load_rules

NOTICES = """
{% macro test_note(sender) %}
  A note from {{ sender }}
  It came   by post.

  - one thing
  - another
{% endmacro %}
{% macro test_times(until, span, reader) %}
  Times for {{ reader }}
  Until {{ until|when }}, which is {{ span|duration }}.
{% endmacro %}
"""


@pytest.fixture(scope="session")
def world():
    return load_map("world")


@pytest.fixture(scope="session")
def writer(tmp_path_factory):
    """With two notices of the tests' own. A letter that falls back cannot find them."""
    folder = tmp_path_factory.mktemp("templates")
    (folder / "notices").mkdir()
    (folder / "notices" / "tests.txt").write_text(NOTICES)
    return Writer(folder)


@pytest.fixture(scope="session")
def contents():
    return sample_letters()


@pytest.fixture(scope="session")
def letters(writer, contents):
    return {name: writer.write(content) for name, content in contents.items()}


@pytest.fixture
def game(world):
    """Four players, at the start of turn 6."""
    game = SampleGame(world, load_rules("classic"), seed=1)
    game.play_until(6)
    return game


@pytest.fixture
def read(writer):
    """A letter's text on one line, so that a test need not know where it wraps."""
    return lambda content: " ".join(writer.write(content).text.split())
