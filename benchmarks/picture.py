"""Times the board picture: python -m benchmarks.picture [MAP ...]

A number in place of a map stands for a grid of so many territories. Each map is drawn in 100
different positions of six players with up to 12 arrows. The times are processor time, and include
making each badge and arrow when it is first needed.
"""

import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

from pbem.maps import load_map, shipped_maps
from pbem.pictures import Painter, prepare
from pbem.pictures.scene import sample_scene
from tests.support.map_files import grid, write


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, (time.process_time() - start) * 1000


def row(name, path):
    loaded, loading = timed(load_map, path)
    prepared, preparing = timed(prepare, loaded.map, loaded.art)
    painter, opening = timed(Painter, loaded.map, loaded.art, prepared)
    runs = [timed(painter.draw, sample_scene(loaded.map, seed)) for seed in range(100)]
    sizes = [len(picture) / 1000 for picture, _ in runs]
    times = sorted(taken for _, taken in runs)
    return (
        f"| {name} | {painter.size[0]}×{painter.size[1]} | {loading:.0f} ms | {preparing:.0f} ms "
        f"| {len(prepared) / 1000:.0f} KB | {opening:.1f} ms | {statistics.median(times):.1f} ms "
        f"| {times[94]:.1f} ms | {statistics.median(sizes):.0f} KB | {max(sizes):.0f} KB |"
    )


def main(names):
    print("| Map | Pixels | Load | Prepare | Stored | Open | Draw | Draw, 95% | Size | Largest |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            if name.isdigit():
                text = grid(int(name), round(math.sqrt(1.6 * int(name))))
                print(row(f"a grid of {name}", write(Path(folder), text)))
            else:
                print(row(name, name))


if __name__ == "__main__":
    main(sys.argv[1:] or [*shipped_maps(), "400", "1000"])
