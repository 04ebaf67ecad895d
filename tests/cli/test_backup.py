import io
import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest

from pbem.cli import main
from pbem.resources import TEMPLATES
from pbem.settings import load_settings
from tests.support.stored import oldest_schema

PLAYERS = [f"--player={name}={name.lower()}@players.test" for name in ("Ada", "Bob", "Cy")]


@pytest.fixture
def pbem(tmp_path, capsys):
    def run(*words, home="old", status=0):
        config = tmp_path / home / "pbem.toml"
        assert main(["--config", str(config), *map(str, words)]) == status, capsys.readouterr()
        return "".join(capsys.readouterr())

    (tmp_path / "old" / "mine" / "notices").mkdir(parents=True)
    (tmp_path / "old" / "mine" / "notices" / "own.txt").write_text(
        "{% macro own() %}Mine{% endmacro %}"
    )
    (tmp_path / "password.txt").write_text("sesame\n")
    (tmp_path / "old" / "pbem.toml").write_text(
        '\ufeff# My server\r\naddress = "risk@example.org"\r\ntemplates = "mine"\r\n'
        f'Database = "sqlite:///{tmp_path}/elsewhere.db"\r\n'
        '[Relay]\r\nhost = "127.0.0.1"\r\nusername = "me"\r\npassword-file = "../password.txt"\r\n'
        '[dkim]\r\nkey_file = "dkim.pem"\r\n'
    )
    run("dkim")
    run("game", "create", "friday", *PLAYERS, "--no-invite")
    return run


def test_a_new_machine_gets_all_that_it_needs_inside_its_own_folder(pbem, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PBEM_RELAY__PORT", "2525")
        pbem("backup", tmp_path / "all.zip")
    outside = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    said = pbem("restore", tmp_path / "all.zip", home="new")

    home = tmp_path / "new"
    files = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert {path: path.read_bytes() for path in files if home not in path.parents} == outside
    secrets = [path for path in files - outside.keys() if path.stat().st_size]
    assert {stat.S_IMODE(path.stat().st_mode) for path in secrets} == {0o600}
    settings = load_settings(home / "pbem.toml")
    assert settings.database == f"sqlite:///{home}/pbem.db"
    assert home in settings.relay.password_file.parents
    assert (settings.relay.read_password(), settings.relay.port) == ("sesame", 2525)
    assert settings.dkim.key_file.read_bytes() == outside[tmp_path / "old" / "dkim.pem"]
    assert (settings.templates / "notices" / "own.txt").exists()
    assert "# My server" in (home / "pbem.toml").read_text()
    assert "relay.password_file was ../password.txt" in said and "Live games: 1." in said
    pbem("game", "verify", "friday", home="new")


def test_a_key_that_has_changed_since_the_backup_stays(pbem, tmp_path):
    pbem("backup", tmp_path / "all.zip")
    key = tmp_path / "old" / "dkim.pem"
    old = key.read_bytes()
    pbem("dkim", "--replace")
    new = key.read_bytes()
    assert "--force" in pbem("restore", tmp_path / "all.zip", status=1)
    assert "leave --database out" in pbem("restore", "x", "--database=sqlite:///x", status=1)
    assert "is kept as" in pbem("restore", tmp_path / "all.zip", "--force")
    assert (key.read_bytes(), key.with_suffix(".pem.from-backup").read_bytes()) == (new, old)


def test_a_backup_of_an_older_schema_is_migrated(pbem, tmp_path):
    pbem("backup", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        newest = archive.extract("database.sqlite", tmp_path)
    database = oldest_schema(tmp_path / "oldest.db")
    with closing(sqlite3.connect(database)) as file, file:
        file.execute("ATTACH ? AS newest", (newest,))
        for table in ("secret", "person", "alias", "map", "game", "seat", "event"):
            columns = ", ".join(f'"{n[1]}"' for n in file.execute(f"PRAGMA table_info({table})"))
            file.execute(f"INSERT INTO {table} SELECT {columns} FROM newest.{table}")
    manifest = json.loads(members.pop("manifest.json")) | {"database_schema": "0001"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.write(database, "database.sqlite")
        for name in members.keys() - {"database.sqlite"}:
            archive.writestr(name, members[name])
    pbem("restore", tmp_path / "all.zip", home="new")
    assert '"member": []' in pbem("player", "export", "ada@players.test", home="new")


def test_a_folder_keeps_the_newest_backups_and_all_else(pbem, tmp_path):
    folder = tmp_path / "backups"
    assert "needs a folder" in pbem("backup", folder, "--keep", 2, status=1)
    pbem("backup", f"{folder}/")
    (made,) = folder.iterdir()
    made.rename(folder / "pbem-20010101-000000.zip")
    for name in ("pbem-20020101-000000.zip", "pbem-mine.zip"):
        (folder / name).touch()
    pbem("backup", folder, "--keep", 2)
    first, new, last = sorted(path.name for path in folder.iterdir())
    assert (first, last) == ("pbem-20020101-000000.zip", "pbem-mine.zip")
    assert zipfile.is_zipfile(folder / new)


def test_a_backup_harms_no_file_and_is_never_of_nothing(pbem, tmp_path):
    assert "is not a backup" in pbem("backup", tmp_path / "elsewhere.db", status=1)
    assert "Cannot write in" in pbem("backup", tmp_path / "no" / "x.zip", status=1)
    assert "No such file" in pbem("restore", tmp_path / "x.zip", status=1)
    (tmp_path / "elsewhere.db").unlink()
    assert "no database" in pbem("backup", tmp_path / "x.zip", status=1)


def test_the_move_says_what_to_set_but_not_the_password(pbem, postgres, monkeypatch):
    assert "postgresql://" in pbem("move-database", "mysql://x", status=1)
    with postgres.database(migrated=False) as url:
        said = pbem("move-database", f"{url}&password=sesame")
        assert f'database = "{url}&password=PASSWORD"' in said and "sesame" not in said
        monkeypatch.setenv("PBEM_DATABASE", url)
        assert "friday" in pbem("player", "list")


def test_erase_asks_first(pbem, monkeypatch):
    assert "Did you mean ada@players.test" in pbem("player", "erase", "ad@players.test", status=1)
    for typed in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert "nothing was done" in pbem("player", "erase", "ada@players.test", status=1).lower()
    monkeypatch.setattr("sys.stdin", io.StringIO("Yes\n"))
    assert "What remains" in pbem("player", "erase", "Ada@players.test")
    assert [p["name"] for p in json.loads(pbem("player", "list", "--json"))] == ["Bob", "Cy"]
    assert json.loads(pbem("prune", "--json"))["mails"] == 0


def test_every_kind_of_template_is_kept(pbem, tmp_path):
    shutil.copytree(TEMPLATES / "replay", tmp_path / "old" / "mine" / "replay")
    pbem("backup", tmp_path / "all.zip")
    pbem("restore", tmp_path / "all.zip", home="new")
    restored = {path.name for path in (tmp_path / "new" / "mine" / "replay").iterdir()}
    assert restored == {path.name for path in (TEMPLATES / "replay").iterdir()}
