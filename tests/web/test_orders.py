"""Orders from the page, without JavaScript."""

import pytest

from pbem.service.records.proof import verify_game
from pbem.store.tables import Person
from tests.support.desk import desk  # noqa: F401
from tests.support.world import kinds, position

GAME = "/games/friday"


def armies(world, territory="Ukraine"):
    return world.show()["territories"][territory]["armies"]


@pytest.mark.databases("sqlite", "postgres")
def test_a_turn_runs_with_the_salt_that_the_page_showed_and_is_kept_as_evidence(world, ada, desk):  # noqa: F811
    page = ada.get(GAME)
    assert "8 armies to place" in page.text() and "drawn by the server" in page.text(".salt")
    after = ada.submit(page, "#orders", orders="place 8 Ukraine\r\nattack Ural\r\nend")
    assert "attack Ural (ran)" in after.text("#answer") and "Bob is to move" in after.text()
    assert {roll["salt"] for roll in world.history("roll")} == {page.text(".salt code")}
    assert world.last("Bob").kind == "your-turn"
    finding = verify_game(world.server, "friday")
    assert finding.ok and finding.salts and not finding.salts_unchecked
    assert "place 8 Ukraine" in desk("mail show in-1")


@pytest.mark.databases("sqlite", "postgres")
def test_a_form_runs_once_however_often_it_is_sent(world, ada):
    page = ada.get(GAME)
    for _ in range(3):
        assert ada.submit(page, "#orders", orders="place 2 Ukraine").status == 200
    again = ada.submit(page, "#orders", orders="place 3 Ukraine")
    assert (again.status, again.text("#orders"), armies(world)) == (409, "place 3 Ukraine", 32)
    ada.submit(again, "#orders", orders="place 3 Ukraine")
    assert armies(world) == 35


def test_orders_are_tied_to_the_turn_that_the_page_showed(world, ada):
    page = ada.get(GAME)
    for name, home in (("Ada", "Ukraine"), ("Bob", "Ural"), ("Cy", "Peru")):
        world.send(name, f"place all {home}; end", world.last(name, "friday"))
    answer = ada.submit(page, "#orders", orders="place 1 Ukraine")
    assert "Nothing ran" in answer.text("#answer") and armies(world) == 38
    ada.press(answer, "yes")
    assert armies(world) == 39


def test_a_typo_is_offered_back_with_a_yes_button(world, ada):
    answer = ada.order("plase 8 Ukraine")
    assert answer.text(".offer pre") == "place 8 Ukraine" and armies(world) == 30
    assert answer.text("#orders") == "plase 8 Ukraine"
    done = ada.press(answer, "yes")
    assert armies(world) == 38 and not done.tree.css(".offer")


def test_the_page_is_never_muted(world, ada):
    for _ in range(11):
        answer = ada.order("plase 8 Ukraine")
    ada.press(answer, "yes")
    assert armies(world) == 38


def test_an_offer_by_mail_can_be_taken_on_the_page_and_the_reverse(world, ada):
    world.send("Ada", "plase 1 Ukraine", world.last("Ada", "friday"))
    ada.press(ada.get(GAME), "yes")
    ada.order("plase 2 Ukraine")
    world.send("Ada", "yes")
    assert armies(world) == 33


@pytest.mark.parametrize("order", ["resign", "unsubscribe", "set address new@players.test"])
def test_some_things_are_confirmed_by_mail_only(world, ada, order):
    def standing():
        return (
            world.show()["players"][0]["role"],
            world.rows(Person)[0].status,
            len(world.to("new")),
        )

    before, asked = standing(), ada.order(order)
    question = world.last("Ada")
    assert question.kind == "confirmation" and "Confirm this by mail" in asked.text()
    assert "@" not in asked.html
    ada.submit(asked, "#orders", do="yes")
    ada.order("yes")
    assert standing() == before
    world.send("Ada", "yes", question)
    assert standing() != before


def test_an_invitation_is_answered_with_a_button(site):
    site.world.create(invite=True)
    bob = site.signed_in("Bob")
    assert "You are invited" in bob.get("/").text()
    bob.press(bob.get(GAME), "join")
    assert [player["joined"] for player in site.world.show()["players"]] == [False, True, False]
    assert bob.get(f"{GAME}/view.json").status == 409


def test_talk_is_text_and_a_private_word_stays_private(friday, ada):
    words = "<script>x</script>; resign\nend"
    page = ada.press(ada.get(GAME), "say", words=words, to="Bob")
    ada.press(page, "say", words="Write to ada@elsewhere.test", to="")
    assert "<script>x</script>; resign end" in friday.signed_in("Bob").get(GAME).text(".talk")
    assert friday.signed_in("Cy").get(GAME).text(".talk") == "Ada Write to [address]"
    assert friday.world.show()["to_move"] == ["Ada"]


def test_a_holiday_and_its_end(world, ada):
    away = ada.press(ada.get(GAME), "away", days="3")
    assert world.show()["players"][0]["away_until"] and "You are away until" in away.text()
    ada.press(away, "back")
    assert not world.show()["players"][0]["away_until"]


def test_a_queued_turn_is_shown_and_played(friday):
    world, bob = friday.world, friday.signed_in("Bob")
    assert "Queued for later place all Ural" in bob.order("queue\nplace all Ural\nend").text()
    assert kinds(world.send("Ada", "place all Ukraine; end"))["cy"] == "your-turn"


def test_preferences(world, ada):
    page = ada.submit(ada.get("/"), "#timezone", timezone="asia/tokyo", mail="mine", report="none")
    assert (world.rows(Person)[0].timezone, world.rows(Person)[0].mail) == ("Asia/Tokyo", "mine")
    assert "JST" in page.text(".games")
    page = ada.submit(page, "#timezone", timezone="GMT+1; resign")
    assert "Nothing ran" in page.text("#answer")


def test_my_games_has_the_most_pressing_first(site):
    world = site.world
    world.create("waiting", position=position(to_move="Bob"), deadline="1h")
    world.create("later", position=position(), deadline="3d")
    world.create("asked", invite=True)
    world.create("soon", position=position(), deadline="2h")
    world.create("others", players=("Bob", "Cy", "Dee"))
    assert site.signed_in("Ada").get("/").text(".games a") == "soon later asked waiting"
