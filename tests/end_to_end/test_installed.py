"""The demo, installed as a user would install it, and run far from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.demo import (
    answer_to,
    ask,
    bare_environment,
    demo_process,
    letters_after,
    printed_url,
)

CHECKOUT = Path(__file__).parents[2]


def run(*command, folder, check=True):
    done = subprocess.run(
        command, cwd=folder, env=bare_environment(), capture_output=True, text=True, timeout=240
    )
    assert not (check and done.returncode), done.stderr
    return done


def uv(*words, folder):
    """From the cache that `make install` filled. Only if that falls short is the index asked."""
    program = shutil.which("uv") or shutil.which("uv", path=CHECKOUT / ".tools/bin")
    if not program:
        pytest.fail("uv is missing. `make install` fetches it.")
    if run(program, "--offline", *words, folder=folder, check=False).returncode:
        run(program, *words, folder=folder)


def commit_a_copy(repository):
    """Of the tree as it stands, so that work not yet committed is tested too."""
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "dist", "*.db*")
    shutil.copytree(CHECKOUT, repository, ignore=unwanted)
    shutil.copy(CHECKOUT / ".gitignore", repository)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--no-verify", "-m", "All")):
        run(*git, *words, folder=repository)


def assert_inbox_plays(folder, pbem):
    with demo_process(folder, command=[pbem]) as demo:
        url = printed_url(demo)
        assets = re.findall(r'(?:href|src)="(/[^"]+)"', ask(url, "/")[1].decode())
        assert [ask(url, path)[0] for path in assets] == [200, 200]
        (letter,) = letters_after(url, 0)
        answer = answer_to(url, letter, letter["example"])
        assert (answer["kind"], answer["has_picture"]) == ("your-turn", True)
        demo.terminate()
        assert (demo.wait(30), demo.stderr.read()) == (0, "")


@pytest.mark.timeout(600)
def test_from_a_wheel_and_from_a_git_url(tmp_path):
    """One environment serves both, as compiling the libraries is most of the cost."""
    repository, environment, elsewhere = (tmp_path / name for name in ("git", "env", "elsewhere"))
    pbem = environment / "bin/pbem"
    install = ("pip", "install", "--python", environment, "-c", CHECKOUT / "requirements.lock")

    def installed():
        (package,) = environment.glob("lib/*/site-packages/pbem")
        files = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
        return {path: path.read_bytes() for path in files if path.is_file()}

    elsewhere.mkdir()
    commit_a_copy(repository)
    uv("venv", "--python", sys.executable, environment, folder=tmp_path)
    uv("build", "--wheel", "--python", environment, "-o", "dist", repository, folder=tmp_path)
    uv(*install, *tmp_path.glob("dist/*.whl"), folder=tmp_path)
    from_wheel = installed()
    assert_inbox_plays(elsewhere, pbem)

    uv("pip", "uninstall", "--python", environment, "pbem", folder=tmp_path)
    assert not pbem.exists()
    uv(*install, f"git+{repository.as_uri()}", folder=tmp_path)
    assert installed() == from_wheel
    shutil.rmtree(repository)
    with demo_process(elsewhere, "--auto", command=[pbem]) as demo:
        printed, errors = demo.communicate(timeout=240)
    assert (demo.returncode, errors) == (0, "")
    assert "Round  2  Ada" in printed
    assert re.match(r"(Ada|Bob|Cy)\b.* won, ", printed.splitlines()[-1])
    assert list(elsewhere.iterdir()) == []
