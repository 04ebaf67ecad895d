"""Boxes and curves. A point is a complex number: x is its real part, and y grows downwards."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise, product
from typing import NamedTuple

Stroke = list[complex]
Size = tuple[int, int]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: complex, width: float, height: float) -> "Box":
        x, y = centre.real, centre.imag
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def of(cls, points: Iterable[complex]) -> "Box":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def corner(self) -> complex:
        return complex(self.left, self.top)

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, by: complex) -> "Box":
        x, y = by.real, by.imag
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def joined(self, other: "Box") -> "Box":
        (left, top, right, bottom), (x0, y0, x1, y1) = self, other
        return Box(min(left, x0), min(top, y0), max(right, x1), max(bottom, y1))

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def holds(self, point: complex) -> bool:
        return self.left <= point.real <= self.right and self.top <= point.imag <= self.bottom

    def within(self, size: Size) -> bool:
        return min(self.left, self.top, size[0] - self.right, size[1] - self.bottom) >= 0


class BoxIndex:
    """Named boxes, found by place."""

    _CELL = 96

    def __init__(self, boxes: Iterable[tuple[str, Box]] = ()) -> None:
        self._cells: dict[tuple[int, int], list[tuple[str, Box]]] = defaultdict(list)
        for name, box in boxes:
            self.add(name, box)

    def add(self, name: str, box: Box) -> None:
        for cell in self._covered(box):
            self._cells[cell].append((name, box))

    def overlapping(self, box: Box) -> list[str]:
        left, top, right, bottom = box
        found = {
            name: None
            for cell in self._covered(box)
            for name, (x0, y0, x1, y1) in self._cells.get(cell, ())
            if x0 < right and left < x1 and y0 < bottom and top < y1
        }
        return list(found)

    def at(self, point: complex) -> list[str]:
        x, y = point.real, point.imag
        near = self._cells.get((int(x // self._CELL), int(y // self._CELL)), ())
        return [name for name, (x0, y0, x1, y1) in near if x0 <= x <= x1 and y0 <= y <= y1]

    def _covered(self, box: Box) -> Iterable[tuple[int, int]]:
        (left, top, right, bottom), cell = box, self._CELL
        across = range(int(left // cell), int(right // cell) + 1)
        return product(across, range(int(top // cell), int(bottom // cell) + 1))


def direction(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def rounded(point: complex) -> tuple[int, int]:
    return round(point.real), round(point.imag)


def curve(start: complex, end: complex, bend: float, step: float = 5) -> Stroke:
    """Points along an arc whose middle lies `bend` pixels to the right of the straight way."""
    control = (start + end) / 2 + 2j * bend * direction(end - start)
    pieces = min(200, max(4, round((abs(end - start) + abs(bend)) / step)))
    shares = (index / pieces for index in range(pieces + 1))
    return [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t * t * end for t in shares]


def length(stroke: Sequence[complex]) -> float:
    return sum(abs(b - a) for a, b in pairwise(stroke))


def resampled(stroke: Sequence[complex], step: float) -> Stroke:
    """The same line, with its points about `step` apart."""
    total = length(stroke)
    step = total / min(2000, max(1, round(total / step))) or 1
    points, ahead = [stroke[0]], step
    for a, b in pairwise(stroke):
        while ahead <= abs(b - a) + 1e-6:
            points.append(a + direction(b - a) * ahead)
            ahead += step
        ahead -= abs(b - a)
    return points


def spiral(centre: complex, spacing: float) -> Iterator[complex]:
    """Points ever further from the centre, evenly spread, without end."""
    for index in count():
        yield centre + cmath.rect(spacing * math.sqrt(index / math.pi), index * 2.399963)
