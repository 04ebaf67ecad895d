"""A whole game between computer players, every move of it by SMTP."""

import smtplib
from collections import Counter
from collections.abc import Callable

from pbem.demo.mail_player import Table
from pbem.demo.report import Report
from pbem.demo.stage import person, staged_game
from pbem.errors import UserError
from pbem.service.games.creation import make_terms

PLAYERS = ("Ada", "Bob", "Cy")
# Nearly every game ends in conquest long before. The limit bounds the rest.
ROUND_LIMIT = 20


def play_by_itself(say: Callable[[str], None]) -> None:
    terms = make_terms({"rules": "classic"}, {"round_limit": ROUND_LIMIT})
    say(f"Computer players {', '.join(PLAYERS)} play classic Risk on the world map, by SMTP.")
    with staged_game(terms, [person(name) for name in PLAYERS], invite=True) as stage:
        say(f"The server takes mail on port {stage.port} and sends it to {stage.office.port}.")
        table, rounds = Table(stage.office.letters_after, stage.send), 0
        try:
            for letter in table.play():
                if (report := letter.report) and report["round"] > rounds:
                    rounds = report["round"]
                    say(f"Round {rounds:2}  {_standings(report)}")
        except (OSError, smtplib.SMTPException) as error:
            raise UserError(f"The demo's server did not take a reply: {error}") from None
    final = next(n.report for n in table.letters if n.kind == "game-over" and n.report)
    say(f"The end   {_standings(final)}")
    say(f"The players sent {len(table.replies)} mails and got {len(table.letters)} letters.")
    say(_result(final))


def _standings(report: Report) -> str:
    territories: Counter[str] = Counter()
    armies: Counter[str] = Counter()
    for holding in report["territories"].values():
        territories[holding["owner"]] += 1
        armies[holding["owner"]] += holding["armies"]
    columns = (
        f"{name} {territories[name]:2} lands {armies[name]:3} armies"
        if territories[name]
        else f"{name} is out"
        for name in PLAYERS
    )
    return " | ".join(column.ljust(23) for column in columns).rstrip()


def _result(report: Report) -> str:
    winners = report["winners"]
    if report["ending"] == "conquest":
        return f"{winners[0]} won, conquering the world in round {report['round']}."
    return f"{' and '.join(winners)} won, holding the most after {ROUND_LIMIT} rounds."
