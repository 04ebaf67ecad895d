"""A game between its invitations and its start."""

from dataclasses import replace

from pbem.errors import Invalid
from pbem.letters.content import Kind
from pbem.rules.setup import start
from pbem.service.core.outages import INVITATION_LASTS as INVITATION_LASTS
from pbem.service.core.work import LoadedGame, number_of
from pbem.service.games.absence import Leaving, redirect_answers, vacate
from pbem.service.games.positions import position_from_json
from pbem.service.games.teams import alternating
from pbem.service.outgoing.alerts import tell_organiser
from pbem.store.statuses import GameStatus, Role
from pbem.store.tables import Seat


def invite(game: LoadedGame, seat: Seat) -> None:
    draft = game.drafts.to(seat)
    draft.kind, draft.personal = Kind.INVITATION, True
    if seat.role == Role.SPECTATOR:
        draft.tell("invited-to-watch")
    if game.row.inviting:
        game.row.deadline = game.now + INVITATION_LASTS
    else:
        draft.tell("invited-to-take-over", player=seat.name, team=game.team_name(seat))


def missing(game: LoadedGame) -> list[Seat]:
    """The seats that nobody has accepted yet."""
    return [seat for seat in game.players if not seat.joined or seat.role == Role.VACANT]


def start_if_ready(game: LoadedGame) -> None:
    row = game.row
    if row.inviting and not missing(game):
        position = position_from_json(row.position) if row.position else None
        start(game.play, len(game.players), position)
        row.status, row.position, row.deadline = GameStatus.PLAYING, {}, None


def check_can_start(game: LoadedGame) -> None:
    row, absent = game.row, missing(game)
    if not row.inviting:
        raise Invalid("past-invitations", game=row.name)
    if row.position and absent:
        raise Invalid("position-needs-all", game=row.name)
    present = [seat for seat in game.players if seat not in absent]
    fewest = game.state.options.min_players
    if len(present) < fewest or all(seat.role == Role.BOT for seat in present):
        raise Invalid("too-few-joined", game=row.name, joined=len(present), fewest=fewest)
    if len(teams := {game.team_name(seat) for seat in present}) == 1 and None not in teams:
        raise Invalid("one-team-joined", game=row.name, team=teams.pop())


def start_without_the_missing(game: LoadedGame) -> None:
    """Close up the seats. Everyone keeps their team, and the teams alternate again."""
    check_can_start(game)
    absent = missing(game)
    for seat in absent:
        seat.number, seat.role = None, Role.VACANT
    staying, options = game.players, game.state.options
    if options.teams and absent:
        teams = [options.teams[number_of(seat)] for seat in staying]
        order = alternating(teams)
        staying = [staying[index] for index in order]
        game.set_options(replace(options, teams=tuple(teams[index] for index in order)))
    new_numbers = {seat.number: number for number, seat in enumerate(staying)}
    for seat in staying:
        seat.number = new_numbers[seat.number]
    redirect_answers(game, new_numbers)


def cancel(game: LoadedGame) -> None:
    row = game.row
    row.status, row.finished_at, row.deadline = GameStatus.FINISHED, game.now, None
    game.drafts.announce("cancelled", needed=True)


def expire(game: LoadedGame) -> None:
    """Free the unanswered seats. If the organiser then does nothing for as long, cancel."""
    silent = [seat for seat in missing(game) if seat.role != Role.VACANT]
    if not silent:
        cancel(game)
        return
    for seat in silent:
        seat.role = Role.VACANT
    game.row.deadline = game.now + INVITATION_LASTS
    names = [seat.name for seat in silent]
    tell_organiser(game, "invitations-expired", players=names, until=game.row.deadline)


def decline(game: LoadedGame, seat: Seat) -> None:
    seat.joined = False
    vacate(game, seat, Leaving.DECLINED)
