"""Attacks: who may attack what, how many dice are rolled, and what a conquest brings."""

from collections.abc import Callable
from dataclasses import replace

from pbem.rules import variant
from pbem.rules.events import Advanced, Conquered, Eliminated, Rolled
from pbem.rules.options import Options
from pbem.rules.orders import Advance, Attack
from pbem.rules.play import Illegal, OutOfRolls, Play
from pbem.rules.state import EVERYWHERE, State
from pbem.rules.turn import (
    Forces,
    armies_to_move,
    friendly,
    known_owner,
    require_among,
    trade_full_hand,
)

MOST_ATTACK_DICE = 3
MOST_DEFENCE_DICE = 2

Guard = Callable[[str, str], bool]
"""Says, just before a step from a source to a target, whether to make it."""


def kept_back(order: Attack) -> int | None:
    """The `leave` in force, which `until` implies."""
    return order.until if order.move is None and order.leave is None else order.leave


def attack_dice(
    options: Options, order: Attack, attackers: int, defenders: int, defence_dice: int
) -> int:
    """The most dice that the rules and the order allow for the next roll; 0 if none."""
    if attackers < options.attack_minimum:
        return 0
    most = min(MOST_ATTACK_DICE, attackers - 1, order.dice or MOST_ATTACK_DICE)
    if order.until is None:
        return most
    guards_move = order.move is None and order.leave is None
    for dice in range(most, 0, -1):
        at_stake = min(dice, defence_dice)
        # A winning roll also takes armies away: as many as its dice must move in.
        worst = dice if guards_move and defenders <= at_stake else at_stake
        if attackers - worst >= order.until:
            return dice
    return 0


def moving_in(options: Options, order: Attack, attackers: int, dice: int, last_step: bool) -> int:
    """How many armies enter a conquest whose last roll had that many dice."""
    move = order.move if last_step else None
    if options.occupy == "survivors" or move == "min":
        return dice
    wanted = attackers - (kept_back(order) or 1)
    return max(dice, min(wanted, move) if isinstance(move, int) else wanted)


def _require_fighting(state: State) -> None:
    if state.fortified:
        raise Illegal("attack-after-fortify")


def checked_source(state: State, seat: int, order: Attack, own: Forces) -> str:
    """The attacking territory, if the attack can begin."""
    board, target, minimum = state.map, order.targets[0], state.options.attack_minimum
    _require_fighting(state)
    out_of_bounds = friendly(state, seat, state.held(seat))
    for name in order.targets:
        if name in out_of_bounds and state.owner[name] != seat:
            raise Illegal("allied-target", territory=name, owner=state.owner[name])
        if name in out_of_bounds:
            backwards = order.source and order.source not in own and len(order.targets) == 1
            turned = replace(order, source=name, targets=(order.source or "",))
            raise Illegal("own-target", (turned,) if backwards else None, territory=name)
    near = [name for name in board.attackers[target] if name in own]
    able = [name for name in near if own[name] >= minimum]
    from_able = (replace(order, source=able[0]),) if len(able) == 1 else None
    if order.source is None and len(able) > 1:
        raise Illegal("which-source", target=target, sources=able)
    if order.source is None and not near:
        raise Illegal("out-of-reach", target=target)
    source = order.source or (able or near)[0]
    if source not in own:
        owner = known_owner(state, seat, source)
        raise Illegal("not-yours", from_able, territory=source, owner=owner)
    if source not in near:
        raise Illegal("no-border", from_able, source=source, target=target, sources=near)
    for step, (here, there) in enumerate(zip(order.targets, order.targets[1:], strict=False)):
        if there not in board.borders[here]:
            raise Illegal("no-border", source=here, target=there, sources=[])
        if there in (source, *order.targets[: step + 1]):
            raise Illegal("chain-repeats", territory=there)
    if own[source] < minimum:
        raise Illegal("too-weak", from_able, territory=source, most=own[source], needs=minimum)
    if order.until is not None and own[source] <= order.until:
        raise Illegal("until-forbids", territory=source, most=own[source], until=order.until)
    return source


def attack(play: Play, seat: int, order: Attack, guard: Guard | None = None) -> list[str]:
    """Fight along the chain, and return the targets that were not reached or did not fall."""
    state, own = play.state, play.state.forces(seat)
    # Earlier dice may have won a later link already; the chain then simply stops there.
    source = checked_source(state, seat, replace(order, targets=order.targets[:1]), own)
    return fight_chain(play, seat, replace(order, source=source), guard)


def fight_chain(play: Play, seat: int, order: Attack, guard: Guard | None = None) -> list[str]:
    """`attack`, for an order that is known to be legal and has its source."""
    state, source = play.state, order.source or ""
    team = variant.of(state.options).alliance.team(seat)
    for step, target in enumerate(order.targets):
        blocked = state.over or state.sides[seat].to_place or state.owner[target] in team
        blocked = blocked or (guard is not None and not guard(source, target))
        if blocked or not fight(play, seat, order, source, target):
            return list(order.targets[step:])
        if not state.over:
            trade_full_hand(play, seat)
        source = target
    return []


def next_dice(state: State, order: Attack, source: str, target: str) -> tuple[int, int]:
    """How many dice the attacker and the defender would roll now. The attacker may have none."""
    defender, defenders = state.owner[target], state.armies[target]
    assert defender is not None
    standing = state.sides[defender].defence
    against = min(standing.get(target, standing.get(EVERYWHERE, MOST_DEFENCE_DICE)), defenders)
    return attack_dice(state.options, order, state.armies[source], defenders, against), against


def fight(play: Play, seat: int, order: Attack, source: str, target: str) -> bool:
    """Roll against one territory as far as the order goes. True if it fell. Raises OutOfRolls."""
    state, defender = play.state, play.state.owner[target]
    assert defender is not None
    rolls = dice = 0
    while state.armies[target]:
        dice, against = next_dice(state, order, source, target)
        if not dice or rolls == order.rolls:
            return False
        if not play.rolls_left:
            raise OutOfRolls
        play.rolls_left -= 1
        play.rolls_made += 1
        n = state.sides[seat].rolls
        faces = play.chance.roll(seat, n, play.salt, dice + against)
        play.add(Rolled, seat, defender, source, target, faces[:dice], faces[dice:], n, play.salt)
        rolls += 1
    last_step = target == order.targets[-1]
    armies = moving_in(state.options, order, state.armies[source], dice, last_step)
    play.add(Conquered, seat, source, target, armies, defender)
    _after_conquest(play, seat, defender)
    return True


def _after_conquest(play: Play, seat: int, defender: int) -> None:
    state = play.state
    if defender != state.neutral and defender not in state.alive():
        play.add(Eliminated, defender, by=seat, cards=len(state.sides[defender].hand))
    if win := variant.of(state.options).victory.after_conquest(state, seat):
        play.finish(*win)


def advancing_from(
    state: State, seat: int, order: Advance, conquest: list[str], own: Forces
) -> str:
    """The territory that the extra armies come from, if they may advance."""
    options = state.options
    _require_fighting(state)
    if options.occupy == "survivors":
        raise Illegal("only-survivors", fix=())
    if not conquest:
        raise Illegal("no-conquest", fix=())
    attacked_from, target = conquest
    source = order.source or attacked_from
    if source == target:
        raise Illegal("same-territory", territory=source)
    if source != attacked_from and options.occupy == "source":
        raise Illegal("only-from-source", source=attacked_from)
    require_among(state, seat, own, source)
    return source


def advance(play: Play, seat: int, order: Advance) -> None:
    state = play.state
    source = advancing_from(state, seat, order, state.last_conquest, state.forces(seat))
    armies = armies_to_move(order, source, state.armies[source])
    play.add(Advanced, seat, source, state.last_conquest[1], armies)
