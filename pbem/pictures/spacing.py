"""Finds places for a diagram's territories, and moves them apart until none overlap."""

import cmath
import random
from collections.abc import Mapping
from itertools import islice

from pbem.maps.checking import hops
from pbem.pictures.geometry import Box, BoxIndex, Size, direction, rounded, spiral
from pbem.rules.map import Map

Points = dict[str, complex]


def computed_layout(board: Map) -> Points:
    """Points whose distances follow the number of borders between them (stress layout)."""
    near = {n: list(dict.fromkeys(board.borders[n] + board.attackers[n])) for n in board.names}
    pivots = {board.names[0]: _distances(near, board.names[0])}
    nearest = dict(pivots[board.names[0]])
    while len(pivots) < min(len(near), 25_000 // len(near)):
        pivot = max(nearest, key=nearest.__getitem__)
        pivots[pivot] = _distances(near, pivot)
        nearest = {name: min(n, pivots[pivot][name]) for name, n in nearest.items()}
    pairs = [(a, b, float(n)) for a, row in pivots.items() for b, n in row.items() if n]
    pairs += [(a, b, 1.0) for a in near if a not in pivots for b in near[a][:8]]
    # Extra distance between continents keeps each in one piece.
    pairs = [
        (a, b, n + 0.6 * (board.continent_of[a] != board.continent_of[b])) for a, b, n in pairs
    ]
    chance = random.Random(0)
    points = {name: complex(chance.random(), chance.random()) for name in near}
    longest = max(distance for _, _, distance in pairs)
    for step in range(30):
        rate = longest**2 * (0.05 / longest**2) ** (step / 29)
        chance.shuffle(pairs)
        for a, b, distance in pairs:
            apart = points[a] - points[b]
            far, share = abs(apart), rate / distance**2
            move = (apart / far if far else 1) * (far - distance) / 2 * (share if share < 1 else 1)
            points[a] -= move
            points[b] += move
    middle = sum(points.values()) / len(points)
    level = cmath.rect(1, -cmath.phase(sum((p - middle) ** 2 for p in points.values())) / 2)
    return {name: (point - middle) * level for name, point in points.items()}


def _distances(near: Mapping[str, list[str]], start: str) -> dict[str, int]:
    found = hops(near, start)
    return {name: found.get(name, len(found)) for name in near}


def spread(points: Points, frame: Box) -> Points:
    """Fill the frame, and give crowded stretches of each axis some of the empty ones' room."""

    def axis(values: list[float]) -> list[float]:
        ordered = sorted(values)
        ranks = {value: rank / (len(values) - 1) for rank, value in enumerate(ordered)}
        low, span, first = ordered[0], ordered[-1] - ordered[0], ranks[ordered[0]]
        if not span:
            return [0.5] * len(values)
        return [0.55 * (v - low) / span + 0.45 * (ranks[v] - first) / (1 - first) for v in values]

    xs, ys = axis([p.real for p in points.values()]), axis([p.imag for p in points.values()])
    return {
        name: frame.corner + complex(x * frame.width, y * frame.height)
        for name, x, y in zip(points, xs, ys, strict=True)
    }


def separated(points: Points, footprints: Mapping[str, Box], size: Size, gap: float) -> Points:
    """Whole-pixel places near the given ones, inside `size`, where no footprints overlap."""
    points = dict(points)
    padded = {name: box.grown(gap / 2) for name, box in footprints.items()}
    for _ in range(min(150, 15_000 // len(points))):
        if not _push_apart(points, padded, size):
            break
    placed = BoxIndex()
    for name, point in points.items():
        for spot in islice(spiral(point, 16), 100_000):
            points[name] = complex(*rounded(spot))
            box = footprints[name].moved(points[name]).grown(1)
            if box.within(size) and not placed.overlapping(box):
                break
        placed.add(name, box)
    return points


def _push_apart(points: Points, footprints: Mapping[str, Box], size: Size) -> bool:
    index, moved = BoxIndex(), False
    for name in points:
        box = footprints[name].moved(points[name])
        for other in index.overlapping(box)[:8]:
            theirs = footprints[other].moved(points[other])
            apart = box.centre - theirs.centre
            across = (box.width + theirs.width) / 2 - abs(apart.real)
            down = (box.height + theirs.height) / 2 - abs(apart.imag)
            push = direction(apart) * (max(0, min(across, down)) / 2 + 0.5)
            points[name] += push
            points[other] -= push
            moved = True
        index.add(name, footprints[name].moved(points[name]))
    for name, point in points.items():
        box = footprints[name]
        x = min(max(point.real, 4 - box.left), size[0] - 4 - box.right)
        points[name] = complex(x, min(max(point.imag, 4 - box.top), size[1] - 4 - box.bottom))
    return moved
