"""Fourteen imperfect players, two years, and the real service."""

import os
from collections import Counter, defaultdict
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from openskill.models import BradleyTerryFull

from pbem.service.campaign_hosting import changing, end_campaign
from pbem.service.campaigns.members import add_members
from pbem.service.campaigns.results import refresh
from pbem.service.records.proof import verify_game
from pbem.store.tables import Game, Letter, Mail
from tests.support.campaigns import NAMES, found, shown, statuses
from tests.support.club import DAY, Club
from tests.support.letters import address_of
from tests.support.world import MONDAY, World

SEED = int(os.environ.get("PBEM_SEED", "1"))
PLACES = [10, 6, 4, 2, 1]
CAMPAIGN = f"""
rounds = "forever"
break_between_rounds = "5d"
points = {{ places = {PLACES}, missed_turn = 0.5 }}

[[rotation]]
map = "isle"
rules = "dealt"
house_rules = {{ max_players = 4, round_limit = 8 }}
deadline = "3d"
timezone = "Europe/Paris"
quiet = "22:00-08:00"
weekends = "skip"

[[rotation]]
map = "straits"
rules = "classic"
house_rules = {{ max_players = 5, victory_share = 70, round_limit = 10 }}
deadline = "4d"
at = "18:00"
timezone = "America/New_York"
quiet = "20:00-09:00"
weekends = "skip"

[[rotation]]
map = "isle"
rules = "draft"
house_rules = {{ min_players = 4, max_players = 4, round_limit = 6 }}
deadline = "60h"
timezone = "Australia/Sydney"
quiet = "17:00-02:30"
"""
CLOCKS = [
    (ZoneInfo("Europe/Paris"), time(22), time(8), True),
    (ZoneInfo("America/New_York"), time(20), time(9), True),
    (ZoneInfo("Australia/Sydney"), time(17), time(2, 30), False),
]
TWO_YEARS = timedelta(days=731)


@pytest.mark.timeout(900)
@pytest.mark.databases("sqlite")
def test_a_campaign_of_two_years(tmp_path, database_url):
    world = World(tmp_path, database_url, SEED)
    club = live_through_it(world)
    campaign = shown(world)
    histories = {game["name"]: world.history(game=game["name"]) for game in campaign["games"]}

    assert campaign["status"] == "finished"
    assert {game.status for game in world.rows(Game)} == {"finished"}
    check_deadlines(world, campaign, histories)
    check_timeouts(world, club, histories)
    check_standings(world, club, campaign, histories)
    check_consent(world, club)
    assert [name for name in histories if not verify_game(world.server, name).ok] == []
    check_that_it_all_happened(world, club, campaign, histories)
    world.server.close()


def live_through_it(world):
    club = Club(world, [*NAMES, "Quiet"], SEED)
    club.silent_until["Quiet"] = MONDAY + 10 * TWO_YEARS
    found(world, len(NAMES), CAMPAIGN, invite=True)
    with changing(world.server, "league") as (work, campaign):
        add_members(work, campaign, [("Quiet", address_of("Quiet"))], invite=True)
    chance = club.chance
    for _ in range(24):
        club.later(chance.uniform(10, 720) * DAY, club.restart)
    for _ in range(6):
        club.later(chance.uniform(10, 720) * DAY, club.lose_the_relay, chance.choice([1, 9, 30]))
    people = chance.sample(NAMES, len(NAMES))
    for name, days in zip(people[:5], (20, 45, 200, 300, 5000), strict=True):
        club.later(chance.uniform(20, 350) * DAY, club.vanish, name, days)
    for name in people[5:7]:
        club.later(chance.uniform(200, 650) * DAY, club.unsubscribe, name)
    club.later(100 * DAY, club.send, people[7], "sit out")
    club.later(300 * DAY, club.send, people[7], "sit in")
    club.later(500 * DAY, club.send, people[8], "leave campaign")
    club.live_until(MONDAY + TWO_YEARS)
    with changing(world.server, "league") as (work, campaign):
        end_campaign(work, campaign)
    club.live_until(world.now + 365 * DAY)
    return club


def check_deadlines(world, campaign, histories):
    """Every deadline that a letter stated, or that was enforced."""
    names = {game.id: game.name for game in world.rows(Game)}
    deadlines = defaultdict(set)
    for letter in world.rows(Letter):
        if letter.deadline:
            deadlines[names[letter.game_id]].add(letter.deadline)
    offsets = defaultdict(set)
    for game in campaign["games"]:
        zone, bedtime, morning, skips_weekends = CLOCKS[(game["round"] - 1) % len(CLOCKS)]
        enforced = [e["deadline"] for e in histories[game["name"]] if e["type"] == "timeout"]
        for deadline in deadlines[game["name"]] | set(map(datetime.fromisoformat, enforced)):
            local = deadline.astimezone(zone)
            assert morning <= local.time() < bedtime, (game["name"], local)
            assert not (skips_weekends and local.weekday() >= 5), (game["name"], local)
            if zone.key == "America/New_York":
                assert time(18) <= local.time() <= time(19), (game["name"], local)
            offsets[game["name"]].add(local.utcoffset())
    assert sum(len(seen) == 2 for seen in offsets.values()) >= 3, "no game saw the clocks change"


def check_timeouts(world, club, histories):
    """Nobody loses a turn unwarned, early, or on holiday."""
    names = {game.id: game.name for game in world.rows(Game)}
    letters = defaultdict(list)
    for letter in world.rows(Letter):
        if letter.sent_at and letter.game_id:
            letters[names[letter.game_id], letter.recipient].append(letter)
    for game, history in histories.items():
        for event in (event for event in history if event["type"] == "timeout"):
            name, at = event["player"], datetime.fromisoformat(event["at"])
            earlier = [n for n in letters[game, address_of(name)] if n.told_to <= event["event"]]
            stated = earlier[-1].deadline
            enforced = datetime.fromisoformat(event["deadline"])
            assert earlier[-1].turn == event["turn"], (game, event)
            assert timedelta(0) <= enforced - stated <= timedelta(minutes=1), (game, event, stated)
            assert at >= stated + timedelta(hours=1), (game, event)
            for holiday in club.holidays:
                assert not (holiday[:2] == (game, name) and holiday[2] < at < holiday[3]), event


def recount(world, club, game, history):
    """Name -> place or None, points, turns played and turns missed, by the manual's rules."""
    board = world.show(game["name"])
    (finish,) = (event for event in history if event["type"] == "finish")
    fell = {event["player"]: event["event"] for event in history if event["type"] == "eliminate"}
    unplayed = {e["turn"]: "stand-in" for e in history if e["type"] == "stand-in"}
    unplayed |= {e["turn"]: "missed" for e in history if e["type"] == "timeout" and e["missed"]}
    begun = {e["turn"]: e["event"] for e in history if e["type"] in ("place", "stand-in", "end")}
    winners = [game["players"][seat] for seat in finish["winners"]]
    turns, strength = {}, {}
    for name in game["players"]:
        left = club.left.get((game["name"], name), len(history))
        own = [e["turn"] for e in history if e["type"] == "turn" and e["player"] == name]
        turns[name] = [unplayed.get(n, "played") for n in own if begun.get(n, left) < left]
        gone = turns[name][-1:] == ["stand-in"] or turns[name][-2:] == ["missed", "missed"]
        gone |= turns[name] == ["missed"] and name not in fell
        if left <= fell.get(name, finish["event"]):
            continue
        if not gone or (name in winners and finish["ending"] == "draw"):
            held = [t["armies"] for t in board["territories"].values() if t["owner"] == name]
            size = (len(held), sum(held), fell.get(name, 0))
            strength[name] = (1, 0, 0, 0) if name in winners else (0, *size)
    empty = 0 if set(strength) - set(fell) else len(game["players"]) - len(fell)
    order = [None] * empty + sorted(strength.values(), reverse=True)
    rows = {}
    for name in game["players"]:
        played = turns[name].count("played")
        missed = len(turns[name]) - played
        worth = [PLACES[n] for n, other in enumerate(order) if other == strength.get(name, ())]
        points = max(0, sum(worth) / len(worth) - missed / 2) if worth else 0
        rows[name] = (order.index(strength[name]) + 1 if worth else None, points, played, missed)
    return rows


def check_standings(world, club, campaign, histories):
    model, totals = BradleyTerryFull(sigma=25 / 6), defaultdict(Counter)
    ratings = defaultdict(model.rating)
    for game in campaign["games"]:
        rows = recount(world, club, game, histories[game["name"]])
        places = {name: place for name, (place, *_) in rows.items()}
        assert {row["name"]: row["place"] for row in game["result"]} == places, game["name"]
        for name, (_, points, played, missed) in rows.items():
            totals[name].update(points=points, turns_played=played, turns_missed=missed, games=1)
        ranks = [place or 9 for place in places.values()]
        rated = model.rate([[model.rating(ratings[n].mu, ratings[n].sigma)] for n in rows], ranks)
        for name, (rating,) in zip(rows, rated, strict=True):
            old, opponents = ratings[name], len(rows) - 1
            gain = (rating.mu - old.mu) / opponents
            sigma = old.sigma + (rating.sigma - old.sigma) / opponents
            ratings[name] = model.rating(old.mu + (gain if places[name] else min(gain, 0)), sigma)
    assert {row["name"] for row in campaign["standings"]} == set(NAMES)
    for row in campaign["standings"]:
        expected = dict(totals[row["name"]], mu=ratings[row["name"]].mu)
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=0.006)
    with changing(world.server, "league") as (work, stored):
        assert refresh(work, stored, everything=True) == []
    assert shown(world) == campaign


def check_consent(world, club):
    assert [letter.kind for letter in world.to("Quiet")] == ["invitation"]
    assert sum(letter.kind == "invitation" for letter in world.letters) == len(NAMES) + 1
    for name, letters in club.unsubscribed.items():
        assert len(world.to(name)) == letters
    for name, status in statuses(world).items():
        if status in ("playing", "sitting-out", "absent"):
            assert world.last(name).says("The final standings of league"), name


def check_that_it_all_happened(world, club, campaign, histories):
    events = Counter(event["type"] for history in histories.values() for event in history)
    outcomes = Counter(mail.outcome for mail in world.rows(Mail))
    print(campaign["round"], "rounds", len(histories), "games", len(world.letters), "letters")
    print(club.happened, events, outcomes, statuses(world), sep="\n")
    assert campaign["round"] >= 6
    for kind in ("holiday", "late mail", "resignation", "restart", "mail twice", "return"):
        assert club.happened[kind] >= 2, kind
    for kind in ("timeout", "stand-in", "queued", "eliminate"):
        assert events[kind] >= 5, kind
    assert outcomes["rejected"] >= 2
    assert {"absent", "dropped", "left"} <= set(statuses(world).values())
