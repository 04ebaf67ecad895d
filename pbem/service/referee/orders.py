"""Enters board orders for a player, or accepts those of a mail that was late or refused."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pbem.errors import UserError
from pbem.letters.content import Answer, Reason
from pbem.letters.story import Story, explained
from pbem.letters.templates import shipped_templates
from pbem.mail.reading import read_mail
from pbem.orders import Line, write_order
from pbem.orders.requests import Command
from pbem.rules.dice import salt_of
from pbem.rules.events import Event, standing
from pbem.rules.forecast import attacks_ahead
from pbem.rules.odds import TooLarge, attack_odds
from pbem.rules.orders import BoardOrder
from pbem.rules.state import State
from pbem.service.games import moves
from pbem.service.incoming.handlers.odds import MOST_ODDS
from pbem.service.referee.changes import battle_line, board_changes, indented
from pbem.service.referee.discretion import shown_text
from pbem.service.referee.hearing import Hearing, turn_name, utc
from pbem.service.referee.mail_records import answered_letter, incoming
from pbem.service.referee.parked import give_waiting_time_back
from pbem.service.referee.rollback import go_back
from pbem.service.sitting import Sitting, number_of
from pbem.store.event_log import load_rows
from pbem.store.tables import Mail, Seat

_HIDDEN = "(hidden without --secrets)"
_ACCEPTED = "accepted by the host"


def enter(hearing: Hearing, player: str, text: str) -> None:
    hearing.require_under_way()
    sitting = hearing.sitting
    seat, lines = sitting.seat_named(player), moves.read_lines(sitting, text)
    for line in lines:
        if line.orders and not _has_board_order(line):
            raise UserError(
                f"{line.text!r:.60} is not a board order, and only its player can send it. "
                "Remove it."
            )
    hearing.effect.append(f"These orders run for {seat.name}:")
    exam = _examine(hearing, seat, lines, discreet=False)
    hearing.record("orders", seat=seat, player=seat.name, by_mail=False, back_to=None)
    _run(hearing, seat, exam, salt_of(text.strip()))


def accept(hearing: Hearing, mail_id: str, player: str | None = None) -> None:
    """`player` vouches for a mail that carried no good token."""
    hearing.require_started()
    sitting = hearing.sitting
    mail, events = incoming(sitting.session, mail_id), sitting.events_from()
    seat = _sender(sitting, mail, player)
    text, lines = _board_lines(sitting, mail)
    _require_not_run(mail, events, seat)
    came = f"came at {utc(mail.received_at)}: {mail.outcome or mail.status}"
    hearing.effect.append(f"Mail in-{mail.id} from {mail.sender} {came}.")
    back_to = None
    if (timeout := _timeout_it_missed(sitting, events, mail, seat)) is not None:
        back_to = events[timeout]["turn"]
        hearing.effect.append(
            f"{sitting.game.name} goes back to just before time ran out in {turn_name(back_to)}."
        )
        go_back(hearing, events, timeout - 1)
    hearing.require_unfinished()
    hearing.effect.append(f"Its board orders, and no other lines, run for {seat.name}:")
    queued = Command("queue") in (o for n in moves.read_lines(sitting, text) for o in n.orders)
    secret = queued or sitting.state.stage != "turn"
    exam = _examine(hearing, seat, lines, not hearing.shows_secrets, secret)
    hearing.record("orders", seat=seat, player=seat.name, by_mail=True, back_to=back_to)
    if mail.status == "parked":
        give_waiting_time_back(sitting, mail)
    mail.first_event = sitting.length
    _run(hearing, seat, exam, salt_of(mail.message_id or text.strip()))
    mail.game_id, mail.seat_id, mail.last_event = sitting.game.id, seat.id, sitting.length
    mail.status, mail.error = "done", None
    if not mail.outcome.endswith(_ACCEPTED):
        mail.outcome = f"{mail.outcome or 'parked'}, then {_ACCEPTED}"


def _has_board_order(line: Line) -> bool:
    return any(isinstance(order, BoardOrder) for order in moves.likely_orders(line))


def _sender(sitting: Sitting, mail: Mail, player: str | None) -> Seat:
    name = sitting.game.name
    if mail.game_id not in (None, sitting.game.id):
        raise UserError(f"in-{mail.id} is from another game. See: pbem mail list --game {name}")
    # A mail without a token is filed under the seat that its From names, which proves nothing.
    proven = mail.seat_id if mail.token and not mail.outcome.startswith("no-token") else None
    tagged = next((seat for seat in sitting.players if seat.id == proven), None)
    seat = sitting.seat_named(player) if player else tagged
    if seat is None:
        raise UserError(
            f"in-{mail.id} answers no letter to a player, so anyone could have sent it. "
            "If you are sure whose it is, add --player NAME."
        )
    if tagged and tagged is not seat:
        raise UserError(f"in-{mail.id} answers a letter to {tagged.name}. Leave out --player.")
    return seat


def _board_lines(sitting: Sitting, mail: Mail) -> tuple[str, list[Line]]:
    text = read_mail(mail.raw, mail.envelope_from).text if mail.raw else ""
    lines = moves.read_lines(sitting, text)
    if not mail.raw or (mail.reading and any(Command("yes") in line.orders for line in lines)):
        # The stored reading has what the `yes` stood for.
        text = "\n".join(line["text"] for line in mail.reading)
        lines = moves.read_lines(sitting, text)
    if any(Command("check") in moves.likely_orders(line) for line in lines):
        raise UserError(
            f"in-{mail.id} asked for a check, and for nothing to run. "
            "To enter orders yourself, use --player without --mail."
        )
    # A mistake with no likely meaning may have been a board order, so it stops the rest.
    kept = [n for n in lines if _has_board_order(n) or (n.mistake and n.correction is None)]
    if not kept:
        raise UserError(f"in-{mail.id} has no board orders. See: pbem mail show in-{mail.id}")
    return text, kept


def _require_not_run(mail: Mail, events: Sequence[Event], seat: Seat) -> None:
    if not (mail.outcome.startswith("ran") or mail.outcome.endswith(_ACCEPTED)):
        return
    caused = set(range(mail.first_event or 0, mail.last_event or 0)).intersection(standing(events))
    if any(events[n].get("seat") == seat.number for n in caused):
        raise UserError(
            f"The orders in in-{mail.id} have run already. To play that turn again, roll it back."
        )


def _timeout_it_missed(
    sitting: Sitting, events: Sequence[Event], mail: Mail, seat: Seat
) -> int | None:
    """The timeout that ended the turn which the mail was meant for, if one did."""
    line = standing(events)
    theirs = [n for n in line if events[n].get("seat") == seat.number]
    timeouts = [n for n in theirs if events[n]["type"] == "timeout"]
    letter = answered_letter(sitting.session, mail)
    turn, since = (letter.turn, letter.stint) if letter else (mail.turn, 0)
    for index in timeouts:
        # The set-up has several phases, all in turn 0.
        if events[index]["turn"] == turn and (turn or index > since):
            return index
    # It answered an older letter, or none: it is for the seat's turn at the time that it came.
    rows = load_rows(sitting.session, sitting.game.id)
    starts = [n for n in line if events[n]["type"] == "phase"]
    starts = sorted(starts + [n for n in theirs if events[n]["type"] == "turn"])
    begun = max((n for n in starts if rows[n].at <= mail.received_at), default=0)
    ended = min((n for n in starts if n > begun), default=len(events))
    return next((n for n in timeouts if begun < n < ended), None)


def _examine(
    hearing: Hearing, seat: Seat, lines: Sequence[Line], discreet: bool, secret: bool = False
) -> moves.Examination:
    """`discreet`: the lines are the player's own. `secret`: their board orders are, too."""
    sitting, state = hearing.sitting, hearing.sitting.state
    if seat not in sitting.movers:
        movers = ", ".join(mover.name for mover in sitting.movers)
        raise UserError(
            f"{seat.name} is not to move: {sitting.game.name} waits for {movers}. For an earlier "
            f"turn, first use: pbem game rollback {sitting.game.name} --to-turn N"
        )
    exam = moves.examine(lines, state, seat.number)
    secret &= discreet
    if exam.errors:
        faults = []
        for index, reason in list(exam.errors.items())[:20]:
            text = shown_text(sitting, lines[index].text, secret) if discreet else lines[index].text
            why = _why(hearing, reason) if text else "It cannot run."
            faults.append(f"line {lines[index].number}: {text or _HIDDEN}: {why}")
        advice = "Nothing was done. Enter the right orders with --player NAME."
        raise UserError("\n".join([*faults, advice]))
    if not exam.board:
        raise UserError('No line is a board order. Write them like "place 3 Peru" "end".')
    written = [write_order(order) for order in exam.board]
    if discreet:
        written = [shown_text(sitting, text, secret) or _HIDDEN for text in written]
    ignored = [f"(not an order, so ignored: {line.text})" for line in lines if line.is_chat]
    hearing.effect += indented([*written, *ignored], most=100)
    if not secret and (odds := list(_odds(state, number_of(seat), exam.board))):
        hearing.effect += ["The chance of each conquest:", *indented(odds)]
    if state.stage == "turn":
        ends = moves.ends_turn(exam.board)
        hearing.effect.append("They end the turn." if ends else "The turn stays open after them.")
    return exam


def _why(hearing: Hearing, reason: Reason | None) -> str:
    assert reason
    if "hand" in reason.facts and not hearing.shows_secrets:
        return "The player's hand does not allow that trade."
    return explained(shipped_templates(), reason, hearing.sitting.names)


def _odds(state: State, seat: int, orders: Sequence[BoardOrder]) -> Iterator[str]:
    for attack, board in islice(attacks_ahead(state, seat, orders), MOST_ODDS):
        path = (attack.source or "", *attack.targets)
        chances = "depends on the attacks before it"
        if board:
            mine, *theirs = (board.armies[name] for name in path)
            try:
                odds = attack_odds(state.options, attack, mine, theirs)
                chances = ", then ".join(f"{chance:.1%}" for chance in odds)
            except TooLarge:
                chances = "too large to work out"
        yield f"{' -> '.join(path)}: {chances}"


def _run(hearing: Hearing, seat: Seat, exam: moves.Examination, salt: str) -> None:
    sitting = hearing.sitting
    if hearing.rehearsal:
        # Who is to move next may depend on the dice.
        hearing.foreseeable = False
        return
    before, length = sitting.state.copy(), sitting.length
    moves.run_board_orders(sitting, seat, exam, salt)
    sitting.draft(seat).answer = Answer(exam.report("ran"))
    battles = Story(sitting.events_from(length)).battles
    hearing.outcome += [battle_line(battle, sitting.names) for battle in battles]
    hearing.outcome += board_changes(before, sitting.state, sitting.names)
