import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pbem.errors import UserError
from pbem.files import decode, read_toml


@given(st.text("abXZ019!$%&(=?äöéÞ€ß§Иこ\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("&X(Xb0öZéb", "utf-8")
@example('<meta charset="windows-1252"> é', "utf-8")
def test_unicode_is_never_misread_however_odd_it_looks(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(UserError, match=r"a\.csv: not text .* Save it as UTF-8"):
        decode(b"\x81\x8d\xff", "a.csv")


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ('Zoë = "zoe@example.org"', 'Write: "Zoë" = "zoe@example.org"'),
        ("Mary Ann = mary@example.org", 'Write: "Mary Ann" = "mary@example.org"'),
        ("O'Neil = 'on@example.org'", """Write: "O'Neil" = 'on@example.org'"""),
        ("deadline = 1 week  # slow", 'Write: deadline = "1 week"'),
        ("at = 18:00x", 'Write: at = "18:00x"'),
        ("name = “league”", 'Write: name = "league"'),
        ('name = "league', 'Write: name = "league"'),
        ('map: "world"', 'Write: map = "world"'),
        ("fog = True", "Write: fog = true"),
        (r'map = "C:\Users\my.map"', r"Write: map = 'C:\Users\my.map'"),
        ("first = 2", "The key first is there twice"),
        ("places = [10 6]", "See the value of places"),
        ("[house rules]", "not [house rules]"),
        ("password = hush hush", 'Write: password = "..."'),
    ],
)
def test_a_fault_in_toml_names_the_key_and_the_fix(tmp_path, line, fix):
    (tmp_path / "file.toml").write_text(f"first = 1\n{line}\n")
    with pytest.raises(UserError) as caught:
        read_toml(tmp_path / "file.toml")
    assert fix in str(caught.value) and "hush" not in str(caught.value)
