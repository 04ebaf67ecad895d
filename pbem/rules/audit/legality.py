"""Whether the rules allow an event, given the state before it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pbem.rules import cards
from pbem.rules.audit.finding import require
from pbem.rules.audit.sequence import next_turn, starting_armies_left, won_by
from pbem.rules.battle import MOST_DEFENCE_DICE
from pbem.rules.chain import fingerprint
from pbem.rules.events import Event
from pbem.rules.setup import dealt_owners
from pbem.rules.state import EVERYWHERE, State
from pbem.rules.turn import income_of, reachable


@dataclass
class Moment:
    state: State
    previous: Event
    """The last event that could be read."""
    owed: bool
    """Whether the event before made this one necessary."""
    ruled: bool
    """Whether it is part of a ruling."""
    blind: bool
    """Whether the secret events are missing, and with them the hands and standing orders."""


_Check = Callable[[Moment, Event], None]
_CHECKS: dict[str, _Check] = {}


def check_legal(moment: Moment, event: Event) -> None:
    if check := _CHECKS.get(event["type"]):
        check(moment, event)


def _on(*types: str) -> Callable[[_Check], _Check]:
    def register(check: _Check) -> _Check:
        _CHECKS.update(dict.fromkeys(types, check))
        return check

    return register


def _expect(event: Event, **fields: Any) -> None:
    for name, value in fields.items():
        if event.get(name) != value:
            found = f"{event.get(name)!a:.80}"
            require(False, f"its {name!r} is {found}, where the rules give {value!a:.80}")


def _to_move(state: State, event: Event, *stages: str) -> None:
    allowed = state.stage in stages and event["seat"] in state.to_move
    require(allowed, "it was not that seat's move")


def _in_play(state: State, event: Event) -> None:
    _to_move(state, event, "turn")
    require(not state.sides[event["seat"]].to_place, "there were still armies to place")


def _owns(state: State, event: Event, *names: str) -> None:
    for name in names:
        require(state.owner[name] == event["seat"], f"that seat did not hold {name}")


def _can_spare(state: State, event: Event) -> None:
    source = event["from"]
    require(event["armies"] < state.armies[source], f"{source} could not spare so many armies")


@_on("begin")
def _begin(moment: Moment, event: Event) -> None:
    board, options, players = moment.state.map, moment.state.options, event["players"]
    same = event["game"] == fingerprint(board, options)
    require(same, "the map or the rules are not those that the game began with")
    require(options.min_players <= players <= options.max_players, "the rules take no such number")
    _expect(event, sides=players + (options.neutral and players == 2))


@_on("first")
def _first(moment: Moment, event: Event) -> None:
    tied = list(range(moment.state.players))
    for rolls in event["rolls"]:
        require([seat for seat, _ in rolls] == tied, "the wrong seats rolled for first player")
        tied = [seat for seat, die in rolls if die == max(die for _, die in rolls)]
    require(tied == [event["seat"]], "that seat did not roll highest")


@_on("deal")
def _deal(moment: Moment, event: Event) -> None:
    shares = Counter(dealt_owners(lambda label, size: 0, moment.state))
    require(Counter(event["owners"]) == shares, "the territories were not dealt round the table")


@_on("phase")
def _phase(moment: Moment, event: Event) -> None:
    state = moment.state
    if None in state.owner.values():
        _expect(event, phase="claim", to_move=list(range(state.players)), to_place=None)
    else:
        left = starting_armies_left(state)[: state.players]
        _expect(event, phase="deploy", to_move=[s for s, n in enumerate(left) if n], to_place=left)


@_on("ranking")
def _ranking(moment: Moment, event: Event) -> None:
    _to_move(moment.state, event, "claim")


@_on("ready")
def _ready(moment: Moment, event: Event) -> None:
    _to_move(moment.state, event, "claim", "deploy")
    if not moment.blind:
        _expect(event, seat=moment.previous["seat"])


@_on("claim", "ask")
def _claim(moment: Moment, event: Event) -> None:
    state, name = moment.state, event.get("territory")
    _expect(event, seat=state.drafting)
    require(name is None or state.owner[name] is None, f"{name} was taken already")
    if not moment.blind:
        side = state.sides[state.drafting]
        wanted = next((t for t in side.ranking if state.owner[t] is None), None)
        free_choice = wanted is None and side.ranking_ends_in_any
        require(name if free_choice else name == wanted, "it does not follow that seat's list")


@_on("plan", "place")
def _place(moment: Moment, event: Event) -> None:
    state = moment.state
    _to_move(state, event, "deploy" if event["type"] == "plan" else "turn")
    require(state.owner[event["territory"]] == event["seat"], "it places on another's territory")
    left = state.sides[event["seat"]].to_place
    require(event["armies"] <= left, "it places more armies than that seat had")


@_on("deploy")
def _deploy(moment: Moment, event: Event) -> None:
    state, previous, placed = moment.state, moment.previous, event["placed"]
    side = state.sides[event["seat"]]
    _owns(state, event, *placed)
    if state.stage == "deploy":
        _expect(event, seat=previous["seat"] + 1 if previous["type"] == "deploy" else 0)
        require(moment.blind or placed == side.planned, "it is not what that seat planned")
        armies = side.to_place + sum(side.planned.values())
    else:
        _expect(event, seat=state.neutral)
        armies = starting_armies_left(state)[-1]
    require(sum(placed.values()) == armies, f"that seat had {armies} starting armies to place")


@_on("turn")
def _turn(moment: Moment, event: Event) -> None:
    state = moment.state
    seat, round_number = next_turn(state)
    income = income_of(state.map, state.options, state.owner, seat)
    _expect(event, seat=seat, round=round_number, **income)


@_on("trade")
def _trade(moment: Moment, event: Event) -> None:
    state, chosen = moment.state, event["cards"]
    hand, options = state.sides[event["seat"]].hand, state.options
    _to_move(state, event, "turn")
    figures = [cards.figure_of(state.map, card) for card in chosen]
    require(len(set(chosen)) == 3 and cards.is_set(figures), "those cards are not a set")
    held = len(hand) >= 3 if moment.blind else set(chosen) <= set(hand)
    require(held, "that seat did not hold those cards")
    in_time = len(hand) >= cards.FULL_HAND or not (state.attacked or state.fortified)
    require(in_time, "it was too late in the turn to trade")
    pictured = (cards.territory_of(state.map, card) for card in chosen)
    own = [name for name in pictured if name and state.owner[name] == event["seat"]]
    earns_bonus = own and options.territory_bonus
    _expect(
        event,
        figures=figures,
        armies=cards.set_value(options, state.sets_traded, figures),
        territory=own[0] if earns_bonus else None,
        bonus=earns_bonus or None,
    )


@_on("roll")
def _roll(moment: Moment, event: Event) -> None:
    state, source, target = moment.state, event["from"], event["to"]
    _in_play(state, event)
    _owns(state, event, source)
    require(not state.fortified, "that seat had fortified already")
    require(target in state.map.borders[source], f"{source} does not border {target}")
    require(state.owner[target] != event["seat"], "it attacks the seat's own territory")
    _expect(event, defender=state.owner[target], n=state.sides[event["seat"]].rolls)
    needed = max(state.options.attack_minimum, len(event["attack"]) + 1)
    require(state.armies[source] >= needed, f"{source} had too few armies for that roll")
    standing = state.sides[event["defender"]].defence
    allowed = standing.get(target, standing.get(EVERYWHERE, MOST_DEFENCE_DICE))
    most, rolled = min(allowed, state.armies[target]), len(event["defence"])
    fits = rolled <= most if moment.blind else rolled == most
    require(fits, "the defender rolled the wrong number of dice")


@_on("conquer")
def _conquer(moment: Moment, event: Event) -> None:
    roll = moment.previous
    _expect(event, **{name: roll[name] for name in ("seat", "defender", "from", "to")})
    _can_spare(moment.state, event)
    require(event["armies"] >= len(roll["attack"]), "fewer armies moved in than had rolled")
    if moment.state.options.occupy == "survivors":
        _expect(event, armies=len(roll["attack"]))


@_on("advance")
def _advance(moment: Moment, event: Event) -> None:
    state, conquest = moment.state, moment.state.last_conquest
    _in_play(state, event)
    _owns(state, event, event["from"])
    follows = conquest[1:] == [event["to"]] != [event["from"]] and not state.fortified
    require(follows, "it does not follow the conquest of that territory")
    occupy = state.options.occupy
    allowed = occupy == "anywhere" or (occupy == "source" and event["from"] == conquest[0])
    require(allowed, "these rules let no more armies move in from there")
    _can_spare(state, event)


@_on("fortify")
def _fortify(moment: Moment, event: Event) -> None:
    state, source, target = moment.state, event["from"], event["to"]
    _in_play(state, event)
    _owns(state, event, source, target)
    within_reach = reachable(state.map, state.options, set(state.held(event["seat"])), source)
    require(target in within_reach, f"{source} could not fortify {target}")
    _can_spare(state, event)


@_on("eliminate")
def _eliminate(moment: Moment, event: Event) -> None:
    loser, winner = moment.previous["defender"], moment.previous["seat"]
    _expect(event, seat=loser, by=winner, cards=len(moment.state.sides[loser].hand))


@_on("reshuffle")
def _reshuffle(moment: Moment, event: Event) -> None:
    state = moment.state
    require(state.discards and (moment.blind or not state.deck), "no reshuffle was due")


@_on("draw", "end")
def _end(moment: Moment, event: Event) -> None:
    state = moment.state
    _in_play(state, event)
    in_hands = sum(len(side.hand) for side in state.sides)
    earned = state.conquered and in_hands < len(cards.new_deck(state.map, state.options))
    if event["type"] == "draw":
        require(earned, "that seat had earned no card")
    else:
        require(not earned or moment.previous["type"] in ("draw", "card"), "no card was drawn")


@_on("card")
def _card(moment: Moment, event: Event) -> None:
    state = moment.state
    _expect(event, seat=moment.previous["seat"])
    require(event["card"] in state.deck, "that card was not in the deck")
    require(event["figure"] == cards.figure_of(state.map, event["card"]), "its figure is wrong")


@_on("hand")
def _hand(moment: Moment, event: Event) -> None:
    state, hand = moment.state, event["cards"]
    require(moment.owed, "the hand's size was not made public")
    _expect(event, seat=moment.previous["seat"])
    require(len(set(hand)) == len(hand) == moment.previous["count"], "the hand's size is wrong")
    elsewhere = {card for side in state.sides for card in side.hand}
    require(elsewhere.isdisjoint(hand), "a card is in two hands")
    figures = [cards.figure_of(state.map, card) for card in hand]
    require(event["figures"] == figures, "its figures are wrong")


@_on("amend")
def _amend(moment: Moment, event: Event) -> None:
    possible = (event["seat"] is None) == (event["armies"] == 0)
    require(possible, "a territory has armies if it has an owner, and only then")


@_on("timeout", "stand-in", "queued")
def _played_for(moment: Moment, event: Event) -> None:
    _to_move(moment.state, event, "claim", "deploy", "turn")


@_on("reveal", "commit")
def _turn_key(moment: Moment, event: Event) -> None:
    state = moment.state
    if moment.owed and state.stage == "turn":
        _expect(event, seat=min(state.to_move))


@_on("finish")
def _finish(moment: Moment, event: Event) -> None:
    state, winners = moment.state, event["winners"]
    alive = state.alive()
    require(len(set(winners)) == len(winners) and set(winners) <= set(alive), "a winner was out")
    if state.stage == "over":
        require(moment.previous["type"] == "rollback", "the game was over already")
        _expect(event, winners=state.winners, ending=state.ending)
    elif event["ending"] in ("conquest", "share"):
        won = len(winners) == 1 and won_by(state, winners[0]) == event["ending"]
        require(won, "the board shows no such win")
    elif event["ending"] == "rounds":
        require(moment.owed, "the last round had not ended")
        held = {seat: state.held(seat) for seat in alive}
        size = {s: (len(names), sum(state.armies[n] for n in names)) for s, names in held.items()}
        _expect(event, winners=[seat for seat in size if size[seat] == max(size.values())])
    else:
        require(not moment.owed, "the game was won on the board")
        possible = {"draw": winners, "abandoned": not winners, "ruling": moment.ruled}
        require(possible.get(event["ending"]), "a game cannot end in that way here")
