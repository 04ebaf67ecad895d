"""Times a mail against the deadline that stood when it came.

Every letter keeps the deadline of its moment, and each move of a deadline is mailed. So a game's
letters are the history of its deadlines.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import select
from sqlmodel import col

from pbem.durations import format_duration
from pbem.errors import phrase
from pbem.letters.content import Kind
from pbem.rules.events import RolledBack
from pbem.service.core.work import LoadedGame
from pbem.service.games.history import Entry
from pbem.service.games.lateness import missed_turn
from pbem.service.games.reports import iso
from pbem.service.outgoing.copies import IS_A_COPY
from pbem.service.referee.mail_records import Json, answered_letter
from pbem.store.tables import Letter, Mail


class _Announced(NamedTuple):
    """A letter, as far as it tells of the clock."""

    id: int
    created_at: datetime
    kind: str
    calls_to_move: bool
    turn: int
    told_to: int
    deadline: datetime | None


class Deadlines:
    """The deadlines that one game has had."""

    def __init__(self, game: LoadedGame, entries: Sequence[Entry]) -> None:
        self.game, self.entries = game, entries
        columns = (getattr(Letter, name) for name in _Announced._fields)
        query = select(*columns).where(col(Letter.game_id) == game.row.id, col(Letter.told_to) > 0)
        # A copy repeats the deadline of its original, which may have moved since.
        query = query.where(~IS_A_COPY)
        rows = game.session.connection().execute(query.order_by(col(Letter.id)))
        self._letters = [_Announced(*row) for row in rows]

    def of_turn(self, turn: int) -> list[Json]:
        """Each deadline that the turn has had, and from when. None is a stopped clock."""
        runs = groupby(self._letters, lambda letter: (letter.turn, letter.deadline))
        return [
            {"from": iso(next(letters).created_at), "deadline": iso(deadline)}
            for (of, deadline), letters in runs
            if of == turn
        ]

    def timing(self, mail: Mail, seat: int, turn: int, is_mover: bool) -> Json:
        """`timing` and `deadline` for a mail with board orders that is shown with `turn`."""
        answered, length = answered_letter(self.game.session, mail), self._length_at(mail)
        grace, arrived = self.game.clock.grace, mail.received_at
        missed = missed_turn(self.entries[:length], seat, answered)
        if missed and arrived >= missed.at:
            late, of = (arrived - (missed.deadline or missed.at)).total_seconds(), missed.timeout
            if missed.deadline is None:
                timing = phrase("after-skip", late=format_duration(late))
            else:
                timing = phrase("late", late=late, grace=grace, span=format_duration)
            elsewhere = f" {phrase('of-turn', turn=of.turn)}" if of.turn != turn else ""
            return {"timing": timing + elsewhere, "deadline": iso(missed.deadline)}
        stood = self._standing(mail, answered, length)
        if not (is_mover and stood):
            return {}
        if stood.turn != turn:
            return {"timing": phrase("outside-turn")}
        if stood.deadline is None:
            return {"timing": phrase("clock-stopped"), "deadline": None}
        late = (arrived - stood.deadline).total_seconds()
        timing = phrase("timing", late=late, grace=grace, span=format_duration)
        return {"timing": timing, "deadline": iso(stood.deadline)}

    def _length_at(self, mail: Mail) -> int:
        """The number of events when the mail came."""
        length = sum(entry.at <= mail.received_at for entry in self.entries)
        if mail.first_event is None:
            return length
        if not mail.accepted:
            return min(length, mail.first_event)
        # Its events are now those of the ruling that accepted it, which may have gone back first.
        ruling = self.entries[mail.first_event - 1]
        earlier = (n for n in self.entries[: ruling.number] if n.at == ruling.at)
        back = [entry.number for entry in earlier if isinstance(entry.event, RolledBack)]
        return min(length, *back[-1:], ruling.number)

    def _standing(self, mail: Mail, answered: Letter | None, length: int) -> _Announced | None:
        """The last letter before the mail."""

        def came_before(letter: _Announced) -> bool:
            if letter.created_at != mail.received_at:
                return letter.created_at < mail.received_at
            sets_the_clock = letter.calls_to_move or letter.kind == Kind.RULING
            is_answered = answered is not None and letter.id <= answered.id
            return is_answered or (sets_the_clock and letter.told_to <= length)

        return next(filter(came_before, reversed(self._letters)), None)
