"""Tells a player whose board orders came late by how much, and what was played instead."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pbem.messages import Message
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.state import Stage
from pbem.rules.view import events_seen
from pbem.service.games.history import Entry, entries_of
from pbem.service.games.lateness import missed_turn
from pbem.service.incoming.reply import Reply

_WRONG_MOMENT = ("not-your-turn", "old-letter", "old-round")
"""The notice of a late mail says all that these would."""
_MAY_BE_LATE = (*_WRONG_MOMENT, "is-paused", "already-over", "already-out")


def with_lateness(reply: Reply, obstacle: Message) -> list[Message]:
    """The notices for board orders that `obstacle` stops."""
    if obstacle.code not in _MAY_BE_LATE or not (late := _lateness(reply)):
        return [obstacle]
    game, letter = reply.game, reply.letter
    assert letter
    number, facts = late
    if number < letter.told_to:
        # They answer the letter that told them, so the orders may well be for their next turn.
        return [obstacle, Message("perhaps-late", facts)]
    if obstacle.code not in _WRONG_MOMENT:
        return [Message("late-mail", facts), obstacle]
    others = not game.may_order(reply.seat)
    now = {
        "movers": [seat.name for seat in game.movers] if others else [],
        "may_queue": others and game.state.stage == Stage.TURN,
    }
    return [Message("late-mail", facts | now)]


def _lateness(reply: Reply) -> tuple[int, dict[str, Any]] | None:
    """The event that closed the turn which the mail was for, and the facts to tell of it."""
    game, seat, letter = reply.game, reply.seat, reply.letter
    if letter is None or seat.number is None:
        return None
    entries, arrived = entries_of(game), reply.mail.received_at
    if missed := missed_turn(entries, seat.number, letter):
        number, turn, due = missed.number, missed.timeout.turn, missed.deadline or missed.at
        seen = events_seen(game.state, game.reader(seat), missed.played)
        facts = _moves(seen, seat.number) | {"how": "skip" if missed.skipped else "deadline"}
        facts |= {"missed": missed.timeout.missed, "grace": game.clock.grace}
    elif closed := _round_played(entries, letter.turn, letter.told_to):
        number, turn, due, facts = closed.number, letter.turn, closed.at, {"how": "round"}
    else:
        return None
    if number < seat.since or arrived < due:
        return None
    times = {"due": due, "arrived": arrived, "by": (arrived - due).total_seconds()}
    return number, facts | times | {"turn": turn, "together": game.state.options.together}


def _round_played(entries: Sequence[Entry], turn: int, since: int) -> Entry | None:
    played = (n for n in entries[since:] if isinstance(n.event, e.PlansClosed) and not n.undone)
    return next((entry for entry in played if entry.event.turn == turn), None)


def _moves(events: Sequence[Event], seat: int) -> dict[str, Any]:
    """What the server placed and claimed for the seat."""
    own = [event for event in events if event.get("seat") == seat]
    placed = Counter[str]()
    for event in own:
        if isinstance(event, e.Placed | e.Planned):
            placed[event.territory] += event.armies
    claimed = [event.territory for event in own if isinstance(event, e.Claimed)]
    return {"placed": [[armies, name] for name, armies in placed.most_common()], "claimed": claimed}
