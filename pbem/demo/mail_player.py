"""Computer players that play as anyone would: they read their letters, and reply."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from pbem.bots import next_orders
from pbem.demo.received import ReceivedLetter, Reply
from pbem.demo.report import Report, view_from
from pbem.errors import UserError
from pbem.orders import write_order

PATIENCE = 20.0
"""Seconds without any letter, after which a game counts as stalled."""
_WANT_REPORTS = "set report json"


class MailPlayer:
    """Joins, asks for view.json, and answers each new board on which it is to move."""

    def __init__(self, level: str = "normal") -> None:
        self._level = level
        self.done = False
        self.awaited: Reply | None = None
        """The reply that the server has not answered yet."""
        self._unplayed: ReceivedLetter | None = None
        self._chain: Report | None = None
        """As the newest board gave it."""

    def read(self, letter: ReceivedLetter) -> Reply | None:
        """The reply that is due now, if any."""
        if letter.kind == "rejected":
            raise UserError(f"The server refused the orders of {letter.recipient}:\n{letter.text}")
        self.done |= letter.kind == "game-over"
        if self.awaited and letter.in_reply_to == self.awaited.message_id:
            self.awaited = None
        if letter.report and self._is_newer(letter.report["chain"]):
            self._unplayed, self._chain = letter, letter.report["chain"]
        if self.awaited or self.done:
            return None
        self.awaited = self._reply(letter)
        return self.awaited

    def _is_newer(self, chain: Report) -> bool:
        """Mail can overtake mail, so the length of the game's log decides. Fog hides the length."""
        if self._chain is None or None in (chain["length"], self._chain["length"]):
            return chain != self._chain
        return bool(chain["length"] > self._chain["length"])

    def _reply(self, letter: ReceivedLetter) -> Reply | None:
        if letter.kind == "invitation":
            return letter.reply(f"join\n{_WANT_REPORTS}")
        if letter.kind == "your-turn" and self._chain is None:
            return letter.reply(_WANT_REPORTS)
        board, self._unplayed = self._unplayed, None
        if not (board and board.report and board.report["you"] in board.report["to_move"]):
            return None
        orders = next_orders(view_from(board.report), self._level)
        return board.reply("\n".join(map(write_order, orders)))


class MailPlayers:
    """The players of one game: one for each address that gets a letter."""

    def __init__(
        self,
        letters_after: Callable[[int, float], list[ReceivedLetter]],
        send: Callable[[Reply], None],
        patience: float = PATIENCE,
        level: str = "normal",
    ) -> None:
        self.letters: list[ReceivedLetter] = []
        self.replies: list[Reply] = []
        self._players: defaultdict[str, MailPlayer] = defaultdict(lambda: MailPlayer(level))
        self._letters_after, self._send, self._patience = letters_after, send, patience

    def play(self) -> Iterator[ReceivedLetter]:
        """Gives each letter before it is answered, until everyone has heard of the game's end."""
        while not self._players or not all(player.done for player in self._players.values()):
            if not (new := self._letters_after(len(self.letters), self._patience)):
                raise UserError(self._stall())
            for letter in new:
                self.letters.append(letter)
                yield letter
                if reply := self._players[letter.recipient].read(letter):
                    self.replies.append(reply)
                    self._send(reply)

    def _stall(self) -> str:
        said = [f"The game has stalled: no letter has come for {self._patience:g} seconds."]
        if self.letters:
            last = self.letters[-1]
            said.append(f"The last was to {last.recipient}: {last.header('Subject')}")
        if waiting := [address for address, player in self._players.items() if player.awaited]:
            said.append(f"The server has not answered {', '.join(waiting)}.")
        return "\n".join(said)
