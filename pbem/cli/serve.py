"""pbem serve."""

import argparse

from pbem.cli.common import Commands, add_command, open_server


def register(commands: Commands) -> None:
    add_command(commands, "serve", _serve, "run the daemon, until SIGTERM or Ctrl-C")


def _serve(args: argparse.Namespace) -> None:
    from pbem.daemon.app import serve
    from pbem.log import start_logging

    with open_server(args) as server:
        start_logging(server.settings.log_format)
        serve(server)
