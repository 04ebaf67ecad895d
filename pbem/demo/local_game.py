"""The real daemon on loopback, with a database of its own and a relay that keeps every letter."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from pbem.daemon.background import in_background, in_thread
from pbem.demo.folder import claim, our_files
from pbem.demo.received import Reply
from pbem.demo.relay import LocalRelay
from pbem.record import Record
from pbem.replay import replay_page
from pbem.service.core.server import Server
from pbem.service.core.work import read_only
from pbem.service.games.creation import Entrant, Terms, create_game
from pbem.service.records.exporting import record_of
from pbem.service.transaction import transaction

GAME = "demo"
TEAMS = ("North", "South")


@dataclass(frozen=True)
class LocalGame:
    server: Server
    relay: LocalRelay
    relay_port: int
    port: int
    """Where the daemon takes mail."""

    def send(self, reply: Reply) -> None:
        reply.send(self.port)

    def replay(self) -> bytes:
        """The finished game as one HTML page."""
        with read_only(self.server) as work:
            game = work.read_game(GAME)
            record = record_of(game, public=True)
            assert isinstance(record, Record)
            return replay_page(record, game.art)


def person(name: str) -> Entrant:
    return Entrant(name, f"{name.lower()}@players.test")


def seated(terms: Terms, entrants: Sequence[Entrant], teams: bool) -> list[Entrant]:
    """Three play, or four in two teams, or six with turns together, as far as the rules allow."""
    options = terms.options
    wanted = 6 if options.together else 4 if teams else 3
    players = entrants[: max(options.min_players, min(wanted, options.max_players))]
    names = cycle(TEAMS if teams else [None])
    return [replace(player, team=team) for player, team in zip(players, names, strict=False)]


@contextmanager
def local_game(
    terms: Terms,
    players: Sequence[Entrant],
    invite: bool,
    keep: Path | None = None,
    web_port: int | None = None,
) -> Iterator[LocalGame]:
    """Start a game on a server of its own, in the folder `keep` or else in a temporary one."""
    relay = LocalRelay()
    with ExitStack() as unless_started, ExitStack() as stack:
        folder = keep or Path(stack.enter_context(TemporaryDirectory(prefix="pbem-demo-")))
        relay_port = stack.enter_context(in_thread(relay.listening(), "relay"))
        settings = claim(folder, relay_port, web_port)
        if keep:
            unless_started.callback(_clear, keep)
        server = stack.enter_context(closing(Server(settings)))
        port = stack.enter_context(in_background(server))
        assert port
        with transaction(server) as work:
            create_game(work, GAME, terms, players, invite=invite)
        unless_started.pop_all()
        yield LocalGame(server, relay, relay_port, port)


def _clear(folder: Path) -> None:
    """Remove what a failed start wrote, which would stand in the way of the next."""
    for path in our_files(folder):
        path.unlink()
