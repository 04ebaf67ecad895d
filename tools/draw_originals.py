"""Makes the two invented maps in config/maps/, rules and drawing alike.

    uv run --with shapely --with numpy tools/draw_originals.py

A rough coast is shared out among the territories' seeds, and the whole is then crumpled by a
seeded ripple. Territories border where they touch, and along the listed sea routes.
"""

# ruff: noqa: E501 - tables of coordinates read best with an entry a line

import numpy as np
import shapely
from cartography import arc, pieces, place_names, points_text, write_map

from pbem.maps.art import parse_outline

COMMENT = "An invented map, made by tools/draw_originals.py. docs/maps.md describes the format."

_SHRINK = 0.75  # which makes badges and names larger beside the land

# A continent is: name, bonus, colour, where its name stands, and its territories' seeds.
# fmt: off
ISLE = {
    "name": "isle",
    "description": "An island round a lagoon, for a quick game of 2 to 4 players",
    "size": (1200, 720),
    "coasts": "90,250 170,120 330,90 450,130 600,50 790,70 880,150 1040,130 1130,260 1080,380 1120,500 "
    "1000,630 820,660 700,610 740,510 830,450 840,340 740,250 590,225 450,270 380,370 420,480 "
    "520,540 500,640 330,670 170,600 150,480 70,400; 510,370 570,315 680,325 725,400 660,465 550,455",
    "continents": [
        ("Highlands", 2, "#c3e2b4", (400, 40), {"Ravenfell": (400, 180), "Northwatch": (590, 130), "Stonegate": (790, 170)}),
        ("Westmarch", 3, "#f3d9a4", (135, 692), {"Gullhaven": (190, 210), "Oakwood": (330, 330), "Bracken": (150, 390), "Millbrook": (290, 520), "Fernhead": (450, 610)}),
        ("Sunshore", 3, "#f5c3bd", (1070, 66), {"Amber Bay": (1010, 220), "Vineyard": (880, 330), "Dunes": (1050, 430), "Saltmarsh": (930, 540), "Coral Point": (770, 590)}),
        ("Lagoon", 1, "#b7cff0", (618, 516), {"Keep": (615, 390)}),
    ],
    "routes": [("Keep", "Northwatch"), ("Keep", "Oakwood"), ("Keep", "Vineyard"), ("Fernhead", "Coral Point")],
}
STRAITS = {
    "name": "straits",
    "description": "Two shores and the isles between them, for 3 to 5 players",
    "size": (1200, 856),
    "coasts": "50,170 130,70 300,60 440,90 490,180 420,270 350,330 380,420 340,500 420,580 470,690 "
    "380,770 220,750 80,770 40,650 110,540 50,440 90,310; "
    "720,130 830,60 1000,80 1130,60 1165,200 1110,320 1160,430 1110,540 1160,660 1080,770 900,750 "
    "760,770 720,670 820,580 860,490 820,400 850,310 750,240; "
    "535,235 590,190 660,215 675,290 600,325 540,300; 450,410 500,370 570,390 580,465 520,500 455,475; "
    "635,420 700,375 765,410 760,490 690,510 640,480; 525,610 590,560 660,585 668,665 600,705 535,680",
    "continents": [
        ("Frostmark", 2, "#b7cff0", (440, 32), {"Icefall": (140, 150), "Wolf Pass": (280, 130), "Nordhavn": (420, 170), "Tarn": (270, 270)}),
        ("Greenvale", 4, "#c3e2b4", (270, 826), {"Elmshaw": (120, 350), "Kingsford": (290, 420), "Heath": (140, 510), "Barley": (300, 580), "Longmoor": (130, 690), "Otter Bay": (370, 710)}),
        ("Pearl Isles", 3, "#dcc6ea", (604, 135), {"Lantern": (605, 260), "Mistral": (515, 435), "Quay": (700, 445), "Anchor": (597, 635)}),
        ("Emberland", 3, "#f5c3bd", (960, 28), {"Cinder": (800, 160), "Forge": (950, 140), "Upland": (1100, 160), "Ruby Hills": (900, 290), "Geyser": (1060, 300)}),
        ("Goldsands", 4, "#f3d9a4", (960, 826), {"Jasper": (900, 440), "Dry Wells": (1080, 450), "Saffron": (920, 580), "Zenith": (1090, 600), "Palm Coast": (800, 700), "Vulture Rock": (1000, 720)}),
    ],
    "routes": [("Nordhavn", "Lantern"), ("Lantern", "Cinder"), ("Lantern", "Mistral"), ("Lantern", "Quay"), ("Mistral", "Quay"), ("Kingsford", "Mistral"), ("Quay", "Jasper"), ("Mistral", "Anchor"), ("Quay", "Anchor"), ("Otter Bay", "Anchor"), ("Anchor", "Palm Coast")],
}
# fmt: on


def ripple(seed):
    """A smooth displacement of the plane, so that what touched before still touches."""
    chance = np.random.default_rng(seed)
    lengths = np.repeat([230, 110, 55, 28], 5)
    waves = np.exp(1j * chance.uniform(0, 2 * np.pi, len(lengths))) * 2 * np.pi / lengths
    phases = chance.uniform(0, 2 * np.pi, (2, len(lengths)))

    def move(points):
        along = points @ np.array([waves.real, waves.imag])
        shift = [np.sin(along + phase) @ (lengths / 52) for phase in phases]
        return (points + np.stack(shift, 1)).round(3)

    return move


def shrunk(point):
    return [round(value * _SHRINK) for value in point]


def draw_shapes(design, seeds):
    shapes = {}
    for ring in parse_outline(design["coasts"]):
        land = shapely.Polygon(ring).buffer(-25).buffer(45).buffer(-20)
        own = [name for name, seed in seeds.items() if land.contains(shapely.Point(seed))]
        sites = shapely.MultiPoint([seeds[name] for name in own])
        cells = shapely.voronoi_polygons(sites, extend_to=land, ordered=True).geoms
        for name, cell in zip(own, cells if own[1:] else [land], strict=True):
            shapes[name] = shapely.set_precision(cell & land, 0.01).segmentize(4)
    crumpled = shapely.transform(list(shapes.values()), lambda p: ripple(3)(p) * _SHRINK)
    return dict(zip(shapes, shapely.coverage_simplify(crumpled, 1.7), strict=True))


def make(design):
    seeds = {name: seed for *_, members in design["continents"] for name, seed in members.items()}
    shapes = draw_shapes(design, seeds)
    data = {key: design[key] for key in ("name", "description")} | {"size": shrunk(design["size"])}
    data |= {"continent": [], "territory": [], "link": []}
    for continent, bonus, colour, at, members in design["continents"]:
        data["continent"].append(
            {"name": continent, "bonus": bonus, "colour": colour, "label_at": shrunk(at)}
        )
        for name in members:
            later = list(seeds)[list(seeds).index(name) + 1 :]
            shared = {other: (shapes[name].buffer(1) & shapes[other]).length / 2 for other in later}
            for other in (other for other in later if 0 < shared[other] < 20):
                print(f"The border of {name} and {other} is too short to see. Move a seed.")
            borders = [other for other in later if shared[other]]
            borders += [other for one, other in design["routes"] if one == name]
            data["territory"].append({"name": name, "continent": continent, "borders": borders})
    for one, other in design["routes"]:
        start, end = shapely.shortest_line(shapes[one], shapes[other]).coords
        data["link"].append({"between": [one, other], "path": points_text([arc(start, end, 4)])})
    place_names(data, {name: shapely.MultiPolygon(pieces(s)) for name, s in shapes.items()}, {})
    write_map(COMMENT, data)


if __name__ == "__main__":
    make(ISLE)
    make(STRAITS)
