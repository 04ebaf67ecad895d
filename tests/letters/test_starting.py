"""A process that only writes letters is lean, and can get ready while it is idle."""

import pickle
import subprocess
import sys

from pbem.letters.unusual import _classic
from pbem.presets import load_rules

PROGRAM = """
import pickle, sys
from jinja2 import Environment
from pbem.letters.writer import Writer
import pbem.mail.compose

writer, letters = Writer(), pickle.load(sys.stdin.buffer)
for _ in writer.warm_up():
    pass
del Environment.compile
assert "PIL.ImageFont" in sys.modules
assert all(writer.write(content).subject for content in letters)
print(*sys.modules)
"""


def test_after_warming_up_no_letter_compiles_a_template_or_loads_what_it_does_not_use(contents):
    letters = pickle.dumps(list(contents.values()))
    ran = subprocess.run([sys.executable, "-c", PROGRAM], input=letters, capture_output=True)
    assert not ran.stderr.decode()
    unused = {"pydantic", "sqlalchemy", "selectolax", "charset_normalizer", "email.parser"}
    assert not unused & set(ran.stdout.decode().split())


def test_letters_compare_rules_with_the_classic_preset():
    assert _classic() == load_rules("classic")[1]
