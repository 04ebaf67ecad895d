"""A board, summed up for reading: the standings, the continents and a player's front line."""

from collections.abc import Sequence
from typing import NamedTuple

from pbem.rules.view import View

Holding = tuple[int | None, list[tuple[str, int]]]
"""An owner, and some of its territories with their armies."""


class Strength(NamedTuple):
    seat: int
    territories: int | None
    armies: int | None
    """Both are None if fog may hide some of them."""
    income: int | None
    cards: int | None
    out: bool


class ContinentHoldings(NamedTuple):
    name: str
    bonus: int
    holdings: list[Holding]
    """Those in sight, the largest first."""


class NearBonus(NamedTuple):
    """A continent that a player, or their team, holds or nearly holds."""

    name: str
    bonus: int
    seat: int
    missing: list[str]
    weak_spot: tuple[str, str] | None
    """Where a held continent is most outnumbered, and the territory that threatens it."""


class Front(NamedTuple):
    name: str
    armies: int
    facing: list[Holding]


def standings(view: View) -> list[Strength]:
    """Each side's size, the largest first."""
    found = []
    for seat in range(view.players + (view.neutral is not None)):
        held, plays = view.held(seat), seat in view.alive
        if view.hidden and not view.knows_all_of(seat) and (plays or seat == view.neutral):
            found.append(Strength(seat, None, None, None, None, out=False))
            continue
        found.append(
            Strength(
                seat,
                len(held),
                sum(view.armies[name] for name in held),
                view.income_of(seat) if plays and held else None,
                view.card_counts[seat] if plays and view.options.cards != "none" else None,
                out=not plays and not held,
            )
        )
    return sorted(
        found, key=lambda s: (s.seat == view.neutral, -(s.territories or 0), -(s.armies or 0))
    )


def order_of_play(view: View) -> list[int]:
    """The seats that are still in, from the one that is to move, or that will move first."""
    if view.initiative:
        return list(view.initiative)
    start = min(view.to_move) if view.turn and view.to_move else view.first
    return sorted(view.alive, key=lambda seat: (seat - start) % view.players)


def regions(view: View) -> list[ContinentHoldings]:
    return [
        ContinentHoldings(
            continent.name,
            continent.bonus if view.options.continent_bonus else 0,
            sorted(_by_owner(view, view.map.members[continent.name]), key=lambda h: -len(h[1])),
        )
        for continent in view.map.continents
    ]


def prizes(view: View, continents: Sequence[ContinentHoldings]) -> list[NearBonus]:
    found = []
    for name, bonus, holdings in continents:
        members = view.map.members[name]
        for seat in (seat for seat, _ in holdings if seat is not None and seat != view.neutral):
            team = view.options.team_of(seat)
            missing = [n for owner, held in holdings if owner not in team for n, _ in held]
            unseen = [n for n in members if n in view.hidden]
            missing += unseen
            near = len(missing) <= 2 and len(members) >= 3 * len(missing)
            # What is hidden may be theirs already, unless they are the reader's team.
            if bonus and near and (view.knows_all_of(seat) or not unseen):
                weak_spot = None if missing else _weak_spot(view, seat, members)
                found.append(NearBonus(name, bonus, seat, missing, weak_spot))
                break
    return sorted(found, key=lambda prize: (len(prize.missing), -prize.bonus))


def front_line(view: View) -> list[Front]:
    """The reader's territories that can attack or be attacked, the strongest first."""
    board, owner, seat, posts = view.map, view.owner, view.seat, []
    no_enemy = (*view.team, None)
    for name in view.held(seat):
        near = dict.fromkeys(board.borders[name] + board.attackers[name])
        if enemies := [other for other in near if owner[other] not in no_enemy]:
            armies = view.armies[name] + view.planned.get(name, 0)
            posts.append(Front(name, armies, _by_owner(view, enemies)))
    return sorted(posts, key=lambda post: -post.armies)


def _by_owner(view: View, names: Sequence[str]) -> list[Holding]:
    found: dict[int | None, list[tuple[str, int]]] = {}
    for name in names:
        if name not in view.hidden:
            found.setdefault(view.owner[name], []).append((name, view.armies[name]))
    return list(found.items())


def _weak_spot(view: View, seat: int, members: Sequence[str]) -> tuple[str, str] | None:
    threats = [
        (view.armies[enemy] - view.armies[name], name, enemy)
        for name in members
        for enemy in view.map.attackers[name]
        if view.owner[enemy] not in (*view.options.team_of(seat), None, view.neutral)
    ]
    worst = max(threats, default=None)
    return worst[1:] if worst and worst[0] > 1 else None
