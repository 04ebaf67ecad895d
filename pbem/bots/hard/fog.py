"""In fog, gives each rival the armies and cards that it is likely to have out of sight."""

from dataclasses import replace

from pbem.bots.guessing import guessed
from pbem.bots.hard.model import set_worth
from pbem.rules.view import View

_USUAL_HAND = 3
_UNSPENT = 0.6
"""The share of its spare starting armies that a rival is thought to keep through a round."""


def with_reserves(view: View) -> View:
    """The guessed view, with thin garrisons in the fog, and one reserve for each rival there."""
    if not view.options.fog:
        return view
    known, view, options = view.card_counts, guessed(view), view.options
    armies = {**view.armies, **dict.fromkeys(view.hidden, 1)}
    sides = options.sides(view.players)
    start = max(0, options.armies_each(sides, len(armies)) - len(armies) / sides)
    usual = 3 + start * _UNSPENT ** (view.round - 1) + 0.2 * set_worth(options, view.sets_traded)
    for rival in view.alive:
        land = view.held(rival)
        if unseen := [name for name in land if name in view.hidden]:
            missing = usual - sum(armies[name] - 1 for name in land)
            armies[max(unseen, key=view.armies.__getitem__)] += max(0, round(missing))
    hand = 0 if options.cards == "none" else min(view.round - 1, _USUAL_HAND)
    counts = tuple(hand if count is None else count for count in known)
    return replace(view, armies=armies, card_counts=counts)
