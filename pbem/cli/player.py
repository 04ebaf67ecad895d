"""pbem player list, unsuspend, export and erase."""

from click import UsageError, argument

from pbem.cli.options import flag, json_flag
from pbem.cli.parsing import command
from pbem.cli.server import reading, server, warn_if_no_daemon
from pbem.cli.terminal import Json, confirm, pick, print_json, say, show_list
from pbem.errors import phrase
from pbem.service.delivery import suspensions
from pbem.service.privacy.erasing import erase_person
from pbem.service.privacy.personal_data import export_person, find_correspondent, list_people
from pbem.service.transaction import transaction


@command()
@json_flag
def list_all(as_json: bool) -> None:
    def row(person: Json) -> Json:
        games = ", ".join(person["games"])
        return pick(person, "name", "address", "standing") | {"live games": games}

    show_list(as_json, list_people(server()), row, "There are no players yet.")


@command("pbem player unsuspend ada@example.org")
@argument("addresses", metavar="[ADDRESS]...", nargs=-1)
@flag("--all", "everyone", help="everyone who is suspended")
def unsuspend(addresses: tuple[str, ...], everyone: bool) -> None:
    """Send mail to a suspended address again, and give back the seats that are still free.

    Someone who has unsubscribed cannot be brought back by the host.
    """
    if everyone == bool(addresses):
        raise UsageError("Give one or more addresses, or --all.")
    with transaction(server()) as work:
        people = suspensions.suspended(work, addresses)
        lifted = [(person.name, suspensions.lift(work, person)) for person in people]
    for name, places in lifted:
        say(phrase("unsuspended", name=name, places=places))
    if lifted:
        warn_if_no_daemon()
    else:
        say("Nobody is suspended.")


@command("pbem player export ada@example.org > ada.json")
@argument("address")
@flag("--json", expose_value=False, help="print JSON, as it does anyway")
def export(address: str) -> None:
    print_json(export_person(server(), address))


@command("pbem player erase ada@example.org")
@argument("address")
@flag("--yes", help="do not ask first")
def erase(address: str, yes: bool) -> None:
    if not yes:
        with reading() as work:
            who = find_correspondent(work.session, address)
            games = len(who.game_ids(work.session))
        name = who.person.name if who.person else "a stranger"
        say(f"This erases {name} ({', '.join(who.addresses)}). Games affected: {games}.")
        confirm("It cannot be undone. Erase?")
    done = erase_person(server(), address)
    on_sqlite = server().database.path is not None
    say(f"Erased. Mails: {done.mails}, letters: {done.letters}, games: {done.games}.")
    say("What remains:")
    say("- their moves and results, as those of a former player")
    say("- backups, logs, your mailbox, and the letters that other players have received")
    if done.mails_left:
        say(f"- until pruned, others' mails that are unapplied or in dispute: {done.mails_left}")
    if done.letters_left:
        say(f"- until pruned, the pictures in letters unsent or in dispute: {done.letters_left}")
    if not done.wiped:
        fix = "run VACUUM on it" if on_sqlite else "run VACUUM FULL, and expire its archived logs"
        say(f"- deleted rows in the database's files, until you {fix}")
