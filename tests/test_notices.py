"""Every notice that the service can give has its words."""

import ast
from pathlib import Path

import pbem
from pbem.letters.templates import Templates

# Function -> the place of the code among its arguments.
_TELLERS = {
    "tell": 0,
    "announce": 0,
    "Refused": 0,
    "is_confirmed": 1,
    "tell_organiser": 1,
    "alert_host": 2,
}


def _codes(node):
    if isinstance(node, ast.IfExp):
        return _codes(node.body) + _codes(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def test_every_code_has_a_macro():
    codes = set()
    for path in (Path(pbem.__file__).parent / "service").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call):
                place = _TELLERS.get(getattr(call.func, "attr", getattr(call.func, "id", None)))
                if place is not None and place < len(call.args):
                    codes.update(_codes(call.args[place]))
    assert len(codes) > 100
    assert {code.replace("-", "_") for code in codes} - set(Templates().notices) == set()
