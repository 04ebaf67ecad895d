import re
from typing import get_args

import pytest

from pbem.cli import main
from pbem.letters.content import Kind

FOOTER = "{% macro footer(letter) %}<p>The Friday club.</p>{% endmacro %}"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PBEM_CONFIG", raising=False)
    (tmp_path / "mine" / "parts").mkdir(parents=True)

    def run(*words, status=0):
        assert main(words) == status
        return capsys.readouterr().err

    return run


def test_every_kind_is_written_without_settings(run, tmp_path):
    run("preview", "out")
    out = tmp_path / "out"
    for kind in get_args(Kind):
        assert (out / f"{kind}.txt").read_text("utf-8-sig").startswith("[pbem] ")
        assert f'href="{kind}.html"' in (out / "index.html").read_text("utf-8")
    pages = "".join(path.read_text("utf-8") for path in out.glob("*.html"))
    links = re.findall(r'(?:src|href)="(?!https:)([^"]+)"', pages)
    assert "your-turn-map.png" in links and all((out / link).is_file() for link in links)


def test_the_settings_name_the_templates(run, tmp_path):
    (tmp_path / "mine/parts/frame.html").write_text(FOOTER)
    (tmp_path / "pbem.toml").write_text(
        'address = "risk@example.org"\ndatabase = "sqlite:///pbem.db"\ntemplates = "mine"\n'
        '[listen]\nport = 8025\n[relay]\nhost = "127.0.0.1"\n'
    )
    run("preview", "out")
    assert "The Friday club." in (tmp_path / "out/status.html").read_text("utf-8")


def test_a_broken_template_is_reported_and_the_letters_are_still_written(run, tmp_path):
    (tmp_path / "mine/parts/frame.html").write_text(FOOTER.replace("Friday", "{{ club }}"))
    error = run("preview", "out", "--templates", "mine", status=1)
    assert re.search(r"frame.html, line 1: .*'club' is undefined", error)
    assert "Do not forward" in (tmp_path / "out/status.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["preview", "out", "--templates", "gone"], "no such folder"),
        (["preview", "mine/out", "--templates", "mine"], "among your templates"),
        (["preview", "a-file"], "cannot write the letters there"),
        (["--config", "gone.toml", "preview", "out"], "no such settings file"),
    ],
)
def test_refusals(run, tmp_path, words, message):
    (tmp_path / "a-file").touch()
    assert message in run(*words, status=1)
