"""What must follow an event, so that a log can neither leave a step out nor slip one in."""

from pbem.rules.cards import FULL_HAND
from pbem.rules.events import Event
from pbem.rules.state import State

ANY_TIME = frozenset(
    {"ranking", "plan", "trade", "place", "roll", "advance", "fortify", "reshuffle", "draw", "end"}
    | {"defend", "timeout", "stand-in", "queued", "ruling", "finish"}
)
"""The types that need no cause in the event before them."""
BY_RULING = frozenset(
    {"ruling", "rollback", "amend", "hand-size", "hand", "reveal", "seal", "commit"}
    | {"finish", "unseal"}
)
"""The types that a ruling may bring."""


def won_by(state: State, seat: int) -> str | None:
    """The ending, if the seat has won on the board."""
    if state.alive() == [seat]:
        return "conquest"
    has_share = 100 * len(state.held(seat)) >= state.options.victory_share * len(state.owner)
    return "share" if has_share else None


def next_turn(state: State) -> tuple[int, int]:
    """The seat and the round of the turn that comes next."""
    if state.stage != "turn":
        return state.first, 1
    seat = min(state.to_move)
    order = sorted({seat, *state.alive()}, key=lambda other: (other - state.first) % state.players)
    if seat == order[-1]:
        return order[0], state.round + 1
    return order[order.index(seat) + 1], state.round


def starting_armies_left(state: State) -> list[int]:
    each = state.options.armies_each(len(state.sides), len(state.owner))
    return [max(0, each - len(state.held(seat))) for seat in range(len(state.sides))]


def due_after(state: State, event: Event) -> tuple[str, ...]:
    """The types that may come next, given the state after the event. Empty if nothing is owed."""
    match event["type"]:
        case "begin":
            return ("seal",)
        case "seal" | "commit" if state.stage == "new":
            ready = all(side.commitment for side in state.sides[: state.players])
            return ("first", "position") if ready else ("commit",)
        case "first":
            dealt = state.options.setup == "deal" or state.neutral is not None
            return ("deal",) if dealt else ("phase",)
        case "position" | "hand" if state.stage == "new":
            return ("hand-size", "turn")
        case "hand-size":
            return ("hand",)
        case "deal" | "ranking" | "plan" | "ready" | "claim" | "deploy":
            return _due_in_set_up(state, event)
    return _due_in_turn(state, event)


def _due_in_set_up(state: State, event: Event) -> tuple[str, ...]:
    match event["type"]:
        case "deal" if state.options.setup == "claim":
            return ("phase",)
        case "ranking":
            return ("ready",)
        case "plan":
            return () if state.sides[event["seat"]].to_place else ("ready",)
        case "ready" if state.to_move:
            return ()
        case "ready":
            return ("claim", "ask") if state.stage == "claim" else ("deploy",)
        case "claim" if None in state.owner.values():
            return ("claim", "ask")
        case "deal" | "claim" if state.neutral is not None:
            return ("deploy",)
        case "deploy" if event["seat"] != state.neutral:
            return ("deploy",) if event["seat"] + 1 < state.players else ("turn",)
    return ("phase",) if any(starting_armies_left(state)[: state.players]) else ("turn",)


def _due_in_turn(state: State, event: Event) -> tuple[str, ...]:
    kind = event["type"]
    match kind:
        case "roll" if not state.armies[event["to"]]:
            return ("conquer",)
        case "conquer" if event["defender"] not in (state.neutral, *state.alive()):
            return ("eliminate",)
        case "conquer" | "eliminate" if won_by(state, min(state.to_move)):
            return ("finish",)
        case "conquer" | "eliminate" | "turn" | "trade":
            return ("trade",) if len(state.sides[min(state.to_move)].hand) >= FULL_HAND else ()
        case "fortify" if state.options.fortify_moves == "one":
            return ("reshuffle", "draw", "end")
        case "commit":
            limit = state.options.round_limit
            return ("finish",) if limit and next_turn(state)[1] > limit else ("turn",)
    plain = {
        "reshuffle": "draw",
        "draw": "card",
        "card": "end",
        "end": "reveal",
        "reveal": "commit",
    }
    return (plain[kind],) if kind in plain else ()
