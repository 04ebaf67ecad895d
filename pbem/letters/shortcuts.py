"""Shortcuts for what Jinja does thousands of times in a letter. No template can tell them apart."""

from types import BuiltinFunctionType, MethodType
from typing import Any

from jinja2 import Environment, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from jinja2.tests import TESTS
from markupsafe import Markup, escape

_PLAIN_TESTS: dict[str, Any] = {name: TESTS[name] for name in ("eq", "in", "none", "number")}
"""`select` and its kin call these for each item. They take nothing but their values."""


def quicken(environment: Environment) -> None:
    environment.context_class = _Context
    environment.code_generator_class = _Generator
    call_test = environment.call_test

    def quick_test(name: str, value: Any, args: Any = (), kwargs: Any = None, *others: Any) -> Any:
        if name in _PLAIN_TESTS and not kwargs:
            return _PLAIN_TESTS[name](value, *args)
        return call_test(name, value, args, kwargs, *others)

    environment.call_test = quick_test  # type: ignore[assignment,method-assign]


def escaped(value: Any) -> str:
    """The text of `markupsafe.escape`. Output is only joined, so it need not be `Markup`."""
    kind = type(value)
    if kind is Markup:
        return value  # type: ignore[no-any-return]
    if kind is int:
        return str(value)
    if kind is str and not (
        "&" in value or "<" in value or ">" in value or '"' in value or "'" in value
    ):
        return value  # type: ignore[no-any-return]
    return escape(value)


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import escaped as escape")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        """Jinja's own lookup is needed only where there is no such attribute."""
        self.write("(found if (found := getattr(owner := ")
        self.visit(node.node, frame)
        self.write(f", {node.attr!r}, missing)) is not missing")
        self.write(f" else environment.getattr(owner, {node.attr!r}))")


class _Context(Context):
    def call(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Jinja asks each callee what it wants to be passed, which is known for these."""
        if len(kwargs) == ("_loop_vars" in kwargs):  # The template gave no keyword.
            kind = type(callee)
            if kind is Macro:
                return callee(self.eval_ctx, *args)
            if kind is MethodType or kind is BuiltinFunctionType:
                return callee(*args)
        return super().call(callee, *args, **kwargs)
