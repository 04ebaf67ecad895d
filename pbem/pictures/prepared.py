"""A map's layout and empty board, worked out once, and the bytes in which they are stored.

After the header line comes a zlib stream: a line of JSON, and then the arrays that it refers to.
"""

import json
import struct
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import deflate
from PIL import Image

from pbem.maps.art import Art
from pbem.pictures import PREPARED_VERSION, lettering, outlines
from pbem.pictures.canvas import Canvas
from pbem.pictures.geometry import Box, Stroke
from pbem.pictures.layout import Layout, Region
from pbem.pictures.legend import Line
from pbem.rules.map import Map

_HEADER = b"pbem-prepared %d " % PREPARED_VERSION


def prepare(map: Map, art: bytes) -> bytes:
    """All the slow work of drawing a map. `Painter` takes the result."""
    return _packed(*_labelled(map, art))


def empty_board(
    map: Map, art: bytes, prepared: bytes = b"", shapes: bool = True
) -> tuple[Layout, Canvas]:
    """The board with its names: read from `prepared`, or made afresh if that is not current.

    Only pages need the layout's shapes and frontiers, which are slow to read.
    """
    return _unpacked(prepared, shapes) if prepared.startswith(_HEADER) else _labelled(map, art)


def _labelled(board: Map, stored: bytes) -> tuple[Layout, Canvas]:
    """From the map's outlines, else on its picture, else as a diagram."""
    art = Art.from_bytes(stored)
    if any(place.outline for place in art.territories.values()):
        layout, canvas = outlines.prepare(board, art)
    else:
        from pbem.pictures import artwork, diagram  # They bring the map loader with them.

        on_artwork = artwork.prepare(board, art) if art.picture else None
        layout, canvas = on_artwork or diagram.prepare(board, art)
    for text, centre in layout.labels.values():
        canvas.stamp(lettering.label(text, layout.name_size, layout.halo), centre)
    return layout, canvas


def _packed(layout: Layout, canvas: Canvas) -> bytes:
    arrays = bytearray()

    def kept(data: bytes) -> tuple[int, int]:
        arrays.extend(data)
        return len(arrays) - len(data), len(arrays)

    def image(picture: Image.Image) -> list[Any]:
        return [picture.mode, picture.size, *kept(picture.tobytes())]

    def strokes(lines: Iterable[Stroke]) -> list[Any]:
        numbers = [part for line in lines for point in line for part in _pair(point)]
        return [[len(line) for line in lines], *kept(struct.pack(f"<{len(numbers)}d", *numbers))]

    head = {
        "size": layout.size,
        "anchors": {name: _pair(at) for name, at in layout.anchors.items()},
        "labels": {name: (text, *_pair(at)) for name, (text, at) in layout.labels.items()},
        "scale": layout.scale,
        "halo": layout.halo,
        "routes": [(*pair, strokes(lines)) for pair, lines in layout.routes.items()],
        "titles": layout.titles,
        "regions": {name: (*_pair(r.corner), image(r.mask)) for name, r in layout.regions.items()},
        "shapes": {name: strokes(rings) for name, rings in layout.shapes.items()},
        "frontiers": strokes(layout.frontiers),
        "colours": layout.colours,
        "lines": layout.lines,
        "artwork": layout.artwork and image(layout.artwork),
        "canvas": [image(canvas.grounds), image(canvas.tones)],
    }
    data = json.dumps(head, separators=(",", ":")).encode() + b"\n" + arrays
    return b"%b%d\n%b" % (_HEADER, len(data), bytes(deflate.zlib_compress(data, 6)))


def _unpacked(prepared: bytes, shapes: bool) -> tuple[Layout, Canvas]:
    length, _, packed = prepared.removeprefix(_HEADER).partition(b"\n")
    data = deflate.zlib_decompress(packed, int(length))
    end = data.index(b"\n")
    head, arrays = json.loads(data[:end]), memoryview(data)[end + 1 :]

    def image(mode: str, size: tuple[int, int], start: int, end: int) -> Image.Image:
        return Image.frombytes(mode, size, bytes(arrays[start:end]))

    def strokes(lengths: list[int], start: int, end: int) -> list[Stroke]:
        numbers = struct.unpack(f"<{(end - start) // 8}d", arrays[start:end])
        points = list(map(complex, numbers[::2], numbers[1::2]))
        return [points[first:last] for first, last in pairwise(accumulate(lengths, initial=0))]

    layout = Layout(
        size=tuple(head["size"]),
        anchors={name: complex(*at) for name, at in head["anchors"].items()},
        labels={name: (text, complex(x, y)) for name, (text, x, y) in head["labels"].items()},
        scale=head["scale"],
        halo=head["halo"],
        routes={(one, other): strokes(*lines) for one, other, lines in head["routes"]},
        titles={name: Box(*edges) for name, edges in head["titles"].items()},
        regions={n: Region(complex(x, y), image(*m)) for n, (x, y, m) in head["regions"].items()},
        shapes={name: strokes(*rings) for name, rings in head["shapes"].items() if shapes},
        frontiers=strokes(*head["frontiers"]) if shapes else [],
        colours=head["colours"],
        lines=tuple(map(Line, head["lines"])),
        artwork=head["artwork"] and image(*head["artwork"]),
    )
    return layout, Canvas(*(image(*layer) for layer in head["canvas"]))


def _pair(point: complex) -> tuple[float, float]:
    return point.real, point.imag
