"""Writes every sample letter with a host's templates, and finds their faults."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, TemplateSyntaxError, nodes

from pbem import files
from pbem.errors import UserError
from pbem.letters import writer as writing
from pbem.letters.samples import sample_letters
from pbem.letters.writer import Writer, Written
from pbem.resources import TEMPLATES

_JINJA = (".txt", ".html", ".jinja")
_OPTIONAL = {"headline"}
"""Macros that any letter may have, whether or not the shipped one does."""


def try_templates(overrides: Path | None) -> tuple[dict[str, Written], list[str]]:
    """The sample letters by name, and a line for each fault."""

    def reported_by_the_caller(_: logging.LogRecord) -> bool:
        return False

    writing.log.addFilter(reported_by_the_caller)
    try:
        writer = Writer(overrides)
        letters = {name: writer.write(content) for name, content in sample_letters().items()}
    finally:
        writing.log.removeFilter(reported_by_the_caller)
    unseen = _faults_in_sources(overrides) if overrides else ()
    return letters, list(dict.fromkeys([*writer.faults, *unseen]))


def _faults_in_sources(folder: Path) -> Iterator[str]:
    """Faults that no sample shows: a page that does not parse, or a macro that nothing calls."""
    trees, words = {}, []
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix in _JINJA and path.is_file():
            try:
                source = files.read_text(path)
                trees[path] = Environment().parse(source)
                words += re.findall(r"\w+", source)
            except TemplateSyntaxError as error:
                yield f"{path}, line {error.lineno}: {error.message}"
            except UserError as error:
                yield str(error)
    for path, tree in trees.items():
        known = _shipped_macros(path.relative_to(folder))
        for macro in tree.find_all(nodes.Macro):
            is_used = macro.name in known | _OPTIONAL or words.count(macro.name) > 1
            if known and not is_used and not macro.name.startswith("_"):
                hint = files.suggest(macro.name, sorted(known))
                yield f"{path}, line {macro.lineno}: nothing calls the macro {macro.name}. {hint}"


def _shipped_macros(name: Path) -> set[str]:
    """The macros that a host's file of this name can replace. All notices share their names."""
    paths = TEMPLATES.glob("notices/*") if name.parts[0] == "notices" else [TEMPLATES / name]
    source = "".join(files.read_text(path) for path in paths if path.is_file())
    return set(re.findall(r"\{%-?\s*macro ([a-z]\w*)", source))
