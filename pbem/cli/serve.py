"""pbem serve."""

from pbem.cli.parsing import command
from pbem.cli.server import server
from pbem.daemon import app
from pbem.log import start_logging


@command()
def serve() -> None:
    start_logging(server().settings.log_format)
    app.serve(server())
