"""pbem player."""

import argparse

from pbem.cli.common import Commands, add_command, add_group, open_server
from pbem.cli.terminal import confirm, print_json, print_table, say


def register(commands: Commands) -> None:
    group = add_group(commands, "player", "list people, and export or erase their data")
    add_command(group, "list", _list, "list everyone whom the server knows", shows=True)
    example = "pbem player export ada@example.org > ada.json"
    summary = "print all that is held about a person, as JSON"
    add_command(group, "export", _export, summary, example, shows=True).add_argument("address")
    summary = "erase a person's name, addresses and mail, and free their seats"
    erase = add_command(group, "erase", _erase, summary, "pbem player erase ada@example.org")
    erase.add_argument("address")
    erase.add_argument("--yes", action="store_true", help="do not ask first")


def _list(args: argparse.Namespace) -> None:
    from pbem.service.privacy.holdings import list_people

    with open_server(args) as server:
        people = list_people(server)
    if args.json:
        print_json(people)
    elif people:
        rows = ((p["name"], p["address"], p["standing"], ", ".join(p["games"])) for p in people)
        print_table(("name", "address", "standing", "live games"), rows)
    else:
        say("There are no players yet.")


def _export(args: argparse.Namespace) -> None:
    from pbem.service.privacy.holdings import export_person

    with open_server(args) as server:
        print_json(export_person(server, args.address))


def _erase(args: argparse.Namespace) -> None:
    from pbem.service.privacy.erasing import erase_person
    from pbem.service.privacy.holdings import find_subject

    with open_server(args) as server:
        if not args.yes:
            with server.database.read() as session:
                subject = find_subject(session, args.address)
                games = len(subject.game_ids(session))
            name = subject.person.name if subject.person else "a stranger"
            say(f"This erases {name} ({', '.join(subject.addresses)}). Games affected: {games}.")
            confirm("It cannot be undone. Erase?")
        done = erase_person(server, args.address)
        on_sqlite = server.database.path is not None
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
