import http.client
import logging
import smtplib
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from pbem.daemon import app
from pbem.daemon.background import in_background
from pbem.daemon.monitor import Monitor
from pbem.errors import UserError
from pbem.mail.verdict import Verdict
from pbem.service.upkeep.health import gather_statistics
from pbem.store.marks import set_mark
from pbem.store.tables import Game
from tests.support.demo import ask
from tests.support.programs import free_port
from tests.support.world import SENT

pytestmark = pytest.mark.databases("sqlite", "postgres")
TURN = "place 8 Ukraine\nend"


@pytest.fixture
def monitor(game):
    monitor = Monitor(game.server, "test")
    monitor.watch(worker=lambda: True)
    return monitor


def health(world, monitor, minutes=0, beating=True):
    """After that much time in which nothing but the heart has worked."""
    world.now += timedelta(minutes=minutes)
    if beating:
        with world.server.database.write() as session:
            set_mark(session, "daemon test", world.now)
    status, body = monitor.health()
    assert (status == 200) == (body == b"ok\n") == bool(metrics(monitor)["pbem_healthy",])
    return body.decode().strip()


def metrics(monitor):
    families = text_string_to_metric_families(monitor.metrics()[1].decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_count_queues_games_and_mail_and_name_nobody(game, monitor, monkeypatch):
    monkeypatch.setattr("pbem.daemon.monitor._FREE_SECONDS", 999)
    before = metrics(monitor)
    game.relay = lambda parcel: Verdict("relay", "421 down")
    game.send("Ada", TURN)
    game.receive(game.last("Bob").reply("status"))
    with game.server.database.write() as session:
        session.get_one(Game, 1).parked_at = game.now
    game.now += timedelta(seconds=90)
    now = metrics(monitor)
    assert now["pbem_mails_in_total", "ran"] == before.get(("pbem_mails_in_total", "ran"), 0) + 1
    assert now["pbem_mails_out_total", "relay"] >= 3
    assert [now["pbem_queue_depth", queue] for queue in ("inbox", "outbox", "sweep")] == [1, 3, 0]
    assert now["pbem_queue_age_seconds", "inbox"] == now["pbem_queue_age_seconds", "outbox"] == 90
    assert (now["pbem_games", "playing"], now["pbem_games", "paused"]) == (1, 0)
    assert (now["pbem_parked", "game"], now["pbem_parked", "mail"]) == (1, 0)
    assert not any(word in str(now) for word in ("friday", "Ada", "@"))


def test_health_fails_for_a_dead_worker_and_a_silent_scheduler(game, monitor):
    assert health(game, monitor, 60) == "ok"
    monitor.watch(worker=lambda: False)
    assert health(game, monitor, 1, beating=False) == "stuck: worker, heartbeat"


def test_health_fails_while_mail_or_a_deadline_waits(game, monitor):
    game.receive(game.last("Ada").reply("status"))
    assert health(game, monitor, 4) == "ok"
    assert health(game, monitor, 2) == "stuck: inbox"
    game.run()
    assert health(game, monitor) == "ok"
    assert health(game, monitor, 24 * 60) == "stuck: sweep"


def test_health_fails_for_the_relay_but_not_for_one_mailbox(game, monitor):
    full = Verdict("recipient", "452 full")
    game.relay = lambda parcel: full if parcel.recipient.startswith("cy") else SENT
    game.send("Cy", "status")
    game.send("Ada", TURN)
    assert health(game, monitor, 20) == "ok"
    game.relay = lambda parcel: full if "cy" in parcel.recipient else Verdict("relay", "421 down")
    game.send("Bob", "status")
    assert health(game, monitor, 20) == "stuck: outbox"


def test_health_fails_for_a_mailbox_that_is_not_read(game):
    game.restart(imap={"host": "127.0.0.1"})
    monitor = Monitor(game.server, "test")
    monitor.watch()
    assert health(game, monitor, 20) == "stuck: mailbox"


def test_health_fails_without_the_database(game, monitor):
    @event.listens_for(game.server.database.engine, "before_cursor_execute")
    def fail(connection, *_):
        raise OperationalError(None, None, sqlite3.OperationalError("disk I/O error"))

    assert health(game, monitor, beating=False) == "stuck: database"


def test_the_daemon_serves_on_loopback_and_prunes(world, caplog, monkeypatch):
    pruned = threading.Event()
    monkeypatch.setattr(app, "PRUNE_SECONDS", 0.1)
    monkeypatch.setattr(app, "prune", lambda server, carry_on: carry_on() and pruned.set())
    caplog.set_level(logging.INFO, "pbem")
    world.restart(monitor={"port": 0}, listen={"port": 0})
    with in_background(world.server):
        (where,) = (record.fields for record in caplog.records if record.msg == "monitoring")
        assert where["host"] == "127.0.0.1"
        statuses = []
        for path in ("/health", "/metrics?x=1", "/"):
            client = http.client.HTTPConnection(**where, timeout=30)
            client.request("GET", path)
            statuses.append(client.getresponse().status)
            client.close()
        assert statuses == [200, 200, 404]
        assert pruned.wait(30)


def test_a_port_in_use_is_explained(world):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        world.restart(monitor={"port": taken.getsockname()[1]})
        with pytest.raises(UserError, match="cannot listen"), in_background(world.server):
            pass


def test_slow_counting_holds_up_neither_health_nor_mail(world, caplog, monkeypatch):
    counting, finish = threading.Event(), threading.Event()

    def slowly(server):
        counting.set()
        assert finish.wait(60)
        return gather_statistics(server)

    monkeypatch.setattr("pbem.daemon.monitor.gather_statistics", slowly)
    caplog.set_level(logging.INFO, "pbem")
    world.restart(monitor={"port": 0}, listen={"port": 0})
    with in_background(world.server) as port, ThreadPoolExecutor(8) as clients:
        (where,) = (record.fields for record in caplog.records if record.msg == "monitoring")
        url = "http://{host}:{port}".format(**where)
        scrapes = [clients.submit(ask, url, "/metrics") for _ in range(8)]
        try:
            assert counting.wait(30)
            assert ask(url, "/health") == (200, b"ok\n")
            with smtplib.SMTP("127.0.0.1", port, "players.test", timeout=30) as client:
                assert client.sendmail("ada@players.test", "risk@example.org", "\nhelp") == {}
        finally:
            finish.set()
        assert {scrape.result()[0] for scrape in scrapes} == {200}


def test_a_silent_or_malformed_request_is_dropped_without_a_log_line(world, caplog, monkeypatch):
    monkeypatch.setattr("pbem.daemon.monitor._IDLE_SECONDS", 0.2)
    world.restart(monitor={"port": (port := free_port())}, listen={"port": 0})
    with in_background(world.server):
        for request, answer in ((b"", b""), (b"GET / HTTP/1.1\r\nno colon\r\n\r\n", b"400")):
            with socket.create_connection(("127.0.0.1", port), timeout=30) as client:
                client.sendall(request)
                assert client.recv(100)[9:12] == answer
    assert [record for record in caplog.records if record.name.startswith("aiohttp")] == []


@pytest.mark.databases("sqlite")
def test_the_daemon_loads_no_library_for_pages_letters_or_dates_by_itself(world):
    script = "import sys, pbem.cli.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "pbem.daemon.monitor" in loaded
    assert not {"aiohttp", "jinja2", "PIL", "babel"} & set(loaded)
