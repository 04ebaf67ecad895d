"""Rulings on who plays: replace and eject."""

from pbem.bots.levels import split_level
from pbem.errors import HostError
from pbem.letters.content import Kind
from pbem.service.core.drafts import Draft
from pbem.service.core.holders import keep_holder
from pbem.service.core.people import clean_name
from pbem.service.core.tokens import Holder
from pbem.service.core.work import LoadedGame
from pbem.service.deadlines import timing
from pbem.service.games import absence, lobby, plans
from pbem.service.outgoing.posting import Batch
from pbem.service.referee.ruling import Ruling
from pbem.store.statuses import Role
from pbem.store.tables import FormerHolder, Person, Seat
from pbem.writing.briefs import Brief


def replace(ruling: Ruling, player: str, name: str, address: str, invite: bool = True) -> None:
    ruling.require_unfinished()
    game = ruling.game
    seat, inviting = game.seat_named(player), game.row.inviting
    old_name, leaver = seat.name, _listener(game, seat)
    former = absence.reseat(game, seat, name, address)
    newcomer = game.people[seat.person_id or 0]
    ruling.say("seat-handed-over", old=old_name, new=seat.name, address=newcomer.address)
    if invite:
        lobby.invite(game, seat)
        seat.role = Role.PLAYER if inviting else Role.STAND_IN
        ruling.say("invited", player=seat.name, stand_in=not inviting)
    elif inviting:
        seat.joined = True
    else:
        absence.welcome(game, seat)
        if seat in game.movers:
            # The letter is a ruling, but the turn waits for the relay to take it.
            game.drafts.to(seat).kind = Kind.YOUR_TURN
    _hand_over(ruling, seat, former, "invited" if invite else "agreed")
    if leaver is not newcomer:
        _say_farewell(ruling, old_name, leaver)


def replace_with_bot(ruling: Ruling, player: str, name: str | None = None) -> None:
    ruling.require_unfinished()
    game = ruling.game
    seat = game.seat_named(player)
    wanted, level = split_level(name or "")
    changes_level = wanted != (name or "") and level != seat.level
    old_name, leaver, name = seat.name, _listener(game, seat), clean_name(wanted or seat.name)
    if seat.role == Role.BOT and not changes_level:
        raise HostError("bot-already", player=seat.name)
    absence.check_can_take(game, seat, name, None)
    _require_another_person(game, seat)
    absence.record_departure(game, seat)
    plans.drop(game, seat)
    former = keep_holder(game.session, game.row, seat, game.log.length)
    kept = seat.model_dump(include={"id", "game_id", "number"})
    salt = game.server.new_salt()
    seat.sqlmodel_update(
        Seat(**kept, name=name, salt=salt, role=Role.BOT, level=level, joined=True)
    )
    timing.end_holiday(game, seat)
    ruling.say("seat-to-bot", old=old_name, new=name)
    ruling.say("bot-level", player=name, level=level)
    _hand_over(ruling, seat, former, "bot")
    _say_farewell(ruling, old_name, leaver)


def eject(ruling: Ruling, player: str) -> None:
    ruling.require_unfinished()
    game = ruling.game
    watchers = (s for s in game.seats if s.role == Role.SPECTATOR)
    seat = next((s for s in watchers if s.name.casefold() == player.strip().casefold()), None)
    seat = seat or game.seat_named(player)
    if seat.role == Role.VACANT:
        raise HostError("left-already", player=seat.name)
    leaver, inviting = _listener(game, seat), game.row.inviting
    stand_in = not inviting and seat.number in game.state.alive()
    if stand_in and seat.role != Role.BOT:
        _require_another_person(game, seat)
    absence.vacate(game, seat, absence.Leaving.EJECTED)
    # Without a good token they cannot take the free seat again while the game is inviting.
    seat.salt, seat.joined = game.server.new_salt(), seat.joined and not inviting
    ruling.record("eject", seat=seat, player=seat.name, stand_in=stand_in)
    ruling.say("ejected", player=seat.name, game=game.row.name, stand_in=stand_in)
    _say_farewell(ruling, seat.name, leaver)


def _require_another_person(game: LoadedGame, seat: Seat) -> None:
    if not any(
        other is not seat and other.role in (Role.PLAYER, Role.STAND_IN) and game.is_in(other)
        for other in game.players
    ):
        raise HostError("last-person", player=seat.name, game=game.row.name)


def _listener(game: LoadedGame, seat: Seat) -> Person | None:
    """The seat's person, if they have agreed to its letters and still get them."""
    person = game.person(seat)
    listens = person and person.gets_mail and seat.joined and seat.role != Role.VACANT
    return person if listens else None


def _hand_over(ruling: Ruling, seat: Seat, former: FormerHolder, how: str) -> None:
    ruling.record("replace", seat=seat, player=former.name, newcomer=seat.name, how=how)
    former.until, former.ruled = ruling.game.log.length, True
    seat.since = 0 if not ruling.game.state.started else ruling.game.log.length


def _say_farewell(ruling: Ruling, name: str, person: Person | None) -> None:
    """Tell whoever lost the seat, in a letter whose token no longer stands for it."""
    game = ruling.game
    if person is None:
        return
    ruling.say("leaver-told", player=name)
    if ruling.is_preview:
        return
    draft = Draft(Kind.RULING)
    draft.tell("seat-lost", ruling.reason, name=game.row.name)
    zone = person.timezone or game.clock.timezone
    batch = Batch(game.work, game.row, game.state.turn)
    brief = Brief(Kind.RULING, name, zone, game.now, notices=draft.notices)
    batch.add(Holder(person), draft, brief)
    batch.post()
