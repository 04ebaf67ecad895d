"""One round after another."""

import threading

import pytest

from pbem.service import sweep
from pbem.service.campaign_hosting import changing, end_campaign
from pbem.service.campaigns import results
from pbem.service.core.server import Server
from pbem.service.incoming import intake
from pbem.store.tables import Letter
from tests.support.campaigns import NAMES, QUICK, THREES, column, draw, found, seated, shown
from tests.support.world import HOST, kinds, position


def all_but_one_vote(world, game):
    *others, last = seated(world, game)
    for name in others:
        world.send(name, "vote draw", world.last(name, game))
    return world.last(last, game).reply("vote draw\nstandings")


def test_the_mail_that_ends_a_game_writes_to_its_players_and_the_sweep_to_the_rest(world):
    (bye,) = (letter for letter in found(world, 7, THREES) if letter.kind == "info")
    assert bye.says("You have a bye in round 1")
    world.receive(all_but_one_vote(world, "league-1a"))
    before = len(world.rows(Letter))
    intake.apply_waiting_mail(world.server)
    assert [letter.kind for letter in world.rows(Letter)[before:]] == ["game-over"] * 3
    assert sweep.pending(world.server)[0]
    letters = world.run()
    assert sorted(kinds(letters).values()) == ["game-over"] * 3 + ["standings"] * 4
    for letter in letters:
        assert letter.text.count("Points  Won  Rating  Reliable") == 1
        assert letter.says("4.33 0/1 1500? -") and letter.says("Still being played: league-1b")
    draw(world, "league-1b")
    assert shown(world)["open_games"] == ["league-2a", "league-2b"]
    assert {"league-2a", "league-2b"} & {letter.game for letter in world.to(bye.recipient)}


def test_the_rotation_is_stored_and_the_last_round_ends_the_campaign(world):
    (world.folder / "mine.toml").write_text('extends = "dealt"\ncards = "fixed"\n')
    steps = '[[rotation]]\nrules = "mine.toml"\n[[rotation]]\nmap = "straits"\ndeadline = "2d"\n'
    found(world, 3, f'rounds = 3\nbreak_between_rounds = "3d"\n{QUICK}{steps}')
    (world.folder / "mine.toml").unlink()
    for number in (1, 2):
        assert draw(world, f"league-{number}a")[0].says(f"Round {number + 1} starts")
        assert world.wait("71h") == []
        assert len(world.wait("1h")) == 4
    letters = draw(world, "league-3a")
    assert len(letters) == 4 and letters[0].says("The final standings of league")
    games = [world.show(f"league-{number}a") for number in (1, 2, 3)]
    assert [(g["map"], g["options"]["cards"], g["clock"]["length"] / 3600) for g in games] == [
        ("isle", "fixed", 24),
        ("straits", "escalating", 48),
        ("isle", "fixed", 24),
    ]
    assert world.wait("100d") == []
    assert world.ask("Ada", "sit in").says("The campaign league is over")


def test_a_game_under_way_still_counts_when_the_host_ends_it(world):
    found(world)
    with changing(world.server, "league") as (work, campaign):
        end_campaign(work, campaign)
    assert [letter.says("No more rounds follow") for letter in world.run()] == [True] * 3
    draw(world, "league-1a")
    assert (shown(world)["status"], column(world, "games")["Ada"]) == ("finished", 1)


def test_a_holiday_goes_on_into_the_next_round(world):
    found(world)
    world.send("Ada", "away 10 days")
    draw(world, "league-1a")
    away = {p["name"]: p["away_until"] for p in world.show("league-2a")["players"]}
    assert away == {"Ada": "2027-01-14T12:00:00Z", "Bob": None, "Cy": None}


def test_a_broken_campaign_is_parked_and_holds_up_nothing(world, monkeypatch):
    found(world)
    world.create(position=position())
    world.tolerates_parking = True
    with monkeypatch.context() as patch:
        patch.setattr(results, "add_up", lambda *_: 1 / 0)
        letters = draw(world, "league-1a")
        assert sorted(kinds(letters).values()) == ["alert", *["game-over"] * 3]
        assert world.last(HOST).says("pbem campaign recount league")
        assert "ZeroDivisionError" in shown(world)["parked"]
        assert world.play("Ada")
    with changing(world.server, "league"):
        pass
    assert sum(letter.kind == "standings" for letter in world.run()) == 3
    assert (shown(world)["parked"], shown(world)["open_games"]) == (None, ["league-2a"])


@pytest.mark.databases("postgres")
def test_several_daemons_count_each_game_once_and_start_one_round(world):
    found(world, 12, THREES)
    for raw in [all_but_one_vote(world, game) for game in shown(world)["open_games"]]:
        world.receive(raw)
    servers = [Server(world.server.settings, lambda: world.now) for _ in range(4)]
    together, faults = threading.Barrier(len(servers)), []

    def work(server):
        together.wait()
        try:
            while intake.apply_next_mail(server) or sweep.sweep_next(server):
                pass
        except Exception as error:
            faults.append(error)
        server.close()

    threads = [threading.Thread(target=work, args=(server,)) for server in servers]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    letters = world.run()
    assert faults == []
    assert shown(world)["open_games"] == [f"league-2{table}" for table in "abcd"]
    assert column(world, "games") == dict.fromkeys(NAMES[:12], 1)
    complete = [n.recipient for n in letters if n.text.count("4.33  0/1") == 12]
    assert len(complete) == len(set(complete)) == 13  # with the host
