"""pbem mail."""

import re
from datetime import timedelta

import pytest
from sqlalchemy import delete

from pbem.mail.verdict import Verdict
from pbem.service.games import absence
from pbem.service.incoming import answering
from pbem.store.tables import Part
from tests.support.letters import compose
from tests.support.world import SENT, kinds, position

TURN = "place 8 Ukraine\nend"
TOKEN = re.compile(r"(?<![a-z0-9])[a-z2-7]{37}(?![a-z0-9])")


def ids(desk, flags):
    return [record["id"] for record in desk(f"mail list {flags} --json")]


def test_the_list_is_filtered(game, desk):
    game.send("Ada", "status")
    game.create("monday", players=["Ada", "Dan", "Eve"])
    game.deliver(compose("hello \x1b[2J", From="bob@players.test"))
    assert ids(desk, "--game friday --player ada") == ["in-1", "out-1", "out-4"]
    assert ids(desk, "--inbox") == ids(desk, "--inbox --game friday") == ["in-1", "in-2"]
    assert ids(desk, "--outbox --player dan@players.test") == ids(desk, "--player Dan") == ["out-6"]
    assert len(ids(desk, "--limit 2")) == 2 and "Nothing is parked" in desk("mail list --parked")
    assert "your-turn" in desk("mail list") and "\x1b" not in desk("mail show in-2 --secrets")
    assert "Both in-1 and out-1" in desk("mail show 1", status=1)
    assert desk("mail show 6 --json")["id"] == "out-6"
    assert "Nobody" in desk("mail list --player Zed", status=1)


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("tell Cy plot", "plot"),
        ("tell Cy:\nfirst\nplot", "plot"),
        ("tell Cyy plot", "plot"),
        ("tel Cy plot", "plot"),
        ("defend 1 in Siam", "Siam"),
        ("defend 1 in Siaam", "Siaam"),
        ("queue\nplace all Siam\nend", "Siam"),
        ("check\nplace all Siam", "Siam"),
        ("chek\nplace all Siam", "Siam"),
        ("claim Siam", "Siam"),
        ("odds Ural -> Ukraine", "Ural"),
        ("check\ntrade cavalry cavalry joker", "cavalry"),
        ("status", "artillery"),
    ],
)
def test_secrets_need_the_flag_and_tokens_are_never_shown(world, desk, text, secret):
    world.create(position=position(cards={"Bob": ["artillery"]}))
    world.send("Bob", text, Subject=f"{secret} {world.last('Bob').reply_to}")
    if world.last("Cy").kind == "message":
        world.send("Cy", "a fine plot")
    world.send("Ada", "dispute Look")
    commands = ["mail list", "dispute show 1", *(f"mail show {n}" for n in ids(desk, ""))]
    plain = "".join(desk(line) + str(desk(f"{line} --json")) for line in commands)
    opened = "".join(desk(f"{line} --secrets") for line in commands)
    assert secret not in plain and secret in opened
    assert not TOKEN.search(plain + opened)


@pytest.fixture
def parked(game, monkeypatch):
    game.tolerates_parking = True
    game.wait("20h")
    with monkeypatch.context() as patch:
        patch.setattr(answering, "answer", lambda *_: 1 / 0)
        game.send("Ada", "place 8 Ukraine")
        game.wait("5h1m")
        yield patch


def test_a_parked_mail_is_retried_and_the_time_given_back(game, desk, parked):
    assert ids(desk, "--parked") == ["in-1"] and "ZeroDivisionError" in desk("mail show in-1")
    assert "error again" in desk("mail retry in-1", status=1)
    parked.undo()
    assert "ran" in desk("mail retry in-1")
    assert game.show()["to_place"] == 0 and game.deadline() == game.now + timedelta(hours=4)
    assert "not parked" in desk("mail retry in-1", status=1)


def test_a_parked_mail_is_dropped_and_its_sender_told(game, desk, parked):
    desk("mail drop 1")
    game.run()
    assert game.last("Ada").says("could not be used") and ids(desk, "--parked") == []
    assert game.show()["to_place"] == 8 and game.deadline() == game.now + timedelta(hours=4)


def test_a_parked_game_is_woken(game, desk, monkeypatch):
    assert "Nothing in friday" in desk("mail retry --game friday", status=1)
    game.tolerates_parking = True
    with monkeypatch.context() as patch:
        patch.setattr(absence, "time_out", lambda *_: 1 / 0)
        game.wait("30h")
    assert "the game itself" in desk("mail list --parked")
    desk("mail retry --game friday")
    game.wait("2h")
    assert (game.show()["parked"], game.show()["turn"]) == (None, 2)


def test_a_letter_that_was_given_up_is_tried_again(game, desk):
    desk.rule("game pause friday")
    game.relay = lambda p: Verdict("recipient", "452 full") if "cy@" in p.recipient else SENT
    game.send("Ada", "tell Cy hello")
    game.wait("6d")
    (failed,) = ids(desk, "--parked")
    game.relay = lambda _: SENT
    desk(f"mail retry {failed}")
    assert kinds(game.run()) == {"cy": "message"}
    assert "resend" in desk(f"mail retry {failed}", status=1)


def test_a_copy_has_the_same_token_and_its_own_message_id(game, desk):
    first = game.last("Ada")
    desk("mail resend 1")
    assert "has not left" in desk("mail resend out-4", status=1)
    (copy,) = game.run()
    assert (copy.text, copy.reply_to) == (first.text, first.reply_to)
    assert copy.message_id != first.message_id and len(copy.raw) > 10_000
    game.send("Ada", TURN, to=copy, To="risk@example.org")
    assert game.show()["turn"] == 2


@pytest.mark.parametrize("how", ["pruned", "revoked", "asked for"])
def test_a_fresh_letter_stands_in_for_one_that_cannot_be_copied(game, desk, how):
    if how == "pruned":
        with game.server.database.write() as session:
            session.exec(delete(Part))
    elif how == "revoked":
        game.send("Ada", "revoke")
    out = desk(f"mail resend {'--game friday --player Ada' if how == 'asked for' else 'out-1'}")
    assert "fresh letter" in out and kinds(game.run()) == {"ada": "your-turn"}
    game.send("Ada", TURN)
    assert game.show()["turn"] == 2


def test_nothing_is_resent_to_someone_who_has_left(game, desk):
    game.send("Cy", "unsubscribe")
    game.send("Cy", "yes")
    desk.rule("game replace friday Bob --bot")
    assert "unsubscribed" in desk("mail resend out-3", status=1)
    assert "no seat" in desk("mail resend out-2", status=1)
