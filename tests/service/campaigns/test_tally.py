from pbem.service.campaigns.placings import Placing
from pbem.service.campaigns.tally import Points, add_up

POINTS = Points(places=[10, 6, 2])


def test_a_shared_place_shares_the_points_of_the_places_that_it_fills():
    assert POINTS.of(Placing(1, place=1, shared=2)) == 8
    assert POINTS.of(Placing(1, place=3, shared=2)) == 1
    assert POINTS.of(Placing(1, place=5)) == 0


def test_missed_turns_cost_points_but_never_make_a_forfeit_the_better_deal():
    assert POINTS.of(Placing(1, place=2, missed=2)) == 4
    assert POINTS.of(Placing(1, place=3, missed=5)) == POINTS.of(Placing(1, forfeit=True)) == 0


def test_giving_up_beside_a_stronger_player_gains_no_rating():
    duels = [[Placing(1, place=1), Placing(2, place=2)]] * 20
    both_leave = [Placing(1, forfeit=True), Placing(2, forfeit=True)]
    (strong, weak), (fallen, after) = add_up(duels, POINTS), add_up([*duels, both_leave], POINTS)
    assert strong.rating > 1500 > weak.rating == after.rating
    assert fallen.rating < strong.rating


def test_reliability_is_100_only_if_no_turn_was_missed():
    (record,) = add_up([[Placing(1, place=1, played=999, missed=1)]], POINTS)
    assert record.reliability == 99
