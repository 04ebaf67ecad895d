"""Erases a person. Events name seats, not people, so every game still verifies."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import String, cast, delete, or_, update
from sqlmodel import Session, col, select

from pbem.mail.reading import read_mail
from pbem.resources import WORDS
from pbem.service.core.aliases import drop_aliases
from pbem.service.core.logins import end_logins
from pbem.service.core.people import address_key, stop_mail
from pbem.service.core.sealing import drop_changed_keys, name_texts
from pbem.service.core.server import Server
from pbem.service.outgoing.parts import keys_of
from pbem.service.privacy.personal_data import Correspondent, find_correspondent
from pbem.service.privacy.redaction import ERASED, Redactor
from pbem.service.privacy.talk import erase_talk, names_in_talk, words_in_talk
from pbem.store.campaign_tables import Adjustment, Campaign, Fixture, Member
from pbem.store.copying import wipe_free_space
from pbem.store.statuses import UNAPPLIED, LetterStatus, MailOutcome, MailStatus, PersonStatus
from pbem.store.tables import (
    Alias,
    Dispute,
    FormerHolder,
    Game,
    Letter,
    Mail,
    Mark,
    Note,
    Part,
    Person,
    Seat,
)
from pbem.writing.briefs import is_brief

_OPENING = re.compile(r"^(?:.*[;,])??\s*(?:say|dispute|tell [^:]*:|tell \S+)(?!\w)", re.IGNORECASE)


@dataclass
class Erased:
    """How much was erased, and how much had to stay."""

    games: int = 0
    mails: int = 0
    letters: int = 0
    mails_left: int = 0
    """Others' mails that mention them, kept because they are unapplied or in dispute."""
    letters_left: int = 0
    """Others' letters, unsent or in dispute, whose pictures may show their name."""
    wiped: bool = False
    """Whether the database's files hold no deleted bytes."""


@dataclass(frozen=True)
class _Scope:
    """Whom an erasure is about, and which games it reaches."""

    who: Correspondent
    games: Collection[int]
    disputed: Collection[int]
    """The games in which someone else has a case open."""
    redactor: Redactor


def erase_person(server: Server, address: str) -> Erased:
    """Erase a person. No game is played on, so a broken one cannot stop it: the sweep does that."""
    with server.database.write() as session:
        who = find_correspondent(session, address)
        games = who.game_ids(session)
        locked = select(Game).where(col(Game.id).in_(games)).with_for_update(key_share=True)
        for game in session.exec(locked.order_by(col(Game.id))).all():
            game.version += 1
        former = who.former_names_and_addresses(session)
        addresses = [*who.addresses, *(one for one in former if "@" in one)]
        names = _names(session, who) | {one for one in former if "@" not in one}
        redactor = Redactor(addresses, names, _said(session, who))
        done = Erased(games=len(games))
        scope = _Scope(who, games, _erase_cases(session, who, games, redactor), redactor)
        if who.person:
            _erase_identity(server, session, who.person)
            _erase_from_campaigns(session, who, redactor)
            erase_talk(session, who.id, who.person.name, games, redactor)
        for game_id in games:
            drop_changed_keys(session, game_id, name_texts(session, game_id))
        _erase_mail(session, scope, done)
        _erase_letters(session, scope, done)
        for key in map(address_key, who.addresses):
            session.exec(delete(Mark).where(col(Mark.name).endswith(key)))
    done.wiped = wipe_free_space(server.database)
    return done


def _names(session: Session, who: Correspondent) -> set[str]:
    return {
        *([who.person.name] if who.person else []),
        *session.exec(select(Seat.name).where(Seat.person_id == who.id)),
        *session.exec(select(Member.name).where(Member.person_id == who.id)),
        *session.exec(select(FormerHolder.name).where(FormerHolder.person_id == who.id)),
        *names_in_talk(session, who.id),
    }


def _said(session: Session, who: Correspondent) -> list[str]:
    """The lines of their messages and cases, which others' letters quote."""
    said = [case.text for case in who.disputes(session)] + words_in_talk(session, who.id)
    for raw, reading in session.exec(select(Mail.raw, Mail.reading).where(who.mails)):
        orders = {line["text"]: line["understood"] for line in reading if line["understood"]}
        plain = {text for text, order in orders.items() if not _OPENING.match(order)}
        if raw and len(plain) < len(orders):
            lines = read_mail(raw, None).text.splitlines()
            said += [_OPENING.sub("", line) for line in lines if line.strip() not in plain]
    return said


def _erase_cases(
    session: Session, who: Correspondent, games: Collection[int], redactor: Redactor
) -> set[int]:
    """Redact cases and rulings. Returns the games in which someone else has a case open."""
    theirs, disputed = {case.id for case in who.disputes(session)}, set()
    for case in session.exec(select(Dispute).where(col(Dispute.game_id).in_(games))).all():
        case.text = ERASED if case.id in theirs else redactor.typed(case.text)
        case.resolution = redactor.typed(case.resolution)
        if case.id not in theirs and case.resolved_at is None:
            disputed.add(case.game_id)
    for note in session.exec(select(Note).where(col(Note.game_id).in_(games))).all():
        note.text = redactor.typed(note.text)
    for game_id in games:
        game = session.get_one(Game, game_id)
        game.error = redactor.typed(game.error)
    return disputed


def _erase_identity(server: Server, session: Session, person: Person) -> None:
    name = f"{WORDS['former_player']} {person.id}"
    stop_mail(session, person, PersonStatus.ERASED, server.now())
    blank = Person(
        id=person.id, name=name, address="", salt=server.new_salt(), status=PersonStatus.ERASED
    )
    person.sqlmodel_update(blank)
    session.exec(delete(Alias).where(col(Alias.person_id) == person.id))
    drop_aliases(session, person.id)
    end_logins(session, person)
    seats = update(Seat).where(col(Seat.person_id) == person.id)
    session.exec(seats.values(name=name, queued=None))
    held = update(FormerHolder).where(col(FormerHolder.person_id) == person.id)
    session.exec(held.values(name=name))
    members = update(Member).where(col(Member.person_id) == person.id)
    session.exec(members.values(name=name, formerly=[]))


def _erase_from_campaigns(session: Session, who: Correspondent, redactor: Redactor) -> None:
    """Redact what the host has typed. Their points stay, but not the reasons for them."""
    campaigns = who.campaign_ids(session)
    for campaign in session.exec(select(Campaign).where(col(Campaign.id).in_(campaigns))).all():
        campaign.title = redactor.typed(campaign.title)
    made = select(Adjustment).where(col(Adjustment.campaign_id).in_(campaigns))
    for one in session.exec(made).all():
        one.reason = ERASED if one.person_id == who.id else redactor.typed(one.reason)


def _erase_mail(session: Session, scope: _Scope, done: Erased) -> None:
    """Blank their mail, and redact others'. A row keeps its key, so the mail cannot come back."""
    who, redactor = scope.who, scope.redactor
    theirs = update(Mail).where(who.mails).execution_options(synchronize_session=False)
    pending = theirs.where(col(Mail.status).in_(UNAPPLIED))
    session.exec(pending.values(status=MailStatus.DONE, outcome=MailOutcome.ERASED))
    blank = dict.fromkeys(("raw", "sender", "envelope_from", "message_id", "token", "error"))
    done.mails = session.exec(theirs.values(reading=[], **blank)).rowcount

    game, read = col(Mail.game_id), cast(col(Mail.reading), String)
    names_them = (read.icontains(address, autoescape=True) for address in who.addresses)
    near = select(Mail.id).where(or_(game.in_(scope.games), game.is_(None), *names_them))
    for mail_id in session.exec(near.where(col(Mail.raw).is_not(None))).all():
        mail = session.get_one(Mail, mail_id)
        if not redactor.is_in(mail.raw or b""):
            continue
        mail.reading, mail.error = redactor.typed(mail.reading), redactor.typed(mail.error)
        if mail.status in UNAPPLIED or mail.game_id in scope.disputed:
            done.mails_left += 1
        else:
            # Not None: pruning finds the reading that it has yet to drop by this column.
            mail.raw = b""


def _erase_letters(session: Session, scope: _Scope, done: Erased) -> None:
    """Blank their letters, and redact others'. The rows stay, as a sender may report on one."""
    who, redactor = scope.who, scope.redactor
    game = col(Letter.game_id)
    # Letters from a campaign's other tables carry its standings.
    tables = select(Fixture.game_id).where(col(Fixture.campaign_id).in_(who.campaign_ids(session)))
    cases = select(Dispute.game_id).where(col(Dispute.resolved_at).is_(None))
    disputed = {*scope.disputed, *set(session.exec(cases)).difference(scope.games)}
    near = select(Letter, who.letters).where(
        or_(who.letters, game.in_(scope.games), game.is_(None), game.in_(tables))
    )
    spent, needed = set[str](), set[str]()
    for letter, is_theirs in session.exec(near.with_for_update()).all():
        keys = keys_of(letter)
        if is_theirs:
            if letter.status == LetterStatus.QUEUED:
                letter.status = LetterStatus.FAILED
            letter.recipient = letter.subject = letter.detail = letter.lane = ""
            letter.proposal = None
            done.letters += 1
            spent |= keys
            continue
        letter.detail = redactor.typed(letter.detail)
        elsewhere = letter.game_id not in scope.games
        body = session.get(Part, letter.ref) if elsewhere else None
        if elsewhere and not (body and redactor.is_in_part(body)):
            needed |= keys
            continue
        letter.subject = redactor.typed(letter.subject)
        if letter.proposal != redactor.typed(letter.proposal):
            letter.proposal = None
        if letter.status == LetterStatus.QUEUED or letter.game_id in disputed:
            kept = session.exec(select(Part).where(col(Part.key).in_(keys))).all()
            for part in kept:
                if part.key not in needed:
                    redactor.rewrite(part)
            shared = (part for part in kept if part.key in letter.inline.split())
            done.letters_left += not all(is_brief(part.data) for part in shared)
            needed |= keys
        else:
            spent |= keys
    for key in spent - needed:
        session.connection().execute(delete(Part).where(col(Part.key) == key))
