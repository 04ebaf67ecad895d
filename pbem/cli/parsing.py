"""Click's commands and groups, loaded lazily and reading flags by argparse's rules.

Scripts rely on those rules: a long flag may be cut short, a negative number or a word with a space
is no flag even after a dash, and a flag is never taken for the value of the one before it.
"""

import pkgutil
import re
from collections import deque
from collections.abc import Callable
from typing import Any

import click

from pbem.errors import HostError
from pbem.platforms import IS_UNIX

FLAGS_GIVEN = "pbem.flags"
"""The key in Click's `meta` for the names of the flags, in the order in which they were typed."""
_NOT_A_FLAG = re.compile(r"[^-].*|-?|-\d*\.?\d+|.* .*", re.DOTALL)


class NewerOption(click.Option):
    """A flag that must not make ambiguous the short forms of one that was released before it."""


class Command(click.Command):
    needs_unix = False

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _spell_out(ctx, args))

    def invoke(self, ctx: click.Context) -> Any:
        if self.needs_unix and not IS_UNIX:
            raise HostError("needs-unix", command=ctx.command_path)
        return super().invoke(ctx)


class Group(click.Group):
    def __init__(self, name: str, summary: str, *commands: click.Command, **more: Any) -> None:
        super().__init__(name, commands, help=summary, short_help=summary, **more)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args and _spell_out(ctx, args))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class Lazy(click.Command):
    """Stands in for the command at `place`, "module:function", until it is chosen."""

    def __init__(self, name: str, place: str, summary: str, on_windows: bool = False) -> None:
        super().__init__(name, short_help=summary)
        self._place, self._on_windows = place, on_windows

    def make_context(self, *args: Any, **more: Any) -> click.Context:
        real: Command = pkgutil.resolve_name(f"pbem.cli.{self._place}")
        real.help, real.needs_unix = real.help or self.short_help, not self._on_windows
        return real.make_context(*args, **more)


def command(example: str = "") -> Callable[[Callable[..., int | None]], Command]:
    """Make a function a command. Its help is its docstring, or else its line in commands.py."""
    return click.command(cls=Command, epilog=example and f"\b\nExample:\n  {example}")


def _spell_out(ctx: click.Context, args: list[str]) -> list[str]:
    """The same line as Click needs it: whole flags with their values, `--`, and the arguments."""
    params = ctx.command.get_params(ctx)
    options = {flag: p for p in params if isinstance(p, click.Option) for flag in p.opts}

    def meanings(word: str) -> list[str]:
        name = word.partition("=")[0]
        if name in options:
            return [name]
        found = [flag for flag in options if name.startswith("--") and flag.startswith(name)]
        return [flag for flag in found if not isinstance(options[flag], NewerOption)] or found

    def is_flag(word: str) -> bool:
        return bool(meanings(word)) or word[:2] in options or not _NOT_A_FLAG.fullmatch(word)

    flags, arguments, rest = [], [], deque(args)
    ctx.meta[FLAGS_GIVEN] = []
    while rest and (word := rest.popleft()) != "--":
        if not is_flag(word):
            arguments.append(word)
            if isinstance(ctx.command, click.Group):
                break
        elif len(found := meanings(word)) != 1:
            flags.append(word)  # Click reads -oFILE, and explains an unknown or ambiguous flag
        else:
            option, (_, sign, value) = options[found[0]], word.partition("=")
            if not (sign or option.is_flag):
                if rest and not is_flag(rest[0]):
                    value = rest.popleft()
                elif option.flag_value != "":  # which marks a flag whose value may be left out
                    raise click.UsageError(f"{found[0]} needs a value.", ctx)
                sign = "="
            flags.append(max(option.opts, key=len) + sign + value)
            ctx.meta[FLAGS_GIVEN].append(option.name)
    return [*flags, "--", *arguments, *rest]
