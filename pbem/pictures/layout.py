"""Where everything on a board goes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from PIL import Image, ImageStat

from pbem.maps.art import Art
from pbem.pictures import badges, lettering
from pbem.pictures.cache import memory_of
from pbem.pictures.canvas import CONTINENT, PLAIN, Canvas
from pbem.pictures.geometry import Box, BoxIndex, Size, Stroke, curve, rounded, spiral
from pbem.pictures.legend import Line
from pbem.rules.map import Continent, Map

_PASTELS = (
    *("#f3d9a4", "#f5c3bd", "#b7cff0", "#c3e2b4", "#dcc6ea", "#a9dfdc"),
    *("#d8cfc4", "#eeeea6", "#f6cde6", "#f8c79c", "#c3c3f2", "#c6cf9f"),
)
_TITLE_SIZE = 22


@dataclass(frozen=True)
class Region:
    """The pixels of a territory's land."""

    corner: complex
    mask: Image.Image

    @property
    def box(self) -> tuple[int, int, int, int]:
        return *rounded(self.corner), *rounded(self.corner + complex(*self.mask.size))

    def moved(self, by: complex) -> "Region":
        return Region(self.corner + by, self.mask)


@dataclass
class Layout:
    """Where badges, names and lines stand. It is filled in once, and only read after that."""

    size: Size
    anchors: dict[str, complex]
    labels: dict[str, tuple[str, complex]]
    """Each name's text and centre."""
    scale: float = 1
    """How large badges, names and arrows are drawn."""
    halo: int = PLAIN
    """The tone around the letters of a name."""
    routes: dict[tuple[str, str], list[Stroke]] = field(default_factory=dict)
    """The lines drawn for borders. Two strokes leave by one edge and come back by the other."""
    titles: dict[str, Box] = field(default_factory=dict)
    """Where the continents' names and the notes at the edges stand."""
    regions: dict[str, Region] = field(default_factory=dict)
    shapes: dict[str, list[Stroke]] = field(default_factory=dict)
    frontiers: list[Stroke] = field(default_factory=list)
    """The edges at which the shapes of two continents meet."""
    colours: list[str] = field(default_factory=list)
    """The continents' colours."""
    lines: tuple[Line, ...] = ()
    """The kinds of line that the legend explains."""
    artwork: Image.Image | None = None

    @property
    def name_size(self) -> int:
        return name_size(self.scale)

    @property
    def memory(self) -> int:
        """About how many bytes its places, lines and regions take."""
        lines = (*self.routes.values(), *self.shapes.values(), self.frontiers)
        points = sum(200 + 40 * len(stroke) for strokes in lines for stroke in strokes)
        masks = memory_of(*(region.mask for region in self.regions.values()))
        return 2000 * len(self.anchors) + points + masks

    def badge_box(self, name: str) -> Box:
        return Box.around(self.anchors[name], badges.WIDTH * self.scale, badges.HEIGHT * self.scale)

    def label_box(self, name: str) -> Box:
        text, centre = self.labels[name]
        return lettering.text_box(text, self.name_size, centre)

    @cached_property
    def badge_index(self) -> BoxIndex:
        return BoxIndex((name, self.badge_box(name)) for name in self.anchors)

    @cached_property
    def label_index(self) -> BoxIndex:
        return BoxIndex((name, self.label_box(name).grown(1)) for name in self.anchors)

    def route(self, source: str, target: str) -> list[Stroke]:
        if back := self.routes.get((target, source)):
            return [stroke[::-1] for stroke in reversed(back)]
        return self.routes.get((source, target), [])

    def clearest_curve(self, source: str, target: str, bends: Iterable[float]) -> Stroke:
        """Of the curves between two badges, the earliest that crosses least."""
        best: tuple[float, Stroke] | None = None
        for rank, bend in enumerate(bends):
            stroke = curve(self.anchors[source], self.anchors[target], bend, 8)
            cost = 0
            for point in stroke:
                cost += self._obstacles(point, (source, target))
                if best and cost + rank / 2 >= best[0]:
                    break
            if best is None or cost + rank / 2 < best[0]:
                best = (cost + rank / 2, stroke)
            if cost == 0:
                break
        assert best is not None
        return best[1]

    def _obstacles(self, point: complex, ends: tuple[str, str]) -> int:
        width, height = self.size
        cost = 0 if 4 <= point.real <= width - 4 and 4 <= point.imag <= height - 4 else 8
        for name in self.badge_index.at(point):
            cost += 0 if name in ends else 4
        # In a diagram, a badge and its name are one node, and lines may end at either.
        for name in self.label_index.at(point):
            cost += bool(self.regions) if name in ends else 3
        return cost


def name_size(scale: float) -> int:
    return max(12, round(lettering.NAME_SIZE * scale))


def label_drop(text: str, scale: float) -> complex:
    """From the centre of a badge to the centre of the name under it."""
    return 1j * (badges.HEIGHT * scale / 2 + lettering.text_box(text, name_size(scale)).bottom + 1)


def footprint(text: str, scale: float) -> Box:
    """The box around a badge at 0 and the name under it."""
    name = lettering.text_box(text, name_size(scale), label_drop(text, scale))
    return name.joined(Box.around(0, badges.WIDTH * scale, badges.HEIGHT * scale))


def label_texts(board: Map, art: Art) -> dict[str, str]:
    given = {name: place.label for name, place in art.territories.items()}
    return {name: given.get(name) or lettering.wrapped(name) for name in board.names}


def border_pairs(board: Map) -> list[tuple[str, str, bool]]:
    """Each border once, and whether it works only from the first to the second."""
    borders = {name: set(others) for name, others in board.borders.items()}
    return [
        (name, other, name not in borders[other])
        for name in board.names
        for other in board.borders[name]
        if name < other or name not in borders[other]
    ]


def colour_continents(layout: Layout, board: Map, art: Art) -> dict[str, int]:
    """Each continent's ground. Where colours must repeat, neighbours get different ones."""
    layout.colours = list(_PASTELS)
    chosen: dict[str, int] = {}
    for index, (continent, members) in enumerate(board.members.items()):
        if index < len(_PASTELS) and continent in art.continents:
            layout.colours[index] = art.continents[continent].colour or layout.colours[index]
        near = (o for name in members for o in (*board.borders[name], *board.attackers[name]))
        taken = {chosen.get(board.continent_of[other]) for other in near}
        turn = [(index + step) % len(_PASTELS) for step in range(len(_PASTELS))]
        chosen[continent] = next((colour for colour in turn if colour not in taken), turn[0])
    return {continent: CONTINENT + colour for continent, colour in chosen.items()}


def title_text(continent: Continent, size: int) -> str:
    return f"{lettering.shortened(continent.name, size, size * 12)} +{continent.bonus}"


def draw_titles(
    canvas: Canvas,
    layout: Layout,
    board: Map,
    grounds: Mapping[str, int],
    given: Mapping[str, complex],
    busy: Image.Image,
) -> None:
    """Name each continent and its bonus: where given, or else nearby where `busy` is darkest."""
    size = round(_TITLE_SIZE * layout.scale)
    taken = BoxIndex(layout.titles.items())
    for continent in board.continents:
        text = title_text(continent, size)
        box = lettering.plate_box(text, size)
        at = given.get(continent.name)
        if at is None:
            at = _free_spot(layout, board.members[continent.name], box, taken, busy)
        if at is not None:
            layout.titles[continent.name] = box.moved(at)
            taken.add(continent.name, box.moved(at))
            canvas.stamp(lettering.plate(text, size), at, grounds[continent.name])


def _free_spot(
    layout: Layout, members: Sequence[str], box: Box, taken: BoxIndex, busy: Image.Image
) -> complex | None:
    own = [layout.anchors[name] for name in members]
    area = Box.of(own).grown(170)
    spacing = max(12, max(area.width, area.height) / 45)
    best: tuple[float, complex] | None = None
    tries = 2000 if len(layout.titles) < 40 else 300
    for point in islice(spiral(area.centre, spacing), tries):
        cost = min([abs(point - anchor) for anchor in own]) if best else 0
        if best and cost >= best[0]:
            continue
        spot = box.moved(point).grown(4)
        indexes = (layout.badge_index, layout.label_index, taken)
        if not spot.within(layout.size) or any(index.overlapping(spot) for index in indexes):
            continue
        cost = cost or min(abs(point - anchor) for anchor in own)
        cost += 45 * len(set(layout.badge_index.overlapping(spot.grown(45))) - set(members))
        under = busy.crop((*rounded(spot.corner), round(spot.right), round(spot.bottom)))
        cost += 12 * ImageStat.Stat(under).mean[0]
        if best is None or cost < best[0]:
            best = (cost, point)
    return best[1] if best else None


def draw_edge_notes(canvas: Canvas, layout: Layout) -> None:
    """Say where each line that leaves the picture leads, if there is room."""
    size = max(12, layout.name_size - 2)
    for (one, other), strokes in layout.routes.items():
        for edge, name in ((strokes[0][-1], other), (strokes[-1][0], one)) if strokes[1:] else ():
            text = lettering.shortened(f"to {name}", size, 160)
            reach = lettering.text_box(text, size).right + 5
            x = min(max(edge.real, reach), layout.size[0] - reach)
            for rise in (-14, 14, -28, 28, -42, 42):
                box = lettering.text_box(text, size, complex(x, edge.imag + rise))
                near = layout.badge_index.overlapping(box) + layout.label_index.overlapping(box)
                near += [title for title, other in layout.titles.items() if other.overlaps(box)]
                if box.within(layout.size) and not near:
                    layout.titles[f"{one}; {other}; {name}"] = box
                    canvas.stamp(lettering.label(text, size, layout.halo), box.centre)
                    break
