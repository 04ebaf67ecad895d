import hashlib

import pytest

from pbem.store.tables import Mail, Seat
from tests.support.letters import compose
from tests.support.world import position

# test_hearing.py makes each ruling on both databases.
pytestmark = pytest.mark.databases("sqlite")

TURN = "place 8 Ukraine\nattack Ural from Ukraine\nend"


def ural(world):
    return world.show()["territories"]["Ural"]["owner"]


@pytest.mark.parametrize("way", ["arguments", "file", "input"])
def test_the_host_enters_a_turn(game, desk, tmp_path, way):
    (tmp_path / "turn.txt").write_text(TURN.upper().replace("\n", " \r\n"), encoding="utf-16")
    given = {
        "arguments": "'place 8 Ukraine; attack Ural from Ukraine' end",
        "file": f"--file {tmp_path / 'turn.txt'}",
        "input": "",
    }[way]
    out = desk(f"game orders friday --player ada {given} --reason Phoned --yes", stdin=TURN)
    assert "Ukraine -> Ural: 100.0%" in out and "took it" in out
    assert (ural(game), game.show()["to_move"]) == ("Ada", ["Bob"])
    assert game.run()[1].says("entered orders for Ada")


def test_the_preview_gives_the_exact_odds(world, desk):
    world.create(position=position(Ukraine=("Ada", 3), Ural=("Bob", 10)))
    desk(f"game orders friday --player Ada '{TURN}' --reason x", status=1, stdin="no\n")
    assert "Ukraine -> Ural: 56.8%" in desk.out


def test_wrong_orders_are_refused_without_showing_the_hand(world, desk):
    world.create(position=position(cards={"Ada": ["cavalry"]}))
    orders = "game orders friday --player"
    assert "Bob is not to move" in desk.refuses(f"{orders} Bob end")
    assert "Ural" in desk.refuses(f"{orders} Ada 'place 8 Urall'")
    assert "not a board order" in desk.refuses(f"{orders} Ada resign")
    assert "No line" in desk.refuses(f"{orders} Ada hello")
    assert "cavalry" not in desk.refuses(f"{orders} Ada trade")
    desk("game orders friday end --reason x", status=2)


def test_a_late_mail_is_accepted_as_if_it_had_come_in_time(world, desk):
    world.create(players=["Ada"], bots=["Bob", "Cy"], position=position())
    letter = world.last("Ada")
    world.wait("26h")
    assert world.show()["turn"] == 4
    world.send("Ada", f"{TURN}\ntell Bob psst", to=letter, Message_ID="<late@players.test>")
    (answer,) = desk.rule("game orders friday --mail in-1")
    assert "just before time ran out in turn 1" in desk.out and "psst" not in desk.out
    assert answer.says("accepted a mail from Ada") and world.rows(Seat)[0].missed == 0
    mine = [roll for roll in world.history("roll") if roll["turn"] == 1]
    salt = hashlib.sha256(b"<late@players.test>").hexdigest()[:16]
    assert {roll["salt"] for roll in mine} == {salt} and world.history("timeout")[0]["undone"]
    assert world.rows(Mail)[0].outcome == "rejected, then accepted by the host"
    assert "have run already" in desk.refuses("game orders friday --mail 1")


def test_what_ran_before_the_timeout_stands(game, desk):
    game.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine")
    letter = game.last("Ada")
    game.wait("26h")
    game.send("Ada", "attack Siberia from Ural\nend", to=letter)
    assert "have run already" in desk.refuses("game orders friday --mail in-1")
    desk.rule("game orders friday --mail in-2")
    assert not any(roll.get("undone") for roll in game.history("roll"))
    assert game.show()["territories"]["Siberia"]["owner"] == "Ada"
    assert len(game.show()["players"][0]["cards"]) == 1


def test_a_mail_without_a_token_needs_the_hosts_word(game, desk):
    game.deliver(compose(TURN, From="ada@players.test"))
    game.wait("26h")
    assert "--player" in desk.refuses("game orders friday --mail in-1")
    desk.rule("game orders friday --mail in-1 --player Ada")
    assert (ural(game), game.show()["turn"]) == ("Ada", 2)


def test_a_mail_from_another_address_runs_without_a_rollback(game, desk):
    game.send("Ada", TURN, From="ada@work.test")
    assert "Leave out --player" in desk.refuses("game orders friday --mail in-1 --player Bob")
    desk.rule("game orders friday --mail in-1")
    assert ural(game) == "Ada" and game.history("rollback") == []


def test_a_late_yes_stands_for_what_was_proposed(game, desk):
    offer = game.ask("Ada", TURN.replace("Ural", "Urall"))
    game.wait("26h")
    game.send("Ada", "yes", to=offer)
    assert "line 2" in desk.refuses("game orders friday --mail in-1")
    desk.rule("game orders friday --mail in-2")
    assert ural(game) == "Ada"


def test_other_mails_are_not_accepted(game, desk):
    game.send("Ada", f"check\n{TURN}")
    game.send("Ada", "status")
    assert "asked for a check" in desk.refuses("game orders friday --mail in-1")
    assert "no board orders" in desk.refuses("game orders friday --mail in-2")
    assert "no mail in-9" in desk.refuses("game orders friday --mail in-9")
    assert "server's letters" in desk.refuses("game orders friday --mail out-1")


def test_a_late_draft_list_is_accepted_unseen(world, desk):
    world.create(rules="draft")
    letter = world.last("Ada")
    world.send("Bob", "claim Peru, any")
    world.send("Cy", "claim Japan, any")
    world.wait("26h")
    world.send("Ada", "claim Iceland, any", to=letter)
    desk("game orders friday --mail in-3 --reason x", status=1)
    assert "hidden without --secrets" in desk.out and "claim" not in desk.out
    desk.rule("game orders friday --mail in-3")
    assert world.show()["territories"]["Iceland"]["owner"] == "Ada"
