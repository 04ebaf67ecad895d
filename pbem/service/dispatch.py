"""Decides who gets which letter when a transaction ends: at most one each."""

import json
from datetime import timedelta

from sqlmodel import col, select

from pbem.letters.content import WITH_BOARD, Kind
from pbem.rules.events import Finished
from pbem.rules.odds import MOST_ARMIES
from pbem.rules.orders import Attack
from pbem.service.core.drafts import Draft
from pbem.service.core.game_log import MOVES_ON
from pbem.service.core.tokens import Holder
from pbem.service.core.work import LoadedGame
from pbem.service.games import plans, remarks
from pbem.service.games.reports import view_json
from pbem.service.games.snapshots import snapshot_of
from pbem.service.outgoing.posting import Batch, lane_of
from pbem.store.statuses import LetterStatus, Role
from pbem.store.tables import QUEUED, Letter, Person, Seat
from pbem.writing.briefs import Brief

DIGEST_PERIOD = timedelta(days=1)
_TELL_THE_STORY = (Kind.YOUR_TURN, Kind.STATUS, Kind.GAME_OVER)


def post_letters(game: LoadedGame) -> None:
    if not game.drafts.silent and (game.drafts.by_seat or game.play.events):
        _Dispatch(game).post()


class _Dispatch:
    def __init__(self, game: LoadedGame) -> None:
        self.game, self.row, self.state = game, game.row, game.state
        self.alive = self.state.alive()
        # One ruling can reopen a finished game and end it again.
        finishes = any(isinstance(event, Finished) for event in game.play.events)
        self.ended_now = self.state.over and (finishes or not game.finished_before)
        self.new_turn = game.log.began_a_turn
        # Asking one player for a longer list is no news to the others.
        self.moved_on = any(isinstance(event, MOVES_ON) for event in game.play.events)

    def post(self) -> None:
        due: list[tuple[Seat, Person, Draft, Kind]] = []
        for seat in self.game.seats:
            person, draft = self.game.person(seat), self.game.drafts.by_seat.get(seat.id)
            kind, draft = self._kind(seat, draft), draft or Draft()
            if person and kind and self._is_wanted(seat, person, draft, kind):
                due.append((seat, person, draft, kind))
                if kind in _TELL_THE_STORY and self.game.server.settings.relay.daily_limit:
                    self._replace_unsent_status(seat, person)
        if not due:
            return
        # Earlier holders are looked up only for a story that reaches back to one.
        told = min(0 if draft.topics else seat.told for seat, _, draft, _ in due)
        with_former = any(seat.since > told for seat in self.game.players) or told == 0
        snapshot = snapshot_of(self.game, self.ended_now, with_former)
        batch = Batch(self.game.work, self.row, self.state.turn, snapshot)
        for letter in due:
            self._add(batch, *letter)
        batch.post()

    def _kind(self, seat: Seat, draft: Draft | None) -> Kind | None:
        """The kind of the seat's letter: the biggest news that there is for it, if any."""
        if draft and draft.kind == Kind.INVITATION:
            return Kind.INVITATION
        if not seat.joined:
            return draft.kind if draft and draft.personal else None
        if self.game.drafts.ruled:
            return Kind.GAME_OVER if self.ended_now else Kind.RULING
        if self.ended_now:
            return Kind.GAME_OVER
        if self.new_turn and self._is_playing(seat) and self.game.may_order(seat):
            return Kind.YOUR_TURN
        if (self.moved_on and seat.role != Role.VACANT) or self._fell_now(seat):
            return Kind.REJECTED if draft and draft.kind == Kind.REJECTED else Kind.STATUS
        return draft.kind if draft else None

    def _is_playing(self, seat: Seat) -> bool:
        return self.row.playing and seat.role == Role.PLAYER

    def _must_move(self, seat: Seat) -> bool:
        return self._is_playing(seat) and seat.number in self.state.to_move

    def _fell_now(self, seat: Seat) -> bool:
        return seat.number in self.game.log.alive_before and seat.number not in self.alive

    def _is_wanted(self, seat: Seat, person: Person, draft: Draft, kind: Kind) -> bool:
        """Whether the reader gets it, given their place in the game and their `set mail`."""
        if draft.personal and (draft.answer or person.gets_mail):
            return True
        if not person.gets_mail:
            return False
        if kind == Kind.GAME_OVER or (kind == Kind.RULING and self.game.finished_before):
            return seat.number is not None or seat.role == Role.SPECTATOR
        if seat.role == Role.VACANT:
            return False
        if self._fell_now(seat):
            return True
        if self.state.started and seat.number not in self.alive and not seat.watching:
            return False
        if person.mail == "all" or kind not in (Kind.STATUS, Kind.INFO) or draft.needed:
            return True
        if person.mail == "daily" and kind == Kind.STATUS:
            seat.digest_at = seat.digest_at or self.game.now + DIGEST_PERIOD
        return seat.told == 0 and self.state.started

    def _shows_board(self, draft: Draft, kind: Kind) -> bool:
        return self.state.started and (kind in WITH_BOARD or draft.shows_board)

    def _replace_unsent_status(self, seat: Seat, person: Person) -> None:
        """Under a sending limit, the new letter tells the story of those that have not left."""
        query = select(Letter).where(
            QUEUED,
            Letter.lane == lane_of(self.row.id, person.id),
            col(Letter.told_from).is_not(None),
            col(Letter.claimed_by).is_(None),
        )
        for letter in self.game.session.exec(query.with_for_update(skip_locked=True)):
            letter.status, seat.told = LetterStatus.REPLACED, min(seat.told, letter.told_from or 0)

    def _add(self, batch: Batch, seat: Seat, person: Person, draft: Draft, kind: Kind) -> None:
        game, reader, shows_board = (
            self.game,
            self.game.reader(seat),
            self._shows_board(draft, kind),
        )
        if shows_board and self._lost_a_plan(seat):
            draft.tell("plan-dropped")
        if shows_board and person.report == "json" and reader == seat.number:
            report = json.dumps(view_json(game, seat), ensure_ascii=False).encode()
            draft.files.append(("view.json", "application/json", report))
        brief = Brief(
            kind,
            reader=seat.name,
            timezone=person.timezone or game.clock.timezone,
            now=game.now,
            seat=reader,
            story_from=seat.told if shows_board else None,
            notices=draft.notices,
            answer=draft.answer,
            topics=draft.topics,
            talk=remarks.seen_by(game, seat) if "history" in draft.topics else (),
            wants_record=draft.wants_record,
            armies_planned=self._armies_attacked(reader) if shows_board else 0,
        )
        replaceable = kind == Kind.STATUS and not (
            draft.notices or draft.wants_record or self._fell_now(seat)
        )
        batch.add(
            Holder(person, seat),
            draft,
            brief,
            calls_to_move=self._must_move(seat)
            and (self.new_turn or Kind.YOUR_TURN in (kind, draft.kind)),
            told_from=seat.told if replaceable else None,
        )
        if shows_board:
            seat.told = self.row.length

    def _lost_a_plan(self, seat: Seat) -> bool:
        """Told from the story, since an import drops plans and writes no letter."""
        game = self.game
        may_have = game.planning and not self.new_turn and seat in game.movers
        return may_have and plans.was_forced_out(game.log.events_from(seat.told), seat)

    def _armies_attacked(self, reader: int | None) -> int:
        plan = reader is not None and self.state.sides[reader].planned_orders()
        attacks = (order for order in plan or () if isinstance(order, Attack))
        totals = (sum(self.state.armies[name] for name in order.targets) for order in attacks)
        return sum(total for total in totals if total <= MOST_ARMIES)
