"""A cache that is bounded by memory."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from PIL import Image

T = TypeVar("T")

_IMAGE_OVERHEAD = 600


class SizedCache(Generic[T]):
    """Drops what was used longest ago when it holds more than `most` bytes. It is thread-safe."""

    def __init__(self, most: int) -> None:
        self.size, self._most = 0, most
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: T, size: int) -> T:
        """Keep the value, or note its new size. One that is too large is kept alone."""
        with self._lock:
            self.size -= self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            self.size += size
            while self.size > self._most and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1][1]
        return value


def memory_of(*images: "Image.Image | None") -> int:
    """In bytes. Pillow keeps a pixel in one byte, or in four if it has several bands."""
    return sum(
        _IMAGE_OVERHEAD + image.height * (8 + image.width * (4 if image.mode == "RGB" else 1))
        for image in images
        if image is not None
    )
