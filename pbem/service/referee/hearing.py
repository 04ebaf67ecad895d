"""Runs a ruling twice: as a rehearsal that saves nothing, and then for real."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pbem.errors import UserError
from pbem.rules.dice import Keyring
from pbem.service.deadlines import timing
from pbem.service.incoming import intake
from pbem.service.referee.record import clean_reason, record_ruling
from pbem.service.server import Server
from pbem.service.sitting import Sitting, Work, find_game, looking
from pbem.service.transaction import take_in_news, working
from pbem.store.tables import Seat


@dataclass
class Hearing:
    """One ruling on one game. A ruling that raises UserError leaves no trace."""

    sitting: Sitting
    reason: str
    rehearsal: bool = False
    shows_secrets: bool = False
    effect: list[str] = field(default_factory=list)
    """What the ruling does, in lines for the host."""
    outcome: list[str] = field(default_factory=list)
    """What only the real dice could tell."""
    foreseeable: bool = True

    def record(self, action: str, **facts: Any) -> None:
        record_ruling(self.sitting, action, self.reason, **facts)

    def give_seat_back(self, seat: Seat) -> None:
        seat.role = "player"
        self.sitting.announce("seat-given-back", player=seat.name)
        self.effect.append(f"{seat.name} has the seat back from the stand-in.")

    def require_started(self) -> None:
        game = self.sitting.game
        if self.sitting.state.stage == "new":
            why = "is waiting for its players" if game.status == "inviting" else "was cancelled"
            raise UserError(f"{game.name} {why}, so it has no board. See: pbem game list")

    def require_unfinished(self) -> None:
        game = self.sitting.game
        if game.status == "finished":
            self.require_started()
            raise UserError(
                f"{game.name} is finished. To reopen it: pbem game rollback {game.name} --to-turn N"
            )

    def require_under_way(self) -> None:
        self.require_started()
        self.require_unfinished()


Ruling = Callable[[Hearing], None]


@dataclass(frozen=True)
class Preview:
    effect: list[str]
    seen: tuple[object, ...]
    """The game as it stood, so that the ruling can be refused if it has changed."""


def preview(
    server: Server, name: str, ruling: Ruling, reason: str, shows_secrets: bool = False
) -> Preview:
    reason = clean_reason(reason)
    game_id = _caught_up(server, name)
    # Not `working`, whose close would let bots and queued orders play.
    with server.database.write() as session:
        sitting = Work(server, session).sit(game_id)
        sitting.play.chance = sitting.keyring = _decoy_keys(sitting)
        seen = _snapshot(sitting)
        hearing = Hearing(sitting, reason, rehearsal=True, shows_secrets=shows_secrets)
        take_in_news(sitting)
        ruling(hearing)
        effect = [*hearing.effect, *(_outlook(sitting) if hearing.foreseeable else ())]
        session.rollback()
    return Preview(effect, seen)


def rule(
    server: Server,
    name: str,
    ruling: Ruling,
    reason: str,
    previewed: Preview | None = None,
    shows_secrets: bool = False,
) -> Hearing:
    reason = clean_reason(reason)
    game_id = _caught_up(server, name)
    with working(server) as work:
        sitting = work.sit(game_id)
        if previewed and previewed.seen != _snapshot(sitting):
            raise UserError(
                f"{sitting.game.name} has changed since that preview, so nothing was done. "
                "Run the command again to see what it would do now."
            )
        hearing = Hearing(sitting, reason, shows_secrets=shows_secrets)
        take_in_news(sitting)
        ruling(hearing)
    return hearing


def utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"


def turn_name(turn: int) -> str:
    return f"turn {turn}" if turn else "the set-up"


def _caught_up(server: Server, name: str) -> int:
    """Mail that came before the ruling is applied before it."""
    with looking(server) as work:
        game_id = find_game(work.session, name).id
    intake.apply_waiting_mail(server, game_id)
    return game_id


def _decoy_keys(sitting: Sitting) -> Keyring:
    turn_keys = {seat: secrets.token_bytes(32) for seat in range(sitting.state.players)}
    return Keyring(secrets.token_bytes, turn_keys, [secrets.token_bytes(32)])


def _snapshot(sitting: Sitting) -> tuple[object, ...]:
    game = sitting.game
    seats = [(seat.id, seat.salt, seat.role, seat.joined) for seat in sitting.seats]
    return game.head, game.status, game.paused_by, game.deadline, game.held_until, seats


def _outlook(sitting: Sitting) -> list[str]:
    game = sitting.game
    if game.status != "playing" or sitting.state.stage == "over":
        return []
    if not sitting.humans:
        return ["No person is then playing, so the game rests, or ends if none can come back."]
    timing.set_deadline(sitting)
    people = [seat.name for seat in sitting.movers if seat.role == "player"]
    others = [seat.name for seat in sitting.movers if seat.role != "player"]
    lines = [f"The server then plays for {', '.join(others)} at once."] if others else []
    if people and game.deadline:
        held = game.held_until and game.held_until > sitting.now
        note = " That includes the hold of an open case." if held else ""
        lines.append(f"To move: {', '.join(people)}, by {utc(game.deadline)}.{note}")
    return lines
