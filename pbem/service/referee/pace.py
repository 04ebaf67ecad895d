"""Rulings on time: extend, pause, resume, skip and end."""

from datetime import timedelta

from pbem.durations import format_duration
from pbem.errors import UserError
from pbem.letters.story import describe
from pbem.rules.engine import play_for
from pbem.service.deadlines import timing
from pbem.service.games import absence, lobby
from pbem.service.games.reports import iso
from pbem.service.referee.changes import indented
from pbem.service.referee.hearing import Hearing, turn_name, utc
from pbem.service.sitting import number_of


def extend(hearing: Hearing, seconds: int) -> None:
    hearing.require_unfinished()
    if seconds <= 0:
        raise UserError("That would add no time. Give a length such as 12h or 2d.")
    sitting, game = hearing.sitting, hearing.sitting.game
    inviting, span = game.status == "inviting", format_duration(seconds)
    if inviting:
        old = game.deadline or sitting.now
        game.deadline = old + timedelta(seconds=seconds)
        hearing.effect.append(f"The invitations run to {utc(game.deadline)}, {span} longer.")
    elif game.paused_by == "rest":
        raise UserError(f"{game.name} is at rest, and has no deadline. Resume it first.")
    else:
        timer, clock = sitting.timer, sitting.clock
        assert timer
        was = timer.deadline(clock)
        timer.extensions.append([sitting.now.timestamp(), seconds])
        timer.reminded &= timer.reminder(clock) <= sitting.now.timestamp()
        if game.status == "paused":
            hearing.effect.append(f"The turn has {span} more, once the pause is over.")
        else:
            old, game.deadline = timing.moment(was), timing.moment(timer.deadline(clock))
            hearing.effect.append(f"The deadline moves from {utc(old)} to {utc(game.deadline)}.")
            if game.deadline > old + timedelta(seconds=seconds):
                hearing.effect.append(f"That is over {span}, to clear the quiet hours or weekend.")
    hearing.record("extend", by=seconds, until=game.deadline, inviting=inviting)


def pause(hearing: Hearing) -> None:
    hearing.require_under_way()
    game = hearing.sitting.game
    if game.paused_by == "host":
        raise UserError(f"{game.name} is paused already. To go on: pbem game resume {game.name}")
    timing.pause(hearing.sitting, "host")
    hearing.record("pause")
    hearing.effect.append(f"{game.name} stands still until you resume it. No deadline runs.")


def resume(hearing: Hearing) -> None:
    hearing.require_under_way()
    sitting, game = hearing.sitting, hearing.sitting.game
    if game.status != "paused":
        raise UserError(f"{game.name} is not paused, so there is nothing to resume.")
    hearing.effect.append(f"{game.name} goes on, and the time of the pause is given back.")
    if not sitting.humans:
        # With only stand-ins it would go straight back to rest.
        for seat in sitting.players:
            if seat.role == "stand-in" and seat.joined and seat.number in sitting.state.alive():
                hearing.give_seat_back(seat)
    if not sitting.humans:
        raise UserError(f"Nobody is left to play. Fill a seat with: pbem game replace {game.name}")
    timing.resume(sitting)
    hearing.record("resume")


def skip(hearing: Hearing, player: str | None = None) -> None:
    hearing.require_under_way()
    sitting = hearing.sitting
    seats = [sitting.seat_named(player)] if player else sitting.movers
    if seats[0] not in sitting.movers:
        movers = ", ".join(seat.name for seat in sitting.movers)
        raise UserError(f"{seats[0].name} is not to move: the game waits for {movers}.")
    names, turn = [seat.name for seat in seats], sitting.state.turn
    alone = seats[0] if len(seats) == 1 else None
    hearing.record("skip", seat=alone, players=names, setting_up=not turn)
    length = sitting.length
    if seats == sitting.movers:
        absence.time_out(sitting, excused=True)
    else:  # one of several who owe set-up orders
        deadline = iso(sitting.game.deadline)
        sitting.play.emit("timeout", seat=seats[0].number, missed=False, deadline=deadline)
        play_for(sitting.play, number_of(seats[0]))
    hearing.effect.append(
        f"The server plays {turn_name(turn)} for {', '.join(names)}, and attacks nothing. "
        "It does not count as a missed turn."
    )
    placed = [event for event in sitting.events_from(length) if event["type"] == "place"]
    hearing.effect += indented([describe(event, sitting.names) for event in placed])
    # The end of a draft or a deployment is made of the players' secrets.
    hearing.foreseeable = bool(turn)


def end(hearing: Hearing, winner: str | None = None, draw: bool = False) -> None:
    hearing.require_unfinished()
    sitting, game = hearing.sitting, hearing.sitting.game
    if game.status == "inviting":
        if winner or draw:
            raise UserError(f"{game.name} has not started. Leave out --winner and --draw.")
        lobby.cancel(sitting)
        hearing.record("end", winners=[], cancelled=True)
        hearing.effect.append(f"{game.name} is cancelled before its start.")
        return
    alive = [seat for seat in sitting.players if seat.number in sitting.state.alive()]
    winners = [sitting.seat_named(winner)] if winner else []
    if winners and winners[0] not in alive:
        raise UserError(f"{winners[0].name} is out of the game, so cannot win it. Name another.")
    if draw:
        winners = [seat for seat in alive if seat.role != "vacant"]
        if len(winners) < 2:
            raise UserError("A draw needs two players who are still in the game. Use --winner.")
    names = [seat.name for seat in winners]
    hearing.record("end", winners=names, cancelled=False)
    sitting.play.finish([number_of(seat) for seat in winners], "ruling")
    result = f"{', '.join(names)} {'draw' if draw else 'wins'}" if names else "nobody wins"
    hearing.effect.append(f"{game.name} ends, and {result}. Every hand then becomes public.")
