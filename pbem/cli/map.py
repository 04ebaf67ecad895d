"""pbem map check | list"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pbem.cli.common import Commands
from pbem.errors import UserError

if TYPE_CHECKING:
    from pbem.maps import LoadedMap, MapReport


def register(commands: Commands) -> None:
    parser = commands.add_parser("map", help="check a map file, or list the shipped maps")
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    check = actions.add_parser(
        "check",
        help="list a map's faults, each with its line",
        description="Check a map in pbem's, Domination's or Conquest's format.",
    )
    check.add_argument("file", metavar="FILE", help="a map file, or the name of a shipped map")
    check.add_argument(
        "--preview", type=Path, metavar="OUT.png", help="draw the map with a made-up position"
    )
    check.add_argument("--json", action="store_true", help="print JSON")
    check.set_defaults(run=run_check)
    listing = actions.add_parser("list", help="list the shipped maps")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(run=run_list)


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
        print(
            json.dumps(
                {"ok": not faults, **facts, "faults": faults, "warnings": warnings}, indent=2
            )
        )
        return 1 if faults else 0
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for fault in report.faults:
        print(fault, file=sys.stderr)
    if report.faults:
        print(f"{_count(len(report.faults), 'fault')}: the map cannot be played.", file=sys.stderr)
        return 1
    print(f"{facts['name']} ({report.format} format): {_sizes(facts)}. No faults.")
    if args.preview:
        print(f"Wrote {args.preview}.")
    return 0


def run_list(args: argparse.Namespace) -> None:
    from pbem.maps import check_map, shipped_maps

    maps = [_facts(check_map(name)) for name in shipped_maps()]
    if args.json:
        print(json.dumps(maps, indent=2))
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


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _sizes(facts: dict[str, Any]) -> str:
    one_way = f" ({facts['one_way_borders']} one-way)" if facts["one_way_borders"] else ""
    continents = _count(facts["continents"], "continent")
    borders = _count(facts["borders"], "border")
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
