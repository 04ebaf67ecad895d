"""pbem campaign."""

import csv
import io
import json
import os
import pty
import sys

import pytest

from pbem.cli import main

SETTINGS = 'address = "risk@example.org"\n[relay]\nhost = "127.0.0.1"\n'
ROSTER = '[roster]\nAda = "ada@example.org"\nBob = "bob@example.org"\nCy = "cy@example.org"\n'


@pytest.fixture
def campaign(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PBEM_CONFIG", raising=False)
    (tmp_path / "pbem.toml").write_text(SETTINGS)

    def run(*words, status=0, file=None):
        if file is not None:
            (tmp_path / "league.toml").write_text(file)
        result = main(["campaign", *words])
        out, err = capsys.readouterr()
        assert result == status, err
        assert "fault in pbem" not in err
        return err if status else json.loads(out) if "--json" in words else out

    return run


def test_the_example_from_its_invitations_to_its_end(campaign):
    assert "no campaigns yet" in campaign("list")
    assert "when all have answered" in campaign("create", "league.toml", file=campaign("example"))
    assert "needs 3 more" in campaign("start", "league", status=1)
    agreed = [f"{name}={name}@example.org" for name in ("Ada", "Bob", "Eve")]
    assert "Eve is on the roster" in campaign("add", "League", *agreed, "--no-invite")
    assert "Did you mean Dee Dee?" in campaign("remove", "league", "DeeDee", status=1)
    campaign("remove", "league", "dee dee")
    assert "round 1 of 6, playing league-1a" in campaign("start", "league")
    shown = campaign("show", "league", "--json")
    assert sorted(shown["games"][0]["players"]) == ["Ada", "Bob", "Eve"]
    assert "cy@example.org" in campaign("show", "league")
    assert "match the games" in campaign("recount", "league")
    assert "round 1 of 1" in campaign("end", "league")
    assert "last round" in campaign("add", "league", "Fay=fay@example.org", status=1)
    assert [(c["name"], c["members"]) for c in campaign("list", "--json")] == [("league", 3)]
    assert "Did you mean league?" in campaign("show", "leage", status=1)
    assert "already" in campaign("create", "league.toml", status=1)


def test_a_roster_in_a_csv_and_names_that_a_spreadsheet_would_run(campaign, tmp_path):
    (tmp_path / "people.csv").write_text("Mail;Name\na@b.test;=1+1\nb@b.test;-Bob\nc@b.test;C, y\n")
    campaign("create", "league.toml", "--no-invite", file='roster = "people.csv"')
    rows = list(csv.DictReader(io.StringIO(campaign("show", "league", "--csv"))))
    assert {row["name"] for row in rows} == {"'=1+1", "'-Bob", "C, y"}
    assert (rows[0]["points"], rows[0]["rating"], rows[0]["reliability"]) == ("0", "1500", "")


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("Hiver à Lyon.CSV", "Ada,a@b.test\nBob,b@b.test\nCy,c@b.test", "Hiver-a-Lyon"),
        ("club.txt", "Ada <a@b.test>\nBob <b@b.test>\nCy <c@b.test>", "club"),
        ("club.toml", ROSTER.removeprefix("[roster]"), "club"),
    ],
)
def test_a_roster_alone_is_enough(campaign, tmp_path, file, text, name):
    (tmp_path / file).write_text(text)
    made = campaign("create", file, "--title", "Winter 2027", "--rounds=2", "--final=3", "--json")
    assert [made[key] for key in ("name", "title", "rounds")] == [name, "Winter 2027", 3]
    assert [member["name"] for member in made["members"]] == ["Ada", "Bob", "Cy"]


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("2999-01-10", "08:00"),
        ("2999-01-10T18:00:00", "17:00"),
        ("2999-01-10T18:00:00-02:00", "20:00"),
        ('"2999-01-10 18:00"', "17:00"),
        ('"2999/1/10 18:00"', "17:00"),
        ('"10th january 2999 at 6pm"', "17:00"),
        ('" Jan 10, 2999, 18.30"', "17:30"),
    ],
)
def test_a_start_is_on_the_campaigns_clock(campaign, typed, moment):
    file = f'starts = {typed}\ntimezone = "Europe/Paris"\n{ROSTER}'
    made = campaign("create", "league.toml", "--no-invite", "--json", file=file)
    assert (made["next_round_at"], made["games"]) == (f"2999-01-10T{moment}:00Z", [])


@pytest.mark.parametrize(("typed", "status"), [("n\n", 1), ("\n", 1), ("y\n", 0)])
def test_create_and_end_ask_at_a_terminal(campaign, monkeypatch, typed, status):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as stdin, os.fdopen(keyboard, "w", buffering=1) as keys:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        keys.write(typed * 2)
        campaign("create", "league.toml", file=ROSTER, status=status)
        assert len(campaign("list", "--json")) == 1 - status
        if status:
            assert "mails an invitation to each of the 3" in campaign("create", "league.toml", "-y")
        campaign("end", "league", status=status)
    assert campaign("show", "league", "--json")["status"] == ("inviting" if status else "finished")


@pytest.mark.parametrize(
    ("piped", "status", "left"),
    [("", 0, ""), ("y\n", 0, ""), ("n\n", 1, ""), ("No\n", 1, ""), ("cup\n", 0, "cup\n")],
)
def test_a_script_is_not_asked_and_keeps_its_input(campaign, monkeypatch, piped, status, left):
    out, into = os.pipe()
    os.write(into, piped.encode())
    with os.fdopen(out) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        campaign("create", "league.toml", file=ROSTER, status=status)  # with the pipe still open
        os.close(into)
        assert os.read(out, 100).decode() == left
    assert len(campaign("list", "--json")) == 1 - status


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "the key roster is missing"),
        ("roster = 5", "roster is the name of a CSV file"),
        ('roster = "nobody.csv"', "nobody.csv: No such file"),
        ("[roster]\n", "nobody on it"),
        (f"round = 5\n{ROSTER}", "Did you mean rounds?"),
        (f'rounds = "many"\n{ROSTER}', 'a whole number or "forever"'),
        (f"rounds = 0\n{ROSTER}", "greater than or equal to 1"),
        (f'name = "my league"\n{ROSTER}', "letters, digits and hyphens"),
        (f'timezone = "Paris"\n{ROSTER}', "Europe/Paris"),
        (f"break_between_rounds = 3\n{ROSTER}", "break_between_rounds: '3' is not a length"),
        (f"{ROSTER}[points]\nplaces = [1, 5]", "cannot be worth more"),
        (f"{ROSTER}[points]\nplaces = [nan]", "points.places"),
        (f'{ROSTER}[[rotation]]\n[[rotation]]\nmap = "isel"', "rotation 2: isel"),
        (f'{ROSTER}[[rotation]]\nrule = "dealt"', "rotation 1: unknown key rule"),
        (f'{ROSTER}Dee = "ADA@example.org"', "listed twice"),
        (f'{ROSTER}ada = "other@example.org"', "two people called ada"),
        (f'{ROSTER}Dee = "dee"', "not a mail address"),
        (f'starts = "10/01/2027"\n{ROSTER}', "starts: '10/01/2027' is not a date"),
        (f'starts = "2999-02-30"\n{ROSTER}', "is not a date"),
        (f"starts = 2001-01-10\n{ROSTER}", "is in the past"),
        (f'title = "{"long " * 20}"\n{ROSTER}', "60 is the most"),
        (f'format = "swiss"\n{ROSTER}', "'tables' or 'knockout'"),
        (f"final = 3\n{ROSTER}", "follows a set number of rounds"),
        (f'rounds = 2\n{ROSTER}[final]\nmap = "isle"', "add players = 4"),
        (f"rounds = 2\nfinal = 2\n{ROSTER}", "at least 3 players"),
        (f'rounds = 2\nformat = "knockout"\n{ROSTER}', "as many rounds as it needs"),
        (f'{ROSTER}deadline = "2d"', "Move it above"),
        ("[roster]\n" + "".join(f'P{n} = "p{n}@b.test"\n' for n in range(201)), "200 people"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_names_its_fault_and_creates_nothing(campaign, text, words):
    assert words in campaign("create", "league.toml", file=text, status=1)
    assert campaign("list", "--json") == []
