"""Who sent it: a mail needs a good token and a registered address."""

import re

import pytest

from pbem.service.incoming import allowance, inbox
from pbem.store.tables import Letter, Mail
from tests.support.letters import SERVER, compose
from tests.support.world import kinds, position

ORDER = "place 1 Ukraine"
WORK = "ada.at.work@players.test"


def placed(world):
    return len(world.history("place"))


def test_the_token_is_read_from_each_of_its_three_places_in_any_case(game):
    letter = game.last("Ada")
    references = f"{letter.message['References']} <rewritten@relay.test>"
    game.send("Ada", ORDER, letter, To=letter.reply_to.upper(), In_Reply_To=None)
    game.send("Ada", ORDER, letter, To=SERVER, In_Reply_To=letter.message_id.upper())
    game.send("Ada", ORDER, letter, To=SERVER, In_Reply_To="<x@relay.test>", References=references)
    assert placed(game) == 3


def test_the_newest_reference_wins(game):
    old = game.last("Bob")
    game.send("Ada", "place all Ukraine; end")
    references = f"{old.message_id} {game.last('Bob').message_id}"
    answer = game.ask("Bob", "place 1 Ural", To=SERVER, In_Reply_To=None, References=references)
    assert answer.kind == "result"


def test_a_forged_token_runs_nothing(game):
    local, domain = game.last("Ada").reply_to.split("@")
    forged = f"{local[:-1]}{'a' if local[-1] != 'a' else 'b'}@{domain}"
    game.send("Ada", ORDER, To=forged, In_Reply_To=None)
    assert placed(game) == 0


def test_another_players_token_runs_nothing(game):
    assert kinds(game.send("Ada", ORDER, From="bob@players.test")) == {"ada": "info"}
    assert placed(game) == 0


def test_an_unknown_address_is_reported_once_and_added_when_both_confirm(game):
    (warning,) = game.send("Ada", ORDER, From=WORK)
    assert warning.recipient == "ada@players.test" and warning.says(f"set address {WORK}")
    assert game.send("Ada", ORDER, From=WORK) == []
    assert kinds(game.send("Ada", f"set address {WORK}")) == {"ada": "confirmation"}
    game.send("Ada", "yes")
    assert game.last(WORK).kind == "confirmation"
    game.send(WORK, ORDER)
    assert placed(game) == 0
    game.send(WORK, "yes")
    assert [letter.recipient for letter in game.send("Ada", ORDER, From=WORK)] == [WORK]
    assert [letter.recipient for letter in game.send("Ada", ORDER)] == ["ada@players.test"]
    assert placed(game) == 2


def test_the_address_of_another_player_cannot_be_taken(game):
    assert game.ask("Ada", "set address bob@players.test").kind == "rejected"


def test_a_mail_without_a_token_gets_a_fresh_letter(game):
    (fresh,) = game.deliver(compose(ORDER, From="Ada <ADA@players.test>"))
    assert placed(game) == 0 and fresh.game == "friday"
    game.send("Ada", "yes")
    assert placed(game) == 1


def test_the_fresh_letter_is_for_the_game_that_is_named_or_most_pressing(world):
    world.create("slow", position=position(to_move="Bob"))
    world.create("urgent", position=position())
    (fresh,) = world.deliver(compose("hello", From="ada@players.test"))
    assert fresh.game == "urgent" and fresh.says("Game slow: waiting for Bob")
    (fresh,) = world.deliver(compose("", From="ada@players.test", Subject="Slow"))
    assert fresh.game == "slow"


def test_strangers_get_one_answer_at_most_and_few_in_all(game):
    assert game.deliver(compose("Buy pills", From="x@strangers.test")) == []
    for number in [0, *range(50)]:
        game.deliver(compose("help", From=f"s{number}@strangers.test"))
    answered = [n.recipient for n in game.letters if n.recipient.endswith("strangers.test")]
    assert len(answered) == len(set(answered)) == 19  # the repeat used up one of the 20


def test_only_the_named_servers_dmarc_verdict_counts(game):
    game.restart(trusted_authserv="mx.example.org")
    assert game.send("Ada", ORDER, Authentication_Results="mx.example.org; dmarc=fail") == []
    game.send("Ada", ORDER, Authentication_Results="elsewhere.test; dmarc=fail")
    assert placed(game) == 1


def test_a_copied_reply_is_offered_revoke_which_voids_every_old_letter(game):
    leaked = game.last("Ada")
    assert game.ask("Ada", ORDER, Cc="friend@strangers.test").says("revoke")
    fresh = game.ask("Ada", "revoke")
    game.send("Ada", ORDER, to=leaked)
    assert placed(game) == 1
    game.send("Ada", ORDER, to=fresh)
    assert placed(game) == 2


def test_a_token_outlives_its_letter(game):
    with game.server.database.write() as session:
        for row in game.rows(Letter):
            session.delete(session.merge(row))
    assert game.ask("Ada", ORDER).kind == "rejected"
    assert game.ask("Ada", "yes").kind == "result"


@pytest.mark.parametrize("order", ["resign", "unsubscribe"])
def test_what_cannot_be_undone_needs_a_yes_to_a_fresh_letter(game, order):
    leaked = game.last("Bob")
    question = game.ask("Bob", f"{order}\nyes")
    game.send("Bob", "yes", to=leaked)
    assert question.kind == "confirmation" and game.show()["players"][1]["role"] == "player"
    game.send("Bob", "yes", to=question)
    assert game.show()["players"][1]["role"] == "vacant"


@pytest.mark.parametrize(
    "headers",
    [{"Auto_Submitted": "auto-replied"}, {"Precedence": "bulk"}, {"List_Id": "<l.players.test>"}],
)
def test_automatic_mail_is_neither_run_nor_answered(game, headers):
    assert game.send("Ada", ORDER, **headers) == []
    assert placed(game) == 0


def test_our_own_letter_coming_back_is_not_answered(game):
    letter = game.last("Ada")
    assert game.deliver(letter.raw, recipient=letter.reply_to) == []


def test_a_loop_with_an_unmarked_auto_responder_ends(game):
    answers = [len(game.send("Ada", "Thanks for your mail.")) for _ in range(13)]
    assert answers == [1] * 10 + [0] * 3
    game.wait("1h")
    assert game.ask("Ada", "status").kind == "info"


def test_a_seat_has_an_hourly_limit(game, monkeypatch):
    monkeypatch.setattr(allowance, "MAILS_AN_HOUR", 3)
    answers = [[letter.kind for letter in game.send("Ada", ORDER)] for _ in range(5)]
    assert answers == [["result"]] * 3 + [["rejected"], []]
    game.wait("1h")
    assert game.ask("Ada", ORDER).kind == "result"


def test_only_our_own_addresses_are_accepted(world):
    good = ["risk@example.org", "Risk+abc@EXAMPLE.org"]
    bad = ["risky@example.org", "risk@example.org.test", "ada@players.test", "risk", ""]
    assert [one for one in good + bad if inbox.accepts(world.server, one)] == good


def test_answers_are_threaded_and_marked_automatic(game):
    first = game.last("Ada").message
    answer = game.ask("Ada", "status", Message_ID="<mine@players.test>").message
    assert answer["In-Reply-To"] == answer["References"].split()[-1] == "<mine@players.test>"
    assert answer["References"].split()[0] == first["References"].split()[0]
    assert (first["Auto-Submitted"], answer["Auto-Submitted"]) == ("auto-generated", "auto-replied")


def test_attachments_are_not_kept(game):
    head, _, text = game.last("Ada").reply(ORDER).partition(b"\r\n\r\n")
    head = re.sub(rb"Content-Type: .*", b'Content-Type: multipart/mixed; boundary="b"\r', head)
    photo = (
        b"Content-Type: image/jpeg\r\nContent-Transfer-Encoding: base64\r\n\r\n"
        + b"QUJD\r\n" * 50_000
    )
    game.deliver(b"%b\r\n\r\n--b\r\n\r\n%b\r\n--b\r\n%b\r\n--b--\r\n" % (head, text, photo))
    assert placed(game) == 1
    assert len(game.rows(Mail)[0].raw) < 2000
