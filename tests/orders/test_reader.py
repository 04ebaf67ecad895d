import pytest

from pbem.maps import load_map
from pbem.orders import could_be_order, read_orders, write_order

WORLD = load_map("world").map
LONG_SAY = "say I have thought about it for a long time and I do not think this will"


def read(text, map=WORLD):
    return read_orders(text, map, ("Bob", "Ann Lee"))


def written(orders):
    return None if orders is None else "; ".join(write_order(order).strip() for order in orders)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("1. PLACE\xa0five armies on uk\u200braine.", "place 5 Ukraine"),
        ("• place Ukraine 5", "place 5 Ukraine"),
        ("place 3 W US and 2 kam", "place 3 Western United States; place 2 Kamchatka"),
        ("attack Ukraine –> Ural, twice, leave 2", "attack Ukraine -> Ural 2 times leave 2"),
        ("move 3 from n africa to Egypt; end my turn", "fortify 3 from North Africa to Egypt; end"),
        ("Yes please!", "yes"),
        ("tell ann lee Hi; OK?", "tell Ann Lee: Hi; OK?"),
        ("say:\nHello\nend", "say:\nHello\nend"),
        (f"{LONG_SAY}\nwork for us.", f"{LONG_SAY} work for us."),
        ("set timezone europe/paris", "set timezone Europe/Paris"),
        ("replace bob with Dan=dan@example.org", "replace Bob with Dan <dan@example.org>"),
        ("attack Ukraine -> Ural\n-> Siberia", "attack Ukraine -> Ural -> Siberia"),
        ("place 3 Western\nAustralia", "place 3 Western Australia"),
        ("attack Ural from Ukraine\nmove 3", "attack Ukraine -> Ural move 3"),
        ("attack Ural\nonce\nend", "attack Ural once; end"),
        (
            "new game fri\nplayers: ada@example.org, Bob b@example.org<mailto:b@example.org>\n"
            "deadline 2d\nThanks",
            "new game\nname: fri\nplayer: Ada <ada@example.org>\nplayer: Bob <b@example.org>\n"
            "deadline: 2d",
        ),
    ],
)
def test_natural_phrasings(text, meant):
    assert not read(text).mistakes
    assert written(read(text).orders) == meant
    assert could_be_order(text.splitlines()[0])


@pytest.mark.parametrize(
    "chat",
    [
        *("Attack at dawn!", "attack us", "Place an order today", "move on", "Done deal"),
        *("Check out our new site", "Help us improve", "Tell us what you think"),
        *("Trade secrets...", "Trade with China made easy", "Made in China", "Claim your prize"),
        *("Thanks", "Ed", "Ben", "Bess", "Jon", "Dan", "Best", "and", "Sent", "> end"),
    ],
)
def test_a_footer_is_chat(chat):
    lines = read(f"attack Ural from Ukraine\n{chat}").lines
    assert [line.is_chat for line in lines] == [False, True]


@pytest.mark.parametrize(
    ("text", "code", "correction"),
    [
        ("atack Ural from Ukraine", "misspelt-order", "attack Ukraine -> Ural"),
        ("chek", "misspelt-order", "check"),
        ("edn", "misspelt-order", "end"),
        ("place five Urall", "unknown-name", "place 5 Ural"),
        ("place 3 Western", "ambiguous-name", None),
        ("place Ukraine", "malformed", None),
        ("5 Ukraine", "missing-verb", "place 5 Ukraine"),
        ("Ukraine -> Ural", "missing-verb", "attack Ukraine -> Ural"),
        ('"place 5 Ukraine"', "not-alone", "place 5 Ukraine"),
        ("Then: end", "not-alone", "end"),
        ("Well played; end", "after-chat", "end"),
        ("attack Ural?", "question", "attack Ural"),
        ("attack Ural\nuntill 4 left", "malformed", None),
        ("attack Ural\nleave 2, thanks", "malformed", None),
        ("attack Ural\nwith 2 dise", "malformed", None),
        ("attack Ural\nonec", "malformed", None),
        ("place 5 Ukrane now", "malformed", None),
        ("leave 2", "stray-ending", None),
        (f"{LONG_SAY}\nend", "wrapped", "end"),
        ("I want China\nend", "chat-names-territory", ""),
        ("place -3 Ural", "bad-number", None),
        pytest.param(f"place {'9' * 5000} Ural", "bad-number", None, id="digits"),
        ("odds 2001 3", "bad-number", None),
        ("tell Bbo hi", "unknown-player", "tell Bob: hi"),
        ("say", "empty-message", None),
        ("away until 2027-02-30", "bad-date", None),
        ("set timezone paris", "bad-timezone", "set timezone Europe/Paris"),
        ("set address ada", "bad-address", None),
        ("set mail dayly", "bad-choice", "set mail daily"),
        ("new game\nplayers: Ada", "bad-person", None),
        ("attack Ural Peru", "ambiguous-order", None),
        pytest.param("hello; there\n\n" * 1501, "too-many", None, id="lines"),
        pytest.param("status\n" * 501, "too-many", None, id="orders"),
    ],
)
def test_mistakes(text, code, correction, explain):
    (line,) = read(text).mistakes
    assert (line.mistake.code, written(line.correction)) == (code, correction)
    sentence = explain("mistakes.txt", code, line.mistake.facts)
    assert sentence.endswith((".", "?"))
    assert ";" not in sentence


@pytest.mark.parametrize("text", ["place 5 Ukraine", "attack Ural", "trade", "end"])
def test_board_orders_need_a_game(text, explain):
    (line,) = read(text, None).mistakes
    assert line.mistake.code == "no-game"
    assert "needs a game" in explain("mistakes.txt", "no-game", line.mistake.facts)
