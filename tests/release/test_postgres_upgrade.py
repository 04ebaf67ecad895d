"""A release's PostgreSQL database is copied before it is migrated, and the release can go back."""

import json
import lzma
import shutil

import pytest

from pbem.cli import main
from tests.release.installs import ROOT


@pytest.fixture
def url(postgres):
    with postgres.database(migrated=False) as url:
        yield url


def test_the_copy_is_whole_and_the_release_opens_it(release, url, tmp_path, capsys):
    saved = (ROOT / "tests/fixtures/0.1.0/pbem.db.xz").read_bytes()
    (tmp_path / "pbem.db").write_bytes(lzma.decompress(saved))
    config = tmp_path / "pbem.toml"
    settings = 'address = "risk@example.org"\ndatabase = "{}"\n[relay]\nhost = "127.0.0.1"\n'
    config.write_text(settings.format("sqlite:///pbem.db"))
    before = json.loads(release.command("--config", config, "game", "list", "--json"))
    release.command("--config", config, "move-database", url)

    config.write_text(settings.format(url))
    copy = tmp_path / "pbem-postgres.0002.bak"
    copy.mkdir()  # which even root cannot write over
    assert main(["--config", str(config), "game", "list"]) == 1
    assert "Nothing was changed" in capsys.readouterr().err
    copy.rmdir()
    assert main(["--config", str(config), "game", "list"]) == 0

    shutil.copy(copy, tmp_path / "back.db")
    config.write_text(settings.format("sqlite:///back.db"))
    assert json.loads(release.command("--config", config, "game", "list", "--json")) == before
    release.command("--config", config, "game", "verify", "attack")
