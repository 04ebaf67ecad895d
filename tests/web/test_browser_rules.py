"""The page's scripts know some rules. Here they are held to the engine's."""

import itertools

import pytest

from pbem.rules.odds import attack_odds
from pbem.rules.options import Options
from pbem.rules.orders import Attack
from pbem.service.core.work import read_only
from pbem.service.games.lines import Account, read_typed, state_at_their_turn
from tests.support.browser import chromium  # noqa: F401
from tests.support.tapping import visit  # noqa: F401
from tests.support.world import position

# Seeded taps and choices among those that the page offers. Gives the orders of each try.
MONKEY = """tries => {
  let seed = 1;
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const board = Board.mount(), all = (selector) => [...document.querySelectorAll(selector)];
  const tap = (name) => board.element.dispatchEvent(
    new CustomEvent("board:choose", { detail: { name } }));
  return Array.from({ length: tries }, () => {
    Draft.set("");
    for (let moves = 0; moves < 30 || all(".send:disabled").length; moves++) {
      const controls = all("#turn :is([type=button], select):not([hidden], :disabled)")
        .filter(({ value }) => value !== "end" || moves > 25);
      const control = pick([true, true, false]) && pick(controls);
      const strong = (name) => board.get(name).owner === board.seat && board.get(name).armies > 1;
      if (!control) tap(pick(pick([board.names, board.names.filter(strong)])) ?? board.names[0]);
      else if (!control.options) control.click();
      else {
        control.value = pick([...control.options].slice(0, 8)).value;
        control.dispatchEvent(new Event("change"));
      }
    }
    return [Draft.box.value, document.getElementById("unread").textContent];
  });
}"""
GAMES = {
    "classic": {"house_rules": {"cards": "fixed", "territory_bonus": 2}},
    "survivors": {"rules": "draft"},
    "anywhere": {"rules": "dealt", "house_rules": {"fortify_moves": "unlimited"}},
    "allies": {
        "rules": "together",
        "house_rules": {"fog": True},
        "teams": {"Red": ["Ada", "Cy"], "Blue": ["Bob"]},
    },
    "queued": {"house_rules": {"fog": True}},
    "neutral": {"rules": "classic-two", "players": ("Ada", "Bob"), "position": None},
}


def test_the_odds_are_the_engines(friday, visit):  # noqa: F811
    ada = visit("Ada")
    ada.open()
    rules = [
        {"attack_minimum": 2, "occupy": "source"},
        {"attack_minimum": 3, "occupy": "survivors"},
    ]
    endings = [{}, {"rolls": 1}, {"rolls": 3}, {"dice": 2}, {"until": 4}, {"leave": 3}]
    endings += [{"until": 3, "move": "min"}, {"until": 5, "leave": 2, "rolls": 4}]
    battles = [(2, [1]), (3, [2]), (5, [1, 1]), (11, [10]), (14, [3, 1, 4]), (120, [70, 50])]
    cases = [(*both, *armies) for *both, armies in itertools.product(rules, endings, battles)]
    found = ada.page.evaluate("cases => cases.map((each) => Odds.chain(...each))", cases)
    for (options, ending, *armies), chances in zip(cases, found, strict=True):
        expected = attack_odds(Options(**options), Attack(None, (), **ending), *armies)
        assert chances == pytest.approx(expected, abs=1e-6), (options, ending, armies)


def test_the_server_accepts_whatever_taps_write(world, visit):  # noqa: F811
    cards = {"Ada": ["infantry", "cavalry", "artillery", "joker"]}
    armies = {"Iceland": ("Ada", 4), "Southern_Europe": ("Ada", 9), "Ural": ("Bob", 3)}
    for name, choices in GAMES.items():
        board = position(cards, "Bob" if name == "queued" else "Ada", **armies)
        world.create(name, **{"position": board} | choices)
    ada, verbs = visit("Ada"), set()
    for player in ("Ada", "Bob"):
        world.send(player, "auto", world.last(player, "neutral"))
    begun = "place all Ukraine; attack Ukraine -> Ural move min"
    world.send("Ada", begun, world.last("Ada", "anywhere"))
    for name in GAMES:
        ada.open(name)
        with read_only(world.server) as work:
            game = work.read_game(name)
            seat = game.seat_named("Ada")
            for text, unread in ada.page.evaluate(MONKEY, 8):
                lines = read_typed(game, seat, text, world.now.date())
                account = Account(lines)
                account.check(state_at_their_turn(game.state, seat.number), seat.number)
                assert not (account.errors or unread), (name, text)
                assert all(line.orders and not line.plain for line in lines), (name, text)
                verbs |= {line.split()[0] for line in text.splitlines()}
    assert verbs == {"queue", "trade", "place", "attack", "advance", "fortify", "end"}
