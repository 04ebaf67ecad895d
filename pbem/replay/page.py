"""Fills the replay's templates. The page holds all that it needs, and may load nothing."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateError

from pbem import files
from pbem.board.holdings import sides_of
from pbem.board.markup import empty_board_html
from pbem.board.telling import dice_of, lines_of
from pbem.errors import UserError
from pbem.letters.filters import FILTERS
from pbem.letters.plain import clean
from pbem.letters.story import describe
from pbem.pictures import Painter
from pbem.presets import checked_options
from pbem.record import Record
from pbem.record.holders import HandedOver, Holders
from pbem.replay.steps import WITHHELD, Step, steps_of
from pbem.resources import TEMPLATES
from pbem.rules import events as e
from pbem.rules.map import Map
from pbem.rules.options import Options


@dataclass(frozen=True)
class Replay:
    page: bytes
    """HTML in ASCII, so that no browser can mistake its encoding."""
    policy: str
    """The Content-Security-Policy to serve it with."""


def replay_page(record: Record, art: bytes, overrides: Path | None = None) -> bytes:
    """The game as one HTML page."""
    return replay_of(record, art, overrides).page


def replay_of(record: Record, art: bytes, overrides: Path | None = None) -> Replay:
    """The page and its policy, which allows inline styles at large only to a host's own markup."""
    board = record.map.board()
    events = [e.from_json(entry.event) if entry.event else WITHHELD for entry in record.events]
    begin = next((event for event in events if isinstance(event, e.Began)), None)
    if begin is None:
        raise UserError(f"{record.name} has not started, so there is nothing to replay yet.")
    reasons = [entry.reason for entry in record.events]
    options = checked_options(record.options, "options")
    steps = steps_of(board, options, events, reasons)

    def is_hosts(name: str) -> bool:
        return overrides is not None and (overrides / "replay" / name).is_file()

    def source(name: str) -> str:
        folder = overrides if overrides and is_hosts(name) else TEMPLATES
        return files.read_text(folder / "replay" / name)

    style = _inline(files.read_text(TEMPLATES / "board" / "board.css") + source("page.css"))
    script = _inline(source("player.js"))
    # A script that was written for the first release draws on a picture, and shares no code.
    if on_board := "Board.mount" in script:
        script = _inline(files.read_text(TEMPLATES / "board" / "board.js")) + script
    own_markup = is_hosts("page.jinja") or is_hosts("player.js")
    styles = "'unsafe-inline'" if own_markup else f"'sha256-{_hash(style)}'"
    policy = (
        f"default-src 'none'; img-src data:; style-src {styles}; "
        f"script-src 'sha256-{_hash(script)}'; base-uri 'none'; form-action 'none'"
    )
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
        names = list(holders.names)
        everyone = [
            clean(words.holders([n.old for n in holders.handovers if n.seat == seat], name))
            for seat, name in enumerate(names)
        ]
        unit = "round" if options.together else "turn"
        sides = sides_of(names, begin.players, options.teams)
        game: dict[str, Any] = {
            "sides": [s | {"team": s["team"] and clean(words.team(s["team"]))} for s in sides],
            "steps": _steps(steps, board, holders, words),
            "board": empty_board_html(board, art, sides) if on_board else None,
        }
        # The first release's templates were given the board as a picture.
        outline = Painter(board, art).outline() if own_markup else None
        if outline:
            places = [{"name": name, "at": outline.anchors[name]} for name in board.names]
            game |= {"size": outline.size, "badge": outline.badge, "territories": places}
        page = environment.get_template("page.jinja").render(
            record=record,
            outline=outline,
            background=outline and base64.b64encode(outline.background).decode(),
            style=style,
            script=script,
            script_hash=_hash(script),
            policy=policy,
            game=game,
            territories=board.names,
            unit=unit,
            names=everyone[: begin.players],
            teams=_teams(options, everyone),
        )
    except TemplateError as error:
        raise UserError(f"A template in {overrides}/replay is faulty: {error}. Fix it.") from None
    return Replay(_inline(page).encode(), f"{policy}; frame-ancestors 'none'")


def _inline(text: str) -> str:
    """As a browser will read it from the page, which is what it hashes."""
    return text.replace("\r\n", "\n").encode("ascii", "xmlcharrefreplace").decode()


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _teams(options: Options, names: list[str]) -> dict[str, list[str]]:
    teams: dict[str, list[str]] = {}
    for team, name in zip(options.teams, names, strict=False):
        teams.setdefault(team, []).append(name)
    return teams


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
    first, names = step.events[0], holders.names_at(step.number)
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
        shown |= {"defender": first.defender, "dice": dice_of(step.events)}
    lines = lines_of(step.events, names, words)
    if isinstance(first, e.Ruled) and (handover := holders.ruled_at(step.number)):
        lines = [describe(first | {"player": handover.old, "newcomer": handover.new}, names)]
    return shown | {"lines": [clean(line) for line in (*lines, *map(words.reason, step.reasons))]}
