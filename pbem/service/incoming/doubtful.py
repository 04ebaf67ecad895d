"""Orders in text that may be a quote or a signature. They are offered, and never run unasked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pbem.letters.content import Answer, Kind
from pbem.mail.reading.passages import Doubt, Passage
from pbem.orders import Line, could_be_order
from pbem.orders.requests import Dispute, NewGame, Say
from pbem.rules.moves import Fate
from pbem.rules.orders import End
from pbem.service import written
from pbem.service.games.lines import Account, ends_turn, is_a_move, likely_orders
from pbem.service.incoming import conversation, offers
from pbem.service.incoming.assessing import assess
from pbem.service.incoming.carrying_out import reject
from pbem.service.incoming.offers import CHECK, NO, QUEUE, YES
from pbem.service.incoming.reply import Reply
from pbem.store.statuses import MailOutcome

_MOST_SHOWN = 10
_SHORTEST_QUOTED, _LEAST_QUOTED = 12, 60
"""The characters of one row, and of all rows together, that show a quote of our letter."""


class Doubtful:
    """A mail's doubtful lines that hold orders. `typed` are the lines that are not in doubt."""

    def __init__(self, reply: Reply, typed: Sequence[Line]) -> None:
        self.reply, self.typed = reply, typed
        self.is_talk = conversation.is_an_answer(reply)
        self.has_typed = not self.is_talk and any(_is_an_order(reply, line) for line in typed)
        self.lines: list[Line] = []
        self.doubt = Doubt.NONE
        for doubt in (Doubt.INDENTED, Doubt.UNDER_DASHES, Doubt.UNDER_HEADER):
            text = _joined(each for each in reply.incoming.passages if _doubt_of(each) == doubt)
            found = self._orders_in(text, doubt)
            # The letter is fetched only if it might be what holds the orders.
            if found and (rest := _without_the_letter(reply, text)) != text:
                found = self._orders_in(rest, doubt)
            if found:
                self.lines += found
                self.doubt = self.doubt or doubt

    def _orders_in(self, text: str, doubt: Doubt) -> list[Line]:
        lines = conversation.read(self.reply, text) if text else ()
        return [line for line in lines if self._counts(line, doubt)]

    def _counts(self, line: Line, doubt: Doubt) -> bool:
        # Under words or orders, a signature is to be expected, and may say anything.
        if doubt == Doubt.UNDER_DASHES and (self.has_typed or self.is_talk):
            return any(map(is_a_move, line.orders)) and not conversation.is_said(self.reply, line)
        orders = [order for order in likely_orders(line) if order not in (YES, NO)]
        return bool(orders) and not conversation.is_said(self.reply, line)

    def offer_instead(self) -> MailOutcome | None:
        """Offer the doubtful orders with the typed ones, unless those can safely run first."""
        reply, lines = self.reply, _without_words(self.lines)
        if not lines or (self.is_talk and not self._is_part_of_a_turn()):
            return None
        if self.has_typed:
            if not self._is_part_of_a_turn() or self._can_follow():
                return None
            # Whether `say:` takes the rest of the mail is for the typed text alone to tell.
            said = [line for line in self.typed if _has_words(line)]
            whole = _without_the_letter(reply, _joined(reply.incoming.passages))
            lines = [*_without_words(conversation.read(reply, whole)), *said]
        found = assess(reply, lines, checking=False)
        adds = len(found.account.moves) > len(Account(self.typed).moves)
        if self.has_typed and not (found.passes and adds):
            return None
        if found.passes:
            found.offer = offers.offer_for(found.account, but=[CHECK])
        outcome = reject(reply, found)
        reply.draft.tell("doubtful-orders", doubt=self.doubt, offered=bool(found.offer))
        reply.draft.notices.insert(0, reply.draft.notices.pop())
        self.lines = [line for line in self.lines if _has_words(line)]
        return outcome

    def _is_part_of_a_turn(self) -> bool:
        if self.is_talk and self.doubt == Doubt.UNDER_HEADER:
            return False
        moves = [order for order in likely_orders(*self.lines) if is_a_move(order)]
        return any(self.is_talk or order != End() for order in moves)

    def _can_follow(self) -> bool:
        """Whether the typed orders would run, and leave the turn open for more."""
        reply, orders = self.reply, likely_orders(*self.typed)
        if reply.accepts_proposal or not any(map(is_a_move, orders)):
            return QUEUE not in orders and CHECK not in orders
        is_whole = ends_turn(orders) or QUEUE in orders
        is_whole |= reply.maybe_game is not None and reply.game.planning
        return not is_whole and assess(reply, self.typed, checking=False).passes

    def offer_the_rest(self) -> None:
        """Once the typed text is dealt with, say what was left out, and offer what could run."""
        reply, draft = self.reply, self.reply.draft
        if not self.lines:
            return
        lines = _without_words(self.lines)
        may_offer = lines and not draft.proposal and draft.kind != Kind.REJECTED
        if may_offer and (found := assess(reply, lines, checking=False)).passes:
            draft.proposal = offers.offer_for(found.account, but=[CHECK])
            answer = draft.answer or Answer(found.account.report(Fate.FINE))
            draft.answer = replace(answer, proposal=draft.proposal)
        words = "\n".join(line.text for line in self.lines[:_MOST_SHOWN])
        draft.tell("doubtful-left-out", words, doubt=self.doubt)


def _is_an_order(reply: Reply, line: Line) -> bool:
    """Or a try at one, which "My move:" above the orders is not."""
    if likely_orders(line) or line.is_chat:
        return not line.is_chat
    rows = reply.incoming.text.splitlines()[line.number - 1 : line.number]
    return not "".join(rows).endswith(":")


def _doubt_of(passage: Passage) -> Doubt:
    return Doubt.UNDER_HEADER if passage.doubt == Doubt.IN_HEADER else passage.doubt


def _joined(passages: Iterable[Passage]) -> str:
    return "\n\n".join(map(_text_of, passages)).strip()


def _without_the_letter(reply: Reply, text: str) -> str:
    """The text without what it quotes of the answered letter, which may have lost its marks."""
    sent = reply.letter and written.text_of(reply.work.server, reply.work.session, reply.letter)
    letter = _letters_in(sent or "")
    rows = text.split("\n")
    quoted = [
        at
        for at, row in enumerate(rows)
        if len(bare := _letters_in(row)) >= _SHORTEST_QUOTED
        and bare in letter
        and not could_be_order(row)
    ]
    if sum(len(rows[at]) for at in quoted) < _LEAST_QUOTED:
        return text  # a player may well type a sentence that the letter has too
    return "\n".join(rows[: quoted[0]] + rows[quoted[-1] + 1 :])


def _letters_in(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _text_of(passage: Passage) -> str:
    """Of a header, only what could be a strict order: its subject may well say "your turn"."""
    if passage.doubt != Doubt.IN_HEADER:
        return passage.text
    return "\n".join(filter(could_be_order, passage.text.split("\n")))


def _has_words(line: Line) -> bool:
    return any(isinstance(order, Say | Dispute | NewGame) for order in likely_orders(line))


def _without_words(lines: Sequence[Line]) -> list[Line]:
    """Words that may be somebody else's never reach another player, not even after a `yes`."""
    return [line for line in lines if not _has_words(line)]
