import re
from pathlib import Path

import pytest

from pbem.maps import load_map
from pbem.orders import HELP, read_orders, write_order

WORLD = load_map("world").map
MANUAL = (Path(__file__).parents[2] / "docs/orders.md").read_text(encoding="utf-8")
EXAMPLES = {
    *re.findall(r"```orders\n(.*?)```", MANUAL, re.DOTALL),
    *re.findall(r"`(\w[^`\n]*)`", MANUAL),
    *(example for entry in HELP for example in entry.examples),
}


@pytest.mark.parametrize("example", sorted(EXAMPLES))
def test_examples_are_orders_that_read_back(example):
    reading = read_orders(example, WORLD, ["Bob"])
    assert reading.lines
    assert all(line.orders for line in reading.lines)
    text = "\n".join(map(write_order, reading.orders))
    assert read_orders(text, WORLD, ["Bob"]).orders == reading.orders


def test_every_order_is_explained_and_in_the_manual(explain):
    for entry in HELP:
        assert explain("order_help.txt", entry.key).endswith(".")
        assert f"`{entry.key.split()[0]}" in MANUAL
