"""Loads the templates. Each file is a set of macros, and a host's file replaces those it names."""

import re
import traceback
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FunctionLoader,
    StrictUndefined,
    TemplateSyntaxError,
    UndefinedError,
    select_autoescape,
)
from jinja2.runtime import Macro

from pbem.errors import UserError
from pbem.letters.filters import FILTERS
from pbem.letters.shortcuts import quicken
from pbem.resources import TEMPLATES

_SUFFIXES = (".txt", ".html")
_NOTICES = "notices/"
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_HOST = "host:"
_COMMAND_LINE = "host/"
"""The words of the commands, which errors.py reads from the shipped files alone."""
_USED_MOST = (
    *(f"parts/{name}.html" for name in ("frame", "turn", "board", "story", "dice", "answer")),
    *(f"letters/{name}.html" for name in ("your-turn", "status")),
    "events.txt",
)


class _File:
    """A file's macros as attributes. It is compiled on first use, to keep commands quick."""

    def __init__(self, load: Callable[[], dict[str, Any]]) -> None:
        self._load = load

    def __getattr__(self, name: str) -> Any:
        found = self._load()
        if name not in found:
            raise AttributeError(name)
        setattr(self, name, found[name])
        return found[name]


class Templates:
    def __init__(self, overrides: Path | None = None, modes: frozenset[str] = frozenset()) -> None:
        """For games with these `modes`, a host's file that does not know them is left out."""
        self._modes = modes
        self.faults: list[str] = []
        """One line for each of the host's files that could not be used."""
        self._paths = {n: path for n, path in _listed(TEMPLATES) if not n.startswith(_COMMAND_LINE)}
        self._files = {name: _File(partial(self._merged, name)) for name in self._paths}
        self._hosts: dict[str, dict[str, Any]] = {}
        self._environment = Environment(
            loader=FunctionLoader(self._source),
            autoescape=select_autoescape(("html",)),
            undefined=StrictUndefined,
        )
        quicken(self._environment)
        self._environment.filters.update(FILTERS)
        for name, file in self._files.items():
            # Templates call each other by file name: board.standings, events.conquer.
            if name.startswith("parts/") or name in ("events.txt", "order_help.txt"):
                self._environment.globals[Path(name).stem] = file
        if overrides is not None:
            self._override(overrides)

    def __getitem__(self, name: str) -> Any:
        return self._files[name]

    @cached_property
    def notices(self) -> dict[str, Macro]:
        """The macros of all the files in notices/, the host's over ours."""
        found = [self._exports(name) for name in self._files if name.startswith(_NOTICES)]
        found += [exports for name, exports in self._hosts.items() if name.startswith(_NOTICES)]
        return {key: m for exports in found for key, m in exports.items() if isinstance(m, Macro)}

    def compile_each(self) -> Iterator[None]:
        """Compile one file at each step, starting with those that most letters use."""
        for name in dict.fromkeys([*_USED_MOST, *self._files]):
            self._environment.get_template(name)
            yield

    def _source(self, name: str) -> tuple[str, str, None] | None:
        if (path := self._paths.get(name)) is None:
            return None
        # Indentation means nothing in a letter, and every letter would have to scan past it.
        text = _hosts_text(path) if name.startswith(_HOST) else path.read_text("utf-8")
        return _INDENT.sub("", text), str(path), None

    def _exports(self, name: str) -> dict[str, Any]:
        module = self._environment.get_template(name).module
        return {key: value for key, value in vars(module).items() if not key.startswith("_")}

    def _merged(self, name: str) -> dict[str, Any]:
        found = self._exports(name)
        hosts = self._hosts.get(name, {})
        if self._modes.intersection(found.get("modes", ())).difference(hosts.get("modes", ())):
            return found
        if "subject" in hosts:  # It heads the page too, unless the host has a headline for that.
            found.pop("headline", None)
        for key, value in hosts.items():
            if isinstance(value, dict) and isinstance(found.get(key), dict):
                found[key] = found[key] | value
            elif key == "explain" and key in found:
                source = _hosts_text(self._paths[_HOST + name])
                found[key] = partial(_explained, value, source, found[key])
            else:
                found[key] = value
        return found

    def _override(self, folder: Path) -> None:
        if not folder.is_dir():
            self.faults.append(f"{folder}: no such folder of templates.")
        for name, path in _listed(folder):
            try:
                self._hosts[name] = self._host_file(name, path)
            except TemplateSyntaxError as error:
                self.faults.append(f"{path}, line {error.lineno}: {error.message}")
            except Exception as error:  # A template can raise anything.
                self.faults.append(f"{path}: {str(error).removeprefix(f'{path}: ')}")

    def _host_file(self, name: str, path: Path) -> dict[str, Any]:
        if name.startswith(_COMMAND_LINE):
            raise UserError("The words of the command line cannot be replaced. Remove this file.")
        if name not in self._files and not name.startswith(_NOTICES):
            from pbem.files import suggest

            raise UserError(f"No template has this name. {suggest(name, self._files)}")
        self._paths[_HOST + name] = path
        exports = self._exports(_HOST + name)
        if not exports:
            raise UserError("It defines no macro. Start from a copy of the shipped file.")
        return exports


@cache
def shipped_templates() -> Templates:
    return Templates()


def where_it_failed(error: Exception) -> str:
    """The last line of a template that ran before the error, and the error."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if template := frame.f_globals.get("__jinja_template__"):
            place = f"{template.filename}, line {template.get_corresponding_lineno(line)}: "
    return f"{place}{type(error).__name__}: {error}"


def _explained(hosts: Macro, source: str, ours: Macro, code: str, *facts: Any) -> str:
    """The host's words for a code, or ours if the code is newer than their copy of the file."""
    try:
        return hosts(code, *facts)
    except UndefinedError:
        if f'"{code}"' in source:
            raise
        return ours(code, *facts)


def _hosts_text(path: Path) -> str:
    from pbem.files import read_text  # It is slow to import, and the shipped files are all UTF-8.

    return read_text(path)


def _listed(folder: Path) -> list[tuple[str, Path]]:
    return [
        (path.relative_to(folder).as_posix(), path)
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SUFFIXES and not path.name.startswith(".")
    ]
