"""Applies waiting mail, one transaction each, and parks what raises an error."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.log import log
from pbem.mail.reading import read_mail, without_attachments
from pbem.service.core import forms, tokens
from pbem.service.core.drafts import Draft
from pbem.service.core.people import person_at
from pbem.service.core.server import Server
from pbem.service.core.timer import Cause
from pbem.service.core.tokens import Purpose
from pbem.service.core.work import UnitOfWork, reserve_game
from pbem.service.deadlines import timing
from pbem.service.deadlines.delays import NOTICEABLE
from pbem.service.delivery import bounces, unsubscribing
from pbem.service.incoming import postmaster, senders, strangers
from pbem.service.incoming.reply import Reply
from pbem.service.outgoing.alerts import alert_host
from pbem.service.outgoing.posting import post_alone
from pbem.service.parking import Parking, try_to_tell
from pbem.service.transaction import catch_up, transaction
from pbem.store.late_lock import Overtaken, hold, late_lock
from pbem.store.marks import within_cap
from pbem.store.statuses import MailOutcome, MailStatus
from pbem.store.tables import WAITING, Game, Mail

_OLDEST = select(Mail.id, Mail.game_id).where(WAITING).order_by(col(Mail.id)).limit(1)
_STATUS = select(Mail.status).where(Mail.id == bindparam("id"))
_OLDEST_OF_GAME = (
    select(Mail)
    .where(WAITING, Mail.game_id == bindparam("game"))
    .order_by(col(Mail.id))
    .limit(1)
    .with_for_update()
)


def apply_next_mail(server: Server, game_id: int | None = None) -> bool:
    """Apply the oldest mail that no other worker is busy with. False if there is none."""
    # If it is overtaken, the mail still waits for the next call.
    with suppress(Overtaken), Parking(server, "mail", _park) as parking:
        with transaction(server, late=game_id is None) as work:
            if not (mail := _claim(work, game_id)):
                return False
            parking.in_hand = mail.id
            game = work.lock_game(mail.game_id) if mail.game_id else None
            kept = mail.raw and without_attachments(mail.raw)
            mail.outcome, mail.status, mail.error = _triage(work, mail), MailStatus.DONE, None
            mail.raw = kept
        row = game.row.name if game else None
        log("mail in", mail=mail.id, sender=mail.sender, game=row, outcome=mail.outcome)
    return True


def apply_waiting_mail(server: Server, game_id: int | None = None) -> None:
    while apply_next_mail(server, game_id):
        pass


def _claim(work: UnitOfWork, only_game: int | None) -> Mail | None:
    """Lock a mail and its game. The game is not loaded yet, as that may be what raises."""
    session = work.session
    query = _OLDEST if only_game is None else _OLDEST.where(Mail.game_id == only_game)
    its_game = col(Mail.game_id)
    busy_games: list[int] = []
    busy_mails: list[int] = []
    remaining = query
    while found := session.exec(remaining).first():
        mail_id, game_id = found
        if game_id is None:
            alone = select(Mail).where(WAITING, Mail.id == mail_id)
            lock = late_lock(session)
            is_free = not lock or lock.reserve(("mail", mail_id), _STATUS, {"id": mail_id})
            if is_free and (mail := session.exec(alone.with_for_update(skip_locked=True)).first()):
                return mail
            busy_mails.append(mail_id)
        else:
            locked = _lock_game(session, game_id, wait=only_game is not None)
            # Read afresh: the lock's last holder may have applied the mail that we saw.
            if locked and (mail := session.exec(_OLDEST_OF_GAME, params={"game": game_id}).first()):
                return mail
            busy_games.append(game_id)
        remaining = query.where(
            col(Mail.id).not_in(busy_mails), its_game.is_(None) | its_game.not_in(busy_games)
        )
    return None


def _lock_game(session: Session, game_id: int, wait: bool) -> bool:
    if session.get_bind().dialect.name == "sqlite":
        return reserve_game(session, game_id)
    query = select(Game.id).where(Game.id == game_id)
    locked = query.with_for_update(key_share=True, skip_locked=not wait)
    return session.exec(locked).first() is not None


def _triage(work: UnitOfWork, mail: Mail) -> MailOutcome:
    """Do what the mail calls for, and name the outcome."""
    server, session = work.server, work.session
    if mail.purpose == Purpose.PROBE:
        return MailOutcome.PROBE
    incoming = read_mail(mail.raw or b"", mail.envelope_from, server.settings.trusted_authserv)
    if mail.purpose == Purpose.POSTMASTER:
        return postmaster.tell_host(work, mail, incoming)
    if incoming.bounce:
        hold(session)
        return bounces.take_bounce(work, mail, incoming.bounce)
    if mail.purpose == Purpose.UNSUBSCRIBE:
        return unsubscribing.take_unsubscribe(work, mail)
    if incoming.automatic or mail.purpose == Purpose.BOUNCE:
        return MailOutcome(incoming.automatic or MailOutcome.AUTO_REPLY)
    if incoming.dmarc_failed:
        return MailOutcome.DMARC_FAILED
    holder = _holder(work, mail)
    if holder is None or mail.token is None:
        return strangers.answer_without_token(work, mail, incoming)
    letter = forms.answered_letter(session, mail)
    game = work.lock_game(holder.seat.game_id) if holder.seat else None
    if game:
        catch_up(game)
        # While their mail was waiting or parked, the player could not see what to do next.
        if work.now - mail.received_at > NOTICEABLE and holder.seat in game.movers:
            timing.give_back(game, Cause.MAIL, mail.id, mail.received_at, work.now)
    return senders.answer(Reply(work, mail, incoming, holder.person, game, holder.seat, letter))


def _holder(work: UnitOfWork, mail: Mail) -> tokens.Holder | None:
    """Whom the mail's token stands for. It is checked again, as it may have been voided since."""
    if mail.token is None or mail.person_id is None:
        return None
    holder = None
    if game := work.games.get(mail.game_id or 0):
        seat = next(seat for seat in game.seats if seat.id == mail.seat_id)
        if person := game.person(seat):
            holder = tokens.Holder(person, seat)
    else:
        holder = tokens.named_holder(work.session, mail.token)
    return holder if holder and tokens.is_good(work.server, mail.token, holder) else None


def _park(server: Server, mail_id: int, error: str) -> None:
    with server.database.write() as session:
        mail = session.get(Mail, mail_id, with_for_update=True)
        if mail is None or mail.status != MailStatus.WAITING:
            return  # another daemon has dealt with it since our transaction failed
        mail.status, mail.error = MailStatus.PARKED, error
        game = session.get(Game, mail.game_id) if mail.game_id else None
    name = game.name if game else None
    facts = {"mail": mail_id, "game": name, "error": error}
    try_to_tell(server, lambda work: alert_host(work, f"parked {name}", "mail-parked", **facts))
    try_to_tell(server, lambda work: _reassure_sender(work, mail, game))


def _reassure_sender(work: UnitOfWork, mail: Mail, game: Game | None) -> None:
    """Say that their mail is parked, in a letter outside the game, which may be what is broken."""
    person = person_at(work.session, mail.sender)
    if not (person and person.id == mail.person_id and person.gets_mail):
        return
    if mail.purpose != Purpose.REPLY or not _may_be_answered(work.server, mail):
        return
    if within_cap(work.session, f"parked notice {person.id}", work.now, 1, timedelta(days=1)):
        draft = Draft(address=mail.sender, in_reply_to=mail.message_id)
        draft.tell("your-mail-is-parked", game=game.name if game else None)
        post_alone(work, person, draft)


def _may_be_answered(server: Server, mail: Mail) -> bool:
    try:
        incoming = read_mail(mail.raw or b"", mail.envelope_from, server.settings.trusted_authserv)
    except Exception:
        return True  # reading it is what failed, and one letter a day can feed no loop
    return not (incoming.automatic or incoming.bounce or incoming.dmarc_failed)
