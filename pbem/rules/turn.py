"""A turn, apart from its attacks: reinforcing, trading, fortifying and drawing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pbem.rules import cards, events, variant
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.orders import Advance, Fortify, Place, Trade
from pbem.rules.play import MOST_ROLLS, Illegal, Play
from pbem.rules.state import State

LEAST_INCOME = 3
TERRITORIES_PER_ARMY = 3

Forces = Mapping[str, int]
"""A seat's territories and their armies: as they are, or at best if dice are yet to be rolled."""


class Income(NamedTuple):
    """A turn's armies before any cards, and where they come from."""

    armies: int
    territories: int
    base: int
    continents: dict[str, int]


def income_of(board: Map, options: Options, owner: Mapping[str, int | None], seat: int) -> Income:
    territories = list(owner.values()).count(seat)
    base = max(LEAST_INCOME, territories // TERRITORIES_PER_ARMY)
    earns_bonus = variant.of(options).alliance.earns_bonus
    continents = {
        continent.name: continent.bonus
        for continent in board.continents
        if options.continent_bonus
        and continent.bonus
        and earns_bonus(seat, map(owner.get, board.members[continent.name]))
    }
    return Income(base + sum(continents.values()), territories, base, continents)


def begin_turn(play: Play, seat: int, round_number: int) -> None:
    state = play.state
    income = income_of(state.map, state.options, state.owner, seat)
    play.append(events.TurnBegan(state.turn + 1, seat, round_number, *income))
    play.rolls_left = MOST_ROLLS
    trade_full_hand(play, seat)


def end_turn(play: Play, seat: int) -> None:
    """Draw the card that a conquest earns, show the turn's key and fix the next."""
    if play.state.conquered:
        draw(play, seat)
    play.add(events.TurnEnded, seat)
    play.reveal_key(seat)
    play.commit_key(seat)


def draw(play: Play, seat: int) -> None:
    state = play.state
    if not state.deck and state.discards:
        play.add(events.Reshuffled)
    if state.deck:
        card = state.deck[play.chance.pick(f"draw:{state.draws}", len(state.deck))]
        play.add(events.Drew, seat)
        play.add(events.CardSeen, seat, card, cards.figure_of(state.map, card))


def trade_full_hand(play: Play, seat: int) -> None:
    while len(play.state.sides[seat].hand) >= cards.FULL_HAND:
        _trade_set(play, seat, _chosen_set(play.state, seat, Trade()), forced=True)


def trade(play: Play, seat: int, order: Trade) -> None:
    if play.state.attacked or play.state.fortified:
        raise Illegal("trade-too-late", fix=())
    _trade_set(play, seat, _chosen_set(play.state, seat, order), forced=False)


def _chosen_set(state: State, seat: int, order: Trade) -> tuple[int, ...]:
    if state.options.cards == "none":
        raise Illegal("no-cards", fix=())
    hand, held = state.sides[seat].hand, state.held(seat)
    if chosen := cards.best_set(state.map, state.options, hand, held, order.figures):
        return chosen
    figures = [cards.figure_of(state.map, card) for card in hand]
    if order.figures is None or not cards.best_set(state.map, state.options, hand):
        raise Illegal("no-set", fix=(), hand=figures)
    code = "set-not-held" if cards.is_set(order.figures) else "not-a-set"
    raise Illegal(code, fix=(Trade(),), hand=figures)


def _trade_set(play: Play, seat: int, chosen: tuple[int, ...], forced: bool) -> None:
    state, bonus = play.state, play.state.options.territory_bonus
    figures = [cards.figure_of(state.map, card) for card in chosen]
    armies = cards.set_value(state.options, state.sets_before(seat), figures)
    pictured = cards.bonus_territory(state.map, chosen, state.held(seat))
    extra = (pictured, bonus) if bonus and pictured else (None, None)
    play.add(events.Traded, seat, list(chosen), figures, armies, forced, *extra)


def require_among(state: State, seat: int, allowed: Collection[str], territory: str) -> None:
    if territory not in allowed:
        raise Illegal("not-yours", territory=territory, owner=known_owner(state, seat, territory))


def known_owner(state: State, seat: int, territory: str) -> int | None:
    """None for a territory that the seat cannot see."""
    hidden = variant.of(state.options).visibility.hidden(state, seat)
    return None if territory in hidden else state.owner[territory]


def friendly(state: State, seat: int, own: Iterable[str]) -> set[str]:
    """Where the seat may place and fortify: its own territories, and its allies'."""
    return variant.of(state.options).alliance.allied_land(state, seat).union(own)


def armies_to_place(state: State, seat: int, order: Place) -> int:
    """How many armies the order places, if it is legal."""
    require_among(state, seat, friendly(state, seat, state.held(seat)), order.territory)
    left = state.sides[seat].to_place
    if not left:
        raise Illegal("nothing-to-place", fix=())
    if order.armies != "all" and order.armies > left:
        raise Illegal("too-many-to-place", (Place(order.territory, left),), most=left)
    return left if order.armies == "all" else order.armies


def place(play: Play, seat: int, order: Place) -> None:
    armies = armies_to_place(play.state, seat, order)
    play.add(events.Placed, seat, order.territory, armies)


def armies_to_move(order: Advance | Fortify, source: str, there: int) -> int:
    """How many leave the source, where one always stays."""
    if there < 2:
        raise Illegal("none-to-spare", territory=source)
    if order.armies != "all" and order.armies >= there:
        fewer = replace(order, armies=there - 1)
        raise Illegal("too-many-to-move", (fewer,), territory=source, most=there - 1)
    return there - 1 if order.armies == "all" else order.armies


def reachable(board: Map, options: Options, own: Collection[str], source: str) -> set[str]:
    """The own territories that the source can fortify."""
    if options.fortify == "anywhere":
        return set(own) - {source}
    found, frontier = {source}, [source]
    while frontier:
        for neighbour in board.borders[frontier.pop()]:
            if neighbour in own and neighbour not in found:
                found.add(neighbour)
                if options.fortify == "connected":
                    frontier.append(neighbour)
    return found - {source}


def require_route(state: State, seat: int, order: Fortify, own: Forces) -> None:
    """Refuse a fortifying move that does not lead from the seat's land to friendly land."""
    land = friendly(state, seat, own)
    require_among(state, seat, own, order.source)
    require_among(state, seat, land, order.target)
    if order.source == order.target:
        raise Illegal("same-territory", territory=order.source)
    if order.target not in reachable(state.map, state.options, land, order.source):
        rule = state.options.fortify
        raise Illegal("no-route", source=order.source, target=order.target, rule=rule)


def fortify(play: Play, seat: int, order: Fortify) -> None:
    state = play.state
    require_route(state, seat, order, state.forces(seat))
    armies = armies_to_move(order, order.source, state.armies[order.source])
    play.add(events.Fortified, seat, order.source, order.target, armies)
