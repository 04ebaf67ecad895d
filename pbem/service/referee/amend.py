"""Changes armies, owners and hands, and refuses a board that no game could reach."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from pbem.errors import HostError
from pbem.files import suggest
from pbem.orders.limits import MAX_ARMIES
from pbem.orders.names import names_on
from pbem.orders.people import player_named
from pbem.orders.words import clean, split_words
from pbem.rules import variant
from pbem.rules.cards import FULL_HAND
from pbem.rules.events import Amended
from pbem.rules.map import Map
from pbem.rules.setup import set_hand
from pbem.rules.state import Stage, State
from pbem.rules.view import view_of
from pbem.service.core.work import LoadedGame
from pbem.service.games.positions import look_up, take_cards
from pbem.service.referee.ruling import Ruling
from pbem.store.statuses import Role

Value = TypeVar("Value")
Key = TypeVar("Key")


class Armies(NamedTuple):
    number: int
    relative: bool = False
    """It is added to those that are there."""


@dataclass(frozen=True)
class Amendment:
    """The changes that the host asks for, with names as they were typed."""

    armies: Sequence[tuple[str, Armies]] = ()
    owners: Sequence[tuple[str, str]] = ()
    cards: Sequence[tuple[str, Sequence[str]]] = ()


def amend(ruling: Ruling, amendment: Amendment) -> None:
    ruling.require_under_way()
    game = ruling.game
    before, names = game.state.copy(), game.names
    if before.stage == Stage.CLAIM:
        raise HostError("draft-not-over")
    changed = _change_territories(ruling, amendment)
    hands = _keyed(amendment.cards, partial(_seat, names[: before.players]), "--cards")
    if not (changed or hands):
        raise HostError("nothing-amended")
    _change_hands(game, hands)
    _check_board(game, before)
    after = game.state
    territories = [
        {
            "name": name,
            "old_owner": names[before.owner[name] or 0],
            "old_armies": before.armies[name],
            "owner": names[after.owner[name] or 0],
            "armies": after.armies[name],
        }
        for name in changed
    ]
    sizes = [
        {"player": names[seat], "old_size": len(before.sides[seat].hand), "size": len(figures)}
        for seat, figures in hands.items()
    ]

    def seen_by(reader: int | None) -> dict[str, Any]:
        then, now = view_of(before, reader), view_of(after, reader)
        return {
            "territories": [t for t in territories if t["name"] not in then.hidden & now.hidden],
            "hands": [n for seat, n in zip(hands, sizes, strict=True) if now.knows_all_of(seat)],
        }

    ruling.record("amend", facts_for=seen_by, fog=game.in_fog)
    for change in territories:
        if ruling.hides_board:
            ruling.say("amended-in-fog", name=change["name"])
        else:
            ruling.say("territory-amended", change=change)
    for size, figures in zip(sizes, hands.values(), strict=True):
        had = "?" if ruling.hides_board else size["old_size"]
        ruling.say("hand-amended", player=size["player"], had=had, figures=figures, fog=game.in_fog)
    for seat in set(before.alive()) ^ set(after.alive()):
        ruling.say("back-in-game" if seat in after.alive() else "out-of-game", player=names[seat])
    if amendment.owners:
        ruling.say("unplaced-armies-stay")
    if planners := [seat for seat in game.humans if game.has_a_plan(seat)]:
        ruling.say("plans-stay", players=[seat.name for seat in planners])
        for planner in planners:
            game.drafts.to(planner).tell("plan-meets-amendment")


def _keyed(
    pairs: Sequence[tuple[str, Value]], find: Callable[[str, str], Key], flag: str
) -> dict[Key, Value]:
    """The pairs as a dict, with each name looked up. A name given twice is refused."""
    found: dict[Key, Value] = {}
    for text, value in pairs:
        key = find(text, flag)
        if key in found:
            raise HostError("named-twice", where=flag, name=text)
        found[key] = value
    return found


def _territory(board: Map, text: str, flag: str) -> str:
    """The territory that an order would take this for. A guess is only suggested."""
    if text in board.names:
        return text
    name = names_on(board).find(split_words(clean(text)))
    if len(name.candidates) > 1:
        raise HostError("ambiguous-name", where=flag, text=text, names=name.candidates)
    if not name.candidates:
        hint = suggest(name.likely or text, board.names)
        raise HostError("unknown-name", where=flag, text=text, what="on this map", hint=hint)
    return name.candidates[0]


def _seat(names: Sequence[str], text: str, flag: str) -> int:
    seats = {name: seat for seat, name in enumerate(names)}
    named = player_named(text, names)
    return seats[named] if named else look_up(text, seats, flag, "in this game")


def _change_territories(ruling: Ruling, amendment: Amendment) -> list[str]:
    game, state = ruling.game, ruling.game.state
    armies = _keyed(amendment.armies, partial(_territory, state.map), "--armies")
    owners = _keyed(amendment.owners, partial(_territory, state.map), "--owner")
    changed = []
    for name in dict.fromkeys([*armies, *owners]):
        old, given = state.owner[name], armies.get(name, Armies(0, relative=True))
        count = given.number + given.relative * state.armies[name]
        new = _seat(game.names, owners[name], "--owner") if name in owners else old
        if not 1 <= count <= MAX_ARMIES:
            shown = None if given.relative and ruling.hides_board else count
            raise HostError("armies-out-of-range", name=name, most=MAX_ARMIES, count=shown)
        # Whether the placing names this territory is a secret, so any placing is in the way.
        if new != old and old is not None and state.sides[old].planned:
            player = None if game.in_fog else game.names[old]
            raise HostError("placed-in-secret", player=player, territory=name)
        if (new, count) != (old, state.armies[name]):
            game.play.add(Amended, name, new, count)
            changed.append(name)
    return changed


def _change_hands(game: LoadedGame, hands: Mapping[int, Sequence[str]]) -> None:
    state = game.state
    if hands and state.options.cards == "none":
        raise HostError("no-cards", game=game.row.name)
    if len(hands) > 1:
        # All go back first, so that a card can pass from one of these hands to another.
        for seat in (seat for seat in hands if state.sides[seat].hand):
            set_hand(game.play, seat, [])
    for seat, figures in hands.items():
        where = f"--cards: {game.names[seat]}"
        may_order = game.may_order(game.players[seat])
        if state.stage == Stage.TURN and may_order and len(figures) >= FULL_HAND:
            raise HostError("full-hand-to-move", where=where, full=FULL_HAND)
        pile = [*state.sides[seat].hand, *state.deck, *state.discards]
        set_hand(game.play, seat, take_cards(state.map, pile, figures, where))


def _check_board(game: LoadedGame, before: State) -> None:
    state = game.state
    alive, victory = state.alive(), variant.of(state.options).victory
    people = {seat.number for seat in game.players if seat.role in (Role.PLAYER, Role.STAND_IN)}
    if people.isdisjoint(alive) or any(victory.after_conquest(state, seat) for seat in alive):
        raise HostError("would-end-game", game=game.row.name)
    for seat in set(before.alive()) - set(alive):
        if seat in state.to_move or state.stage != Stage.TURN:
            raise HostError("mover-without-territory", player=game.names[seat])
    for seat, side in enumerate(state.sides[: state.players]):
        if side.hand and seat not in alive:
            raise HostError("cards-without-territory", player=game.names[seat])
