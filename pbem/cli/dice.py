"""pbem game dice: each player's luck against the exact odds."""

from collections import Counter

from click import argument

from pbem.cli.options import json_flag, secrets_flag
from pbem.cli.parsing import command
from pbem.cli.server import reading
from pbem.cli.terminal import Json, print_table, say, show
from pbem.errors import HostError
from pbem.rules.luck import Luck, Tally, evenness, loss_odds, luck_of

_ROLES = (("attacking", True), ("defending", False))
_DEGREES = ((0.01, "very "), (0.05, ""), (0.2, "a little "))
_RAREST = 1_000_000


@command()
@argument("name")
@secrets_flag
@json_flag
def dice(name: str, secrets: bool, as_json: bool) -> None:
    with reading() as work:
        game = work.read_game(name)
        if game.in_fog and not (secrets or as_json):
            raise HostError("dice-in-fog", game=game.row.name)
        sides = luck_of(game.log.events_from(), len(game.names))
        handovers = game.holders().handovers
    faces = sum((side.faces for side in sides), Counter[int]())
    report = {
        "game": game.row.name,
        "rolls": sum(side.tally.only(True).rolls.total() for side in sides),
        "players": [
            _player(name, side) | {"former": [n.old for n in handovers if n.seat == seat]}
            for seat, (name, side) in enumerate(zip(game.names, sides, strict=True))
        ],
        "faces": [faces[face] for face in range(1, 7)],
        "faces_chance": evenness(faces),
    }
    show(as_json, report, _print)


def _player(name: str, side: Luck) -> Json:
    shown = {"name": name} | _figures(side.tally)
    for role, attacking in _ROLES:
        tally, kinds = side.tally.only(attacking), []
        for kind in tally.kinds:
            odds = loss_odds(kind, attacking)
            outcomes = [tally.rolls[kind, attacking, lost] for lost in range(len(odds))]
            dice = {"attack_dice": kind[0], "defence_dice": kind[1]}
            figures = _figures(tally.only(attacking, kind))
            kinds.append(dice | figures | {"outcomes": outcomes, "odds": odds})
        shown[role] = _figures(tally) | {"kinds": kinds}
    return shown | {"faces": [side.faces[face] for face in range(1, 7)]}


def _figures(tally: Tally) -> Json:
    luck, chance = tally.expected - tally.lost, tally.chance()
    degree = next((words for below, words in _DEGREES if chance < below), None)
    verdict = "ordinary" if degree is None else f"{degree}{'lucky' if luck > 0 else 'unlucky'}"
    return {
        "rolls": tally.rolls.total(),
        "lost": tally.lost,
        "expected": round(tally.expected, 2),
        "luck": round(luck, 2),
        "chance": chance,
        "verdict": verdict,
    }


def _how_often(chance: float) -> str:
    if chance > 0.5:
        return "most games"
    if chance < 1 / _RAREST:
        return "under 1 game in a million"
    return f"1 game in {round(1 / chance):,}"


def _holders(side: Json) -> str:
    """Luck is counted by seat."""
    return ", then ".join([*side.get("former", ()), side["name"]])


def _row(label: str, figures: Json) -> tuple[object, ...]:
    verdict = figures["verdict"]
    verdict += "" if verdict == "ordinary" else f" ({_how_often(figures['chance'])})"
    armies = figures["lost"], round(figures["expected"], 1), round(figures["luck"], 1) + 0.0
    return label, figures["rolls"], *armies, verdict


def _print(report: Json) -> None:
    if not report["rolls"]:
        say(f"No dice have been rolled in {report['game']} yet.")
        return
    say(f"Luck is the armies that a player saved against the exact odds, in {report['game']}.")
    rows = []
    for player in report["players"]:
        rows.append(_row(_holders(player), player))
        for role in (role for role, _ in _ROLES if player[role]["rolls"]):
            rows.append(_row(f"  {role}", player[role]))
            for kind in player[role]["kinds"]:
                rows.append(_row("    {attack_dice} against {defence_dice}".format(**kind), kind))
    say()
    print_table(("player", "rolls", "lost", "expected", "luck", "how unusual"), rows)
    say()
    everyone = [*report["players"], {"name": "all", "faces": report["faces"]}]
    print_table(("faces", *"123456"), ((_holders(side), *side["faces"]) for side in everyone))
    say()
    if report["faces_chance"] is not None:
        say(f"Fair dice fall at least this unevenly in {_how_often(report['faces_chance'])}.")
    say("Among so many lines, a few unusual ones are to be expected.")
    say(f"For proof that the dice were fair: pbem game verify {report['game']}")
