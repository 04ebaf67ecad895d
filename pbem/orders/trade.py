"""`trade`, with or without the figures on the cards."""

from pbem.orders.reading import CHAT, Meaning, means, wrong
from pbem.orders.typos import closest
from pbem.orders.vocabulary import FIGURES
from pbem.orders.words import Words, fold, number, word_set
from pbem.rules.orders import Trade

_PADDING = word_set(", & and a an the my in best set card cards please")
_SET = 3


def read_trade(typed: Words) -> Meaning:
    words = [word for word in map(fold, typed) if word not in _PADDING]
    if not words:
        return means(Trade())
    if words == ["one", "of", "each"]:
        return means(Trade(("infantry", "cavalry", "artillery")))
    figures: list[str] = []
    misspelt = None
    times, strange = None, 0
    for word in words[: 4 * _SET]:
        figure = word if word in FIGURES else closest(word, FIGURES) if len(word) > 4 else None
        if figure:
            figures += [FIGURES[figure]] * (1 if times is None else min(times, _SET + 1))
            times = None
            if figure != word:
                misspelt = misspelt or (word, FIGURES[figure])
        elif times is None and (number(word) or 0) > 0:
            times = number(word)
        else:
            strange += 1
    if words == ["3"] or words == ["three"]:
        return means(Trade())
    if strange > len(figures) and words not in (["all"], ["sets"]):
        return CHAT
    if strange or times is not None or len(figures) != _SET:
        return wrong("malformed", order="trade")
    if misspelt:
        return wrong(
            "misspelt-order", (Trade(tuple(figures)),), word=misspelt[0], meant=misspelt[1]
        )
    return means(Trade(tuple(figures)))
