"""A whole game between computer players, every move of it by SMTP."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pbem.demo.folder import REPLAY, write_new
from pbem.demo.local_game import TEAMS, local_game, person, seated
from pbem.demo.mail_player import MailPlayers
from pbem.demo.report import Report, view_from
from pbem.errors import UserError
from pbem.letters.filters import count
from pbem.service.games.creation import make_terms

PLAYERS = ("Ada", "Bob", "Cy", "Dee", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kit", "Lev")
# Nearly every game ends in conquest long before. The limit bounds the rest.
ROUND_LIMIT = 20
_COLUMN, _NARROW_COLUMN = ("{} {:2} lands {:3} armies", 23), ("{} {:2}/{}", 10)
_WAYS_TO_WIN = {
    "conquest": "conquering the world",
    "share": "holding enough of the world",
    "mission": "completing a mission",
    "capitals": "holding every capital",
}


@dataclass(frozen=True)
class Played:
    result: str
    """Who won, and how."""
    replay: bytes


def play_by_itself(
    say: Callable[[str], None],
    rules: str = "classic",
    house_rules: Mapping[str, str] | None = None,
    teams: bool = False,
    keep: Path | None = None,
    level: str = "normal",
) -> Played:
    terms = make_terms({"rules": rules}, {"round_limit": ROUND_LIMIT, **(house_rules or {})})
    entrants = seated(terms, [person(name) for name in PLAYERS], teams)
    names = [entrant.name for entrant in entrants]
    risk = "Risk with turns together" if terms.options.together else f"{terms.rules_name} Risk"
    say(f"Computer players {', '.join(names)} play {risk} on the world map, by SMTP.")
    for team in TEAMS if teams else ():
        say(f"Team {team}: {', '.join(e.name for e in entrants if e.team == team)}.")
    with local_game(terms, entrants, invite=True, keep=keep) as game:
        say(f"The server takes mail on port {game.port} and sends it to {game.relay_port}.")
        if len(names) > 3:
            say("After each name are its lands and armies.")
        players, rounds = MailPlayers(game.relay.letters_after, game.send, level=level), 0
        try:
            for letter in players.play():
                if (report := letter.report) and report["round"] > rounds:
                    rounds = report["round"]
                    say(f"Round {rounds:2}  {_standings(report)}")
        except OSError as error:  # as smtplib's errors are
            raise UserError(f"The demo's server did not take a reply: {error}") from None
        replay = game.replay()
    if keep:
        write_new(keep / REPLAY, replay)
    final = next(n.report for n in players.letters if n.kind == "game-over" and n.report)
    say(f"The end   {_standings(final)}")
    say(f"The players sent {len(players.replies)} mails and got {len(players.letters)} letters.")
    return Played(_result(final), replay)


def _standings(report: Report) -> str:
    territories: Counter[str] = Counter()
    armies: Counter[str] = Counter()
    for holding in report["territories"].values():
        territories[holding["owner"]] += 1
        armies[holding["owner"]] += holding["armies"] or 0
    names = [player["name"] for player in report["players"]]
    alive = [names[seat] for seat in view_from(report).alive]
    form, width = _COLUMN if len(names) <= 3 else _NARROW_COLUMN
    columns = (
        form.format(name, territories[name], armies[name]) if name in alive else f"{name} is out"
        for name in names
    )
    line = " | ".join(column.ljust(width) for column in columns).rstrip()
    is_foggy = any(holding.get("hidden") for holding in report["territories"].values())
    return f"{line}  (as {report['you']} sees it)" if is_foggy else line


def _result(report: Report) -> str:
    winners = " and ".join(report["winners"])
    if how := _WAYS_TO_WIN.get(report["ending"]):
        return f"{winners} won, {how} in round {report['round']}."
    return f"{winners} won, holding the most after {count(report['round'], 'round')}."
