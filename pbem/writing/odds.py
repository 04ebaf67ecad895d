"""Works out the odds that a letter's notices ask for."""

from collections.abc import Iterable

from pbem.messages import Message
from pbem.rules.odds import MOST_ARMIES, TooLarge, attack_odds, battle_odds
from pbem.rules.options import Options
from pbem.rules.orders import Attack, order_from_json


def with_odds(notice: Message, options: Options) -> Message:
    """The notice, with the chances that its macro takes."""
    facts = notice.facts
    if notice.code == "odds-battle":
        chance = battle_odds(options, facts["attackers"], facts["defenders"])
        return Message(notice.code, {**facts, "chance": chance})
    if notice.code != "odds-attack":
        return notice
    order, armies = order_from_json(facts["order"]), facts["armies"]
    assert isinstance(order, Attack)
    try:
        chances = attack_odds(options, order, armies, facts["defenders"])
    except TooLarge:
        return Message("odds-too-large", {"source": order.source})
    steps = list(zip(order.targets, facts["defenders"], chances, strict=True))
    return Message(notice.code, {"source": order.source, "armies": armies, "steps": steps})


def armies_to_weigh(notices: Iterable[Message]) -> int:
    """How many defenders these odds must follow, which is what they cost."""
    asked = (n.facts["defenders"] for n in notices if n.code in ("odds-battle", "odds-attack"))
    totals = (count if isinstance(count, int) else sum(count) for count in asked)
    return sum(total for total in totals if total <= MOST_ARMIES)
