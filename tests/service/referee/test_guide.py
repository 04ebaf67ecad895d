"""Runs the commands in docs/referee.md, and holds them to the output that the page shows."""

import re
from pathlib import Path

GUIDE = Path(__file__).parents[3] / "docs" / "referee.md"


def follow(desk, heading):
    section = GUIDE.read_text().split(f'\n## "{heading}"\n')[1].split("\n## ")[0]
    blocks = "".join(re.findall(r"```console\n(.*?)```", section, re.DOTALL))
    steps = re.findall(r"^\$ pbem (.*)\n((?:[^$].*\n)*)", blocks, re.MULTILINE)
    assert len(steps) == blocks.count("$ ") >= 4
    for command, shown in steps:
        printed = desk(command, stdin="y\n")
        lines = iter(line.rstrip() for line in printed.splitlines())
        for line in (line for line in shown.splitlines() if line.strip() != "..."):
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, found) for found in lines), f"{line}\n\n{printed}"
        desk.world.run()


def owners(world):
    held = world.show()["territories"]
    return held["Ural"]["owner"], held["Afghanistan"]["owner"]


def test_the_three_complaints(game, desk):
    letter = game.last("Ada")
    game.wait("26h")
    orders = "place 8 Ukraine\nattack afg from ukr\nend"
    game.send("Ada", orders, to=letter, Date="Tue, 05 Jan 2027 11:40:00 +0000")
    game.send("Ada", "dispute I sent my orders in time")
    follow(desk, "I sent my orders in time")
    assert owners(game) == ("Bob", "Ada")
    game.send("Bob", "dispute The dice are rigged")
    follow(desk, "The dice are rigged")
    game.send("Ada", "dispute I meant Ural")
    follow(desk, "I meant Ural")
    assert owners(game) == ("Ada", "Bob") and desk("dispute list --json") == []
    desk("game verify friday")
