"""pbem backup, restore, move-database and prune."""

import argparse
from pathlib import Path

from pbem.cli.common import Commands, add_command, open_server
from pbem.cli.terminal import print_json, say
from pbem.errors import UserError

# Long enough for a daemon that waits for SQLite's lock to get it.
_PAUSE_SECONDS = 0.1


def register(commands: Commands) -> None:
    summary = "save the database, settings and keys in one file; the daemon may be running"
    add = add_command(commands, "backup", _backup, summary, "pbem backup backups/ --keep 14")
    add.add_argument("target", metavar="FILE", help="or a folder, for a file with a dated name")
    add.add_argument("--keep", metavar="N", type=_count, help="in a folder, keep the newest N")

    summary = "bring a backup back, with new dice keys; stop the daemon first"
    add = add_command(commands, "restore", _restore, summary, "pbem restore pbem-backup.zip")
    add.add_argument("backup", metavar="FILE", type=Path)
    add.add_argument("--database", metavar="URL", help="where to, if there are no settings yet")
    add.add_argument("--force", action="store_true", help="replace data, keeping a copy of it")

    summary = "copy everything from SQLite to PostgreSQL; stop the daemon first"
    example = "pbem move-database postgresql://pbem@localhost/pbem"
    add = add_command(commands, "move-database", _move, summary, example)
    add.add_argument("url", metavar="URL", help="an empty PostgreSQL database")

    summary = "drop old mail and letters now; the daemon does so every hour"
    add_command(commands, "prune", _prune, summary, shows=True)


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} should be a number, 1 or more")
    return int(text)


def _require_database(args: argparse.Namespace) -> None:
    """Opening it would create it, and empty backups would then push the good ones out."""
    from pbem.settings import load_settings, settings_path
    from pbem.store.database import sqlite_file

    path = sqlite_file(load_settings(settings_path(args.config)).database)
    if path and not path.exists():
        raise UserError(f"There is no database at {path}. Check `database` in the settings.")


def _backup(args: argparse.Namespace) -> None:
    from pbem.service.backups.making import back_up, dated_name, drop_older
    from pbem.settings import settings_path

    target = Path(args.target).expanduser()
    in_folder = target.is_dir() or args.target.endswith("/")
    if args.keep and not in_folder:
        raise UserError(f"--keep needs a folder. To create one, write {args.target}/")
    _require_database(args)
    with open_server(args) as server:
        if in_folder:
            target.mkdir(mode=0o700, parents=True, exist_ok=True)
            target /= dated_name(server)
        made = back_up(server, settings_path(args.config), target)
    say(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB). It holds secrets: keep it safe.")
    for path in made.missing:
        say(f"It lacks {path}, which the settings name but this user cannot read.")
    for path in drop_older(target, args.keep) if args.keep else ():
        say(f"Removed {path}.")


def _restore(args: argparse.Namespace) -> None:
    from pbem.service.backups.restoring import restore
    from pbem.settings import settings_path

    done = restore(args.backup, settings_path(args.config), args.database, args.force)
    say(f"Restored the backup of {done.made_at:%Y-%m-%d %H:%M:%S} UTC to {done.database}.")
    if done.replaced:
        say(f"What was there is kept as {done.replaced}.")
    for remark in done.remarks:
        say(remark)
    for name in done.broken_games:
        say(f"{name} raised an error and is parked, without its old keys or any letter.")
    say(f"Live games: {done.live_games}. They have new dice keys, and the lost time back.")
    say("Run `pbem doctor`, then start the daemon, which sends the players their letters.")


def _move(args: argparse.Namespace) -> None:
    import json
    import re

    from pbem.service.backups.moving import move_database
    from pbem.settings import settings_path

    url = args.url.strip()
    _require_database(args)
    with open_server(args) as server:
        moved = move_database(server, url)
    games, rows = moved.rows["game"], sum(moved.rows.values())
    say(f"Copied {rows} rows to {moved.database}, and every table's count matches.")
    say(f"Games that verify: {games - len(moved.unsound)} of {games}.")
    for name in moved.unsound:
        say(f"{name} does not, nor did it before. See `pbem game verify {name}`.")
    shown = re.sub(r"(://[^:/@]*:).*(?=@)|(password=)[^&]*", r"\1\2PASSWORD", url)
    say(f"Put this in {settings_path(args.config)} (or PBEM_DATABASE), then start the daemon:")
    say(f"  database = {json.dumps(shown)}")
    say(f"{server.database.name} is unchanged. Once the new one is in use, never serve it again.")


def _prune(args: argparse.Namespace) -> None:
    import time

    from pbem.service.upkeep.pruning import prune

    def after_a_pause() -> bool:
        time.sleep(_PAUSE_SECONDS)
        return True

    with open_server(args) as server:
        counts = prune(server, after_a_pause)
    if args.json:
        print_json(counts)
    else:
        say(f"Pruned {', '.join(f'{name}: {count}' for name, count in counts.items())}.")
