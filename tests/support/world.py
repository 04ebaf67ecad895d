"""The real service on a real database, with a clock that the test moves and no sockets."""

import json
import random
from datetime import UTC, datetime, timedelta

from sqlmodel import func, select

from pbem.bots import next_orders
from pbem.durations import parse_duration
from pbem.mail.arrival import Arrival
from pbem.mail.verdict import Verdict
from pbem.maps import load_map
from pbem.orders import write_order
from pbem.rules.view import view_of
from pbem.service import sweep, written
from pbem.service.core.server import Server
from pbem.service.core.work import read_only
from pbem.service.deadlines import uptime
from pbem.service.delivery import outbox
from pbem.service.games import reports
from pbem.service.games.creation import Entrant, create_game, in_teams, make_terms
from pbem.service.games.history import history_json
from pbem.service.incoming import inbox, intake
from pbem.service.transaction import transaction
from pbem.settings import Settings
from pbem.store.campaign_tables import Campaign
from pbem.store.marks import set_mark
from pbem.store.tables import Game, Letter, Mail
from tests.support.letters import SERVER, Received, address_of, envelope_of

HOST = "host@example.org"
MONDAY = datetime(2027, 1, 4, 12, tzinfo=UTC)
PLAYERS = ("Ada", "Bob", "Cy")
SENT = Verdict("sent", "250 ok")


def position(cards=None, to_move="Ada", **holdings):
    """Ada has Europe and 30 armies in Ukraine, Bob has Asia and Australia, and Cy the rest.

    So Ada has 8 to place. Change a territory with `Middle_East=("Ada", 4)`.
    """
    owners = {"Europe": "Ada", "Asia": "Bob", "Australia": "Bob"}
    board = {
        territory.name: (owners.get(territory.continent, "Cy"), 1)
        for territory in load_map("world").map.territories
    }
    board |= {"Ukraine": ("Ada", 30)} | {k.replace("_", " "): v for k, v in holdings.items()}
    return {
        "territories": {name: {"owner": who, "armies": n} for name, (who, n) in board.items()},
        "players": [{"name": name, "cards": (cards or {}).get(name, [])} for name in PLAYERS],
        "to_move": [to_move],
    }


class World:
    def __init__(self, folder, database, seed=1, **settings):
        self.folder, self.now = folder, MONDAY
        self.letters = []
        """All that the relay has taken."""
        self.relay = lambda parcel: SENT
        self.tolerates_parking = False
        self._random = random.Random(seed)
        usual = {"address": SERVER, "host_address": HOST, "relay": {"host": "127.0.0.1"}}
        self._settings = usual | {"database": database} | settings
        self.server = None
        self.restart()

    def restart(self, **settings):
        if self.server:
            self.server.close()
        self._settings |= settings
        self.server = Server(Settings(**self._settings), lambda: self.now, self._random.randbytes)
        uptime.beat(self.server, "test", starting=True)
        outbox.try_everything_now(self.server)

    def create(self, name="friday", players=PLAYERS, *, bots=(), spectators=(), **choices):
        """`choices` are those of make_terms, and invite, position, house_rules and teams.

        Teams are like `{"Red": ["Ada", "Cy"], "Blue": ["Bob"]}`.
        """
        entrants = [*(Entrant(n, address_of(n)) for n in players), *map(Entrant.bot, bots)]
        path = None
        if board := choices.get("position"):
            path = self.folder / "position.json"
            path.write_text(json.dumps(board))
        with transaction(self.server) as work:
            create_game(
                work,
                name,
                make_terms(choices, choices.get("house_rules")),
                in_teams(entrants, list(choices.get("teams", {}).items())),
                spectators=[Entrant(n, address_of(n)) for n in spectators],
                position=path,
                invite=choices.get("invite", False),
            )
        return self.run()

    def run(self):
        """Do all that is due, as the daemon would. Returns the new letters."""
        before = len(self.letters)
        while intake.apply_next_mail(self.server) or sweep.sweep_next(self.server):
            pass
        done = []
        while True:
            relay_is_down = any(verdict.outcome == "relay" for _, verdict in done)
            parcels = outbox.exchange(self.server, "test", done, 0 if relay_is_down else 100)
            if not parcels:
                break
            done = [(parcel, self._deliver(parcel)) for parcel in parcels]
        if sweep.pending(self.server)[0]:
            self.run()
        if not self.tolerates_parking:
            with self.server.database.read() as session:
                parkable = (Mail, Game, Campaign)
                errors = [session.exec(select(func.max(t.error))).one() for t in parkable]
            assert errors == [None, None, None]
        return self.letters[before:]

    def write(self, parcel):
        """A claimed letter, written as the daemon would have it."""
        parcel.written = parcel.written or written.write(self.server, parcel.game_id, parcel.stored)
        return Received(parcel.sender, parcel.recipient, parcel.written.message)

    def _deliver(self, parcel):
        letter = self.write(parcel)
        verdict = self.relay(letter)
        self.letters += [letter] * (verdict.outcome == "sent")
        return verdict

    def receive(self, raw, sender=None, recipient=None):
        """Take a mail in, without applying it."""
        from_header, to_header = envelope_of(raw)
        sender = from_header if sender is None else sender
        return inbox.keep(self.server, Arrival(raw, sender, (recipient or to_header,)))

    def deliver(self, raw, sender=None, recipient=None):
        self.receive(raw, sender, recipient)
        return self.run()

    def to(self, name, game=None):
        address = name if "@" in name else address_of(name)
        return [n for n in self.letters if n.recipient == address and game in (None, n.game)]

    def last(self, name, game=None):
        address = name if "@" in name else address_of(name)
        theirs = (n for n in reversed(self.letters) if n.recipient == address)
        return next(n for n in theirs if game in (None, n.game))

    def send(self, name, text, to=None, **headers):
        """Reply to a letter, by default the player's latest. Returns the new letters."""
        return self.deliver((to or self.last(name)).reply(text, **headers))

    def ask(self, name, text, to=None, **headers):
        """Reply, and return the one answer."""
        new = self.send(name, text, to, **headers)
        (answer,) = (letter for letter in new if letter.recipient == address_of(name))
        return answer

    def play(self, name, game_name="friday"):
        """Send the next mail that a good player would."""
        with read_only(self.server) as work:
            game = work.read_game(game_name)
            orders = next_orders(view_of(game.state, game.seat_named(name).number))
        return self.send(name, "\n".join(map(write_order, orders)), self.last(name, game_name))

    def play_out(self, game="friday"):
        for _ in range(5000):
            if (shown := self.show(game))["status"] == "finished":
                return shown
            self.play(shown["to_move"][0], game)
        raise AssertionError("the game does not end")

    def wait(self, time):
        """Let time pass with the daemon running: a duration such as "25h", or up to a moment."""
        before = len(self.letters)
        end = time if isinstance(time, datetime) else self.now + _span(time)
        while True:
            with self.server.database.write() as session:
                alarms = [session.exec(select(func.min(t.wake_at))).one() for t in (Game, Campaign)]
                wake_at = min(filter(None, alarms), default=None)
                later = select(func.min(Letter.next_try_at)).where(Letter.next_try_at > self.now)
                retry_at = session.exec(later.where(Letter.status == "queued")).one()
                self.now = max(self.now, min(end, wake_at or end, retry_at or end))
                set_mark(session, uptime.ALIVE, self.now)
            self.run()
            if self.now == end:
                return self.letters[before:]

    def outage(self, time):
        """Let time pass with no daemon running."""
        self.now += _span(time)
        self.restart()
        return self.run()

    def show(self, game="friday"):
        with read_only(self.server) as work:
            return reports.game_json(work.read_game(game))

    def deadline(self, game="friday"):
        return datetime.fromisoformat(self.show(game)["deadline"])

    def history(self, kind=None, game="friday"):
        with read_only(self.server) as work:
            return [e for e in history_json(work.read_game(game)) if kind in (None, e["type"])]

    def rows(self, table):
        with self.server.database.read() as session:
            return session.exec(select(table).order_by(*table.__table__.primary_key)).all()


def _span(text):
    return timedelta(seconds=parse_duration(text))


def kinds(letters):
    """Who got what: {"ada": "status"}. Nobody may have got two."""
    found = {letter.recipient.partition("@")[0]: letter.kind for letter in letters}
    assert len(found) == len(letters), letters
    return found
