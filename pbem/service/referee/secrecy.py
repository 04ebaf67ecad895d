"""Hides the players' secrets from a host who also plays. What is in doubt stays hidden."""

from collections.abc import Sequence
from typing import Any

from pbem.orders import Line, Order
from pbem.orders.requests import AttackOdds, BattleOdds, Command, Dispute, Say
from pbem.orders.talk import TALK_VERBS
from pbem.rules.moves import Fate
from pbem.rules.orders import BoardOrder, Capital, Claim, Defend, Trade
from pbem.service.core.work import LoadedGame
from pbem.service.games.lines import likely_orders, read_lines

_PLANS = (Command("check"), Command("queue"))
_ALWAYS_SHOWN = ("number", "outcome", "by_host")
_OPEN_VERBS = ("attack", "place", "fortify", "move", "advance", "say", "dispute")


def shown_text(game: LoadedGame | None, text: str, plans_are_secret: bool) -> str | None:
    """One line that was meant as an order, or None if it is secret."""
    lines = read_lines(game, text)
    orders = likely_orders(*lines)
    if orders:
        return None if any(_is_secret(order, plans_are_secret) for order in orders) else text
    return text if _verb(text) in _OPEN_VERBS and not plans_are_secret else None


def _is_secret(order: Order, plans_are_secret: bool) -> bool:
    match order:
        case Say(to=to):
            return to is not None
        case Claim() | Capital() | Defend() | AttackOdds() | BattleOdds():
            return True
        case Trade(figures) if figures:
            return True
    return plans_are_secret and isinstance(order, BoardOrder)


def _is_talk(game: LoadedGame | None, entry: dict[str, Any]) -> bool:
    """In reply to a message, even a `say` may have been meant for the speaker alone."""
    text = entry["understood"] or entry["text"]
    orders = likely_orders(*read_lines(game, text))
    return _verb(text) in TALK_VERBS or any(isinstance(order, Say | Dispute) for order in orders)


def _verb(text: str) -> str:
    return next(iter(text.lower().split()), "").rstrip(":")


def without_secrets(
    game: LoadedGame | None, reading: Sequence[dict[str, Any]], *, unplayed: bool, in_private: bool
) -> list[dict[str, Any]]:
    """A mail's lines without its secrets.

    `unplayed`: its board orders are secret too. `in_private`: it answers a player's message.
    """
    lines: list[Line] = [n for e in reading for n in read_lines(game, e["understood"] or e["text"])]
    plans = unplayed or any(order in _PLANS for n in lines for order in likely_orders(n))
    shown = [
        entry["outcome"] != Fate.IGNORED
        and not (in_private and _is_talk(game, entry))
        and shown_text(game, entry["understood"] or entry["text"], plans) is not None
        for entry in reading
    ]
    # Chat next to a secret may be the rest of it.
    chat_is_open = not in_private and all(
        is_shown or entry["outcome"] == Fate.IGNORED
        for entry, is_shown in zip(reading, shown, strict=True)
    )
    return [
        # A fault's facts may list the hand.
        {key: value for key, value in entry.items() if key != "facts"}
        if is_shown or (entry["outcome"] == Fate.IGNORED and chat_is_open and not plans)
        else {key: entry[key] for key in _ALWAYS_SHOWN if key in entry} | {"hidden": True}
        for entry, is_shown in zip(reading, shown, strict=True)
    ]
