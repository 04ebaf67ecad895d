"""What players type, as values."""

from typing import TYPE_CHECKING

from pbem.lazy import on_first_use
from pbem.messages import Message as Mistake

__all__ = [
    "HELP",
    "Line",
    "Mistake",
    "Order",
    "OrderHelp",
    "Reading",
    "could_be_order",
    "read_orders",
    "write_order",
]

_MODULES = {
    "HELP": "help",
    "Line": "reading",
    "Order": "requests",
    "OrderHelp": "help",
    "Reading": "reading",
    "could_be_order": "line",
    "read_orders": "reader",
    "write_order": "writer",
}

if TYPE_CHECKING:
    from pbem.orders.help import HELP, OrderHelp
    from pbem.orders.line import could_be_order
    from pbem.orders.reader import read_orders
    from pbem.orders.reading import Line, Reading
    from pbem.orders.requests import Order
    from pbem.orders.writer import write_order
else:
    __getattr__ = on_first_use(__name__, _MODULES)
