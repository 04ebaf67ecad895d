"""One small map in each format: Ash - Birch - Côte Sud - Dune, and one way from Dune to Ash."""

NATIVE = """\
name = "tiny"

[[continent]]
name = "North"
bonus = 2

[[continent]]
name = "South"
bonus = 0

[[territory]]
name = "Ash"
continent = "North"
borders = ["Birch"]
at = [100, 60]

[[territory]]
name = "Birch"
continent = "North"
borders = [
    "Ash",
    "Côte Sud",
]
at = [300, 60]

[[territory]]
name = "Côte Sud"
continent = "South"
borders = ["Dune"]
at = [300, 220]

[[territory]]
name = "Dune"
continent = "South"
attacks = ["Ash"]
at = [100, 220]
"""

DOMINATION = """\
; a comment
name tiny

[files]
pic tiny.png
map regions.png
crd tiny.cards

[continents]
North 2 red
South 0 blue

[countries]
1 Ash 1 100 60
2 Birch 1 300 60
3 Côte_Sud 2 300 220
4 Dune 2 100 220

[borders]
1 2
2 1 3 3
3 2 4
4 3 1
"""

CONQUEST = """\
[Map]
image=tiny.png
wrap=no

[Continents]
North=2
South=0

[Territories]
Ash,100,60,North,Birch
Birch,300,60,North,ash,Côte Sud,CÔTE SUD

Côte Sud,300,220,South,Birch,Dune
Dune,100,220,south,Côte Sud,Ash,"""

FORMATS = {"native": NATIVE, "domination": DOMINATION, "conquest": CONQUEST}


def write(folder, text, encoding="utf-8"):
    path = folder / ("tiny.toml" if "[[" in text else "tiny.map")
    path.write_bytes(text.encode(encoding))
    return str(path)


def grid(count, columns, spacing=20):
    """A Conquest map of squares, with a continent for each row."""
    rows = range(-(-count // columns))
    lines = ["[Continents]", *(f"Row {row}=2" for row in rows), "[Territories]"]
    for n in range(count):
        row, column = divmod(n, columns)
        near = [
            n - columns,
            n + columns,
            *[n - 1] * (column > 0),
            *[n + 1] * (column < columns - 1),
        ]
        names = ",".join(f"Land {other}" for other in near if 0 <= other < count)
        lines.append(f"Land {n},{column * spacing},{row * spacing},Row {row},{names}")
    return "\n".join(lines)
