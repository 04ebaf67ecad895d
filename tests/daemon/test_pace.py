from pbem.daemon.pace import Pace
from pbem.mail.verdict import Verdict

DOWN, SENT = Verdict("relay", "421 later"), Verdict("sent", "250 ok")


def test_the_wait_for_a_failing_relay_grows_to_five_minutes_and_ends_with_one_success():
    pace, waits = Pace(), []
    for _ in range(30):
        now = pace.held_until
        assert pace.weigh("ada", DOWN, now) == pace.weigh("bob", DOWN, now) == DOWN
        assert (pace.allowance(now, 24), pace.allowance(pace.held_until, 24)) == (0, 1)
        waits.append(round(pace.held_until - now, 3))
    assert (waits[:3], waits[-1]) == ([1, 1.5, 2.25], 300)
    pace.weigh("ada", SENT, pace.held_until)
    assert pace.allowance(pace.held_until, 24) == 24


def test_a_probe_that_stalls_is_followed_by_another():
    pace = Pace()
    pace.weigh("ada", DOWN, 0)
    pace.probing("bob", 1)
    assert (pace.allowance(2, 24), pace.allowance(3, 24), pace.probed) == (0, 1, {"bob"})
