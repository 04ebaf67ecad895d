"""A turn, apart from its attacks: reinforcing, trading, fortifying and drawing."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from pbem.rules import cards
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.orders import Advance, Fortify, Place, Trade
from pbem.rules.play import Illegal, Play
from pbem.rules.state import State

LEAST_INCOME = 3


def income_of(
    board: Map, options: Options, owner: Mapping[str, int | None], seat: int
) -> dict[str, Any]:
    """A turn's armies before any cards, and where they come from."""
    territories = list(owner.values()).count(seat)
    base = max(LEAST_INCOME, territories // 3)
    continents = {
        continent.name: continent.bonus
        for continent in board.continents
        if options.continent_bonus
        and continent.bonus
        and all(owner[name] == seat for name in board.members[continent.name])
    }
    armies = base + sum(continents.values())
    return {"armies": armies, "territories": territories, "base": base, "continents": continents}


def begin_turn(play: Play, seat: int, round_number: int) -> None:
    state = play.state
    income = income_of(state.map, state.options, state.owner, seat)
    play.emit("turn", turn=state.turn + 1, seat=seat, round=round_number, **income)
    trade_full_hand(play, seat)


def end_turn(play: Play, seat: int) -> None:
    state = play.state
    if state.conquered:
        _draw(play, seat)
    play.emit("end", seat=seat)
    play.reveal_key(seat)
    play.commit_key(seat)
    # A ruling may have taken the seat's last territory during its own turn.
    order = sorted({seat, *state.alive()}, key=lambda other: (other - state.first) % state.players)
    if seat != order[-1]:
        begin_turn(play, order[order.index(seat) + 1], state.round)
    elif state.round == state.options.round_limit:
        play.finish(_leaders(state), "rounds")
    else:
        begin_turn(play, order[0], state.round + 1)


def _leaders(state: State) -> list[int]:
    size = {
        seat: (len(state.held(seat)), sum(state.armies[name] for name in state.held(seat)))
        for seat in state.alive()
    }
    return [seat for seat in size if size[seat] == max(size.values())]


def _draw(play: Play, seat: int) -> None:
    state = play.state
    if not state.deck and state.discards:
        play.emit("reshuffle")
    if state.deck:
        card = state.deck[play.chance.pick(f"draw:{state.draws}", len(state.deck))]
        play.emit("draw", seat=seat)
        play.emit_secret("card", seat, card=card, figure=cards.figure_of(state.map, card))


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
    state = play.state
    figures = [cards.figure_of(state.map, card) for card in chosen]
    pictured = [cards.territory_of(state.map, card) for card in chosen]
    held = [name for name in pictured if name and state.owner[name] == seat]
    bonus = state.options.territory_bonus
    play.emit(
        "trade",
        seat=seat,
        cards=list(chosen),
        figures=figures,
        armies=cards.set_value(state.options, state.sets_traded, figures),
        forced=forced,
        **({"territory": held[0], "bonus": bonus} if bonus and held else {}),
    )


def require_own(state: State, seat: int, territory: str) -> None:
    if state.owner[territory] != seat:
        raise Illegal("not-yours", territory=territory, owner=state.owner[territory])


def armies_to_place(state: State, seat: int, order: Place) -> int:
    require_own(state, seat, order.territory)
    left = state.sides[seat].to_place
    if not left:
        raise Illegal("nothing-to-place", fix=())
    if order.armies != "all" and order.armies > left:
        raise Illegal("too-many-to-place", (Place(order.territory, left),), most=left)
    return left if order.armies == "all" else order.armies


def place(play: Play, seat: int, order: Place) -> None:
    armies = armies_to_place(play.state, seat, order)
    play.emit("place", seat=seat, territory=order.territory, armies=armies)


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


def require_route(state: State, own: Collection[str], order: Fortify) -> None:
    if order.source == order.target:
        raise Illegal("same-territory", territory=order.source)
    if order.target not in reachable(state.map, state.options, own, order.source):
        rule = state.options.fortify
        raise Illegal("no-route", source=order.source, target=order.target, rule=rule)


def fortify(play: Play, seat: int, order: Fortify) -> None:
    state = play.state
    require_own(state, seat, order.source)
    require_own(state, seat, order.target)
    require_route(state, set(state.held(seat)), order)
    armies = armies_to_move(order, order.source, state.armies[order.source])
    play.emit("fortify", seat=seat, **{"from": order.source, "to": order.target}, armies=armies)
    if state.options.fortify_moves == "one":
        end_turn(play, seat)
