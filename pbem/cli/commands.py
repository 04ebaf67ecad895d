"""Every command, with the function that runs it. Only the chosen one's module is imported."""

import click

from pbem.cli.parsing import Group, Lazy

_GAME = Group(
    "game",
    "Create, show and referee games.",
    Lazy("create", "game:create", "Create a game."),
    Lazy("start", "game:start", "Start a game without those who have not joined."),
    Lazy("list", "game_views:list_all", "List the games."),
    Lazy("show", "game_show:show_board", "Show a game's board."),
    Lazy("history", "game_views:history", "List all that has happened."),
    Lazy("rollback", "rulings:roll_back", "Take a game back to an earlier turn."),
    Lazy("amend", "rulings:amend", "Change armies, owners or cards."),
    Lazy("orders", "rulings:enter_orders", "Enter orders for a player, or accept a mail."),
    Lazy("extend", "rulings:extend", "Move the deadline or the invitations' end later."),
    Lazy("pause", "rulings:pause", "Stop a game until you resume it."),
    Lazy("resume", "rulings:resume", "End a pause, or wake a game at rest."),
    Lazy("skip", "rulings:skip", "Have the server play a turn safely, as no missed turn."),
    Lazy("replace", "rulings:replace", "Give a seat to someone else."),
    Lazy("eject", "rulings:eject", "Put a player out, with a stand-in for the seat."),
    Lazy("end", "rulings:end", "End or cancel a game; by default nobody wins."),
    Lazy("verify", "proof:verify_games", "Check a game's events, dice and stored state."),
    Lazy("dice", "dice:dice", "Compare each player's luck with the exact odds."),
    Lazy("export", "transfer:export", "Write a game's record as JSON, or its replay as a page."),
    Lazy("import", "transfer:import_record", "Verify a record, and add its game to this server."),
)
_DISPUTE = Group(
    "dispute",
    "See and settle the cases that players open.",
    Lazy("list", "dispute:list_all", "List the open cases."),
    Lazy("show", "dispute:show_case", "Show a case's evidence."),
    Lazy("resolve", "dispute:resolve", "Close a case, and end its hold."),
)
_MAIL = Group(
    "mail",
    "See the inbox and the outbox, and try things again.",
    Lazy("list", "mail_views:list_all", "List the newest mail."),
    Lazy("show", "mail_views:show_mail", "Show one mail (in-N) or letter (out-N)."),
    Lazy("retry", "mail:retry", "Try a parked mail (in-N), letter (out-N) or game again."),
    Lazy("resend", "mail:resend", "Send a letter (out-N) again."),
    Lazy("drop", "mail:drop", "Give a parked mail (in-N) up, and tell its sender."),
)
_CAMPAIGN = Group(
    "campaign",
    "Run rounds of games, with standings.",
    Lazy("create", "campaign:create", "Create a campaign from a file, or a roster alone."),
    Lazy("example", "campaign:example", "Print a campaign file to start from.", on_windows=True),
    Lazy("show", "campaign_views:show_standings", "Show the standings."),
    Lazy("list", "campaign_views:list_all", "List the campaigns."),
    Lazy("edit", "campaign:edit", "Change the title, dates, rounds, final, maps or rules."),
    Lazy("tables", "campaign:tables", "Choose who sits with whom in a coming round."),
    Lazy("announce", "campaign:announce", "Send a message to every member."),
    Lazy("points", "campaign:points", "Give or take points, with a public reason."),
    Lazy("add", "campaign_members:add", "Invite more people."),
    Lazy("remove", "campaign_members:remove", "Take people off the roster; their results stay."),
    Lazy("rename", "campaign_members:rename", "Change a member's name."),
    Lazy("address", "campaign_members:address", "Correct a member's address."),
    Lazy("start", "campaign:start", "Start the next round now, with those who have agreed."),
    Lazy("end", "campaign:end", "Start no more rounds; games under way still count."),
    Lazy("recount", "campaign:recount", "Work the standings out again from the games."),
)
_PLAYER = Group(
    "player",
    "List people, lift a suspension, and export or erase their data.",
    Lazy("list", "player:list_all", "List everyone whom the server knows."),
    Lazy("export", "player:export", "Print all that is held about a person, as JSON."),
    Lazy("unsuspend", "player:unsuspend", "Send mail to a suspended address again."),
    Lazy("erase", "player:erase", "Erase a person's name, addresses and mail; free their seats."),
)
_MAP = Group(
    "map",
    "Check a map file, or list the shipped maps.",
    Lazy("check", "maps:check", "List a map's faults, each with its line.", on_windows=True),
    Lazy("list", "maps:list_all", "List the shipped maps.", on_windows=True),
)
_CONFIG_HELP = "the settings file (default: $PBEM_CONFIG, or pbem.toml)"
PBEM = Group(
    "pbem",
    "A server for playing Risk by email.",
    Lazy("demo", "demo:demo", "Play against the computer, with no mail account.", on_windows=True),
    Lazy("init", "init:init", "Write a settings file, asking for what the flags leave out."),
    Lazy("doctor", "doctor:doctor", "Check the set-up and say how to mend it."),
    Lazy("serve", "serve:serve", "Run the daemon, until SIGTERM or Ctrl-C."),
    _GAME,
    _DISPUTE,
    _MAIL,
    _CAMPAIGN,
    _PLAYER,
    Lazy("backup", "backup:backup", "Save the database, settings and keys in one file."),
    Lazy("restore", "backup:restore", "Bring a backup back, with new dice keys."),
    Lazy("move-database", "backup:move", "Copy everything from SQLite to PostgreSQL."),
    Lazy("prune", "backup:prune", "Drop old mail and letters now, as the daemon does hourly."),
    Lazy(
        "verify",
        "proof:verify_file",
        "Check a game's record; needs no settings or database.",
        on_windows=True,
    ),
    _MAP,
    Lazy(
        "preview",
        "preview:preview",
        "Write a sample of every kind of letter to a folder.",
        on_windows=True,
    ),
    Lazy("dkim", "dkim:dkim", "Make a signing key and print the DNS records."),
    params=[click.Option(["--config"], metavar="FILE", help=_CONFIG_HELP)],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="New here? `pbem demo` needs no mail account; `pbem init` sets up a real server. "
    "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage.",
)
