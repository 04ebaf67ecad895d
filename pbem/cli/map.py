"""pbem map check | list"""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pbem.cli.common import Commands, add_command, add_group
from pbem.cli.terminal import counted, print_json
from pbem.errors import UserError

if TYPE_CHECKING:
    from pbem.maps import LoadedMap, MapReport


def register(commands: Commands) -> None:
    actions = add_group(commands, "map", "check a map file, or list the shipped maps")
    summary = "list a map's faults, each with its line"
    check = add_command(actions, "check", run_check, summary, shows=True)
    check.description = "Check a map in pbem's, Domination's or Conquest's format."
    check.add_argument("file", metavar="FILE", help="a map file, or the name of a shipped map")
    check.add_argument(
        "--preview", type=Path, metavar="OUT.png", help="draw the map with a made-up position"
    )
    add_command(actions, "list", run_list, "list the shipped maps", shows=True)


def run_check(args: argparse.Namespace) -> int:
    from pbem.maps import check_map

    report = check_map(args.file)
    facts = _facts(report)
    if args.preview and report.loaded:
        _write_preview(report.loaded, args.preview)
    if args.json:
        faults, warnings = (
            [asdict(n) for n in notes] for notes in (report.faults, report.warnings)
        )
        print_json({"ok": not faults, **facts, "faults": faults, "warnings": warnings})
        return 1 if faults else 0
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for fault in report.faults:
        print(fault, file=sys.stderr)
    if report.faults:
        print(f"{counted(len(report.faults), 'fault')}: the map cannot be played.", file=sys.stderr)
        return 1
    print(f"{facts['name']} ({report.format} format): {_sizes(facts)}. No faults.")
    if args.preview:
        print(f"Wrote {args.preview}.")
    return 0


def run_list(args: argparse.Namespace) -> None:
    from pbem.maps import check_map, shipped_maps

    maps = [_facts(check_map(name)) for name in shipped_maps()]
    if args.json:
        print_json(maps)
        return
    for facts in maps:
        print(f"{facts['name']:<9}{facts['description']}\n{'':<9}{_sizes(facts)}")


def _facts(report: "MapReport") -> dict[str, Any]:
    if report.loaded is None:
        return {"format": report.format}
    board = report.loaded.map
    attacks = [(name, other) for name in board.names for other in board.borders[name]]
    borders = len(set(map(frozenset, attacks)))
    return {
        "name": board.name,
        "format": report.format,
        "description": report.description,
        "territories": len(board.territories),
        "continents": len(board.continents),
        "borders": borders,
        "one_way_borders": 2 * borders - len(attacks),
    }


def _sizes(facts: dict[str, Any]) -> str:
    one_way = f" ({facts['one_way_borders']} one-way)" if facts["one_way_borders"] else ""
    continents = counted(facts["continents"], "continent")
    borders = counted(facts["borders"], "border")
    return f"{facts['territories']} territories, {continents}, {borders}{one_way}"


def _write_preview(loaded: "LoadedMap", path: Path) -> None:
    from pbem.pictures import Painter
    from pbem.pictures.sample import sample_scene

    if path.suffix.lower() != ".png":
        raise UserError(f"{path}: the preview is a PNG picture. Give a name that ends in .png.")
    try:
        path.write_bytes(Painter(loaded.map, loaded.art).draw(sample_scene(loaded.map)))
    except OSError as error:
        raise UserError(
            f"{path}: {error.strerror}. Choose another place for the preview."
        ) from None
