"""Scripted players, who know only what their letters say, and whose mail server tries again."""

import random
import smtplib
import threading
import time
from collections import defaultdict, deque
from email.utils import make_msgid

from tests.faults.launcher import POISON
from tests.support.letters import Received
from tests.support.world import PLAYERS

_THINKING = (0.2, 0.8)
_SHARE_SENT_TWICE = 0.2


class Table(threading.Thread):
    """The players of one game. A turn takes three mails, which only work in their order."""

    rules = "classic"

    def __init__(self, game, sink, ports, seed):
        super().__init__(name=game, daemon=True)
        self.game, self._sink, self._ports = game, sink, ports
        self.turn = 0
        self.accepted = []
        """The Message-IDs that got a 250, in order."""
        self.deferrals = 0
        self.sent_twice = 0
        self.complaints = []
        self.poison_next_turn = False
        self.may_move = threading.Event()
        self.may_move.set()
        self.thinking = False
        self.resting = False
        """The players send what they have written, and take no more turns."""
        self.abandoned = False
        self._random = random.Random(seed)
        self._seen = self._notes = 0
        self._letter = None
        self._outbox = deque()

    def run(self):
        try:
            while not self.abandoned and (self._outbox or not self.resting):
                if self._outbox:
                    self._send_next()
                elif not self._play():
                    time.sleep(0.05)
        except Exception as error:
            self.complaints.append(f"the players of {self.game} failed: {error!r}")

    @property
    def has_unsent_mail(self):
        return bool(self._outbox)

    def send_large_mail(self):
        quoted = "".join(f"> {self._random.randbytes(32).hex()}\n" for _ in range(1500))
        self._write(f"say look at this\n\n{quoted}")

    def _play(self):
        arrived = self._sink.messages[self._seen :]
        for letter in (Received(*message) for message in arrived):
            self._seen += 1
            if letter.game == self.game and letter.kind == "your-turn" and self._may_begin(letter):
                self._letter, self.turn = letter, letter.turn
                time.sleep(self._random.uniform(*_THINKING))
                if not self.may_move.is_set():
                    self.thinking = True
                    self.may_move.wait()
                    self.thinking = False
                self._notes += 1
                self._take_turn()
                return True
        return False

    def _may_begin(self, letter):
        return letter.turn > self.turn

    def _take_turn(self):
        place, attack = self._choose(self._letter.view)
        if self.poison_next_turn:
            attack, self.poison_next_turn = f"say {POISON}\n{attack}", False
        for text in (place, f"say note {self._notes}", attack):
            self._write(text)

    def _choose(self, view):
        """One roll a turn, and never against a weak player, so that the game does not end."""
        me, board = view["you"], view["territories"]
        owners = [territory["owner"] for territory in board.values()]
        mine = [name for name, territory in board.items() if territory["owner"] == me]
        attacks = [
            (source, f"attack {target} from {source} once\n")
            for source in mine
            for target in view["borders"][source]
            if board[target]["owner"] != me and owners.count(board[target]["owner"]) > 5
        ]
        source, attack = self._random.choice(attacks or [(mine[0], "")])
        (cards,) = (player["cards"] for player in view["players"] if player["name"] == me)
        return "trade\n" * (len(cards) >= 5) + f"place all {source}", f"{attack}end"

    def _write(self, text, letter=None):
        letter, message_id = letter or self._letter, make_msgid(domain="players.test")
        mail = letter.recipient, letter.reply_to, letter.reply(text, Message_ID=message_id)
        self._outbox.append((message_id, mail))
        return message_id

    def _send_next(self):
        message_id, mail = self._outbox[0]
        if not self._hand_over(mail):
            time.sleep(0.1)
            return
        self._outbox.popleft()
        self.accepted.append(message_id)
        # As a mail server does that never heard the 250.
        if self._random.random() < _SHARE_SENT_TWICE or len(self.accepted) == 1:
            self.sent_twice += self._hand_over(mail)

    def _hand_over(self, mail):
        client = smtplib.SMTP(local_hostname="players.test", timeout=120)
        try:
            client.connect("127.0.0.1", self._random.choice(self._ports))
            client.sendmail(*mail)
        except smtplib.SMTPResponseException as error:
            self.deferrals += 1
            if error.smtp_code >= 500:
                raise
            return False
        except smtplib.SMTPRecipientsRefused as error:  # such as 421 from a daemon that is stopping
            self.deferrals += 1
            if any(code >= 500 for code, _ in error.recipients.values()):
                raise
            return False
        except OSError:
            return False
        finally:
            client.close()
        return True


class TableTogether(Table):
    """Turns together. The first player replaces a plan just before the last one comes."""

    rules = "together"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.final_plans = defaultdict(list)
        """By round, the Message-IDs of the plans that must be played."""
        self._letters = defaultdict(dict)

    def _may_begin(self, letter):
        self._letters[letter.turn][letter.recipient] = letter
        return letter.turn > self.turn and len(self._letters[letter.turn]) == len(PLAYERS)

    def _take_turn(self):
        first, second, last = self._letters.pop(self.turn).values()
        self._write(self._choose(first.view)[0], first)
        for letter in (second, first, last):
            plan = "\n".join(self._choose(letter.view))
            self.final_plans[self.turn].append(self._write(plan, letter))
