import pytest

from pbem.errors import UserError
from pbem.mail import login
from pbem.settings import Relay


def account(**keys):
    return Relay(host="127.0.0.1", username="risk", **keys)


def test_no_shell_reads_the_token_command():
    assert login.read_secret(account(token_command="echo $HOME;*")) == "$HOME;*"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-program hush", "could not start no-such-program"),
        ("KEY=hush program", "no shell"),
        ("sh -c 'echo hush; echo hush >&2; exit 3'", "status 3"),
        ("echo 'hush", "quote"),
        ("echo token: hush", "nothing else"),
        ("true", "nothing else"),
    ],
)
def test_a_failing_token_command_is_explained_without_its_secrets(command, words):
    with pytest.raises(UserError, match=words) as raised:
        login.read_secret(account(token_command=command))
    assert "hush" not in str(raised.value)


def test_a_token_command_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(login, "TOKEN_SECONDS", 0.1)
    with pytest.raises(UserError, match="did not finish"):
        login.read_secret(account(token_command="sleep 20"))


def test_a_bad_ca_file_is_named(tmp_path):
    file = tmp_path / "ca.pem"
    with pytest.raises(UserError, match=r"ca\.pem: No such file"):
        login.tls_context(account(password="x", ca_file=file))
    file.write_text("hello")
    with pytest.raises(UserError, match="no PEM certificate"):
        login.tls_context(account(password="x", ca_file=file))
