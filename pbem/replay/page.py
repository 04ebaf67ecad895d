"""Fills the replay's templates. The page holds all that it needs, and may load nothing."""

import base64
import hashlib
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateError

from pbem import files
from pbem.errors import UserError
from pbem.letters.filters import FILTERS
from pbem.letters.plain import clean
from pbem.letters.story import describe
from pbem.pictures import Painter, seat_style
from pbem.pictures.badges import shape_points
from pbem.presets import checked_options
from pbem.record import Record
from pbem.record.holders import HandedOver, Holders
from pbem.replay.steps import WITHHELD, Step, steps_of
from pbem.resources import TEMPLATES
from pbem.rules import events as e
from pbem.rules.dice import losses
from pbem.rules.map import Map
from pbem.rules.missions import Mission
from pbem.rules.options import Options


def replay_page(record: Record, art: bytes, overrides: Path | None = None) -> bytes:
    """The game as one HTML page. It is ASCII, so that no browser can mistake its encoding."""
    board = record.map.board()
    events = [e.from_json(entry.event) if entry.event else WITHHELD for entry in record.events]
    begin = next((event for event in events if isinstance(event, e.Began)), None)
    if begin is None:
        raise UserError(f"{record.name} has not started, so there is nothing to replay yet.")
    reasons = [entry.reason for entry in record.events]
    options = checked_options(record.options, "options")
    steps = steps_of(board, options, events, reasons)

    def source(name: str) -> str:
        own = overrides / "replay" / name if overrides else None
        return files.read_text(own if own and own.is_file() else TEMPLATES / "replay" / name)

    environment = Environment(
        loader=FunctionLoader(source), undefined=StrictUndefined, autoescape=True
    )
    environment.filters.update(FILTERS)
    try:
        # A host's file may be older than some of the sentences.
        plain = environment.overlay(autoescape=False)
        shipped = plain.from_string(files.read_text(TEMPLATES / "replay" / "words.jinja"))
        words = SimpleNamespace(
            **vars(shipped.module) | vars(plain.get_template("words.jinja").module)
        )
        holders = Holders.of(record, [words.neutral][: begin.sides - begin.players])
        names, script = list(holders.names), source("player.js")
        everyone = [
            clean(words.holders([n.old for n in holders.handovers if n.seat == seat], name))
            for seat, name in enumerate(names)
        ]
        unit = "round" if options.together else "turn"
        outline = Painter(board, art).outline()
        page = environment.get_template("page.jinja").render(
            record=record,
            outline=outline,
            background=base64.b64encode(outline.background).decode(),
            style=source("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            game={
                "size": outline.size,
                "badge": outline.badge,
                "sides": [
                    _side(seat, name, begin.players) | {"team": team and clean(words.team(team))}
                    for seat, (name, team) in enumerate(zip_longest(names, options.teams))
                ],
                "territories": [{"name": n, "at": outline.anchors[n]} for n in board.names],
                "steps": _steps(steps, board, holders, words),
            },
            territories=board.names,
            unit=unit,
            names=everyone[: begin.players],
            teams=_teams(options, everyone),
        )
    except TemplateError as error:
        raise UserError(f"A template in {overrides}/replay is faulty: {error}. Fix it.") from None
    return page.encode("ascii", "xmlcharrefreplace")


def _teams(options: Options, names: list[str]) -> dict[str, list[str]]:
    teams: dict[str, list[str]] = {}
    for team, name in zip(options.teams, names, strict=False):
        teams.setdefault(team, []).append(name)
    return teams


def _side(seat: int, name: str, players: int) -> dict[str, Any]:
    style = seat_style(seat, neutral=seat >= players)
    outlines = [
        " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in shape_points(style.shape, digits))
        for digits in (1, 2, 3)
    ]
    return asdict(style) | {"name": name, "outlines": outlines}


def _steps(steps: list[Step], board: Map, holders: Holders, words: Any) -> list[dict[str, Any]]:
    shown, before = [], -1
    for step in steps:
        shown.append(told := _step(step, board, holders, words))
        # The organiser's handovers have no event, and so no step, of their own.
        told["lines"][:0] = [
            describe(HandedOver(step.turn, n.seat, n.old, n.new), holders.names)
            for n in holders.handovers
            if not n.ruled and before < n.number <= step.number
        ]
        before = step.number
    return shown


def _step(step: Step, board: Map, holders: Holders, words: Any) -> dict[str, Any]:
    first, last, names = step.events[0], step.events[-1], holders.names_at(step.number)
    shown: dict[str, Any] = {
        "kind": first.type,
        "title": clean((words.round_title if step.in_round else words.title)(step, names)),
        "turn": step.turn,
        "seat": step.seat,
        "changes": [[place, *held] for place, held in step.changes.items()],
        "cards": step.cards,
    }
    if names != holders.names:
        shown["names"] = names
    if step.goals:
        shown["goals"] = [goal and clean(words.goal(goal, names)) for goal in step.goals]
        shown["capitals"] = [board.names.index(g) for g in step.goals if isinstance(g, str)]
    if isinstance(first, e.Rolled | e.Move):
        shown["arrow"] = [board.names.index(first.source), board.names.index(first.target)]
    if isinstance(first, e.Rolled):
        dice = [[roll.attack, roll.defence] for roll in step.events if isinstance(roll, e.Rolled)]
        lost = map(sum, zip(*(losses(*roll) for roll in dice), strict=True))
        moved_in = sum(move.armies for move in step.events if isinstance(move, e.Move))
        lines = [words.battle(first, names, *lost, moved_in)]
        shown |= {"defender": first.defender, "dice": dice}
    elif isinstance(first, e.Drew):
        lines = [words.draw(first, names, last.figure if isinstance(last, e.CardSeen) else None)]
    elif isinstance(first, e.RoundBegan):
        lines = [describe(first, names), words.incomes(step.events[1:], names)]
    elif isinstance(first, e.MissionDealt):
        dealt = (event for event in step.events if isinstance(event, e.MissionDealt))
        lines = [words.dealt(event, Mission.from_json(event.mission), names) for event in dealt]
    elif isinstance(first, e.CapitalFounded):
        lines = [words.founded(event, names) for event in step.events]
    elif isinstance(first, e.Setback):
        lines = [words.setback(event, names) for event in step.events]
    elif isinstance(first, e.Ruled) and (handover := holders.ruled_at(step.number)):
        lines = [describe(first | {"player": handover.old, "newcomer": handover.new}, names)]
    else:
        lines = [describe(event, names) for event in step.events]
    return shown | {"lines": [clean(line) for line in (*lines, *map(words.reason, step.reasons))]}
