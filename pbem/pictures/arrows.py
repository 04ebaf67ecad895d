"""Attack arrows, and the lines that show borders."""

from collections.abc import Sequence

from pbem.pictures.canvas import Sketch, Stamp, outlined
from pbem.pictures.geometry import Box, Stroke, direction, length, resampled

_STEP = 2


def head(tip: complex, heading: complex, size: float) -> Stroke:
    back = -direction(heading) * size
    return [tip, tip + back * (1 + 0.56j), tip + back * 0.82, tip + back * (1 - 0.56j)]


def attack_arrow(
    stroke: Sequence[complex], conquered: bool, scale: float = 1, halo: float = 0
) -> Stamp:
    """Broad and solid for a conquest; thin and dashed for an attack that was held off."""
    points = resampled(stroke, _STEP)
    size = min((21 if conquered else 15) * scale, max(12, length(points) * 0.7))
    shaft = points[: max(1, len(points) - round(size * 0.7 / _STEP))]
    tip = head(points[-1], points[-1] - shaft[-1], size)

    def draw(sketch: Sketch, grow: float) -> None:
        sketch.polygon(tip, grow)
        if conquered:
            sketch.line([*shaft[::4], shaft[-1]], 7 * scale + 2 * grow)
        else:
            for end in range(len(shaft), 1, -8):
                sketch.line(shaft[max(0, end - 4) : end], 3.4 * scale + 2 * grow)

    return outlined(Box.of([*points, *tip]).grown(5), draw, 1.1, halo)


def dashed(sketch: Sketch, stroke: Sequence[complex], width: float = 2) -> None:
    points = resampled(stroke, _STEP)
    if len(points) < 10:
        sketch.line(points, width)
    for start in range(0, len(points) - 1, 5):
        sketch.line(points[start : start + 3], width)
    for end in (points[0], points[-1]):
        sketch.disc(end, width * 1.5)


def one_way(sketch: Sketch, stroke: Sequence[complex], size: float = 15) -> None:
    """An arrowhead half-way along a border's line."""
    points = resampled(stroke, _STEP)
    middle = len(points) // 2
    heading = direction(points[min(middle + 1, len(points) - 1)] - points[middle - 1])
    sketch.polygon(head(points[middle] + heading * size / 2, heading, size))
