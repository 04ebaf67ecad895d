"""Enters board orders for a player, or accepts those of a mail that was late or refused."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import get_args

from pbem.errors import HostError, phrase
from pbem.letters.content import Answer
from pbem.letters.story import Story, explain
from pbem.mail.reading import read_mail
from pbem.messages import Message
from pbem.orders import Line, write_order
from pbem.orders.reading import Code
from pbem.orders.requests import Command
from pbem.orders.sentences import Asked
from pbem.rules.dice import salt_of
from pbem.rules.event import Event
from pbem.rules.events import PhaseBegan, RoundBegan, SeatEvent, TimedOut, TurnBegan
from pbem.rules.history import in_force
from pbem.rules.moves import Fate
from pbem.rules.odds import TooLarge, attack_odds
from pbem.rules.orders import BoardOrder, Withdraw
from pbem.rules.review import attacks_ahead
from pbem.rules.state import Stage, State
from pbem.service.core.forms import salt_from_page
from pbem.service.core.work import LoadedGame, number_of
from pbem.service.games.lines import (
    AUTO,
    Account,
    ends_turn,
    is_a_move,
    likely_orders,
    read_lines,
    read_typed,
)
from pbem.service.incoming.handlers.odds import MOST_ODDS
from pbem.service.referee.changes import battle_line, board_changes, indented
from pbem.service.referee.mail_records import answered_letter, incoming, run_by_host
from pbem.service.referee.parked import give_waiting_time_back
from pbem.service.referee.rollback import go_back
from pbem.service.referee.ruling import Ruling
from pbem.service.referee.secrecy import shown_text
from pbem.store.event_log import load_rows
from pbem.store.statuses import MailOutcome, MailStatus
from pbem.store.tables import ACCEPTED, Mail, Seat


def enter(ruling: Ruling, player: str, text: str) -> None:
    """Run board orders that the host has typed for a player."""
    ruling.require_under_way()
    game = ruling.game
    seat, lines = game.seat_named(player), read_lines(game, text)
    for line in lines:
        if line.orders and not _has_board_order(line):
            raise HostError("not-a-board-order", text=line.text)
    ruling.say("orders-run", player=seat.name)
    account = _check(ruling, seat, lines, hides_secrets=False)
    ruling.record("orders", seat=seat, player=seat.name, by_mail=False, back_to=None)
    _run(ruling, seat, account, salt_of(text.strip()))


def accept(ruling: Ruling, mail_id: str, player: str | None = None) -> None:
    """Run the board orders of a stored mail. `player` names its sender if no token does."""
    ruling.require_started()
    game = ruling.game
    mail, events = incoming(game.session, mail_id), game.log.events_from()
    seat = _sender(game, mail, player)
    # A plan that was dropped or withdrawn may go in again, as long as its round is open.
    if not (game.planning and seat in game.movers and mail.turn == game.state.turn):
        _require_not_run(mail, events, seat)
    ruling.say("mail-came", mail=mail)
    back_to = None
    if (timeout := _timeout_it_missed(game, events, mail, seat)) is not None:
        back_to = events[timeout].turn
        ruling.say("back-to-timeout", game=game.row.name, turn=back_to)
        go_back(ruling, events, _first_at_that_deadline(game, events, timeout) - 1)
    ruling.require_unfinished()
    text, typed = _as_typed(game, mail, seat)
    lines = _board_lines(mail, typed)
    ruling.say("mailed-orders-run", player=seat.name)
    queued = Command("queue") in likely_orders(*typed)
    _require_this_round(game, mail, queued)
    secret = queued or game.in_fog or game.planning or game.state.stage != Stage.TURN
    account = _check(ruling, seat, lines, not ruling.shows_secrets, secret)
    ruling.record("orders", seat=seat, player=seat.name, by_mail=True, back_to=back_to)
    if mail.status == MailStatus.PARKED:
        give_waiting_time_back(game, mail)
    mail.first_event = game.log.length
    _run(ruling, seat, account, salt_from_page(mail) or salt_of(mail.message_id or text.strip()))
    mail.game_id, mail.seat_id, mail.last_event = game.row.id, seat.id, game.log.length
    mail.status, mail.error = MailStatus.DONE, None
    _note_what_ran(mail, account)
    if not mail.accepted:
        mail.outcome = (mail.outcome or MailStatus.PARKED) + ACCEPTED


def _note_what_ran(mail: Mail, account: Account) -> None:
    """Keep with the mail what has now come of each line that the host had run."""
    ran, reading = account.report(Fate.RAN), []
    for entry in mail.reading:
        if line := next((line for line in ran if line.text == entry["text"]), None):
            ran = [other for other in ran if other is not line]
            entry = run_by_host(entry | {"understood": line.understood}, line.outcome)
        reading.append(entry)
    mail.reading = reading


def _has_board_order(line: Line) -> bool:
    return any(map(is_a_move, likely_orders(line)))


def _sender(game: LoadedGame, mail: Mail, player: str | None) -> Seat:
    if mail.game_id not in (None, game.row.id):
        raise HostError("mail-of-other-game", mail=mail.id, game=game.row.name)
    # A mail without a token is filed under the seat that its From names, which proves nothing.
    tokenless = mail.came_to(MailOutcome.NO_TOKEN, MailOutcome.NO_TOKEN_UNANSWERED)
    proven = mail.seat_id if mail.token and not tokenless else None
    tagged = next((seat for seat in game.players if seat.id == proven), None)
    seat = game.seat_named(player) if player else tagged
    if seat is None:
        raise HostError("sender-unproven", mail=mail.id)
    if tagged and tagged is not seat:
        raise HostError("sender-differs", mail=mail.id, player=tagged.name)
    return seat


def _as_typed(game: LoadedGame, mail: Mail, seat: Seat) -> tuple[str, Sequence[Line]]:
    """The mail's text, and how it reads on the board as it now stands."""
    text = read_mail(mail.raw, mail.envelope_from).text if mail.raw else ""
    today = mail.received_at.date()
    says_yes = Command("yes") in likely_orders(*read_typed(game, seat, text, today, Asked.OFFER))
    if not mail.raw or (mail.reading and says_yes):
        # The stored reading has what the `yes` stood for.
        text = "\n".join(line["text"] for line in mail.reading)
    return text, read_typed(game, seat, text, today)


def _board_lines(mail: Mail, lines: Sequence[Line]) -> list[Line]:
    if any(Command("check") in likely_orders(line) for line in lines):
        raise HostError("only-a-check", mail=mail.id)
    # A mistake with no likely meaning may have been a board order, so it stops the rest.
    kept = [n for n in lines if _has_board_order(n) or (n.mistake and n.correction is None)]
    if not kept:
        raise HostError("no-orders-in-mail", mail=mail.id)
    return kept


def _require_not_run(mail: Mail, events: Sequence[Event], seat: Seat) -> None:
    if not (mail.came_to(MailOutcome.RAN) or mail.accepted):
        return
    caused = set(range(mail.first_event or 0, mail.last_event or 0)).intersection(in_force(events))
    if any(_is_of(events[n], seat) for n in caused):
        raise HostError("ran-already", mail=mail.id)


def _is_of(event: Event, seat: Seat) -> bool:
    return isinstance(event, SeatEvent) and event.seat == seat.number


def _timeout_it_missed(
    game: LoadedGame, events: Sequence[Event], mail: Mail, seat: Seat
) -> int | None:
    """The timeout that ended the turn which the mail was meant for, if one did."""
    line = in_force(events)
    theirs = [n for n in line if _is_of(events[n], seat)]
    timeouts = [n for n in theirs if isinstance(events[n], TimedOut)]
    letter = answered_letter(game.session, mail)
    turn, since = (letter.turn, letter.turn_start) if letter else (mail.turn, 0)
    for index in timeouts:
        # The set-up has several phases, all in turn 0.
        if events[index].turn == turn and (turn or index > since):
            return index
    # It answered an older letter, or none: it is for the seat's turn at the time that it came.
    rows = load_rows(game.session, game.row.id)
    starts = [n for n in line if isinstance(events[n], PhaseBegan | RoundBegan)]
    starts = sorted(starts + [n for n in theirs if isinstance(events[n], TurnBegan)])
    begun = max((n for n in starts if rows[n].at <= mail.received_at), default=0)
    ended = min((n for n in starts if n > begun), default=len(events))
    return next((n for n in timeouts if begun < n < ended), None)


def _first_at_that_deadline(game: LoadedGame, events: Sequence[Event], timeout: int) -> int:
    """Everyone plans a round again that is gone back into, so nobody keeps a missed turn for it."""
    turn = events[timeout].turn
    if not (game.state.options.together and turn):
        return timeout
    earlier = ((n, events[n]) for n in in_force(events[: timeout + 1]))
    missed = (n for n, e in earlier if isinstance(e, TimedOut) and e.missed and e.turn == turn)
    return next(missed, timeout)


def _require_this_round(game: LoadedGame, mail: Mail, queued: bool) -> None:
    """Refuse a plan that was made for another round's board."""
    letter = answered_letter(game.session, mail)
    turn = letter.turn if letter else mail.turn
    if game.planning and turn is not None and game.state.turn not in (turn, turn + queued):
        raise HostError("plan-of-other-round", mail=mail.id, game=game.row.name, turn=turn)


def _check(
    ruling: Ruling, seat: Seat, lines: Sequence[Line], hides_secrets: bool, secret: bool = False
) -> Account:
    """Refuse lines that cannot run, or describe what they would do.

    `hides_secrets`: the lines are the player's own. `secret`: so are their board orders.
    """
    game, state = ruling.game, ruling.game.state.copy()
    # Tried as an addition to the plan that stands, the orders' faults would give that away.
    state.sides[number_of(seat)].plan = {}
    if not game.may_order(seat):
        movers = [mover.name for mover in game.movers]
        raise HostError("not-their-turn", player=seat.name, game=game.row.name, movers=movers)
    account = Account(lines)
    account.check(state, number_of(seat))
    secret &= hides_secrets

    def shown(text: str) -> str | None:
        return shown_text(game, text, secret) if hides_secrets else text

    if account.errors:
        faults = []
        for index, reason in list(account.errors.items())[:20]:
            text = shown(lines[index].text)
            faults.append((lines[index].number, text, text and _why(ruling, reason)))
        raise HostError("orders-refused", faults=faults)
    if not account.moves:
        raise HostError("no-board-order")
    # What `auto` makes of a plan would tell the hand, and be known before the round.
    automatic = game.planning and AUTO in likely_orders(*lines) and not ruling.shows_secrets
    as_typed = automatic or ruling.hides_board
    moves = list(filter(is_a_move, likely_orders(*lines))) if as_typed else account.moves
    written = [shown(write_order(order)) or phrase("hidden") for order in moves]
    ignored = [phrase("line-ignored", text=line.text) for line in lines if line.is_chat]
    ruling.effect += indented([*written, *ignored], most=100)
    board = () if secret or as_typed else account.board or ()
    if odds := list(_odds(state, number_of(seat), board)):
        ruling.effect += [phrase("odds-heading"), *indented(odds)]
    if game.planning:
        _say_what_a_plan_does(ruling, seat, withdraws=Withdraw() in moves)
    elif state.stage == Stage.TURN:
        ruling.say("turn-ends" if ends_turn(account.moves) else "turn-stays-open")
    return account


def _say_what_a_plan_does(ruling: Ruling, seat: Seat, withdraws: bool) -> None:
    game = ruling.game
    if game.has_a_plan(seat):
        ruling.say("plan-taken-out", player=seat.name)
    waiting = [other.name for other in game.movers if other is not seat]
    ruling.say("round-waits-for", players=[*waiting, seat.name] if withdraws else waiting)


def _why(ruling: Ruling, reason: Message | None) -> str:
    assert reason
    if "hand" in reason.facts and not ruling.shows_secrets:
        return phrase("hand-forbids-trade")
    if ruling.hides_board and reason.code not in get_args(Code):
        return phrase("fog-hides-why")
    return explain(reason, ruling.game.names)


def _odds(state: State, seat: int, orders: Sequence[BoardOrder]) -> Iterator[str]:
    for attack, board in islice(attacks_ahead(state, seat, orders), MOST_ODDS):
        path = (attack.source or "", *attack.targets)
        chances = phrase("odds-depend")
        if board:
            mine, *theirs = (board.armies[name] for name in path)
            try:
                odds = attack_odds(state.options, attack, mine, theirs)
                chances = ", then ".join(f"{chance:.1%}" for chance in odds)
            except TooLarge:
                chances = phrase("odds-too-large")
        yield f"{' -> '.join(path)}: {chances}"


def _run(ruling: Ruling, seat: Seat, account: Account, salt: str) -> None:
    game = ruling.game
    if ruling.is_preview:
        # Who is to move next may depend on the dice.
        ruling.foreseeable = False
        return
    before, length = game.state.copy(), game.log.length
    account.run(game, seat, salt)
    game.drafts.to(seat).answer = Answer(account.report(Fate.RAN))
    if ruling.hides_board:
        ruling.outcome.append(phrase("hidden-by-fog"))
        return
    battles = Story(game.log.events_from(length)).battles
    ruling.outcome += [battle_line(battle, game.names) for battle in battles]
    ruling.outcome += board_changes(before, game.state, game.names)
