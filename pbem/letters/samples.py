"""One letter of every kind, for `pbem preview`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from pbem.bots import next_orders
from pbem.durations import DAY
from pbem.letters.content import Answer, AnswerLine, Content, Kind, Said
from pbem.letters.example import example_orders
from pbem.letters.sample_game import NAMES, NOW, SampleGame
from pbem.letters.story import Story
from pbem.maps import load_map
from pbem.messages import Message
from pbem.orders import write_order
from pbem.presets import load_rules
from pbem.rules.events import Dropped
from pbem.rules.moves import Fate
from pbem.rules.orders import BoardOrder, Place
from pbem.rules.view import events_seen

Samples = Iterator[tuple[str, Content]]

_MIDDLE_TURN = 14
_MIDDLE_ROUND = 5
_LAST_TURN = 400


def sample_letters(names: Sequence[str] = NAMES[:4]) -> dict[str, Content]:
    """By a name that starts with the letter's kind."""
    world = load_map("world")
    draft = SampleGame(world, load_rules("draft"), names)
    game = SampleGame(world, load_rules("classic"), names, seed=3)
    found = {"your-turn-claim": draft.letter(Kind.YOUR_TURN, 0, since=0)}
    for stage in (_opening, _middle, _asides, _end):
        found |= stage(game)
    found |= rounds_together(SampleGame(world, load_rules("together"), names, seed=3))
    veiled = load_rules("classic", {"fog": True, "goal": "missions"})
    found |= _fog_and_missions(SampleGame(world, veiled, names, seed=3))
    name, rules = load_rules("together", {"goal": "capitals", "round_limit": _MIDDLE_ROUND})
    sides = tuple(("North", "South")[seat % 2] for seat in range(len(names)))
    found |= _teams_and_capitals(SampleGame(world, (name, replace(rules, teams=sides)), names))
    return found


def _opening(game: SampleGame) -> Samples:
    invited = game.facts(status="inviting", public=None, deadline=None)
    invited = replace(invited, inviter=game.names[1], note="A rematch of last summer?\nNo hurry.")
    yield "invitation", game.letter(Kind.INVITATION, 0, game=invited, view=None, timezone="UTC")
    link = "https://risk.example.org/sign-in/" + "a" * 37
    yield "sign-in", Content(Kind.SIGN_IN, game.names[0], "UTC", NOW, link=link)
    yield "your-turn-deploy", game.letter(Kind.YOUR_TURN, 0, since=0, timezone="UTC")
    orders = example_orders(game.view(0))
    game.run(orders)
    yield "result-deploy", game.letter(Kind.RESULT, 0, answer=_ran(orders))


def _middle(game: SampleGame) -> Samples:
    game.play_until(_MIDDLE_TURN)
    while not Story(game.events[game.since(game.state.turn - 1) :]).against(game.mover):
        game.play_until(game.state.turn + 1)
    seat, last_turn = game.mover, game.since(game.state.turn - 1)
    other = (seat + 1) % game.state.players
    yield "your-turn", game.letter(Kind.YOUR_TURN, seat, last_turn)
    yield "status", game.letter(Kind.STATUS, other, last_turn)
    yield "digest", game.letter(Kind.DIGEST, other, game.since(game.state.turn - 3))
    yield "reminder", game.letter(Kind.REMINDER, seat, now=NOW + timedelta(hours=19))
    orders = example_orders(game.view(seat))
    yield "rejected", game.letter(Kind.REJECTED, seat, answer=_refused(orders))
    checked = [replace(line, outcome=Fate.FINE) for line in _ran(orders).lines]
    answer = Answer(checked, [line.text for line in checked], checked_only=True)
    yield "info-check", game.letter(Kind.INFO, seat, answer=answer)
    before = len(game.events)
    game.run(orders[:-1])
    yield "result", game.letter(Kind.RESULT, seat, before, answer=_ran(orders[:-1]))


def _asides(game: SampleGame) -> Samples:
    seat = (game.mover + 1) % game.state.players
    history = events_seen(game.state, seat, game.events)
    yield "info", game.letter(Kind.INFO, seat)
    yield "info-help", game.letter(Kind.INFO, seat, view=None, topics=["help"])
    yield "info-rules", game.letter(Kind.INFO, seat, view=None, topics=["rules"])
    talk = [Said(game.state.turn, game.names[game.mover], [game.names[seat]], "A truce in Asia?")]
    yield (
        "info-history",
        game.letter(Kind.INFO, seat, view=None, topics=["history"], history=history, talk=talk),
    )
    said = Message(
        "said", {"player": game.names[game.mover]}, "A truce in Asia?\nJust for a round."
    )
    yield "message", game.letter(Kind.MESSAGE, seat, view=None, notices=[said])
    moved = {"until": NOW + timedelta(days=3), "by": 2 * DAY, "inviting": False}
    extended = Message("ruling-extend", moved, "Their mail was down for two days.")
    later = game.facts(deadline=moved["until"])
    yield "ruling", game.letter(Kind.RULING, seat, game=later, notices=[extended])
    resign = Message("confirm-resign")
    yield "confirmation", game.letter(Kind.CONFIRMATION, seat, view=None, notices=[resign])
    yield (
        "standings",
        game.letter(Kind.STANDINGS, seat, game=None, view=None, notices=[_table(game)]),
    )
    trouble = Message("relay-trouble", {"detail": "535 5.7.8 Authentication failed"})
    yield "alert", game.letter(Kind.ALERT, None, game=None, view=None, notices=[trouble])


def _table(game: SampleGame) -> Message:
    campaign = {"name": "winter", "status": "playing", "round": 3, "rounds": 6}
    rows = [
        {"rank": rank, "name": name, "status": "playing", "games": 2, "wins": int(rank < 3)}
        | {"points": 10 - 2 * rank, "rating": 1700 - 80 * rank, "reliability": 103 - 3 * rank}
        | {"provisional": True}
        for rank, name in enumerate(game.names, 1)
    ]
    facts = {"campaign": campaign | {"open_games": ["winter-3"]}, "rows": rows, "own": None}
    notes = {"tie_breaks": ["wins", "fewest-missed", "head-to-head"], "settled_after": 10}
    return Message("campaign-standings", facts | notes)


def _end(game: SampleGame) -> Samples:
    everyone = set(game.state.alive())
    while set(game.state.alive()) == everyone and game.state.turn < _LAST_TURN:
        game.play_until(game.state.turn + 1)
    for seat in sorted(everyone - set(game.state.alive()))[:1]:
        yield "status-eliminated", game.letter(Kind.STATUS, seat, game.since(game.state.turn - 1))
    game.play_until(_LAST_TURN)
    yield (
        "game-over",
        game.letter(Kind.GAME_OVER, game.state.winners[0], game.since(game.state.turn)),
    )


def rounds_together(game: SampleGame) -> Samples:
    """The letters that differ when everyone plans at once. The game must be at its start."""
    invited = game.facts(status="inviting", public=None, deadline=None)
    yield "invitation-together", game.letter(Kind.INVITATION, 0, game=invited, view=None)
    for turn in range(_MIDDLE_ROUND, 2 * _MIDDLE_ROUND):
        game.play_until(turn)
        since = game.since(turn - 1)
        drops = (event for event in game.events[since:] if isinstance(event, Dropped))
        if setbacks := Counter(drop.seat for drop in drops if drop.code != "chain-ended"):
            break
    seat = max(game.state.alive(), key=setbacks.__getitem__)
    yield "your-turn-together", game.letter(Kind.YOUR_TURN, seat, since)
    yield "status-together", game.letter(Kind.STATUS, None, since)
    game.run(next_orders(game.view(other := min(game.state.to_move - {seat}))), other)
    yield "reminder-together", game.letter(Kind.REMINDER, seat, now=NOW + timedelta(hours=19))
    orders = next_orders(game.view(seat))
    game.run(orders, seat)
    yield "result-together", game.letter(Kind.RESULT, seat, answer=_ran(orders))
    yield "rejected-together", game.letter(Kind.REJECTED, seat, answer=_refused(orders))
    history = events_seen(game.state, seat, game.events)
    topics = ["rules", "history"]
    yield "info-together", game.letter(Kind.INFO, seat, view=None, topics=topics, history=history)


def _fog_and_missions(game: SampleGame) -> Samples:
    game.play_until(_MIDDLE_TURN)
    seat, since = game.mover, game.since(_MIDDLE_TURN - game.state.players + 1)
    yield "your-turn-fog", game.letter(Kind.YOUR_TURN, seat, since)
    yield "status-fog", game.letter(Kind.STATUS, None, since)
    history = events_seen(game.state, seat, game.events)
    yield "info-fog", game.letter(Kind.INFO, seat, topics=["rules", "history"], history=history)
    game.play_until(_LAST_TURN)
    yield "game-over-missions", game.letter(Kind.GAME_OVER, seat, game.since(game.state.turn))


def _teams_and_capitals(game: SampleGame) -> Samples:
    invited = game.facts(status="inviting", public=None, deadline=None)
    yield "invitation-teams", game.letter(Kind.INVITATION, 0, game=invited, view=None)
    yield "your-turn-capital", game.letter(Kind.YOUR_TURN, 0, since=0)
    game.play_until(2)
    game.step()
    yield "your-turn-teams", game.letter(Kind.YOUR_TURN, 2, game.since(1))
    game.play_until(_LAST_TURN)
    winner = game.state.winners[0]
    yield "game-over-teams", game.letter(Kind.GAME_OVER, winner, game.since(game.state.turn))


def _ran(orders: Sequence[BoardOrder]) -> Answer:
    texts = enumerate(map(write_order, orders), 1)
    return Answer([AnswerLine(number, text, Fate.RAN, understood=text) for number, text in texts])


def _refused(orders: Sequence[BoardOrder]) -> Answer:
    """The same orders with a slip of the thumb in them."""
    lines = [replace(line, outcome=Fate.FINE) for line in _ran(orders).lines]
    at, place = next((at, order) for at, order in enumerate(orders) if isinstance(order, Place))
    typed = place.territory[:2] + place.territory[1:]
    reason = Message("unknown-name", {"name": typed, "suggestions": [place.territory]})
    lines[at] = AnswerLine(at + 1, f"place {place.armies} {typed}", Fate.ERROR, reason)
    return Answer(lines, [write_order(order) for order in orders])
