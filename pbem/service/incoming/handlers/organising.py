"""new game, rematch, start game, cancel game and replace: running a game without the host."""

from datetime import timedelta
from typing import Any

from pbem.errors import Invalid, UserError, nearest
from pbem.maps import shipped_maps
from pbem.messages import Refused
from pbem.orders import Order
from pbem.orders.requests import Command, NewGame, Replace, Say, Set, Show
from pbem.presets import preset_names
from pbem.rules.options import MOST_PLAYERS
from pbem.service.core.drafts import Draft
from pbem.service.core.people import may_organise
from pbem.service.core.work import LoadedGame
from pbem.service.games import absence, creation, lobby
from pbem.service.games.creation import Entrant, Terms
from pbem.service.incoming.handlers.registry import a_player, handles, seated, started, unfinished
from pbem.service.incoming.reply import Reply
from pbem.service.outgoing.posting import post_alone
from pbem.store.marks import within_cap
from pbem.store.statuses import Role

GAMES_A_DAY = 20
_DAY = timedelta(days=1)


def _terms(order: NewGame) -> Terms:
    choices = {key: value.strip() for key, value in order.options}
    # A mail may name what ships with the server, and never a file.
    for key, known in (("rules", preset_names()), ("map", shipped_maps())):
        if (text := choices.get(key)) is None:
            continue
        if text.lower() not in known:
            raise Invalid(
                "not-shipped", key=key, text=text, near=nearest(text, known), choices=list(known)
            )
        choices[key] = text.lower()
    try:
        return creation.make_terms(choices, _house_rules(order))
    except Invalid:
        raise
    except UserError as error:
        raise Invalid("bad-house-rules", why=str(error)) from None


def _house_rules(order: NewGame) -> dict[str, Any]:
    """As a rules file has them, with what one of them cannot do without."""
    rules: dict[str, Any] = dict(order.house_rules)
    if armies := rules.get("starting_armies"):
        rules["starting_armies"] = dict.fromkeys(range(2, MOST_PLAYERS + 1), armies)
    if "card_cap" in rules:
        rules.setdefault("cards", "capped")
    if rules.get("neutral") == "yes":
        rules.setdefault("min_players", 2)
    return rules


def _entrants(order: NewGame) -> tuple[list[Entrant], list[Entrant]]:
    players = [Entrant(*player) for player in order.players]
    players += map(Entrant.bot, order.bots)
    spectators = [Entrant(*spectator) for spectator in order.spectators]
    return creation.in_teams(players, order.teams), spectators


def can_create(reply: Reply, order: NewGame) -> None:
    work = reply.work
    if not may_organise(work.server, reply.mail.sender or ""):
        raise Refused("not-an-organiser")
    creation.check_name(work.session, order.name or creation.free_name(work.session, "game"))
    creation.check_entrants(work, _terms(order), *_entrants(order))


@handles(NewGame, can_create, late=True)
def new_game(reply: Reply, order: NewGame) -> None:
    work, terms = reply.work, _terms(order)
    name = creation.free_name(work.session, order.name or "game")
    players, spectators = _entrants(order)
    facts = {"name": name, "rules": terms.rules_name, "map": terms.map.name, "talk": terms.talk}
    listed = {"players": [(p.name, p.address) for p in players], "watching": order.spectators}
    if reply.is_confirmed(order, "confirm-game", clock=terms.clock.to_json(), **facts, **listed):
        _created(reply, name, terms, players, spectators, order.note)
        return
    teams: dict[str, list[str]] = {}
    for player in players if order.teams else ():
        teams.setdefault(player.team or "", []).append(player.name)
    if order.house_rules or teams:
        reply.draft.tell("game-modes", house_rules=order.house_rules, teams=list(teams.items()))
    if levels := [(player.name, player.level) for player in players if player.level != "normal"]:
        reply.draft.tell("bot-levels", levels=levels)
    if order.note:
        reply.draft.tell("your-note", order.note)


def _created(
    reply: Reply,
    name: str,
    terms: Terms,
    players: list[Entrant],
    spectators: list[Entrant],
    note: str | None = None,
) -> LoadedGame | None:
    work, organiser = reply.work, reply.person
    if not within_cap(work.session, f"games {organiser.id}", work.now, GAMES_A_DAY, _DAY):
        reply.draft.tell("enough-games", most=GAMES_A_DAY)
        return None
    game = creation.create_game(
        work, name, terms, players, spectators=spectators, organiser=organiser, note=note
    )
    game.row.inviter = reply.seat_in(game).name
    invited = [seat.name for seat in lobby.missing(game)]
    _draft_in(reply, game).tell("game-created", invited=invited)
    return game


def _draft_in(reply: Reply, game: LoadedGame) -> Draft:
    """The sender's draft in a new game: their answer, unless it must report on the old one too."""
    others = [order for order in reply.orders if not _fits_any_game(order)]
    if len(others) <= 1:
        reply.move_to(game)
    draft = game.drafts.to(reply.seat_in(game))
    draft.personal = True
    return draft


def _fits_any_game(order: Order) -> bool:
    if isinstance(order, Show):
        return order.topic not in ("history", "record")
    return isinstance(order, Say) or (isinstance(order, Set) and order.key != "address")


def _returning(reply: Reply) -> list[Entrant]:
    game = reply.game
    return [
        Entrant(seat.name, person.address if person else None, game.team_name(seat), seat.level)
        for seat in game.players
        if (person := game.person(seat)) is None or person.gets_mail
        if seat.role != Role.VACANT
    ]


def _can_rematch(reply: Reply, _: Command) -> None:
    a_player(reply)
    started(reply)
    if not reply.game.row.finished:
        raise Refused("rematch-too-soon")
    creation.check_entrants(reply.work, creation.terms_of(reply.game), _returning(reply))


@handles("rematch", _can_rematch, late=True)
def rematch(reply: Reply, _: Command) -> None:
    work, old = reply.work, reply.game
    if old.row.rematch_id is None:
        name = creation.free_name(work.session, old.row.name)
        if created := _created(reply, name, creation.terms_of(old), _returning(reply), []):
            old.row.rematch_id = created.row.id
        return
    new, draft = work.lock_game(old.row.rematch_id), reply.draft
    if any(seat.person_id == reply.person.id for seat in new.players):
        draft, seat = _draft_in(reply, new), reply.seat_in(new)
        draft.shows_board = True
        if new.row.inviting:
            seat.joined, seat.role = True, Role.PLAYER
    draft.tell("rematch-exists", name=new.row.name)


def _is_organiser(reply: Reply, _: object) -> None:
    seated(reply)
    if reply.game.row.organiser_id != reply.person.id:
        raise Refused("organiser-only")
    unfinished(reply)


def _can_start(reply: Reply, _: Command) -> None:
    if any(isinstance(order, Replace) for order in reply.orders):
        raise Refused("newcomer-must-join")
    lobby.check_can_start(reply.game)


@handles("start game", _is_organiser, _can_start)
def start_game(reply: Reply, _: Command) -> None:
    lobby.start_without_the_missing(reply.game)


def _still_inviting(reply: Reply, _: Command) -> None:
    if not reply.game.row.inviting:
        raise Refused("too-late-to-cancel")


@handles("cancel game", _is_organiser, _still_inviting)
def cancel_game(reply: Reply, order: Command) -> None:
    if reply.is_confirmed(order, "confirm-cancel"):
        lobby.cancel(reply.game)


def _seat_is_free(reply: Reply, order: Replace) -> None:
    game = reply.game
    seat = game.seat_named(order.player)
    if seat.joined and seat.role not in (Role.STAND_IN, Role.VACANT):
        raise Refused("seat-not-free", player=seat.name)
    absence.check_can_take(game, seat, order.name, order.address)


@handles(Replace, _is_organiser, _seat_is_free)
def replace_player(reply: Reply, order: Replace) -> None:
    game = reply.game
    seat = game.seat_named(order.player)
    absentee = game.person(seat) if absence.is_held_for_its_player(game, seat) else None
    absence.reseat(game, seat, order.name, order.address)
    if absentee and absentee.id != seat.person_id:
        # They were told that any reply would win the seat back, which is no longer so.
        farewell = Draft()
        farewell.tell("seat-given-away", game=game.row.name)
        post_alone(reply.work, absentee, farewell)
    if not game.row.inviting:
        seat.role = Role.STAND_IN
    lobby.invite(game, seat)
    game.drafts.announce("seat-offered", but=seat, player=order.player, newcomer=seat.name)
