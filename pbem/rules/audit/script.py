"""Works out from the plans what each move of a round must be. It needs the secret events."""

from collections import Counter
from collections.abc import Generator, Iterator
from itertools import combinations, count
from typing import Any

from pbem.rules.audit.battles import LARGEST_WITH_ODDS, Order, chance_of, dice_for, occupying
from pbem.rules.audit.board import Board
from pbem.rules.audit.finding import expect, require
from pbem.rules.audit.rulebook import Rulebook, is_set

Event = dict[str, Any]
Moves = Iterator[Event]
"""Some fields of each event that must come. The board is read anew after each."""

_SCRIPTED = ("trade", "place", "step", "roll", "conquer", "advance", "fortify", "drop", "reduce")
_AFTERWARDS = ("reshuffle", "draw", "round-end")
_ROLLS_IN_A_PLAN = 5000
_ROUNDING = 1e-4
"""A chance within this many percentage points of a guard may count as on either side of it."""


class Script:
    def __init__(self, rules: Rulebook, board: Board, ruled_on: bool) -> None:
        self.rules, self.options, self.board = rules, rules.options, board
        self._ruled_on = ruled_on
        """Only a ruling can come between a plan and its trades and placings."""
        self._plans: dict[int, list[Order]] = {
            seat: board.sides[seat].plan.get("orders", []) for seat in board.initiative
        }
        self._rolls: Counter[int] = Counter()
        """By seat. A guard counts as a roll for each defender."""
        self._event: Event = {}
        self._moves = self._round()

    def check(self, event: Event) -> None:
        """Refuse an event, before it is applied, unless the plans call for it."""
        if event["type"] not in _SCRIPTED + _AFTERWARDS:
            return
        self._event = event
        due = next(self._moves, None)
        if due is None:
            require(event["type"] in _AFTERWARDS, "no plan calls for it")
        else:
            same = (event["type"], event.get("seat")) == (due["type"], due["seat"])
            require(same, f"the plans call for a {due['type']} by seat {due['seat']} here")
            expect(event, **due)

    def _round(self) -> Moves:
        for seat in self._plans:
            yield from self._trades(seat)
        for seat in self._plans:
            yield from self._placings(seat)
        attacking = {seat: self._attacks(seat) for seat in self._plans}
        for number in count(1):
            for seat in list(attacking)[:: 1 if number % 2 else -1]:
                for move in attacking[seat]:
                    if move is None:
                        break
                    yield move
                else:
                    del attacking[seat]
            if not attacking:
                break
        for seat in self._plans:
            yield from self._fortifying(seat)

    def _orders(self, seat: int, kind: str) -> list[tuple[int, Order]]:
        return [(n, order) for n, order in enumerate(self._plans[seat]) if order["order"] == kind]

    def _setback(self, kind: str, seat: int, index: int, step: list[str] | None = None) -> Event:
        planned = self._plans[seat][index]
        return {"type": kind, "seat": seat, "index": index, "planned": planned, "step": step}

    def _require_a_ruling(self) -> None:
        require(self._ruled_on, "that seat's plan did not trade and place just what it had")

    def _trades(self, seat: int) -> Moves:
        for index, order in self._orders(seat, "trade"):
            hand = self.board.sides[seat].hand
            sets = list(filter(is_set, combinations([self.rules.cards[c] for c in hand], 3)))
            if "figures" in order:
                sets = [three for three in sets if Counter(three) == Counter(order["figures"])]
            if not sets:
                self._require_a_ruling()
                yield self._setback("drop", seat, index)
                continue
            if (self._event["type"], self._event.get("seat")) == ("trade", seat):
                traded = self._event["figures"]
                named = Counter(traded) == Counter(sets[0])
                fits = named if "figures" in order else self.rules.is_best_set(traded, hand)
                require(fits, "it is not the set that the plan called for")
            yield {"type": "trade", "seat": seat}

    def _placings(self, seat: int) -> Moves:
        board, side = self.board, self.board.sides[seat]
        for index, order in self._orders(seat, "place"):
            name = order["territory"]
            friendly = board.owner[name] in self.rules.team(seat)
            armies = min(order["armies"], side.to_place) if friendly else 0
            if armies != order["armies"]:
                self._require_a_ruling()
                yield self._setback("reduce" if armies else "drop", seat, index)
            if armies:
                yield {"type": "place", "seat": seat, "territory": name, "armies": armies}
        if side.to_place and (held := board.held(seat)):
            self._require_a_ruling()
            largest = max(held, key=board.armies.__getitem__)
            yield {"type": "place", "seat": seat, "territory": largest, "armies": side.to_place}

    def _attacks(self, seat: int) -> Iterator[Event | None]:
        """A seat's moves in all the passes, with None at the end of each pass."""
        passes = count(1)
        for index, order in self._orders(seat, "attack"):
            path = [order["source"], *order["targets"]]
            arrows = [path[n : n + 2] for n in range(len(path) - 1)]
            while arrows:
                source, target = arrow = arrows.pop(0)
                if code := self._obstacle(seat, order, source, target):
                    yield self._setback("drop", seat, index, arrow) | {"code": code}
                    yield from self._broken_chain(seat, index, arrows)
                    break
                route = {"seat": seat, "from": source, "to": target}
                yield route | {"type": "step", "pass": next(passes)}
                if not (yield from self._battle(route, index, order, last_step=not arrows)):
                    yield from self._broken_chain(seat, index, arrows)
                    arrows = []
                elif not arrows:
                    yield from self._advancing(seat, index, source, target)
                yield None

    def _obstacle(self, seat: int, order: Order, source: str, target: str) -> str | None:
        board = self.board
        ours, theirs = board.armies[source], board.armies[target]
        if board.owner[source] != seat:
            return "not-yours"
        if board.owner[target] in self.rules.team(seat):
            return "own-target" if board.owner[target] == seat else "allied-target"
        if ours < self.options.attack_minimum:
            return "too-weak"
        if not self._dice(order, source, target):
            return "until-forbids"
        if self._is_out_of_rolls(seat):
            return "roll-limit"
        if "chance" not in order:
            return None
        if max(ours, theirs) > LARGEST_WITH_ODDS:
            return "guard-too-large"
        self._rolls[seat] += theirs
        if self._is_out_of_rolls(seat):
            return "roll-limit"
        margin = 100 * chance_of(self.options, order, ours, theirs) - order["chance"]
        held_back = margin < 0 if abs(margin) > _ROUNDING else self._event["type"] == "drop"
        return "below-guard" if held_back else None

    def _is_out_of_rolls(self, seat: int) -> bool:
        return self._rolls[seat] >= _ROLLS_IN_A_PLAN

    def _dice(self, order: Order, source: str, target: str) -> int:
        armies = self.board.armies
        against = self.rules.defence_dice(self.board, target)
        return dice_for(self.options, order, armies[source], armies[target], against)

    def _battle(
        self, route: Event, index: int, order: Order, last_step: bool
    ) -> Generator[Event, None, bool]:
        armies, source, target = self.board.armies, route["from"], route["to"]
        seat = route["seat"]
        salt, rolls, dice = self.board.sides[seat].plan["salt"], 0, 0
        while armies[target]:
            dice = self._dice(order, source, target)
            if not dice or rolls == order.get("rolls"):
                return False
            if self._is_out_of_rolls(seat):
                yield self._setback("drop", seat, index, [source, target]) | {"code": "roll-limit"}
                return False
            self._rolls[seat] += 1
            rolled = self._event.get("attack")
            require(not rolled or len(rolled) == dice, f"the plan calls for a roll of {dice} here")
            yield route | {"type": "roll", "salt": salt}
            rolls += 1
        moving = occupying(self.options, order, armies[source], dice, last_step)
        yield route | {"type": "conquer", "armies": moving}
        return True

    def _advances(self, seat: int, attack: int) -> Iterator[tuple[int, Order]]:
        for index, order in enumerate(self._plans[seat][attack + 1 :], attack + 1):
            if order["order"] != "advance":
                return
            yield index, order

    def _broken_chain(self, seat: int, attack: int, arrows: list[list[str]]) -> Moves:
        for arrow in arrows:
            yield self._setback("drop", seat, attack, arrow) | {"code": "chain-ended"}
        for index, _ in self._advances(seat, attack):
            yield self._setback("drop", seat, index) | {"code": "chain-ended"}

    def _advancing(self, seat: int, attack: int, attacked_from: str, target: str) -> Moves:
        occupy = self.options.occupy
        for index, order in self._advances(seat, attack):
            source = order.get("source", attacked_from)
            allowed = occupy == "anywhere" or (occupy == "source" and source == attacked_from)
            yield from self._moving(seat, index, source, target, allowed)

    def _fortifying(self, seat: int) -> Moves:
        for index, order in self._orders(seat, "fortify"):
            source, target = order["source"], order["target"]
            linked = self.rules.can_fortify(self.board, source, target)
            yield from self._moving(seat, index, source, target, linked)

    def _moving(self, seat: int, index: int, source: str, target: str, allowed: bool) -> Moves:
        board, order = self.board, self._plans[seat][index]
        own = board.owner[source] == seat and board.owner[target] in self.rules.team(seat)
        spare = board.armies[source] - 1 if allowed and own and source != target else 0
        wanted = spare if order["armies"] == "all" else order["armies"]
        if not spare:
            yield self._setback("drop", seat, index)
            return
        if wanted > spare:
            yield self._setback("reduce", seat, index)
        route = {"seat": seat, "from": source, "to": target}
        yield route | {"type": order["order"], "armies": min(wanted, spare)}
