from functools import partial
from itertools import islice

import pytest

from pbem.bots import LEVELS, next_orders, play_turn
from pbem.bots.hard import search
from pbem.bots.hard.fog import with_reserves
from pbem.bots.hard.marches import Offensive, marches_through
from pbem.bots.hard.model import Board
from pbem.bots.hard.outlook import Outlook
from pbem.orders import read_orders, write_order
from pbem.rules.missions import Mission
from pbem.rules.odds import attack_odds
from pbem.rules.orders import Attack, Place, Trade
from pbem.rules.setup import Position
from pbem.rules.view import view_of
from tests.bots import test_goals
from tests.bots.test_player import INFANTRY, attacked, game_with
from tests.support.games import (
    RULE_MIXES,
    TOGETHER_MIXES,
    batches,
    grid,
    mixed_game,
    new_game,
    rules,
    world,
)

hard = partial(next_orders, level="hard")


def test_an_unknown_level_names_the_known_ones():
    with pytest.raises(ValueError, match="easy, normal, hard"):
        next_orders(view_of(mixed_game("classic").state, 0), level="expert")


@pytest.mark.parametrize("level", ["easy", "hard"])
@pytest.mark.parametrize("mix", RULE_MIXES | TOGETHER_MIXES)
def test_orders_are_legal_under_all_rules(level, mix):
    play = mixed_game(mix, board=grid(9, 4, one_way=True))
    for _, orders in islice(batches(play, partial(next_orders, level=level)), 24):
        text = "\n".join(map(write_order, orders))
        assert list(read_orders(text, play.state.map).orders) == orders
    assert play.state.turn


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("turns", ["in-order", "together"])
def test_no_level_is_idle_on_a_crowded_board(level, turns):
    position = Position(
        [n % 5 for n in range(42)], [10 if n % 6 else 100 for n in range(42)], (), 0
    )
    play = new_game(rules(turns=turns), 5, position=position)
    for _ in batches(play, partial(next_orders, level=level)):
        attackers = {event["seat"] for event in play.events if event["type"] == "roll"}
        if len(attackers) == 5:
            break
        assert play.state.round <= 2


def test_easy_spreads_its_armies_and_trades_the_first_set_at_once():
    play = game_with({"Japan": 9, "Peru": 9, "Egypt": 9}, hands=[INFANTRY[:3]])
    orders = next_orders(view_of(play.state, 0), "easy")
    assert orders[0] == Trade()
    assert sorted(order.armies for order in orders if isinstance(order, Place)) == [2, 2, 3]


def test_hard_gives_the_same_orders_for_the_same_view():
    first, second = (list(islice(batches(mixed_game("classic", 5), hard), 30)) for _ in range(2))
    assert first == second


def test_the_models_chance_for_a_march_is_near_the_exact_one():
    way = {"Venezuela": 3, "Peru": 5, "Argentina": 2}
    for armies in (8, 12, 16, 20):
        board = Board.of(view_of(game_with({"Central America": armies}, way, rest=50).state, 0))
        board.pool = 0
        marches = marches_through(board, [world().names.index(name) for name in way])
        exact = attack_odds(rules(), Attack(None, ()), armies, list(way.values()))[-1]
        assert Offensive(board, marches, 0).chance == pytest.approx(exact, abs=0.05)


def test_hard_takes_a_long_shot_whose_cards_pay_for_the_last_rival():
    hands = [INFANTRY[:2], INFANTRY[2:6]]
    play = game_with({"Ukraine": 14}, {"Ural": 14}, hands, sets_traded=22, rest=1)
    play.state.armies["Siam"] = 60
    assert "Ural" in attacked(hard(view_of(play.state, 0)))


@pytest.mark.parametrize(("hunter", "doomed"), [("Mongolia", True), ("Argentina", False)])
def test_hard_sees_who_can_get_at_it(hunter, doomed):
    play = game_with({"Japan": 60}, {hunter: 75}, rest=9)
    survival = Outlook(Board.of(view_of(play.state, 0))).features()[0].survival
    assert survival < -2 if doomed else survival > -0.4


def test_hard_trades_a_small_set_rather_than_be_eliminated_with_it():
    play = game_with({"Japan": 4}, {"Mongolia": 8, "Peru": 20}, [INFANTRY[:4]], 2, rest=1)
    assert hard(view_of(play.state, 0))[0] == Trade()


def test_hards_work_does_not_grow_with_the_armies(monkeypatch):
    judged = []
    judge = search.chance_to_win
    monkeypatch.setattr(search, "chance_to_win", lambda *given: judged.append(1) or judge(*given))
    position = Position([n % 4 for n in range(42)], [20_000 + n for n in range(42)], (), 0)
    play = new_game(rules(), 4, position=position)
    assert attacked(hard(view_of(play.state, min(play.state.to_move))))
    assert 0 < len(judged) < 300


def test_hard_gives_a_rival_in_the_fog_a_reserve_and_leaves_what_it_sees_alone():
    position = Position([0] + [1] * 20 + [2] * 21, [5] * 42, (), 0)
    view = view_of(new_game(rules(fog=True), 3, position=position).state, 0)
    guess = with_reserves(view)
    assert all(guess.armies[name] == 5 for name in set(view.armies) - view.hidden)
    assert {guess.owner[name] for name in view.hidden if guess.armies[name] > 5} == {1, 2}


def test_hard_completes_a_mission_that_is_in_reach():
    board = {"Japan": 40}, {"Iceland": 900}, {"Peru": 900}
    play = test_goals.game_with(*board, rest=6, mission=Mission(territories=5))
    play_turn(play, 0, player=hard)
    assert play.state.winners == [0]
