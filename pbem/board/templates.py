"""Loads the shipped templates that boards and stories are made from."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pbem.letters.filters import FILTERS
from pbem.pictures.badges import count_text
from pbem.resources import TEMPLATES


@cache
def macros(name: str) -> Any:
    """A template's macros and variables, as attributes. Only those in board/ write markup."""
    markup = name.startswith("board/")
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        autoescape=markup,
        trim_blocks=markup,
        lstrip_blocks=markup,
    )
    environment.filters.update(FILTERS, xy=_xy, figure=count_text)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name).module


def _xy(point: complex) -> str:
    return f"{round(point.real, 1):g} {round(point.imag, 1):g}"
