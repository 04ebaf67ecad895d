"""What each order that is not a board order does. Importing a module registers its orders."""

from pbem.service.handlers import (
    disputes,
    holidays,
    information,
    leaving,
    odds,
    organising,
    preferences,
    standing_orders,
    talk,
    voting,
)

__all__ = [
    "disputes",
    "holidays",
    "information",
    "leaving",
    "odds",
    "organising",
    "preferences",
    "standing_orders",
    "talk",
    "voting",
]
