"""python -m pbem."""

from pbem.cli import run

raise SystemExit(run())
