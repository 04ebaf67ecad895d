"""Tries out art that did not come through the map loader's checks."""

import io
import warnings
from itertools import chain

from PIL import Image

from pbem.maps.art import Art, parse_outline
from pbem.maps.attachments import MAX_PICTURE_SIDE, PICTURE_FORMATS
from pbem.maps.checking import MAX_LAYERS
from pbem.pictures.painter import Painter
from pbem.pictures.scene import Scene
from pbem.rules.map import Map

_TALLEST = 12
"""Height over width. The board's width is fixed, so this bounds its memory."""
_LONGEST_LABEL = 200


def can_be_drawn(board: Map, art: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            if not _is_bounded(Art.from_bytes(art)):
                return False
        full = Scene(dict.fromkeys(board.names, 0), dict.fromkeys(board.names, 1), ("A",))
        Painter(board, art).draw(full)
    except Exception:  # Malformed art can fail anywhere in the painter.
        return False
    return True


def _is_bounded(art: Art) -> bool:
    for data in filter(None, (art.picture, art.regions)):
        if max(Image.open(io.BytesIO(data), formats=PICTURE_FORMATS).size) > MAX_PICTURE_SIDE:
            return False
    places = [*art.territories.values(), *art.continents.values()]
    if any(len(place.label) > _LONGEST_LABEL for place in places):
        return False
    outlines = [chain(*parse_outline(place.outline)) for place in places if place.outline]
    if not outlines:
        return True
    width, height = art.size or (0, 0)
    covered = 0.0
    for points in outlines:
        xs, ys = zip(*points, strict=True)
        covered += (max(xs) - min(xs)) * (max(ys) - min(ys))
    return 0 < height <= _TALLEST * width and covered <= MAX_LAYERS * width * height
