"""What the daemon and its writing processes say to each other."""

import pickle
import struct

LENGTH = struct.Struct("!I")


class MapWanted(Exception):
    """The process has not been sent the map with this digest."""


class Failed(Exception):
    """A letter could not be written. The process has logged why."""


def framed(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data
