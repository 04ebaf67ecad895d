"""Gathers what happened in the turns that a case is about."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import or_
from sqlmodel import col, select

from pbem.errors import HostError, phrase
from pbem.letters.story import Story, describe_for_host
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.history import in_force
from pbem.service.core.game_log import MOVES_ON
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.games.history import Entry, entries_of, seen_by_all, state_after
from pbem.service.games.reports import iso
from pbem.service.referee.cases import case_json, find_case
from pbem.service.referee.changes import battle_line, board_changes
from pbem.service.referee.mail_records import Json, MailLog
from pbem.service.referee.timeliness import Deadlines
from pbem.store.tables import Dispute, Game, Letter, Mail, Seat

MOST_MAILS = 200
"""For one turn. Only a script sends more."""
_NOTEWORTHY = (
    *(e.TimedOut, e.StoodIn, e.QueueRan, e.Eliminated, e.RolledBack, e.Ruled, e.Finished),
    *(e.RoundBegan, e.PlanWithdrawn, e.PlansClosed, e.Setback),
)
_OWN_TURN = (e.TurnBegan, e.Earned)
"""One of these opens a seat's turn, or its part in a round."""


def gather(work: UnitOfWork, number: int, turn: int | None, shows_secrets: bool) -> Json:
    """A case, with the mails, letters and events of the turns that it is about, or of `turn`."""
    case = find_case(work.session, number)
    game = LoadedGame(work, work.session.get_one(Game, case.game_id))
    file = _CaseFile(game, MailLog(work, shows_secrets))
    played = {event.turn for event in file.events if isinstance(event, MOVES_ON)}
    if turn is not None and turn not in played:
        raise HostError("no-such-turn", game=game.row.name, turn=turn)
    turns = sorted(played & _turns_in_question(game, case, file.events)) if turn is None else [turn]
    return case_json(work.session, case) | {
        "grace": game.clock.grace,
        "turns": list(map(file.turn, turns)),
    }


def _turns_in_question(game: LoadedGame, case: Dispute, events: Sequence[Event]) -> set[int]:
    """The case's turn, the disputer's own before it, and the last in which they were attacked."""
    seat = game.session.get_one(Seat, case.seat_id).number
    earlier = [events[n] for n in in_force(events[: case.length]) if events[n].turn < case.turn]
    own = max((n.turn for n in earlier if isinstance(n, _OWN_TURN) and n.seat == seat), default=0)
    rolls = [n.turn for n in earlier if isinstance(n, e.Rolled) and n.defender == seat]
    return {case.turn, own, max([own, *rolls])}


class _CaseFile:
    """Puts together the evidence on one game, a turn at a time."""

    def __init__(self, game: LoadedGame, mail_log: MailLog) -> None:
        self.game, self.mail_log, self.entries = game, mail_log, entries_of(game)
        self.events = [entry.event for entry in self.entries]
        self.deadlines, self.holders = Deadlines(game, self.entries), game.holders()
        self._shown: set[int] = set()

    def turn(self, turn: int) -> Json:
        """All of a turn. One that was rolled back has been played more than once."""
        entries = [entry for entry in self.entries if entry.event.turn == turn]
        events, holders, state = [entry.event for entry in entries], self.holders, self.game.state
        movers = {n.seat for n in events if isinstance(n, _OWN_TURN)} or set(range(state.players))
        is_open = state.turn == turn and not state.over
        end = None if is_open else (self.entries[entries[-1].number + 1 :] or entries[-1:])[0].at
        standing = (entry.event for entry in entries if not entry.undone)
        timeouts = [n for n in standing if isinstance(n, e.TimedOut) and n.deadline]
        deadline = iso(self.game.deadline) if is_open else None
        hidden = self.game.in_fog and not self.mail_log.shows_secrets
        shown = seen_by_all(self.game, entries) if hidden else entries
        told = [(entry, holders.labelled(entry.number, entry.event)) for entry in shown]
        undone = {id(event) for entry, event in told if entry.undone}
        held = [holders.names_at(entry.number) for entry in entries]
        return {
            "turn": turn,
            "movers": list(dict.fromkeys(names[seat] for seat in sorted(movers) for names in held)),
            "began": iso(entries[0].at),
            "open": is_open,
            "deadline": deadline or (timeouts[-1].deadline if timeouts else None),
            "deadlines": self.deadlines.of_turn(turn),
            "mails": [self._mail(mail, turn, movers) for mail in self._mails(turn, entries, end)],
            "events": [
                {
                    "at": iso(entry.at),
                    "what": describe_for_host(
                        entry.to_json(holders), holders.names_at(entry.number)
                    ),
                }
                for entry in shown
                if isinstance(entry.event, _NOTEWORTHY)
            ],
            "rolls": [n.to_json(holders) for n in shown if isinstance(n.event, e.Rolled)],
            "battles": [
                "(undone) " * (id(battle.rolls[0]) in undone) + battle_line(battle, holders.names)
                for battle in Story([event for _, event in told]).battles
            ],
            "changes": [phrase("hidden")] if hidden else self._changes(entries),
            "letters": list(map(self.mail_log.summary, self._letters(turn))),
        }

    def _changes(self, entries: Sequence[Entry]) -> list[str]:
        """How the board changed from the turn's start to its end, as last played."""
        start = max(n.number for n in entries if isinstance(n.event, (*_OWN_TURN, e.Began)))
        before, after = (
            state_after(self.game, self.events, n) for n in (start, entries[-1].number)
        )
        return board_changes(before, after, self.holders.names_at(entries[-1].number))

    def _mails(self, turn: int, entries: Sequence[Entry], end: datetime | None) -> list[Mail]:
        """The mails that answer the turn's letters or came in it, and untagged ones a turn late."""
        row, first = self.game.row, entries[0]
        ours = col(Mail.game_id) == row.id
        during = col(Mail.first_event) > first.number
        untagged = or_(self.mail_log.strays_of(row), ours & col(Mail.turn).is_(None))
        untagged &= col(Mail.received_at) >= first.at.replace(microsecond=0)
        if end:
            during &= col(Mail.first_event) <= entries[-1].number
            untagged &= col(Mail.received_at) <= end + timedelta(seconds=self.game.clock.length)
        query = select(Mail).where(or_(ours & or_(col(Mail.turn) == turn, during), untagged))
        newest = self.game.session.exec(query.order_by(col(Mail.id).desc()).limit(MOST_MAILS))
        # A late mail belongs to two turns, and is shown with the one that it was meant for.
        mails = [mail for mail in newest if mail.id not in self._shown]
        self._shown.update(mail.id for mail in mails)
        return mails[::-1]

    def _letters(self, turn: int) -> list[Letter]:
        query = select(Letter).where(Letter.game_id == self.game.row.id, Letter.turn == turn)
        newest = query.order_by(col(Letter.id).desc()).limit(MOST_MAILS)
        return list(self.game.session.exec(newest))[::-1]

    def _mail(self, mail: Mail, turn: int, movers: set[int]) -> Json:
        """A mail, and how timely it was if it gave board orders."""
        shown = self.mail_log.whole(mail) | {"timing": None}
        seat = next((s.number for s in self.game.players if self._is_from(mail, s)), None)
        if seat is None or not self.mail_log.gives_board_orders(mail):
            return shown
        return shown | self.deadlines.timing(mail, seat, turn, seat in movers)

    def _is_from(self, mail: Mail, seat: Seat) -> bool:
        if mail.seat_id:
            return seat.id == mail.seat_id
        person = self.game.person(seat)
        return person is not None and person.address == mail.sender
