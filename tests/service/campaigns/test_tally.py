import pytest

from pbem.service.campaigns.placings import Placing
from pbem.service.campaigns.tally import FIRST_SCORING, Points, add_up

POINTS = Points(places=[10, 6, 2])
SCALED = Points(scale=True)


def worth(placing):
    return POINTS.of_game([placing])[0]


def ratings(*games, **scoring):
    results = [[Placing(n, place=place) for n, place in enumerate(game)] for game in games]
    return [score.rating for score in add_up(results, POINTS, **scoring)]


def test_last_of_three_earns_less_than_third_of_four():
    assert SCALED.at_table(3) == [8, 3.5, 1.5]
    assert SCALED.at_table(4) == pytest.approx([8.67, 4.67, 2.67, 1.33], abs=0.005)
    assert SCALED.at_table(6) == SCALED.places


@pytest.mark.parametrize("size", range(2, 13))
def test_every_place_beats_the_next_and_a_seat_is_worth_as_much_at_any_table(size):
    places = SCALED.at_table(size)
    assert len(places) == size and places == sorted(set(places), reverse=True)
    assert sum(places) / size == pytest.approx(26 / 6, rel=0.04 if size > 6 else 1e-9)


def test_a_tie_rates_as_the_mean_of_the_places_that_it_fills():
    assert ratings([1, 2, 3, 4]) == [1563, 1521, 1479, 1437]
    assert ratings([1, 1, 3, 4]) == [1542, 1542, 1479, 1437]
    assert ratings([1, 2, 2, 4]) == [1563, 1500, 1500, 1437]


@pytest.mark.parametrize("size", [2, 6, 12])
def test_three_games_move_a_rating_by_less_than_200(size):
    best, *_, worst = ratings(*[range(1, size + 1)] * 3)
    assert 1300 < worst < 1400 and 1600 < best < 1700


def test_the_first_releases_ratings_are_kept_for_its_campaigns():
    assert ratings([1, 1, 3, 4], scoring=FIRST_SCORING) == [1556, 1556, 1556, 1332]


def test_a_shared_place_shares_the_points_of_the_places_that_it_fills():
    assert worth(Placing(1, place=1, shared=2)) == 8
    assert worth(Placing(1, place=3, shared=2)) == 1
    assert worth(Placing(1, place=5)) == 0


def test_missed_turns_cost_points_but_never_make_a_forfeit_the_better_deal():
    assert worth(Placing(1, place=2, missed=2)) == 4
    assert worth(Placing(1, place=3, missed=5)) == worth(Placing(1, forfeit=True)) == 0


def test_giving_up_beside_a_stronger_player_gains_no_rating():
    duels = [[Placing(1, place=1), Placing(2, place=2)]] * 20
    both_leave = [Placing(1, forfeit=True), Placing(2, forfeit=True)]
    (strong, weak), (fallen, after) = add_up(duels, POINTS), add_up([*duels, both_leave], POINTS)
    assert strong.rating > 1500 > weak.rating == after.rating
    assert fallen.rating < strong.rating


def test_reliability_is_100_only_if_no_turn_was_missed():
    (record,) = add_up([[Placing(1, place=1, played=999, missed=1)]], POINTS)
    assert record.reliability == 99
