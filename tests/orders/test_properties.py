import random

from pbem.orders import could_be_order, read_orders, write_order
from pbem.rules.map import Continent, Map, Territory
from pbem.rules.orders import Advance, Attack, Claim, Defend, End, Fortify, Place

NAMES = (
    *("Road", "Rome", "Road to Rome", "Area", "Area 3", "Area 51", "7", "End", "All", "Åland"),
    *("Aland", "St. John's", "Stoke-on-Trent", "Trinidad and Tobago", "Far from Home", "Us"),
)
ODD = Map(
    "odd", tuple(Territory(name, "Land", (), "infantry") for name in NAMES), (Continent("Land", 1),)
)


def test_orders_read_back_on_a_map_of_awkward_names():
    rng = random.Random(1)
    for _ in range(400):
        a, b, c = rng.sample(NAMES, 3)
        n = rng.choice([1, 3, 7, 51])
        endings = (rng.choice([None, value]) for value in (n, 2, n, "min", n))
        attack = Attack(rng.choice([None, a]), rng.choice([(b,), (b, c)]), *endings)
        orders = (Claim((a, b), n > 3), Place(a, n), Place(b, "all"), attack, Advance(n, c))
        orders += (Fortify(a, b, n), Defend(1, c), End())
        text = "\n".join(map(write_order, orders))
        assert read_orders(text, ODD).orders == orders, text


def test_any_text_is_read_and_could_be_order_misses_nothing():
    rng = random.Random(2)
    verbs = "place attack claim trade move odds defend say tell set away new vote end replace"
    pieces = [
        *verbs.split(),
        *NAMES,
        *[
            ";",
            ":",
            ",",
            '"',
            "->",
            "-",
            "*",
            "?",
            "@",
            "²",
            "٣",
            "5",
            "\x00",
            "\u200b",
            "\ud800",
            "́",
            "ﷺ",
        ],
    ]
    pieces += ["\n", "game", "from", "once", "timezone", "Bob", "with", "until"]
    for _ in range(4000):
        text = rng.choice(["", " ", " "]).join(rng.choices(pieces, k=rng.randint(1, 6)))
        if read_orders(text, rng.choice([ODD, None]), ["Bob"]).orders:
            assert any(map(could_be_order, text.splitlines())), text
