"""The two databases take the same values, and sort their errors the same way."""

import secrets
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest
from sqlalchemy.exc import DBAPIError
from sqlmodel import select

from pbem.store.database import PASSING_FAULTS, Database
from pbem.store.marks import set_mark
from pbem.store.tables import Mail, Mark, Secret
from tests.support.world import MONDAY


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


@pytest.mark.parametrize(
    ("given", "kept"), [("a\0b", "ab"), ("é\udc80\0", "é?"), ("Zoë 🎲 %s :x", "Zoë 🎲 %s :x")]
)
def test_any_text_can_be_stored_and_looked_up(database, given, kept):
    with database.write() as session:
        session.add_all(
            Mail(key=bytes([n]), received_at=MONDAY, sender=given, reading=[{given: given}])
            for n in range(2)
        )
        set_mark(session, given, MONDAY)
    with database.read() as session:
        mails = session.exec(select(Mail).where(Mail.sender == given)).all()
        assert session.exec(select(Mark.name, Mark.at)).all() == [(kept, MONDAY)]
    assert [(mail.sender, mail.reading) for mail in mails] == [(kept, [{given: given}])] * 2


def test_an_error_that_would_come_again_is_not_a_passing_fault(database):
    with pytest.raises(DBAPIError) as caught, database.write() as session:
        set_mark(session, secrets.token_hex(9000), MONDAY)  # too long for PostgreSQL's index
        session.connection().exec_driver_sql("SELECT nothing_such FROM mark")
    assert not isinstance(caught.value, PASSING_FAULTS)


@pytest.mark.databases("postgres")
def test_a_standby_after_a_failover_is_a_passing_fault(database):
    with pytest.raises(PASSING_FAULTS), database.write() as session:
        session.connection().exec_driver_sql("SET TRANSACTION READ ONLY")
        set_mark(session, "any", MONDAY)


@pytest.mark.databases("postgres")
def test_commits_are_synced_whatever_the_server_prefers(database, database_url, postgres):
    postgres.execute(f"ALTER DATABASE {database.engine.url.database} SET synchronous_commit = off")
    with closing(Database(database_url)) as fresh, fresh.write() as session:
        assert session.connection().exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


OPEN_ON_CUE = """
import sys, pbem.store.upgrade
from pbem.store.database import Database
print(flush=True), input()
Database(sys.argv[1])
"""


def test_several_processes_may_be_the_first_to_open_a_database(database_url, request, tmp_path):
    empty = nullcontext(f"sqlite:///{tmp_path / 'empty.db'}")
    if database_url.startswith("postgres"):
        empty = request.getfixturevalue("postgres").database(migrated=False)
    with empty as url:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        openers = [
            subprocess.Popen([sys.executable, "-c", OPEN_ON_CUE, url], **pipes) for _ in "ab"
        ]
        for opener in openers:
            opener.stdout.readline()
        for opener in openers:
            opener.stdin.write(b"\n")
            opener.stdin.flush()
        assert [(opener.communicate()[1], opener.returncode) for opener in openers] == [
            (b"", 0)
        ] * 2
        with closing(Database(url)) as database, database.read() as session:
            assert len(session.exec(select(Secret)).all()) == 1


def test_sqlite_syncs_through_the_drives_cache(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/pbem.db")) as database, database.read() as session:
        assert session.connection().exec_driver_sql("PRAGMA fullfsync").scalar() == 1
