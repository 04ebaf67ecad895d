"""Drops old mail and letters, in short transactions between which mail gets its turn.

Each step starts from an index of what is not yet pruned, so its cost does not grow with history.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Delete, delete, func, insert, or_, update
from sqlmodel import Session, col, select

from pbem.letters.content import Kind
from pbem.log import log
from pbem.service.core.outages import counts_from
from pbem.service.core.server import Server
from pbem.service.core.tokens import ref_of
from pbem.service.incoming.reply import CONFIRMATION_LASTS
from pbem.service.outgoing.parts import keys_of
from pbem.store.campaign_tables import Member
from pbem.store.marks import set_mark
from pbem.store.statuses import UNAPPLIED, GameStatus, LetterStatus, MemberStatus
from pbem.store.tables import (
    Dispute,
    Game,
    Letter,
    Login,
    Mail,
    Mark,
    Outage,
    Part,
    Recipient,
    Remark,
    Seat,
)

BATCH = 100
_DAY = timedelta(days=1)
_LONGEST_KEPT_DAYS = 36500
_SLOWEST_GAME = "slowest game"


def prune(server: Server, carry_on: Callable[[], bool] = lambda: True) -> dict[str, int]:
    """Prune, and return how many of each thing went. `carry_on` is asked after each transaction."""
    now = server.now()
    cutoff = now - min(server.settings.keep_mail_days, _LONGEST_KEPT_DAYS) * _DAY
    counts = Counter(dict.fromkeys(_STEPS, 0))
    batches = ((name, count) for name, step in _STEPS.items() for count in step(server, cutoff))
    for name, count in batches:
        counts[name] += count
        if not carry_on():
            break
    if counts.total():
        log("pruned", **counts)  # type: ignore[arg-type]
    return dict(counts)


def _disputed_games(session: Session) -> set[int]:
    return set(session.exec(select(Dispute.game_id).where(col(Dispute.resolved_at).is_(None))))


def _mails(server: Server, cutoff: datetime) -> Iterator[int]:
    """Drop the text of old mail. The row stays, as its key stops a mail from running twice."""
    game = col(Mail.game_id)
    applied = col(Mail.status).not_in(UNAPPLIED)
    old = select(Mail.id).where(col(Mail.raw).is_not(None), Mail.received_at <= cutoff, applied)
    while True:
        with server.database.write() as session:
            free = old.where(or_(game.is_(None), game.not_in(_disputed_games(session))))
            ids = session.exec(free.order_by(col(Mail.received_at)).limit(BATCH)).all()
            if not ids:
                return
            these, connection = col(Mail.id).in_(ids), session.connection()
            if server.database.path:
                # SQLite merges pages when rows leave them, but not when rows shrink.
                kept = [c for c in Mail.metadata.tables["mail"].c if c.name != "raw"]
                rows = connection.execute(select(*kept).where(these)).mappings().all()
                connection.execute(delete(Mail).where(these))
                connection.execute(insert(Mail), [{**row, "reading": []} for row in rows])
            else:
                connection.execute(update(Mail).where(these).values(raw=None, reading=[]))
        yield len(ids)


def _letters(server: Server, cutoff: datetime) -> Iterator[int]:
    after = 0
    while True:
        with server.database.write() as session:
            # The newest row stays, or SQLite would hand out its number again.
            newest = select(func.max(Letter.id)).scalar_subquery()
            following = select(Letter).where(Letter.id > after, Letter.id < newest)
            batch = session.exec(following.order_by(col(Letter.id)).limit(BATCH)).all()
            old = [letter for letter in batch if letter.created_at <= cutoff]
            if not old:
                return
            after = batch[-1].id
            spent = col(Letter.id).in_(_spent(server, session, old, cutoff))
            gone = delete(Letter).where(spent, col(Letter.status) != LetterStatus.QUEUED)
            count = session.connection().execute(gone).rowcount
        yield count


def _spent(server: Server, session: Session, old: Sequence[Letter], cutoff: datetime) -> list[int]:
    """The letters whose row no reply, count or case can need."""
    now, disputed = server.now(), _disputed_games(session)
    games = {letter.game_id for letter in old}
    live = select(Game.id, Game.turn_start).where(
        col(Game.id).in_(games), Game.status != GameStatus.FINISHED
    )
    turn_starts: dict[int | None, int] = dict(session.exec(live).all())
    invited = select(Seat.id).where(col(Seat.game_id).in_(turn_starts), ~col(Seat.joined))
    undecided = set(session.exec(invited))
    readers = col(Member.person_id).in_({letter.person_id for letter in old if letter.campaign_id})
    asked = select(Member.campaign_id, Member.person_id).where(
        readers, Member.status == MemberStatus.INVITED
    )
    unenrolled = set(session.exec(asked).all())
    unapplied = select(Mail.token).where(col(Mail.status).in_(UNAPPLIED))
    answered = {
        ref_of(token or "")
        for whose in (col(Mail.game_id).in_(games), col(Mail.game_id).is_(None))
        for token in session.exec(unapplied.where(whose))
    }
    sent_by = min(cutoff, now - _DAY) if server.settings.relay.daily_limit else cutoff

    def is_needed(letter: Letter) -> bool:
        return (
            letter.game_id in disputed
            or letter.turn_start == turn_starts.get(letter.game_id)
            or letter.ref in answered
            or (letter.kind == Kind.INVITATION and letter.seat_id in undecided)
            or (letter.campaign_id, letter.person_id) in unenrolled
            or (letter.confirms and letter.created_at + CONFIRMATION_LASTS >= now)
            or (letter.sent_at is not None and letter.sent_at > sent_by)
        )

    return [letter.id for letter in old if not is_needed(letter)]


def _parts(server: Server, cutoff: datetime) -> Iterator[int]:
    old = select(Part.key, Part.game_id).where(Part.created_at <= cutoff)
    passed_over = 0
    while True:
        with server.database.write() as session:
            following = old.order_by(col(Part.created_at), col(Part.key)).offset(passed_over)
            batch = session.exec(following.limit(BATCH)).all()
            if not batch:
                return
            disputed = _disputed_games(session)
            free = {key: game for key, game in batch if game not in disputed}
            spent = free.keys() - _parts_in_use(session, set(free.values()), cutoff)
            session.connection().execute(delete(Part).where(col(Part.key).in_(spent)))
            passed_over += len(batch) - len(spent)
        yield len(spent)


def _parts_in_use(session: Session, games: Collection[int | None], cutoff: datetime) -> set[str]:
    game = col(Letter.game_id)
    whole = select(Letter.ref, Letter.inline, Letter.attached).where(
        or_(game.in_(games), game.is_(None)),
        or_(
            col(Letter.status) == LetterStatus.QUEUED,
            col(Letter.created_at) > cutoff,
            col(Letter.sent_at) > cutoff,
        ),
    )
    return {key for row in session.connection().execute(whole) for key in keys_of(row)}


def _messages(server: Server, cutoff: datetime) -> Iterator[int]:
    old = select(Remark.id).where(Remark.said_at <= cutoff).order_by(col(Remark.said_at))
    while True:
        with server.database.write() as session:
            free = old.where(col(Remark.game_id).not_in(_disputed_games(session)))
            if not (ids := session.exec(free.limit(BATCH)).all()):
                return
            session.connection().execute(delete(Recipient).where(col(Recipient.remark_id).in_(ids)))
            session.connection().execute(delete(Remark).where(col(Remark.id).in_(ids)))
        yield len(ids)


def _caps(server: Server, _: datetime) -> Iterator[int]:
    """Delete the caps, sign-in links and cookies that have run out."""
    expired = col(Mark.name).startswith("cap:"), col(Mark.at) <= server.now()
    _run(server, delete(Login).where(col(Login.expires_at) <= server.now()))
    some = col(Mark.name).in_(select(Mark.name).where(*expired).limit(BATCH))
    while count := _run(server, delete(Mark).where(some, *expired)):
        yield count


def _outages(server: Server, cutoff: datetime) -> Iterator[int]:
    """Delete old outages. A game needs only those that ended in its turn, or as it invited."""
    with server.database.read() as session:
        # The newest stays, since timers know an outage by its number.
        newest = select(func.max(Outage.id)).scalar_subquery()
        old = session.exec(select(Outage).where(Outage.end <= cutoff, Outage.id < newest)).all()
        disputed = _disputed_games(session)
        spent = [
            outage.id
            for outage in old
            if outage.game_id
            and outage.game_id not in disputed
            and not _needs(session.get(Game, outage.game_id), outage)
        ]
        shared = [outage for outage in old if not (outage.game_id or disputed)]
        slowest = _slowest_game(session, min(shared, key=lambda one: one.end)) if shared else None
        spent += [outage.id for outage in shared if not _needs(slowest, outage)]
    if slowest:
        with server.database.write() as session:
            set_mark(session, _SLOWEST_GAME, server.now(), str(slowest.id))
    for start in range(0, len(spent), BATCH):
        yield _run(server, delete(Outage).where(col(Outage.id).in_(spent[start : start + BATCH])))


def _needs(game: Game | None, outage: Outage) -> bool:
    since = counts_from(game) if game else None
    return since is not None and since < outage.end


def _slowest_game(session: Session, oldest: Outage) -> Game | None:
    """The game for which outages count from the earliest, or one that needs even the oldest.

    The last one found is tried first, so that all games are searched only once it has moved on.
    """
    mark = session.get(Mark, _SLOWEST_GAME)
    if mark and _needs(known := session.get(Game, int(mark.value)), oldest):
        return known
    started = col(Game.timer)["started"].as_float()
    queries = (
        select(Game).where(Game.status == GameStatus.INVITING).order_by(col(Game.created_at)),
        select(Game).where(Game.status != GameStatus.FINISHED, started > 0).order_by(started),
    )
    found = [game for query in queries for game in session.exec(query.limit(1))]
    return min(found, key=lambda game: counts_from(game) or oldest.end, default=None)


def _run(server: Server, deletion: Delete) -> int:
    with server.database.write() as session:
        return session.connection().execute(deletion).rowcount


_STEPS = {
    "mails": _mails,
    "letters": _letters,
    "parts": _parts,
    "caps": _caps,
    "outages": _outages,
    "messages": _messages,
}
