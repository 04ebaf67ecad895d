import json
import quopri
import re

import pytest

from pbem.errors import UserError
from pbem.mail.verdict import Verdict
from pbem.service.campaign_hosting import create_campaign
from pbem.service.campaigns.plan import read_plan
from pbem.service.core.tokens import find_tokens
from pbem.service.games.rulings import record_ruling
from pbem.service.privacy.erasing import erase_person
from pbem.service.privacy.personal_data import export_person, list_people
from pbem.service.privacy.redaction import Redactor
from pbem.service.records.proof import verify_game
from pbem.service.transaction import transaction
from pbem.service.upkeep.pruning import prune
from pbem.store.tables import Dispute, Game, Mail, Part
from tests.support.campaigns import QUICK, draw, statuses
from tests.support.letters import compose
from tests.support.stored import contents
from tests.support.world import SENT

HER, SECOND = "quenby@players.test", "q.lindqvist@work.test"
TRACES = (b"quenby", b"lindqvist", b"pangolin", b"marzipan", b"zeppelin")


@pytest.fixture
def busy(world):
    """Quenby has played, talked, disputed, moved house and been talked about."""
    world.create(players=("Quenby", "Bob", "Cy"), rules="dealt")
    world.send("Bob", "set report json")
    for _ in range(5):
        world.play(world.show()["to_move"][0])
    world.send("Quenby", "say my pangolin is ill today")
    world.deliver(world.last("Bob").reply("tell Cy: quenby is bluffing", quote=True))
    world.send("Quenby", "dispute I was eating marzipan then")
    world.send("Quenby", f"set address {SECOND}")
    world.send("Quenby", "yes")
    world.send(SECOND, "yes")
    with transaction(world.server) as work:
        record_ruling(work.lock_game_named("friday"), "pause", f"QUENBY wrote to me from {HER}.")
    world.run()
    return world


def traces(world):
    """In the rows, and in the quoted-printable of letters and mails."""
    stored = contents(world.server.database)
    values = [value for rows in stored.values() for row in rows for value in row]
    texts = (quopri.decodestring(v) if isinstance(v, bytes) else repr(v).encode() for v in values)
    found = (re.search(b"|".join(TRACES), text.lower()) for text in texts)
    return [at.string[max(0, at.start() - 60) : at.end() + 40] for at in found if at]


def test_the_list_and_the_export(busy):
    assert list_people(busy.server)[0] == {
        "name": "Quenby",
        "address": SECOND,
        "standing": "active",
        "addresses": [SECOND, HER],
        "games": ["friday"],
    }
    held = export_person(busy.server, f" {HER.upper()} ")
    assert held["person"]["name"] == held["seat"][0]["name"] == "Quenby"
    assert any("pangolin" in mail["raw"] for mail in held["mail"])
    assert len(held["letter"]) == len(busy.to("Quenby") + busy.to(SECOND))
    assert "marzipan" in held["dispute"][0]["text"] and "QUENBY" in held["note"][0]["text"]
    assert held["game"] == [{"id": 1, "name": "friday"}]
    text = json.dumps(held)
    assert "bob@" not in text and "bluffing" not in text
    assert not any(find_tokens([letter.message_id])[0] in text for letter in busy.letters)


def test_nothing_of_an_erased_player_is_left_and_the_game_goes_on(busy):
    old = busy.last(SECOND)
    assert traces(busy)
    done = erase_person(busy.server, HER)
    assert (done.games, done.mails_left, done.letters_left) == (1, 0, 0)
    assert traces(busy) == []
    if path := busy.server.database.path:
        files = b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*")).lower()
        assert done.wiped and not any(trace in files for trace in TRACES)
    assert not any(letter.recipient in (HER, SECOND) for letter in busy.run())
    assert [(p["name"], p["role"]) for p in busy.show()["players"] if p["role"] != "player"] == [
        ("Former player 1", "vacant")
    ]
    assert [person["name"] for person in list_people(busy.server)] == ["Bob", "Cy"]
    for _ in range(4):
        busy.play(busy.show()["to_move"][0])
    assert verify_game(busy.server, "friday").ok and traces(busy) == []
    with pytest.raises(UserError, match="Nothing is held"):
        export_person(busy.server, SECOND)
    busy.deliver(old.reply("say back again"))
    assert busy.rows(Mail)[-1].person_id is None


def test_unsent_letters_to_others_go_out_without_them(busy):
    busy.relay = lambda parcel: Verdict("relay", "421 down")
    busy.send(SECOND, "say:\nI own a zeppelin & <two> boats\nand the zeppelin's red, you know")
    busy.send("Bob", "status")
    done = erase_person(busy.server, HER)
    assert traces(busy) == [] and done.letters_left == 0
    busy.relay = lambda parcel: SENT
    letters = busy.run()
    message, board = [letter for letter in letters if letter.recipient.startswith("bob")][:2]
    assert message.kind == "message" and "[erased]" in message.subject
    assert "[erased]" in [player["name"] for player in board.view["players"]]
    assert busy.ask("Bob", "status", to=board).kind == "info"


def test_another_players_open_case_keeps_its_evidence_until_pruned(busy):
    busy.send("Cy", "dispute Quenby had two turns")
    done = erase_person(busy.server, HER)
    assert [case.text for case in busy.rows(Dispute)] == ["[erased]", "[erased] had two turns"]
    assert done.mails_left == 2 == len(traces(busy))
    assert any(part.game_id for part in busy.rows(Part))
    with busy.server.database.write() as session:
        for case in (1, 2):
            session.get_one(Dispute, case).resolved_at = busy.now
    busy.restart(keep_mail_days=0)
    prune(busy.server)
    assert traces(busy) == []


def test_a_campaign_forgets_their_name(world):
    world.create(players=("Quenby", "Bob", "Cy"))
    path = world.folder / "league.toml"
    path.write_text(
        f'{QUICK}[roster]\nQuenby = "{HER}"\nBob = "bob@players.test"\nCy = "cy@players.test"'
    )
    create_campaign(world.server, read_plan(path), invite=False)
    world.run()
    draw(world, "league-1a")
    assert export_person(world.server, HER)["campaign"][0]["standing"]
    erase_person(world.server, HER)
    world.run()
    assert traces(world) == [] and "Former player 1" in statuses(world)


def test_a_broken_game_does_not_stop_an_erasure(busy):
    with busy.server.database.write() as session:
        session.get_one(Game, 1).state = "?"
    erase_person(busy.server, HER)
    assert traces(busy) == []


def test_a_stranger_can_be_exported_and_erased(world):
    world.deliver(compose("help", From=HER))
    held = export_person(world.server, HER)
    assert (held["person"], len(held["mail"]), len(held["letter"])) == (None, 1, 1)
    erase_person(world.server, HER)
    assert traces(world) == []


def test_only_whole_names_and_addresses_are_taken_out():
    redactor = Redactor(["al@x.test"], ["Al", "Jo O'Neil"], [])
    text = "al, Alaska, hal@x.test, al@x.test.org, AL@X.TEST. Jo\n O&#39;Neil"
    assert redactor.typed(text) == "[erased], Alaska, hal@x.test, al@x.test.org, [erased]. [erased]"
