"""pbem game list and history, and the line that follows a change."""

from click import argument, option

from pbem.cli.game_show import headline
from pbem.cli.options import json_flag, secrets_flag
from pbem.cli.parsing import command
from pbem.cli.server import reading, server, warn_if_no_daemon
from pbem.cli.terminal import Json, bare_time, clock_time, pick, print_table, say, show, show_list
from pbem.record.holders import HandedOver, Holders
from pbem.service.games import reports
from pbem.service.games.history import (
    entries_of,
    history_json,
    seen_by_all,
)
from pbem.service.games.listing import list_games


@command()
@json_flag
def list_all(as_json: bool) -> None:
    def row(game: Json) -> Json:
        return {
            "game": game["name"],
            "status": "parked" if game["parked"] else game["status"],
            **pick(game, "rules", "map", "turn"),
            "to move": ", ".join(game["to_move"]) or None,
            "deadline": clock_time(game["deadline"]),
            "winner": ", ".join(game["winners"]) + " (draw)" * game["draw"] or None,
        }

    games = list_games(server())
    show_list(as_json, games, row, "There are no games yet. See: pbem game create --help")


def report(name: str, as_json: bool = False) -> None:
    """Say where a game stands, after a command has changed it."""
    with reading() as work:
        game = reports.game_json(work.read_game(name))
    show(as_json, game, lambda _: say(headline(game)))
    if not as_json:
        warn_if_no_daemon()


@command()
@argument("name")
@option("--turn", metavar="N", type=int, help="only that turn")
@secrets_flag
@json_flag
def history(name: str, turn: int | None, secrets: bool, as_json: bool) -> None:
    with reading() as work:
        game = work.read_game(name)
        secrets |= game.row.finished
        holders = game.holders()
        if game.in_fog and not (secrets or as_json):
            events = [entry.to_json(holders) for entry in seen_by_all(game, entries_of(game))]
        else:
            events = history_json(game, secrets)
    events = [event for event in events if turn in (None, event["turn"])]
    show(as_json, events, _print_events, holders, secrets)


def _print_events(events: list[Json], holders: Holders, secrets: bool) -> None:
    from pbem.letters.story import describe_for_host  # slow, and `show` does without it

    # The organiser's handovers have no event of their own.
    unruled = [handover for handover in holders.handovers if not handover.ruled]
    rows: list[tuple[object, ...]] = []
    for event in events:
        number, names = event["event"], holders.names_at(event["event"])
        if secrets or "seen_by" not in event:
            what = describe_for_host(event, names)
            rows.append((number, event["turn"], bare_time(event["at"]), what))
        for _, seat, old, new, _ in (n for n in unruled if n.number == number + 1):
            told = HandedOver(event["turn"], seat, old, new)
            rows.append((None, event["turn"], None, describe_for_host(told, names)))
    print_table(("event", "turn", "time (UTC)", "what happened"), rows)
