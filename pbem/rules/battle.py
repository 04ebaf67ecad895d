"""Attacks: who may attack what, how many dice are rolled, and what a conquest brings."""

from collections.abc import Mapping
from dataclasses import replace

from pbem.rules.options import Options
from pbem.rules.orders import Advance, Attack
from pbem.rules.play import Illegal, Play
from pbem.rules.state import EVERYWHERE, State
from pbem.rules.turn import armies_to_move, require_own, trade_full_hand

MOST_ATTACK_DICE = 3
MOST_DEFENCE_DICE = 2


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


def checked_source(state: State, seat: int, order: Attack, own: Mapping[str, int]) -> str:
    """The attacking territory, if the attack can begin. `own` gives the attacker's armies."""
    board, target, minimum = state.map, order.targets[0], state.options.attack_minimum
    if state.fortified:
        raise Illegal("attack-after-fortify")
    for name in order.targets:
        if state.owner[name] == seat:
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
        raise Illegal("not-yours", from_able, territory=source, owner=state.owner[source])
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


def attack(play: Play, seat: int, order: Attack) -> list[str]:
    """Fight along the chain, and return the targets that were not reached or did not fall."""
    state = play.state
    own = {name: state.armies[name] for name in state.held(seat)}
    # Earlier dice may have won a later link already; the chain then simply stops there.
    source = checked_source(state, seat, replace(order, targets=order.targets[:1]), own)
    return fight_chain(play, seat, replace(order, source=source))


def fight_chain(play: Play, seat: int, order: Attack) -> list[str]:
    state, source = play.state, order.source or ""
    for step, target in enumerate(order.targets):
        blocked = state.stage == "over" or state.sides[seat].to_place or state.owner[target] == seat
        if blocked or not _fight(play, seat, order, source, target):
            return list(order.targets[step:])
        source = target
    return []


def _fight(play: Play, seat: int, order: Attack, source: str, target: str) -> bool:
    state, defender = play.state, play.state.owner[target]
    assert defender is not None
    standing = state.sides[defender].defence
    allowed = standing.get(target, standing.get(EVERYWHERE, MOST_DEFENCE_DICE))
    front = {"seat": seat, "defender": defender, "from": source, "to": target}
    rolls = dice = 0
    while state.armies[target]:
        against = min(allowed, state.armies[target])
        attackers = state.armies[source]
        dice = attack_dice(state.options, order, attackers, state.armies[target], against)
        if not dice or rolls == order.rolls:
            return False
        n = state.sides[seat].rolls
        faces = play.chance.roll(seat, n, play.salt, dice + against)
        play.emit("roll", **front, attack=faces[:dice], defence=faces[dice:], n=n, salt=play.salt)
        rolls += 1
    last_step = target == order.targets[-1]
    armies = moving_in(state.options, order, state.armies[source], dice, last_step)
    play.emit("conquer", **front, armies=armies)
    _after_conquest(play, seat, defender)
    return True


def _after_conquest(play: Play, seat: int, defender: int) -> None:
    state = play.state
    if defender != state.neutral and defender not in state.alive():
        play.emit("eliminate", seat=defender, by=seat, cards=len(state.sides[defender].hand))
    if state.alive() == [seat]:
        play.finish([seat], "conquest")
    elif 100 * len(state.held(seat)) >= state.options.victory_share * len(state.owner):
        play.finish([seat], "share")
    else:
        trade_full_hand(play, seat)


def advancing_from(options: Options, order: Advance, conquest: list[str]) -> str:
    """The territory that the extra armies come from."""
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
    return source


def advance(play: Play, seat: int, order: Advance) -> None:
    state = play.state
    if state.fortified:
        raise Illegal("attack-after-fortify")
    source = advancing_from(state.options, order, state.last_conquest)
    require_own(state, seat, source)
    armies = armies_to_move(order, source, state.armies[source])
    play.emit("advance", seat=seat, **{"from": source, "to": state.last_conquest[1]}, armies=armies)
