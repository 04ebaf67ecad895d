"""How each event changes the state. Events record outcomes, so a replay needs no dice.

An event is a JSON object with a `type` and a `turn`. One with `seen_by` is secret to those seats
until the game ends. The public events alone are enough to replay the board.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pbem.rules.cards import UNSEEN, new_deck
from pbem.rules.dice import losses
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.state import EVERYWHERE, Side, State

Event = dict[str, Any]
_Effect = Callable[[State, Event], None]
_EFFECTS: dict[str, _Effect] = {}


def visible(event: Event, seat: int | None) -> bool:
    return "seen_by" not in event or seat in event["seen_by"]


def evolve(state: State, event: Event) -> None:
    """Change the state in place. Some events only inform, and change nothing."""
    if effect := _EFFECTS.get(event["type"]):
        effect(state, event)


def replay_steps(board: Map, options: Options, events: Sequence[Event]) -> Iterator[State]:
    """The state after each event. It is changed in place: copy one to keep it."""
    wanted = {event["to_event"] for event in events if event["type"] == "rollback"}
    kept: dict[int, State] = {}
    state = State(board, options)
    for index, event in enumerate(events):
        if event["type"] == "rollback":
            state = rewound(state, kept[event["to_event"]])
        else:
            evolve(state, event)
        if index in wanted:
            kept[index] = state.copy()
        yield state


def replay(board: Map, options: Options, events: Sequence[Event]) -> State:
    state = State(board, options)
    for state in replay_steps(board, options, events):  # noqa: B007
        pass
    return state


def rewound(present: State, past: State) -> State:
    """The past state, with what a rollback does not undo: standing orders and dice keys."""
    state = past.copy()
    for side, now in zip(state.sides, present.sides, strict=True):
        side.defence, side.commitment, side.rolls = dict(now.defence), now.commitment, now.rolls
    return state


def standing(events: Sequence[Event]) -> list[int]:
    """The indexes of the events that no rollback has undone, in order."""
    found, index = [], len(events) - 1
    while index >= 0:
        found.append(index)
        index = events[index]["to_event"] if events[index]["type"] == "rollback" else index - 1
    return found[::-1]


def _on(*types: str) -> Callable[[_Effect], _Effect]:
    def register(effect: _Effect) -> _Effect:
        _EFFECTS.update(dict.fromkeys(types, effect))
        return effect

    return register


@_on("begin")
def _begin(state: State, event: Event) -> None:
    state.players = event["players"]
    state.sides = [Side() for _ in range(event["sides"])]
    state.owner = dict.fromkeys(state.map.names)
    state.armies = dict.fromkeys(state.map.names, 0)
    state.deck = new_deck(state.map, state.options)


@_on("commit")
def _commit(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    side.commitment, side.rolls = event["commitment"], 0


@_on("first")
def _first(state: State, event: Event) -> None:
    state.first = state.drafting = event["seat"]


@_on("deal")
def _deal(state: State, event: Event) -> None:
    for name, owner in zip(state.map.names, event["owners"], strict=True):
        state.owner[name], state.armies[name] = owner, int(owner is not None)


@_on("position")
def _position(state: State, event: Event) -> None:
    state.owner = dict(zip(state.map.names, event["owners"], strict=True))
    state.armies = dict(zip(state.map.names, event["armies"], strict=True))
    state.sets_traded, state.first = event["sets_traded"], event["seat"]


@_on("phase")
def _phase(state: State, event: Event) -> None:
    state.stage, state.to_move = event["phase"], set(event["to_move"])
    for side, armies in zip(state.sides, event.get("to_place", ()), strict=False):
        side.to_place = armies


@_on("ranking")
def _ranking(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    side.ranking, side.ranking_ends_in_any = list(event["territories"]), event["any"]


@_on("ready")
def _ready(state: State, event: Event) -> None:
    state.to_move.discard(event["seat"])


@_on("ask")
def _ask(state: State, event: Event) -> None:
    state.to_move = {event["seat"]}
    state.sides[event["seat"]].asked_again = True


@_on("claim")
def _claim(state: State, event: Event) -> None:
    state.owner[event["territory"]], state.armies[event["territory"]] = event["seat"], 1
    state.drafting = (event["seat"] + 1) % state.players


@_on("plan")
def _plan(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    side.planned[event["territory"]] = side.planned.get(event["territory"], 0) + event["armies"]
    side.to_place -= event["armies"]


@_on("deploy")
def _deploy(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    side.planned, side.ranking, side.to_place = {}, [], 0
    for name, armies in event["placed"].items():
        state.armies[name] += armies


@_on("turn")
def _turn(state: State, event: Event) -> None:
    seat = event["seat"]
    state.stage, state.to_move = "turn", {seat}
    state.turn, state.round = event["turn"], event["round"]
    state.sides[seat].to_place = event["armies"]
    state.income = {key: event[key] for key in ("territories", "base", "continents")} | {"sets": []}
    state.attacked = state.conquered = state.fortified = False
    state.last_conquest = []
    alive = state.alive()
    state.recent_attacks = [a for a in state.recent_attacks if a[2] != seat and a[2] in alive]


@_on("trade")
def _trade(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    for card in event["cards"]:
        side.hand.remove(card if card in side.hand else UNSEEN)
    state.discards.extend(event["cards"])
    state.sets_traded += 1
    side.to_place += event["armies"]
    state.income = state.income | {"sets": [*state.income["sets"], event["armies"]]}
    if "bonus" in event:
        state.armies[event["territory"]] += event["bonus"]


@_on("place")
def _place(state: State, event: Event) -> None:
    state.armies[event["territory"]] += event["armies"]
    state.sides[event["seat"]].to_place -= event["armies"]


@_on("roll")
def _roll(state: State, event: Event) -> None:
    attacker_lost, defender_lost = losses(event["attack"], event["defence"])
    state.armies[event["from"]] -= attacker_lost
    state.armies[event["to"]] -= defender_lost
    state.sides[event["seat"]].rolls += 1
    state.attacked, state.last_conquest = True, []
    arrow = [event["from"], event["to"], event["seat"]]
    others = [attack for attack in state.recent_attacks if attack[:3] != arrow]
    state.recent_attacks = [*others, [*arrow, state.armies[event["to"]] == 0]]


@_on("advance", "fortify")
def _move(state: State, event: Event) -> None:
    state.armies[event["from"]] -= event["armies"]
    state.armies[event["to"]] += event["armies"]
    state.fortified |= event["type"] == "fortify"


@_on("conquer")
def _conquer(state: State, event: Event) -> None:
    _move(state, event)
    state.owner[event["to"]] = event["seat"]
    state.conquered, state.last_conquest = True, [event["from"], event["to"]]


@_on("eliminate")
def _eliminate(state: State, event: Event) -> None:
    loser = state.sides[event["seat"]]
    state.sides[event["by"]].hand.extend(loser.hand)
    loser.hand = []


@_on("reshuffle")
def _reshuffle(state: State, event: Event) -> None:
    state.deck, state.discards = sorted(state.discards), []


@_on("draw")
def _draw(state: State, event: Event) -> None:
    state.sides[event["seat"]].hand.append(UNSEEN)
    state.draws += 1


@_on("card")
def _card(state: State, event: Event) -> None:
    state.deck.remove(event["card"])
    state.sides[event["seat"]].hand[-1] = event["card"]


@_on("hand-size")
def _hand_size(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    state.deck = sorted(state.deck + [card for card in side.hand if card != UNSEEN])
    side.hand = [UNSEEN] * event["count"]


@_on("hand")
def _hand(state: State, event: Event) -> None:
    state.sides[event["seat"]].hand = list(event["cards"])
    state.deck = [card for card in state.deck if card not in event["cards"]]
    state.discards = [card for card in state.discards if card not in event["cards"]]


@_on("amend")
def _amend(state: State, event: Event) -> None:
    name = event["territory"]
    state.owner[name], state.armies[name] = event["seat"], event["armies"]
    state.last_conquest = []


@_on("defend")
def _defend(state: State, event: Event) -> None:
    side = state.sides[event["seat"]]
    if event["territory"] is None:
        side.defence = {EVERYWHERE: event["dice"]}
    else:
        side.defence[event["territory"]] = event["dice"]


@_on("finish")
def _finish(state: State, event: Event) -> None:
    state.stage, state.to_move = "over", set()
    state.winners, state.ending = list(event["winners"]), event["ending"]
