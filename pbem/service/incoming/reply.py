"""A player's mail while it is being answered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pbem.letters.content import Kind
from pbem.mail.reading import Incoming
from pbem.messages import Refused
from pbem.orders import Line, Order, write_order
from pbem.rules.dice import salt_of
from pbem.rules.view import View, view_of
from pbem.service.core.drafts import Draft
from pbem.service.core.forms import salt_from_page
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.outgoing.posting import post_alone
from pbem.store.statuses import Audience, Role
from pbem.store.tables import Dispute, Letter, Mail, Person, Seat

CONFIRMATION_LASTS = timedelta(days=7)


@dataclass
class Reply:
    work: UnitOfWork
    mail: Mail
    incoming: Incoming
    person: Person
    maybe_game: LoadedGame | None = None
    maybe_seat: Seat | None = None
    letter: Letter | None = None
    """The letter that is answered, unless it has been pruned."""
    typed: Sequence[Line] = ()
    """The mail's lines, before a `yes` is replaced by what it accepts."""
    accepts_proposal: bool = False
    confirmed: tuple[Order, ...] = ()
    """The orders that a `yes` in this mail confirms."""
    orders: Sequence[Order] = ()
    """All that the mail holds, for an order that depends on its company."""
    case: Dispute | None = None
    """The case that this mail has opened."""
    odds_asked: int = 0
    by_alias: bool = False
    """The mail is from an address that may send in this game only."""
    draft: Draft = field(init=False)

    def __post_init__(self) -> None:
        self.draft = Draft(personal=True, in_reply_to=self.mail.message_id)
        self.draft.campaign_id = self.letter.campaign_id if self.letter else None
        self.draft.for_page = self.mail if self.mail.form else None
        self.mail.person_id = self.person.id

    @property
    def game(self) -> LoadedGame:
        if self.maybe_game is None:
            raise Refused("needs-a-game")
        return self.maybe_game

    @property
    def seat(self) -> Seat:
        if self.maybe_seat is None:
            raise Refused("needs-a-game")
        return self.maybe_seat

    @property
    def view(self) -> View:
        return view_of(self.game.state, self.seat.number)

    @property
    def today(self) -> date:
        """Where the sender lives."""
        zone = self.person.timezone or (self.maybe_game and self.game.clock.timezone) or "UTC"
        return self.work.now.astimezone(ZoneInfo(zone)).date()

    @property
    def salt(self) -> str:
        """What the mail adds to each of its rolls."""
        source = self.incoming.headers.message_id or self.incoming.text.strip()
        return salt_from_page(self.mail) or salt_of(source)

    @property
    def is_invited(self) -> bool:
        """Whether the sender has an invitation to this game, which they can still accept."""
        seat = self.maybe_seat
        return bool(
            seat and not seat.joined and seat.role != Role.VACANT and not self.game.row.finished
        )

    @property
    def answers_in_private(self) -> bool:
        """Whether the answered letter held a private message. One that was pruned may have."""
        return self.letter is None or self.letter.answers_to not in (None, Audience.EVERYONE)

    def open_answer(self) -> None:
        """Make the answer this player's draft in the game, so that all their news goes in it."""
        if self.maybe_game and self.maybe_seat:
            earlier = self.maybe_game.drafts.by_seat.get(self.maybe_seat.id)
            if earlier and earlier is not self.draft:
                self.draft.notices += earlier.notices
            self.maybe_game.drafts.by_seat[self.maybe_seat.id] = self.draft

    def close_answer(self) -> None:
        """Post the answer, unless it leaves with a game's other letters."""
        if self.letter and self.draft.kind == Kind.REJECTED and self.answers_in_private:
            # Words that are typed again under a refusal are as private as they were.
            self.draft.answers_to = self.letter.answers_to
        if self.maybe_game is None:
            post_alone(self.work, self.person, self.draft)

    def move_to(self, game: LoadedGame) -> None:
        """Answer from another game, so that the next reply goes there."""
        if self.maybe_game and self.maybe_seat:
            del self.maybe_game.drafts.by_seat[self.maybe_seat.id]
        self.maybe_game, self.maybe_seat = game, self.seat_in(game)
        self.open_answer()

    def seat_in(self, game: LoadedGame) -> Seat:
        theirs = (seat for seat in game.seats if seat.person_id == self.person.id)
        return min(theirs, key=lambda seat: seat.number is None)

    def is_confirmed(self, order: Order, question: str, /, **facts: Any) -> bool:
        """Whether the player has said yes to this order. If not, the answer asks them to."""
        if order not in self.confirmed:
            self.draft.kind, self.draft.confirms = Kind.CONFIRMATION, True
            self.draft.proposal.append(write_order(order))
            # A message under a bare `say:` takes all that follows it.
            self.draft.proposal.sort(key=lambda text: text.partition("\n")[0].endswith(":"))
            self.draft.tell(question, **facts)
        return order in self.confirmed
