"""Fuzzes the order parser. docs/mail-reading.md gives the command."""

import sys

import atheris

with atheris.instrument_imports(include=["pbem"]):
    from pbem.maps import load_map
    from pbem.orders import read_orders, write_order

WORLD = load_map("world").map
PLAYERS = ("Ada", "Bob", "Mary Ann")


def check(data: bytes) -> None:
    text = data.decode(errors="ignore")
    read_orders(text, None)
    for line in read_orders(text, WORLD, PLAYERS).lines:
        assert not (line.orders and line.mistake)
        # An order or a correction that is shown to a player must read back without a mistake.
        for order in (*line.orders, *(line.correction or ())):
            written = write_order(order)
            again = read_orders(written, WORLD, PLAYERS)
            assert again.orders and not again.mistakes, (text, written)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
