"""What the host changes, says and hears while a campaign is under way."""

import csv
import io
import json

import pytest
from sqlmodel import update

from pbem.service.campaigns.schedule import find_campaign
from pbem.service.campaigns.standings import public_standings
from pbem.store.campaign_tables import Campaign
from tests.support.campaigns import QUICK, campaign_file, column, draw, found, shown, win
from tests.support.desk import desk  # noqa: F401
from tests.support.letters import address_of
from tests.support.world import HOST, kinds

# ruff: noqa: F811
pytestmark = pytest.mark.databases("sqlite")


def test_round_1_waits_for_its_date_and_the_host_can_move_that(world, desk):
    found(world, 3, "starts = 2027-02-01\ntimezone = 'Europe/Paris'\n" + QUICK, invite=True)
    assert world.last("Ada").says("It starts Mon 1 Feb 09:00 CET")
    for name in ("Ada", "Bob", "Cy"):
        world.send(name, "join")
    assert world.wait("20d") == []
    desk("campaign edit league --starts '25 Jan 2027 13:00' -y")
    assert world.run()[0].says("Round 1 starts Mon 13:00 CET")
    assert world.wait("23h") == [] and world.wait("1h")
    assert shown(world)["open_games"] == ["league-1a"]


def test_a_finished_campaign_can_be_extended(world, desk):
    found(world, 3, "rounds = 1\n" + QUICK)
    draw(world, "league-1a")
    assert set(column(world, "label").values()) == {"finished"}
    line = "campaign edit league --rounds +2 --title 'Spring Cup' --break 1d"
    desk(line, stdin="n\n", status=1)
    assert "+ Format: a league of 3 rounds" in desk.out
    assert (shown(world)["status"], world.run()) == ("finished", [])
    desk(line, stdin="y\n")
    assert world.run()[0].says("It has 3 rounds") and world.wait("1d")
    assert world.last("Ada").says("This is round 2 of 3 in the campaign Spring Cup")


@pytest.mark.databases("sqlite", "postgres")
def test_a_changed_file_sets_the_coming_rounds(world, desk):
    found(world, 3, "starts = 2027-01-04\n" + QUICK)
    world.now = world.now.replace(day=6)
    text = "starts = 2027-01-04\nhouse_rules = { cards = 'fixed' }\n" + QUICK
    assert "+ cards = fixed" in desk(
        f"campaign edit league {campaign_file(world.folder, 0, text)} -y"
    )
    path = campaign_file(world.folder, 0, text.replace("isle", "straits"))
    desk(f"campaign edit league {path} -y")
    win(world, "league-1a", "Ada")
    assert [world.show(f"league-{n}a")["map"] for n in (1, 2)] == ["isle", "straits"]
    assert "like that already" in desk(f"campaign edit league {path} -y", status=1)


def test_what_has_been_played_cannot_be_edited(world, desk):
    found(world)
    win(world, "league-1a", "Ada")
    before = shown(world)
    points = campaign_file(world.folder, 0, "points = { places = [3, 1] }")
    other = campaign_file(world.folder, 0, "name = 'cup'", "cup")
    for words, error in {
        "--rounds 1": "has started round 2",
        "--rounds +1": "no last round",
        "--format knockout": "cannot become a knockout",
        "--final 3": "a set number of rounds",
        points: "keeps its points",
        other: "is the file of cup",
    }.items():
        assert error in desk(f"campaign edit league {words} -y", status=1)
    assert (shown(world), world.run()) == (before, [])


def test_a_campaign_of_the_first_release_keeps_its_scoring_through_an_edit(world, desk):
    found(world)
    with world.server.database.write() as session:
        points = {"places": [10, 6, 4, 3, 2, 1], "missed_turn": 1}
        session.exec(update(Campaign).values(points=points, scoring=1))
    desk(f"campaign edit league {campaign_file(world.folder, 3, 'rounds = 9')} -y")
    win(world, "league-1a", "Ada")
    assert (column(world, "points")["Ada"], column(world, "rating")["Ada"]) == (10, 1672)


def test_an_announcement_reaches_members_and_nobody_else(world, desk):
    found(world, 4, 'title = "Winter"\n' + QUICK, invite=True)
    assert "no members to tell" in desk("campaign announce league Hello -y", status=1)
    for name, answer in {"Ada": "join", "Bob": "sit out", "Cy": "decline"}.items():
        world.send(name, answer)
    assert "no words" in desk("campaign announce league ' ' -y", status=1)
    desk("campaign announce league 'Prizes on <b>Friday</b>.\nleave campaign' -y")
    letters = world.run()
    assert kinds(letters) == {"ada": "info", "bob": "info"}
    assert letters[0].subject == "A message from the host of Winter"
    assert letters[0].says("Prizes on <b>Friday</b>.") and "<b>Friday" not in letters[0].html
    (world.folder / "news.txt").write_text("Some long news. " * 310 + "The very end.", "utf-16")
    desk(f"campaign announce league --file {world.folder}/news.txt -y")
    assert all(n.says("The very end.") and "The very end." in n.html for n in world.run())


def test_points_by_hand_are_public_and_outlast_a_recount(world, desk):
    found(world)
    win(world, "league-1a", "Ada")
    for amount in ("0", "nan", "1e9", "1,000"):
        desk(f"campaign points league Ada {amount} --reason Why. -y", status=2)
    desk("campaign points league ada -8.5 --reason 'Wrote as bob@players.test too.' -y")
    assert {n.subject for n in world.run()} == {"Ada loses 8.5 points in league"}
    desk("campaign recount league")
    assert list(column(world, "points").items())[-1] == ("Ada", -0.5)
    answer = world.ask("Bob", "standings")
    assert answer.says("Ada, -8.5: Wrote as [address] too.") and answer.says("Ada 8 on · ·")
    assert "Wrote as [address] too." in desk("campaign show league")
    with world.server.database.read() as session:
        public = public_standings(session, find_campaign(session, "league"))
    assert {"title", "standings", "tie_breaks", "grid", "adjustments"} < set(public)
    assert "@" not in json.dumps(public)


def test_those_who_are_level_are_parted_by_their_meetings(world, desk):
    found(world)
    win(world, "league-1a", "Ada")
    _, second, third = column(world, "points")
    desk(f"campaign points league {third} 2 --reason Level. -y")
    assert column(world, "points")[second] == column(world, "points")[third]
    assert [column(world, "rank")[name] for name in (second, third)] == [2, 3]
    stated = "Ties go by wins, then the fewest missed turns and forfeits, then who finished ahead"
    assert stated in desk("campaign show league") and world.run()[0].says(stated)


def test_show_hides_no_game_without_a_word_and_ratings_settle(world, desk):
    found(world, 2)
    for number in range(1, 13):
        assert "league-1a" in desk("campaign show league")
        assert ("?" in desk.out) == column(world, "provisional")["Ada"] == (number <= 10)
        win(world, f"league-{number}a", "Ada")
    assert "Not shown: 1 earlier game. Add --all" in desk("campaign show league")
    assert "league-1a" in desk("campaign show league --all")
    ada, _ = csv.DictReader(io.StringIO(desk("campaign show league --csv")))
    assert [ada[f"round_1_{key}"] for key in ("game", "place", "points")] == [
        "league-1a",
        "1",
        "6.67",
    ]
    assert ada["round_13_outcome"] == "playing"
    assert world.ask("Bob", "standings").says(
        "Round 10 11 12 13 Ada 6.67 6.67 6.67 on Bob 2 2 2 on"
    )


@pytest.mark.parametrize("plays", [False, True])
def test_the_host_hears_once_of_each_round_dropout_and_end(world, plays):
    host = address_of("Ada") if plays else HOST
    world.restart(host_address=host)
    found(world, 5, "rounds = 2\n" + QUICK)
    world.send("Cy", "leave campaign")
    world.send("Dee", "sit out")
    for game in ("league-1a", "league-2a"):
        win(world, game, "Bob")
    world.wait("30d")
    dropouts = ["League goes on without Cy", "League goes on without Dee"]
    everything = [
        "Round 1 of 2 has started in league",
        *dropouts,
        "Round 2 of 2 has started in league",
        "The final standings of league: Bob won",
    ]
    heard = [letter.subject for letter in world.to(host) if letter.kind == "alert"]
    assert heard == (dropouts if plays else everything)


def test_the_host_and_the_members_read_the_same_words(world, desk):
    found(world, 3, 'break_between_rounds = "1d"\n' + QUICK)
    world.send("Cy", "sit out")
    letter = draw(world, "league-1a")[0]
    texts = letter.text, desk("campaign show league"), desk("campaign list")
    assert letter.says("Cy (sitting out)") and "sitting out" in texts[1]
    assert "resting" not in "".join(texts)
    assert "The final standings go to 3 members" in desk("campaign end league")
    assert "playing" not in desk("campaign show league")
    assert column(world, "status")["Ada"] == "playing"
