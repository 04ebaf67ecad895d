"""How many letters a game needs in a day, to set against a provider's limit."""

import math

from sqlalchemy import func
from sqlmodel import Session, col, select

from pbem.durations import DAY
from pbem.service.core.work import LoadedGame
from pbem.store.statuses import GameStatus
from pbem.store.tables import Game


def letters_a_day(people: int, spectators: int = 0, together: bool = False, turn: int = DAY) -> int:
    """The letters of a day on which everyone moves once, or as often as the deadline asks."""
    readers, deadlines = people + spectators, math.ceil(DAY / turn)
    if together:  # each plan is answered, and everyone hears of the round
        return deadlines * (people + readers)
    return max(people, deadlines) * readers


def daily_need(game: LoadedGame) -> int:
    people = sum(seat.person_id is not None for seat in game.players)
    spectators = len(game.seats) - len(game.players)
    return letters_a_day(people, spectators, game.state.options.together, game.clock.length)


def games_under_way(session: Session) -> int:
    unfinished = col(Game.status) != GameStatus.FINISHED
    return session.exec(select(func.count()).select_from(Game).where(unfinished)).one()
