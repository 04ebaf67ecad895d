"""A story's steps, against the views that its reader really had."""

import json
import re
from dataclasses import replace

import pytest

from pbem.board import story_html
from pbem.board.holdings import holdings_of
from pbem.board.story import MOST_ROLLS, MOST_STEPS
from pbem.rules import events as e
from pbem.rules.history import replay_steps
from pbem.rules.state import Stage
from pbem.rules.view import events_seen, view_of
from tests.support.boards import MODES, played


def frames(html):
    """The board before the story, and after each step."""
    data = json.loads(re.search(r'application/json">(.*)</script>', html)[1])
    found = [[tuple(held) for held in data["start"]]]
    for step in data["steps"]:
        found.append(list(found[-1]))
        for place, *held in step["changes"]:
            found[-1][place] = tuple(held)
    return found


def board(view):
    return [tuple(held) for held in holdings_of(view, planned=False).values()]


def views_of(game, seat):
    """After each event. A game that is still being laid out has no phase, so it is lent one."""
    states = replay_steps(game.state.map, game.state.options, game.events)
    return [
        view_of(replace(s, stage=Stage.CLAIM) if s.stage == Stage.NEW else s, seat) for s in states
    ]


def in_sight(frame):
    return {(place, held) for place, held in enumerate(frame) if not held[2]}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seat", [0, 2, None])
def test_each_step_shows_only_what_the_reader_saw_then(mode, seat):
    game = played(mode)
    views = views_of(game, seat)
    for start in (0, game.since(2)):
        story = events_seen(game.state, seat, game.events[start:])
        html = story_html(views[start - 1] if start else None, story, views[-1], game.names)
        shown = frames(html)
        assert in_sight(shown[-1]) == in_sight(board(views[-1]))
        truths = [in_sight(board(view)) for view in views[max(0, start - 1) :]]
        for frame in shown:
            # In order: a later step never goes back to an earlier board.
            while truths and not (
                in_sight(frame) <= truths[0] if "fog" in mode else in_sight(frame) == truths[0]
            ):
                truths.pop(0)
            assert truths


def test_land_that_a_conquest_brings_into_sight_is_shown_from_then_on():
    game, lifted = played("fog"), 0
    views = views_of(game, 0)
    for n, event in enumerate(game.events):
        if isinstance(event, e.Conquered) and event.seat == 0:
            story = events_seen(game.state, 0, [event])
            before, after = frames(story_html(views[n - 1], story, views[n], game.names))
            assert (before, after) == (board(views[n - 1]), board(views[n]))
            lifted += len(views[n - 1].hidden - views[n].hidden)
    assert lifted


def test_a_fogged_set_up_tells_nothing_false():
    game = played("fog")
    html = story_html(None, events_seen(game.state, None, game.events), game.view(None), game.names)
    assert "The territories were dealt." in html and "no more armies" not in html


def test_a_rollback_starts_afresh_from_the_board_that_it_restored():
    game = played("in order")
    view, name = game.view(0), game.state.held(1)[0]
    undone = [event for event in game.events if isinstance(event, e.Rolled)]
    story = [*undone, e.RolledBack(9, 40, 9), e.Ruled(9, "rollback"), e.Placed(9, 1, name, 3)]
    after = replace(view, armies=view.armies | {name: view.armies[name] + 3})
    html = story_html(None, story, after, game.names)
    assert "back to turn 9" in html and "attacked" not in html
    assert frames(html) == [board(view), board(view), board(after)]


def test_a_ruling_changes_the_board():
    game = played("in order")
    view = game.view(0)
    after = replace(view, owner=view.owner | {"Ural": 2}, armies=view.armies | {"Ural": 77})
    html = story_html(view, [e.Amended(9, "Ural", 2, 77), e.Ruled(9, "amend")], after, game.names)
    assert "The host set Ural to 77 armies" in html and frames(html) == [board(view), board(after)]


def test_a_long_story_and_a_long_battle_are_cut():
    game = played("in order")
    view = game.view(0)
    story = [e.Placed(9, n % 2, "Ural", 1) for n in range(3000)]
    story += [e.Placed(9, 0, "Ural", 1)] * 2000
    story += [e.Rolled(9, 0, 1, "Ural", "China", [1], [6], n, "") for n in range(5000)]
    html = story_html(view, story, view, game.names)
    assert html.count("<li") == MOST_STEPS and html.count("[[1],[6]]") == MOST_ROLLS
    assert "2802 earlier steps are left out" in html and "Ada lost 5000 armies" in html
    assert len(html) < 150_000 and frames(html)[-1] == board(view)


def test_no_events_no_story():
    game = played("in order")
    assert story_html(game.view(0), [e.TurnEnded(1, 0)], game.view(0), game.names) == ""
