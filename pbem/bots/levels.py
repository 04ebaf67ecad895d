"""The levels of computer player, and how a name gives one."""

LEVELS = ("easy", "normal", "hard")


def split_level(text: str) -> tuple[str, str]:
    """The name and the level in `Hal:hard`. Without a level after a colon, all of it is name."""
    name, colon, rest = text.rpartition(":")
    for level in LEVELS:
        if colon and rest.strip().casefold() == level:
            return name.strip(), level
    return text, "normal"
