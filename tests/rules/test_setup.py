from collections import Counter

import pytest

from pbem.rules import engine
from pbem.rules.dice import salt_of
from pbem.rules.orders import Claim, End, Place
from pbem.rules.review import review
from pbem.rules.setup import first_rolls
from pbem.rules.state import State
from pbem.rules.view import view_of
from tests.support.games import grid, new_game, rules, world


def send(play, seat, *orders):
    checked = review(play.state, seat, orders)
    assert not checked.problems
    engine.run_orders(play, seat, checked.orders)


def totals(state):
    return [
        sum(state.armies[name] for name in state.held(seat)) for seat in range(len(state.sides))
    ]


def test_only_those_tied_for_the_highest_roll_again():
    dice = iter([5, 2, 5, 4, 3, 3, 1, 6])
    assert first_rolls(lambda label, size: next(dice) - 1, 4) == [
        [[0, 5], [1, 2], [2, 5], [3, 4]],
        [[0, 3], [2, 3]],
        [[0, 1], [2, 6]],
    ]


def test_the_highest_roll_is_dealt_to_first_and_moves_first():
    firsts = set()
    for seed in range(20):
        play = new_game(rules("dealt"), 4, seed)
        rolls = next(event["rolls"] for event in play.events if event["type"] == "first")
        first = max(rolls[-1], key=lambda roll: roll[1])[0]
        assert [totals(play.state)[(first + n) % 4] for n in range(4)] == [11, 11, 10, 10]
        assert (play.state.turn, play.state.to_move, len(play.state.deck)) == (1, {first}, 44)
        firsts.add(first)
    assert firsts == {0, 1, 2, 3}


@pytest.mark.parametrize("preset", ["classic", "draft"])
@pytest.mark.parametrize(("players", "armies"), [(3, 35), (4, 30), (5, 25), (6, 20)])
def test_starting_armies_even_if_nobody_writes(preset, players, armies):
    play = new_game(rules(preset), players)
    while not play.state.turn:
        engine.play_for(play, min(play.state.to_move))
    assert totals(play.state) == [armies] * players


def test_armies_and_jokers_scale_with_the_map():
    state = new_game(rules(), 3, board=grid(12, 7)).state
    assert [side.to_place for side in state.sides] == [70 - 28] * 3
    assert len(state.deck) == 84 + 4


def test_nobody_sees_a_placing_until_all_are_in():
    play = new_game(rules(), 3)
    state = play.state
    homes = [state.held(seat)[0] for seat in range(3)]
    send(play, 1, Place(homes[1], 20), End())
    assert state.to_move == {0, 1, 2}
    assert review(state, 1, [Place(homes[1], 2)]).correction == [Place(homes[1], 1)]
    send(play, 1, Place(homes[1], 1))
    send(play, 0, Place(homes[0], "all"))
    assert set(view_of(state, 2).armies.values()) == {1}
    assert view_of(state, 0).planned == {homes[0]: 21}
    send(play, 2, Place(homes[2], "all"))
    assert [state.armies[name] for name in homes] == [22] * 3
    assert state.turn == 1


def test_the_draft_follows_the_lists_and_asks_again_once():
    play = new_game(rules("draft"), 3)
    state = play.state
    first, second, third = ((state.first + n) % 3 for n in range(3))
    send(play, third, Claim(("Peru", "Japan")))
    send(play, second, Claim(("Peru",)), Claim(("Brazil", "Egypt"), then_any=True))
    assert set(state.owner.values()) == {None}
    send(play, first, Claim(("Peru", "Siam"), then_any=True))
    drafted = {name: seat for name, seat in state.owner.items() if seat is not None}
    assert drafted == {
        "Peru": first,
        "Brazil": second,
        "Japan": third,
        "Siam": first,
        "Egypt": second,
    }
    assert state.to_move == {third}
    send(play, third, Claim(("Siam", "Iceland")))
    assert (state.stage, state.owner["Iceland"]) == ("deploy", third)
    assert Counter(state.owner.values()) == {0: 14, 1: 14, 2: 14}


def test_the_neutral_side_gets_a_third_with_its_armies_spread_evenly():
    state = new_game(rules("classic-two"), 2).state
    assert Counter(state.armies[name] for name in state.held(state.neutral)) == {2: 7, 3: 7}
    assert state.to_move == {0, 1}


def test_a_game_that_has_not_begun_can_be_stored():
    state = State(world(), rules())
    assert State.from_json(world(), rules(), state.to_json()) == state


def test_the_salt_is_the_start_of_the_message_ids_hash():
    # printf '<a@example.org>' | sha256sum
    assert salt_of("<a@example.org>") == "48ca6375ef052663"
