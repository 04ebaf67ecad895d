"""pbem serve."""

import gc

from pbem.cli.parsing import command
from pbem.cli.server import server
from pbem.daemon import app
from pbem.log import start_logging


@command()
def serve() -> None:
    gc.set_threshold(700)  # Python's own, which `run` raised: a daemon must not hoard garbage
    start_logging(server().settings.log_format)
    app.serve(server())
