"""Draws the board of a game."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from PIL import Image

from pbem.pictures import arrows, badges, closeup, key, legend, lettering, marks
from pbem.pictures.cache import SizedCache, memory_of
from pbem.pictures.canvas import STRONG, TINT, WHITE, Canvas, PackedStamp, Stamp, palette
from pbem.pictures.geometry import Box, Stroke, resampled, rounded
from pbem.pictures.layout import Layout, Region
from pbem.pictures.png import png
from pbem.pictures.prepared import empty_board
from pbem.pictures.scene import Outline, Scene
from pbem.pictures.styles import SEAT_STYLES, team_tints
from pbem.rules.map import Map

_EFFORT = 4
_BUDGET = 60_000
"""Bytes. A board so busy that it is a little larger is packed again with harder edges."""
_PARTS_KEPT = 5_000_000
_ARROWS: SizedCache[tuple[list[PackedStamp], list[str]]] = SizedCache(5_000_000)
"""They outlast their painter, since they take far longer to draw than it takes to open."""
_NAMES: SizedCache[Stamp] = SizedCache(2_000_000)
_FEET: SizedCache[Canvas] = SizedCache(2_000_000)
_SEATS = len(SEAT_STYLES)
_BENDS = (9, 18, -9, 28, -18, 40, -28, -40)
_CROWN_STEPS = (-30j, 33 - 15j, -33 - 15j, 38, -38)


@dataclass(frozen=True)
class Drawing:
    """One position, drawn."""

    png: bytes
    picture: Image.Image
    layout: Layout

    def close_up(self, wanted: Sequence[str], nearby: Sequence[str], room: int) -> bytes | None:
        """A PNG of the parts with these territories. None if it would show nothing larger."""
        if closeup.strip_width(self.layout) == self.layout.size[0]:
            return None
        strips = closeup.strips(self.layout, wanted, nearby, room)
        return png(closeup.cut_out(self.picture, strips), _EFFORT) if strips else None


class Painter:
    """Draws positions on one map. Any number of threads may draw with it."""

    def __init__(self, map: Map, art: bytes, prepared: bytes = b"") -> None:
        """With what `prepare` gave for this map, it is ready at once."""
        self.layout, self._board = empty_board(map, art, prepared, shapes=False)
        self._source = (map, art, prepared) if prepared else None
        layout = self.plan = self.layout  # `plan` is its name in the first release
        self.size = (layout.size[0], layout.size[1] + legend.height(layout.size[0]))
        self._halo = 0 if layout.artwork is None else 1.3  # artwork may be as dark as a badge
        self._parts: SizedCache[Any] = SizedCache(_PARTS_KEPT)
        self._identity = hashlib.sha256(prepared).digest() if prepared else object()
        images = [self._board.grounds, self._board.tones, layout.artwork]
        self._memory = layout.memory + memory_of(*images) + len(art) + len(prepared)

    @property
    def memory(self) -> int:
        """About how many bytes it holds. That grows, up to a limit, as it draws new arrows."""
        return self._memory + self._parts.size

    def draw(self, scene: Scene) -> bytes:
        """The position as an opaque PNG."""
        return self.drawing(scene).png

    def drawing(self, scene: Scene) -> Drawing:
        layout = self.layout
        canvas = self._page(len(scene.players), bool(scene.hidden), bool(scene.capitals))
        tints = dict(enumerate(team_tints(scene.teams)))
        owners = {
            name: seat % _SEATS
            for name in layout.anchors
            if (seat := scene.owners.get(name)) is not None
        }
        for name, seat in owners.items():
            if name in layout.regions or seat in tints:
                land = self._land(name)
                canvas.fill(land.mask, TINT + tints.get(seat, seat), land.corner)
        self._draw_fog(canvas, scene)
        self._draw_attacks(canvas, scene)
        for name, seat in owners.items():
            count = badges.count_text(scene.armies.get(name, 0))
            canvas.stamp(
                badges.badge(seat, count, layout.scale, self._halo),
                layout.anchors[name],
                STRONG + seat,
            )
        for name in scene.capitals:
            marks.draw_crown(canvas, self._crown_place(name), layout.scale)
        legend.name_players(canvas, tuple(scene.players), layout.size[1], scene.teams)
        picture = self._picture(canvas, scene.neutral)
        # Stripes and a diagram's lines repay a longer search.
        data = png(picture, _EFFORT + bool(scene.hidden or not layout.regions))
        if _BUDGET < len(data) < _BUDGET * 1.2 and layout.artwork is None:
            canvas.coarsen()
            data = png(self._picture(canvas, scene.neutral), _EFFORT + 1)
        return Drawing(data, picture, layout)

    def outline(self) -> Outline:
        """The empty board, for a page that draws the armies itself."""
        from pbem.pictures.artwork import traced  # Letters need none of that module.

        layout = empty_board(*self._source)[0] if self._source else self.layout
        shapes = layout.shapes or {name: traced(r) for name, r in layout.regions.items()}
        return Outline(
            size=layout.size,
            background=png(self._picture(self._board, None), 9),
            anchors={name: rounded(anchor) for name, anchor in layout.anchors.items()},
            shapes={name: "".join(map(_path_data, rings)) for name, rings in shapes.items()},
            badge=(round(badges.WIDTH * layout.scale), round(badges.HEIGHT * layout.scale)),
        )

    def _page(self, players: int, fog: bool, capitals: bool) -> Canvas:
        """The empty board, over a legend with room for so many players."""
        width, top = self.layout.size
        foot = _foot(width, self.layout.lines, legend.more_rows(players), fog, capitals)
        page = Canvas.blank((width, top + foot.tones.height))
        page.paste(self._board, 0)
        page.paste(foot, 1j * top)
        return page

    def _land(self, name: str) -> Region:
        layout = self.layout
        if not (land := layout.regions.get(name) or self._parts.get(("land", name))):
            land = marks.pad(layout.badge_box(name).joined(layout.label_box(name)).grown(3))
            self._parts.put(("land", name), land, memory_of(land.mask))
        return land

    def _draw_fog(self, canvas: Canvas, scene: Scene) -> None:
        hidden = {name: at for name, at in self.layout.anchors.items() if name in scene.hidden}
        for name in hidden:
            land = self._land(name)
            if not (stripes := self._parts.get(("fog", name))):
                stripes = marks.fog_over(land)
                self._parts.put(("fog", name), stripes, memory_of(stripes))
            marks.cover(canvas, land, stripes)
        for name, at in hidden.items():
            if name in scene.last_seen:
                seat, armies = scene.last_seen[name]
                count = badges.count_text(armies)
                marks.draw_last_seen(canvas, at, seat % _SEATS, count, self.layout.scale)
            else:
                marks.draw_unknown(canvas, at, self.layout.scale)

    def _crown_place(self, name: str) -> complex:
        """On the badge, or at its side if the crown would hide more there."""
        layout = self.layout

        def covers(at: complex) -> int:
            box = Box.around(at, 30 * layout.scale, 20 * layout.scale)
            badges_hit = set(layout.badge_index.overlapping(box.grown(-4))) - {name}
            names_hit = layout.label_index.overlapping(box)
            return 2 * len(badges_hit) + len(names_hit) + 9 * (not box.within(layout.size))

        return min(
            (layout.anchors[name] + step * layout.scale for step in _CROWN_STEPS), key=covers
        )

    def _draw_attacks(self, canvas: Canvas, scene: Scene) -> None:
        # One arrow for each way across a border: the last conquest, or else the last attempt.
        latest = {
            (source, target): (seat, conquered)
            for source, target, seat, conquered in sorted(scene.attacks, key=lambda a: a[3])
            if source != target and source in self.layout.anchors and target in self.layout.anchors
        }
        crossed: dict[str, None] = {}
        for (source, target), (seat, conquered) in latest.items():
            way = source, target, conquered, (target, source) in latest
            stamps, names = self._parts.get(way) or self._arrow(way)
            for stamp in stamps:
                canvas.stamp(stamp, ground=STRONG + seat % _SEATS)
            crossed |= dict.fromkeys(names)
        for name in crossed:
            canvas.stamp(self._name_over_arrow(name), self.layout.labels[name][1])

    def _arrow(self, way: tuple[str, str, bool, bool]) -> tuple[list[Stamp], list[str]]:
        if kept := _ARROWS.get((self._identity, way)):
            stamps, names = [stamp.unpacked() for stamp in kept[0]], kept[1]
        else:
            stamps, names = self._new_arrow(*way)
            packed = [stamp.packed() for stamp in stamps]
            size = sum(700 + len(stamp.data) for stamp in packed)
            _ARROWS.put((self._identity, way), (packed, names), size)
        self._parts.put(way, (stamps, names), sum(stamp.memory for stamp in stamps))
        return stamps, names

    def _new_arrow(
        self, source: str, target: str, conquered: bool, both_ways: bool
    ) -> tuple[list[Stamp], list[str]]:
        """The arrow's stamps, and the names that it crosses."""
        layout = self.layout
        start, end = layout.anchors[source], layout.anchors[target]
        strokes = layout.route(source, target)
        if len(strokes) > 1:
            strokes = [[start, strokes[0][-1]], [strokes[-1][0], end]]
        elif both_ways:  # both keep to their right, so that neither covers the other
            strokes = [layout.clearest_curve(source, target, (14, 22, 32))]
        elif layout.regions or not strokes:
            strokes = [layout.clearest_curve(source, target, _BENDS)]
        stamps, crossed = [], []
        for stroke in strokes:
            points = resampled(stroke, 3)
            shown = [
                p for p in points if min(abs(p - start) + 10, abs(p - end)) > 25 * layout.scale
            ]
            # The head must not end up under the target's own name.
            while len(shown) > 5 and layout.label_box(target).grown(1).holds(shown[-1]):
                shown.pop()
            shown = shown if len(shown) > 1 else [stroke[0], stroke[-1]]
            stamps.append(arrows.attack_arrow(shown, conquered, layout.scale, self._halo))
            for point in shown[::3]:
                crossed += layout.label_index.overlapping(Box.around(point, 12, 12))
        return stamps, list(dict.fromkeys(crossed))

    def _name_over_arrow(self, name: str) -> Stamp:
        text, size = self.layout.labels[name][0], self.layout.name_size
        if not (stamp := _NAMES.get((text, size))):
            stamp = lettering.label(text, size, WHITE)
            _NAMES.put((text, size), stamp, stamp.memory)
        return stamp

    def _picture(self, canvas: Canvas, neutral: int | None) -> Image.Image:
        colours = _palette(tuple(self.layout.colours), neutral, self.layout.artwork is not None)
        if self.layout.artwork is None:
            return canvas.picture(colours, merged=marks.MERGED)
        overlay = canvas.picture(colours, "RGBA").convert("RGBA")
        picture = Image.new("RGB", overlay.size, "white")
        picture.paste(self.layout.artwork)
        picture.paste(overlay, mask=overlay)
        return picture.quantize(256, Image.Quantize.FASTOCTREE)


@lru_cache(maxsize=64)
def _palette(continents: tuple[str, ...], neutral: int | None, clear: bool) -> bytes:
    return palette(marks.with_their_colours(continents), neutral, clear)


def _foot(
    width: int, lines: tuple[legend.Line, ...], more_rows: int, fog: bool, capitals: bool
) -> Canvas:
    """All that stands under the board, but for the players. Maps of one width share it."""
    kind = width, lines, more_rows, fog, capitals
    if foot := _FEET.get(kind):
        return foot
    rows = legend.blank_legend(width, lines, len(SEAT_STYLES) * more_rows)
    foot = Canvas.blank((width, rows.tones.height + key.height(width) * (fog or capitals)))
    foot.paste(rows, 0)
    if fog or capitals:
        foot.paste(key.key_row(width, fog, capitals), 1j * rows.tones.height)
    return _FEET.put(kind, foot, memory_of(foot.grounds, foot.tones))


def _path_data(ring: Stroke) -> str:
    return "M" + " ".join(f"{round(p.real, 1):g},{round(p.imag, 1):g}" for p in ring) + "Z"
