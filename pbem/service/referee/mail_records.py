"""The inbox and the outbox as JSON, with no token in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, false, or_
from sqlmodel import Session, col, select

from pbem.addresses import comparable
from pbem.errors import HostError, phrase
from pbem.letters.content import PUBLIC_BODY, PUBLIC_SUBJECT
from pbem.log import without_tokens
from pbem.mail.reading import read_headers, read_mail
from pbem.orders.requests import Command
from pbem.rules.history import in_force
from pbem.rules.moves import Fate
from pbem.service import written
from pbem.service.core import forms
from pbem.service.core.people import addresses_of
from pbem.service.core.work import LoadedGame, UnitOfWork, find_game
from pbem.service.games import plans
from pbem.service.games.lines import Account, is_a_move, likely_orders, read_lines
from pbem.service.games.reports import iso
from pbem.service.outgoing.parts import parts_of
from pbem.service.referee import secrecy
from pbem.store.statuses import CAME_BACK, LetterStatus, MailOutcome, MailStatus
from pbem.store.tables import Alias, Game, Letter, Mail, Person, Seat

Json = dict[str, Any]
_NOT_FOR_NOW = {Command("queue"), Command("check")}
_ID = re.compile(r"(?:(in|out)-?)?([0-9]{1,9})")


def find_item(session: Session, text: str, usual: str | None = None) -> Mail | Letter:
    """Find in-N or out-N. A bare number is of the `usual` box, or of the only one that has it."""
    found = _ID.fullmatch(text.strip().lower())
    if not found:
        raise HostError("bad-mail-id", text=text)
    box, number = found[1] or usual, int(found[2])
    mail = session.get(Mail, number) if box != "out" else None
    letter = session.get(Letter, number) if box != "in" else None
    if mail and letter:
        raise HostError("ambiguous-mail-id", number=number)
    if item := mail or letter:
        return item
    raise HostError("no-such-mail", text=text.strip())


def incoming(session: Session, text: str) -> Mail:
    mail = find_item(session, text, "in")
    if not isinstance(mail, Mail):
        raise HostError("not-incoming", text=text)
    return mail


def seat_of(work: UnitOfWork, item: Mail | Letter) -> Seat | None:
    """The seat that a mail or letter belongs to, unless that has changed hands since."""
    seat = work.session.get(Seat, item.seat_id) if item.seat_id else None
    return seat if seat and seat.person_id == item.person_id else None


def answered_letter(session: Session, mail: Mail) -> Letter | None:
    if mail.token is None or mail.seat_id is None:
        return None
    return forms.answered_letter(session, mail)


def run_by_host(entry: Json, outcome: Fate) -> Json:
    """A line of a mail's reading, once the host has had it run."""
    kept = {key: entry[key] for key in ("number", "text", "understood")}
    return kept | {"outcome": outcome, "by_host": True}


@dataclass(frozen=True)
class Filter:
    """Which mails and letters to list."""

    game: str | None = None
    player: str | None = None
    """A name or an address."""
    inbox: bool = True
    outbox: bool = True
    parked: bool = False
    limit: int = 40


class MailLog:
    """Shows mails and letters as JSON, with the players' secrets only if they are asked for."""

    def __init__(self, work: UnitOfWork, shows_secrets: bool = False) -> None:
        self.work, self.session, self.shows_secrets = work, work.session, shows_secrets
        self._games: dict[int, LoadedGame] = {}
        self._played: dict[int, dict[int, int]] = {}
        """By game: the number of each plan that was played, and the id of its seat."""
        self._in_force: dict[int, set[int]] = {}

    def newest(self, wanted: Filter) -> list[Json]:
        """The newest items that match, oldest first. The parked items include parked games."""
        mails = select(Mail).order_by(col(Mail.id).desc()).limit(wanted.limit)
        letters = select(Letter).order_by(col(Letter.id).desc()).limit(wanted.limit)
        games = select(Game).where(col(Game.parked_at).is_not(None))
        game = find_game(self.session, wanted.game) if wanted.game else None
        if game:
            mails = mails.where(or_(col(Mail.game_id) == game.id, self.strays_of(game)))
            letters = letters.where(Letter.game_id == game.id)
            games = games.where(Game.id == game.id)
        if wanted.player:
            people = self._people(wanted.player, game)
            addresses = [comparable(wanted.player.strip()), *addresses_of(self.session, people)]
            theirs = or_(col(Mail.person_id).in_(people), col(Mail.sender).in_(addresses))
            mails, letters = mails.where(theirs), letters.where(col(Letter.person_id).in_(people))
            games = games.where(false())
        if wanted.parked:
            mails = mails.where(Mail.status == MailStatus.PARKED)
            held = (col(Letter.status) == LetterStatus.QUEUED) & col(Letter.trouble).is_not(None)
            letters = letters.where(or_(col(Letter.status) == LetterStatus.FAILED, held))
        items: list[Mail | Letter] = [
            *(self.session.exec(mails).all() if wanted.inbox else ()),
            *(self.session.exec(letters).all() if wanted.outbox else ()),
        ]
        items.sort(
            key=lambda n: (
                (n.received_at, 0, n.id) if isinstance(n, Mail) else (n.created_at, 1, n.id)
            )
        )
        records = [self.summary(item) for item in items[-wanted.limit :]]
        if wanted.parked and wanted.inbox and wanted.outbox:
            records += map(_parked_game, self.session.exec(games))
        return records

    def strays_of(self, game: Game) -> ColumnElement[bool]:
        """Mail from the game's players that had no good token, and so belongs to no game."""
        people = select(Seat.person_id).where(Seat.game_id == game.id)
        addresses = select(Alias.address).where(col(Alias.person_id).in_(people))
        return col(Mail.game_id).is_(None) & col(Mail.sender).in_(addresses)

    def _people(self, player: str, game: Game | None) -> list[int]:
        if "@" in player:
            theirs = Alias.address == comparable(player.strip())
            return list(self.session.exec(select(Alias.person_id).where(theirs)))
        wanted = " ".join(player.split()).casefold()
        if game:
            return [self._game(game.id).seat_named(player).person_id or 0]
        named = [
            *self.session.exec(select(Seat.name, Seat.person_id).distinct()),
            *self.session.exec(select(Person.name, Person.id)),
        ]
        if people := [person or 0 for name, person in named if name.casefold() == wanted]:
            return people
        raise HostError("nobody-called", player=player)

    def _game(self, game_id: int) -> LoadedGame:
        if game_id not in self._games:
            self._games[game_id] = LoadedGame(self.work, self.session.get_one(Game, game_id))
        return self._games[game_id]

    def summary(self, item: Mail | Letter) -> Json:
        game = self.session.get(Game, item.game_id) if item.game_id else None
        person = self.session.get(Person, item.person_id) if item.person_id else None
        who = seat_of(self.work, item) or person
        shared = {"game": game and game.name, "player": who and who.name, "turn": item.turn}
        shared |= {"status": item.status}
        if isinstance(item, Mail):
            own = {"id": f"in-{item.id}", "box": "inbox", "at": iso(item.received_at)}
            own |= {"address": item.sender, "outcome": item.outcome, "detail": item.error}
        else:
            # In fog, a subject's count of armies to place is a secret.
            foggy = game is not None and game.options.get("fog") and not game.finished
            is_open = self.shows_secrets or item.kind in (PUBLIC_BODY if foggy else PUBLIC_SUBJECT)
            own = {"id": f"out-{item.id}", "box": "outbox", "at": iso(item.created_at)}
            own |= {"address": item.recipient, "kind": item.kind, "sent": iso(item.sent_at)}
            came_back = item.detail.startswith(CAME_BACK)
            outcome = phrase("relay-outcome", status=item.status, came_back=came_back)
            own |= {"outcome": outcome, "detail": item.detail or None}
            subject = written.subject_of(self.work.server, self.session, item) if is_open else None
            own |= {"subject": subject}
        return _tokenless(own | shared)

    def whole(self, item: Mail | Letter) -> Json:
        details = self._of_mail(item) if isinstance(item, Mail) else self._of_letter(item)
        return self.summary(item) | _tokenless(details)

    def _of_letter(self, letter: Letter) -> Json:
        is_open = self.shows_secrets or letter.kind in PUBLIC_BODY
        parts = parts_of(self.session, letter)
        text = written.text_of(self.work.server, self.session, letter) if is_open else None
        next_try = iso(letter.next_try_at) if letter.status == LetterStatus.QUEUED else None
        return {
            "attempts": letter.attempts,
            "next_try": next_try,
            "kept": bool(parts),
            "text": text,
        }

    def _of_mail(self, mail: Mail) -> Json:
        headers, letter = read_headers(mail.raw or b""), answered_letter(self.session, mail)
        text = read_mail(mail.raw, mail.envelope_from).text if mail.raw else None
        return {
            "message_id": mail.message_id,
            "date_header": headers.date or None,
            "answers": letter and f"out-{letter.id}",
            "turn": letter.turn if letter else mail.turn,
            "deadline": iso(letter.deadline if letter else mail.deadline),
            "kept": mail.raw is not None,
            "subject": headers.subject if self.shows_secrets else None,
            "text": text if self.shows_secrets else None,
            "lines": self._lines(mail, letter),
            "undone": self._is_undone(mail),
        }

    def _is_undone(self, mail: Mail) -> bool:
        """Whether a rollback has undone all that its board orders did."""
        caused = range(mail.first_event or 0, mail.last_event or 0)
        if not (mail.game_id and caused and self.gives_board_orders(mail)):
            return False
        if mail.game_id not in self._in_force:
            self._in_force[mail.game_id] = set(in_force(self._game(mail.game_id).log.events_from()))
        ran = mail.accepted or mail.came_to(MailOutcome.RAN)
        return ran and self._in_force[mail.game_id].isdisjoint(caused)

    def gives_board_orders(self, mail: Mail) -> bool:
        """Whether it had orders, sound or not, for a turn that its sender took to be open."""
        game, reading = self._game_of(mail), self._reading(mail)
        if not reading and not mail.raw:
            # Its text is gone, but not what came of it.
            moved = mail.came_to(MailOutcome.RAN) and mail.first_event != mail.last_event
            return moved or mail.accepted or mail.came_to(MailOutcome.REJECTED)
        lines = [n for e in reading for n in read_lines(game, e["understood"] or e["text"])]
        orders = likely_orders(*lines)
        unread = any(line.mistake and line.correction is None for line in lines)
        meant = any(map(is_a_move, orders)) or (unread and not orders)
        return mail.accepted or (meant and _NOT_FOR_NOW.isdisjoint(orders))

    def _game_of(self, mail: Mail) -> LoadedGame | None:
        game_id = mail.game_id or next(iter(self._senders_games(mail)), None)
        return self._game(game_id) if game_id else None

    def _reading(self, mail: Mail) -> list[Json]:
        """How each line was read, and what has come of it by now."""
        game, reading = self._game_of(mail), mail.reading
        if not reading and mail.raw:
            lines = read_lines(game, read_mail(mail.raw, mail.envelope_from).text)
            reading = [
                {"number": line.number, "text": line.text, "understood": line.understood}
                | {"outcome": "unread" if line.outcome == Fate.FINE else line.outcome}
                for line in Account(lines).report(Fate.FINE)
            ]
        if not mail.accepted or any("by_host" in entry for entry in reading):
            return reading
        # It was accepted by a release that kept no outcome for each line.
        return [
            run_by_host(entry, Fate.RAN)
            if any(map(is_a_move, likely_orders(*read_lines(game, entry["understood"] or ""))))
            else entry
            for entry in reading
        ]

    def _lines(self, mail: Mail, letter: Letter | None) -> list[Json]:
        game, reading = self._game_of(mail), self._reading(mail)
        if self.shows_secrets:
            return reading
        turn = letter.turn if letter else mail.turn
        unplayed = turn == 0 or not (game and game.state.turn) or self._may_be_a_plan(mail)
        games = [mail.game_id] if mail.game_id else self._senders_games(mail)
        return secrecy.without_secrets(
            game,
            reading,
            unplayed=unplayed or any(self._game(n).in_fog for n in games),
            in_private=letter is None or letter.answers_to is not None,
        )

    def _may_be_a_plan(self, mail: Mail) -> bool:
        """Whether it may hold a plan for a round, other than one that was played."""
        if mail.game_id is None:
            return any(self._game(n).state.options.together for n in self._senders_games(mail))
        game = self._game(mail.game_id)
        if not game.state.options.together:
            return False
        if mail.game_id not in self._played:
            seats = plans.played(game.log.events_from()).items()
            self._played[mail.game_id] = {n: game.players[seat].id for n, seat in seats}
        caused = range(mail.first_event or 0, mail.last_event or 0)
        # A mail that woke the game may have set off the plans of others too.
        played = self._played[mail.game_id]
        return all(played.get(number, 0) != mail.seat_id for number in caused)

    def _senders_games(self, mail: Mail) -> Sequence[int]:
        """The newest first. A mail without a token is read against that one's map."""
        theirs = select(Seat.game_id).join(Alias, col(Alias.person_id) == Seat.person_id)
        newest = theirs.where(Alias.address == mail.sender).order_by(col(Seat.game_id).desc())
        return self.session.exec(newest).all()


def _parked_game(game: Game) -> Json:
    record = {"id": None, "box": "games", "at": iso(game.parked_at), "game": game.name}
    return _tokenless(record | {"status": "parked", "outcome": "", "detail": game.error})


def _tokenless(record: Json) -> Json:
    def scrubbed(value: Any) -> Any:
        if isinstance(value, list):
            return [scrubbed(part) for part in value]
        if isinstance(value, dict):
            return _tokenless(value)
        return without_tokens(value) if isinstance(value, str) else value

    return {key: scrubbed(value) for key, value in record.items()}
