"""Rulings on who plays: replace and eject."""

from pbem.errors import UserError
from pbem.letters.content import Content
from pbem.service.deadlines import timing
from pbem.service.games import absence, lobby
from pbem.service.outgoing.posting import Batch
from pbem.service.people import clean_name
from pbem.service.referee.hearing import Hearing
from pbem.service.sitting import Draft, Sitting
from pbem.service.tokens import Holder
from pbem.store.tables import Person, Seat


def replace(hearing: Hearing, player: str, name: str, address: str, invite: bool = True) -> None:
    hearing.require_unfinished()
    sitting = hearing.sitting
    seat, inviting = sitting.seat_named(player), sitting.game.status == "inviting"
    old_name, leaver = seat.name, _listener(sitting, seat)
    absence.reseat(sitting, seat, name, address)
    newcomer = sitting.people[seat.person_id or 0]
    hearing.effect.append(f"The seat of {old_name} goes to {seat.name} ({newcomer.address}).")
    if invite:
        lobby.invite(sitting, seat)
        seat.role = "player" if inviting else "stand-in"
        meanwhile = "" if inviting else " Until they join, a stand-in plays the seat."
        hearing.effect.append(f"{seat.name} is invited.{meanwhile}")
    elif inviting:
        seat.joined = True
    else:
        absence.welcome(sitting, seat)
        if seat in sitting.movers:
            # The letter is a ruling, but the turn waits for the relay to take it.
            sitting.draft(seat).kind = "your-turn"
    _hand_over(hearing, seat, old_name, "invited" if invite else "agreed")
    if leaver is not newcomer:
        _say_farewell(hearing, old_name, leaver)


def replace_with_bot(hearing: Hearing, player: str, name: str | None = None) -> None:
    hearing.require_unfinished()
    sitting = hearing.sitting
    seat = sitting.seat_named(player)
    old_name, leaver, name = seat.name, _listener(sitting, seat), clean_name(name or seat.name)
    others = [other for other in sitting.players if other is not seat]
    if seat.role == "bot":
        raise UserError(f"{seat.name} is a computer player already. Give NEWNAME=ADDRESS.")
    if not _is_in(sitting, seat):
        raise UserError(f"{seat.name} is out of the game, so there is no seat to take.")
    if any(other.name.casefold() == name.casefold() for other in others):
        raise UserError(f"{sitting.game.name} already has a {name}. Choose another name.")
    _require_another_person(sitting, seat)
    absence.record_departure(sitting, seat)
    kept = seat.model_dump(include={"id", "game_id", "number"})
    salt = sitting.server.new_salt()
    seat.sqlmodel_update(Seat(**kept, name=name, salt=salt, role="bot", joined=True))
    timing.cut_short(sitting, f"away {seat.id} ")
    hearing.effect.append(f"The seat of {old_name} goes to a computer player called {name}.")
    _hand_over(hearing, seat, old_name, "bot")
    _say_farewell(hearing, old_name, leaver)


def eject(hearing: Hearing, player: str) -> None:
    hearing.require_unfinished()
    sitting = hearing.sitting
    watchers = (s for s in sitting.seats if s.role == "spectator")
    seat = next((s for s in watchers if s.name.casefold() == player.strip().casefold()), None)
    seat = seat or sitting.seat_named(player)
    if seat.role == "vacant":
        raise UserError(f"{seat.name} has left already. To fill the seat, use: pbem game replace")
    leaver, inviting = _listener(sitting, seat), sitting.game.status == "inviting"
    stand_in = not inviting and seat.number in sitting.state.alive()
    if stand_in and seat.role != "bot":
        _require_another_person(sitting, seat)
    absence.vacate(sitting, seat, "ejected")
    # Without a good token they cannot take the free seat again while the game is inviting.
    seat.salt, seat.joined = sitting.server.new_salt(), seat.joined and not inviting
    for draft in sitting.drafts.values():
        draft.notices = [n for n in draft.notices if n.facts.get("why") != "ejected"]
    hearing.record("eject", seat=seat, player=seat.name, stand_in=stand_in)
    then = " A stand-in plays the seat until you replace them." if stand_in else ""
    hearing.effect.append(f"{seat.name} is out of {sitting.game.name}.{then}")
    _say_farewell(hearing, seat.name, leaver)


def _is_in(sitting: Sitting, seat: Seat) -> bool:
    return sitting.state.stage == "new" or seat.number in sitting.state.alive()


def _require_another_person(sitting: Sitting, seat: Seat) -> None:
    if not any(
        other is not seat and other.role in ("player", "stand-in") and _is_in(sitting, other)
        for other in sitting.players
    ):
        raise UserError(
            f"{seat.name} is the last person in {sitting.game.name}, which cannot go on without "
            "one. Give the seat to someone else, or use: pbem game end"
        )


def _listener(sitting: Sitting, seat: Seat) -> Person | None:
    """The seat's person, if they have agreed to its letters and still get them."""
    person = sitting.person(seat)
    listens = person and person.standing == "active" and seat.joined and seat.role != "vacant"
    return person if listens else None


def _hand_over(hearing: Hearing, seat: Seat, old_name: str, how: str) -> None:
    hearing.record("replace", seat=seat, player=old_name, newcomer=seat.name, how=how)
    seat.since = 0 if hearing.sitting.state.stage == "new" else hearing.sitting.length


def _say_farewell(hearing: Hearing, name: str, person: Person | None) -> None:
    """A letter whose token stands for the person alone, and no longer for the seat."""
    sitting = hearing.sitting
    if person is None:
        return
    hearing.effect.append(f"{name} is told, and replies to their old letters no longer count.")
    if hearing.rehearsal:
        return
    draft = Draft("ruling")
    draft.tell("seat-lost", hearing.reason, name=sitting.game.name)
    zone = person.timezone or sitting.clock.timezone
    batch = Batch(sitting.work, sitting.game, sitting.state.turn)
    content = Content("ruling", name, zone, sitting.now, notices=draft.notices)
    batch.add(Holder(person), draft, content)
    batch.post()
