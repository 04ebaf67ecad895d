"""Every notice that the service can give has its words."""

import ast
import re
from pathlib import Path

import pbem
from pbem.errors import phrase, shipped_macros
from pbem.letters.templates import Templates
from pbem.resources import TEMPLATES

# Function -> the place of the code among its arguments.
_TELLERS = {
    "tell": 0,
    "announce": 0,
    "Refused": 0,
    "Message": 0,
    "is_confirmed": 1,
    "tell_organiser": 1,
    "alert_host": 2,
}


def _codes(node):
    if isinstance(node, ast.IfExp):
        return _codes(node.body) + _codes(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def _used(tellers):
    codes = set()
    package = Path(pbem.__file__).parent
    for path in [*(package / "service").rglob("*.py"), package / "durations.py"]:
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call):
                place = tellers.get(getattr(call.func, "attr", getattr(call.func, "id", None)))
                if place is not None and place < len(call.args):
                    codes.update(_codes(call.args[place]))
    return {code.replace("-", "_") for code in codes}


def test_every_notice_has_a_macro():
    codes = _used(_TELLERS)
    assert len(codes) > 100
    # These are the fate of a line, so their words are with the other mistakes.
    assert codes - set(Templates().notices) == {"after_auto", "after_roll_limit"}


def test_every_error_that_a_player_can_cause_has_a_macro():
    codes = _used({"Invalid": 0})
    assert len(codes) > 25
    assert [code for code in codes if not hasattr(Templates()["errors.txt"], code)] == []


def _calls(*names):
    """Each code that one of these functions is called with, and the names of its facts."""
    for path in Path(pbem.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and call.args and ast.unparse(call.func) in names:
                for code in _codes(call.args[0]):
                    yield code.replace("-", "_"), frozenset(fact.arg for fact in call.keywords)


def test_the_hosts_sentences_get_exactly_the_facts_that_they_take():
    macros = vars(shipped_macros("host/*.txt"))
    taken = {(name, frozenset(m.arguments)) for name, m in macros.items() if name[0] != "_"}
    assert len(taken) > 150
    assert set(_calls("HostError", "phrase", "ruling.say", "self.say")) == taken


def test_no_two_of_the_hosts_sentences_share_a_code():
    source = "".join(path.read_text() for path in TEMPLATES.glob("host/*.txt"))
    names = re.findall(r"{% macro (\w+)", source)
    assert len(names) == len(set(names)) > 150


def test_a_fact_is_shown_to_the_host_as_it_is():
    shown = phrase("not-a-backup", target=Path(" a  <b> {{ c }}"))
    assert shown == " a  <b> {{ c }} exists and is not a backup. Choose another name."
