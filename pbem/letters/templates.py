"""Loads the templates. Each file is a set of macros, and a host's file replaces those it names."""

import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jinja2 import (
    Environment,
    FunctionLoader,
    StrictUndefined,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.runtime import Macro

from pbem import files
from pbem.errors import UserError
from pbem.letters.filters import FILTERS
from pbem.resources import TEMPLATES

_SUFFIXES = (".txt", ".html")
_HOST = "host:"


class Templates:
    def __init__(self, overrides: Path | None = None) -> None:
        self.faults: list[str] = []
        """One line for each of the host's files that could not be used."""
        self.notices: dict[str, Macro] = {}
        self._files: dict[str, SimpleNamespace] = {}
        self._paths = dict(_listed(TEMPLATES))
        self._environment = Environment(
            loader=FunctionLoader(self._source),
            autoescape=select_autoescape(("html",)),
            undefined=StrictUndefined,
        )
        self._environment.filters.update(FILTERS)
        for name in self._paths:
            self._files[name] = SimpleNamespace()
            # Templates call each other by file name: board.standings, events.conquer.
            if name.startswith("parts/") or name in ("events.txt", "order_help.txt"):
                self._environment.globals[Path(name).stem] = self._files[name]
        for name in self._files:
            self._load(name, name)
        if overrides is not None:
            self._override(overrides)

    def __getitem__(self, name: str) -> Any:
        return self._files[name]

    def _source(self, name: str) -> tuple[str, str, None] | None:
        path = self._paths.get(name)
        return (files.read_text(path), str(path), None) if path else None

    def _load(self, name: str, source: str) -> None:
        module = self._environment.get_template(source).module
        found = {key: value for key, value in vars(module).items() if not key.startswith("_")}
        if source != name and not found:
            raise UserError("It defines no macro. Start from a copy of the shipped file.")
        if name.startswith("notices/"):
            self.notices |= {key: m for key, m in found.items() if isinstance(m, Macro)}
            return
        for key, value in found.items():
            ours = getattr(self._files[name], key, None)
            setattr(self._files[name], key, ours | value if isinstance(ours, dict) else value)

    def _override(self, folder: Path) -> None:
        if not folder.is_dir():
            self.faults.append(f"{folder}: no such folder of templates.")
            return
        for name, path in _listed(folder):
            try:
                if name not in self._files and not name.startswith("notices/"):
                    raise UserError(f"No template has this name. {self._similar(name)}")
                self._paths[_HOST + name] = path
                self._load(name, _HOST + name)
            except TemplateSyntaxError as error:
                self.faults.append(f"{path}, line {error.lineno}: {error.message}")
            except Exception as error:  # A template can raise anything.
                self.faults.append(f"{path}: {str(error).removeprefix(f'{path}: ')}")

    def _similar(self, name: str) -> str:
        return files.suggest(name, list(self._files))


def where_it_failed(error: Exception) -> str:
    """The line of the template in which the error arose, and the error."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "template"]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def _listed(folder: Path) -> list[tuple[str, Path]]:
    return [
        (path.relative_to(folder).as_posix(), path)
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SUFFIXES and not path.name.startswith(".")
    ]
