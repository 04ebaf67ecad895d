"""`new game`, and the lines after it that describe the game."""

import re
from collections.abc import Callable, Sequence

from pbem.bots.levels import split_level
from pbem.orders import house_rules
from pbem.orders.game_fields import (
    LISTS,
    Fault,
    Field,
    fault_in,
    fields_in,
    is_game_field,
    signs_off,
    too_few_teams,
)
from pbem.orders.limits import MAX_NOTE_LENGTH, MAX_PEOPLE
from pbem.orders.margin import overflows
from pbem.orders.people import checked_name, read_people
from pbem.orders.reading import Meaning, Unreadable, means, wrong
from pbem.orders.requests import NewGame
from pbem.orders.teams import read_teams
from pbem.orders.words import clean, without_bullet

_OPENING = re.compile(
    r'new ?game(?:(?:: ?| )(?:(?:called|named) )?(?:"([^"]+)"|([\w-]+)))?[.:!*]?', re.IGNORECASE
)
_NOTE = re.compile(r"notes? ?[:=]", re.IGNORECASE)
_MOST_FAULTS_SHOWN = 5


def opens_new_game(body: str) -> bool:
    return _OPENING.fullmatch(body) is not None


def read_new_game(
    body: str, following: Sequence[str], is_an_order: Callable[[str], bool]
) -> tuple[Meaning, int]:
    """The game, and how many of the following lines describe it. They end at chat or an order."""
    fields: list[Field] = []
    faults: list[Fault] = []
    used = 0
    for count, line in enumerate(following, 1):
        text = without_bullet(clean(line))
        if not text:
            continue
        adjacent = used == count - 1
        last = fields[-1] if fields else Field("", "")
        if _NOTE.match(text):
            fields.append(Field("note", re.split("[:=：＝]", line, maxsplit=1)[-1].strip()))
        elif adjacent and _continues_note(last, following[used - 1], line):
            fields[-1] = Field("note", f"{last.value} {line.strip()}".strip())
        elif found := fields_in(text):
            fields += found
        elif not is_an_order(line) and (
            joint := _joint_to_teams(fields, following[used - 1], text)
        ):
            fields[-1] = Field("teams", f"{last.value}{joint}{text}")
        elif _continues(last, text, adjacent) and not is_game_field(text):
            fields[-1] = Field(last.key, f"{last.value} {text}")
        elif not (text.startswith(">") or is_an_order(line)) and (fault := fault_in(text)):
            faults.append(fault)
            fields.append(fault.meant or Field("heading", ""))
        else:
            break
        used = count
    opening = _OPENING.fullmatch(body)
    try:
        game = _game(opening and (opening[1] or opening[2]), fields, faults)
    except Unreadable as error:
        return error.meaning, used
    return _with_faults(game, faults), used


def _with_faults(game: NewGame, faults: Sequence[Fault]) -> Meaning:
    """The game is still offered, so that a footer which looks like a setting locks nobody out."""
    if not faults:
        return means(game)
    shown = [fault._asdict() | {"meant": bool(fault.meant)} for fault in faults]
    return wrong("unknown-setting", (game,), faults=shown[:_MOST_FAULTS_SHOWN])


def _continues_note(field: Field, before: str, line: str) -> bool:
    """Whether a line goes on with a note: wrapped, or typed under a bare `note:`."""
    goes_on = field.key == "note" and (not field.value or overflows(before, line))
    text = without_bullet(clean(line))
    return goes_on and not (is_game_field(text) and re.search("[:=@]", text))


def _continues(field: Field, text: str, adjacent: bool) -> bool:
    """Whether a line goes on with a list: wrapped, or typed one person a line."""
    key, value = field
    if key not in LISTS:
        return False
    if key == "bots":
        return adjacent and (not value or value.endswith(","))
    is_order = text.lower().startswith(("set ", "replace ", "say ", "tell ", "dispute "))
    return "@" in text and (adjacent or not value) and not is_order


def _joint_to_teams(fields: Sequence[Field], before: str, text: str) -> str:
    """What joins a line to the teams above it, if it is their wrapped end or one more team."""
    if not fields or fields[-1].key != "teams" or signs_off(text):
        return ""
    value = fields[-1].value
    if overflows(before, text) or re.search(r"(?:[,&/+]|\band|\bvs\.?)$", value):
        return " "
    # Under a bare `teams:`, each line is a team. A name alone may be the sender's signature.
    is_a_list = re.search(r"[,&+]| and |^[\w ]+[:=] ?[^\W\d]", text) and not text.endswith(",")
    is_needed = value.count("\n") < 2
    return "\n" if value[:1] in ("", "\n") and (is_needed or is_a_list) else ""


def _game(name: str | None, fields: Sequence[Field], faults: list[Fault]) -> NewGame:
    """Raises Unreadable, or adds to `faults` what the game can do without."""
    people: dict[str, list[tuple[str, str]]] = {"players": [], "spectators": []}
    bots: list[str] = []
    settings: dict[str, str] = {}
    texts: dict[str, list[str]] = {"note": [], "teams": [], "heading": []}
    for key, value in fields:
        if key in texts:
            texts[key].append(value)
        elif key in people:
            people[key] += read_people(value)
        elif key == "bots":
            typed = (bot.strip(" .") for bot in re.split("[,;&]| and ", value))
            bots += [checked_name(bot) for bot in typed if bot and bot.lower() != "none"]
        elif not (value := value.strip(' ."')):
            raise Unreadable("malformed", order="new game")
        elif key == "name":
            name = value
        elif settings.setdefault(key, checked_name(value)) != value:
            raise Unreadable("ambiguous-order", about="options")
    listed = [text for text in texts["teams"] if text.lower().strip(". ") not in ("no", "none")]
    seated = [name for name, _ in (*people["players"], *map(split_level, bots))]
    teams = read_teams("\n".join(listed), seated)
    if listed and len(teams) < 2:
        faults.append(too_few_teams(" ".join(" ".join(listed).split())))
        teams = []
    in_teams = sum(len(members) or 1 for _, members in teams)
    if max(len(bots) + sum(map(len, people.values())), in_teams) > MAX_PEOPLE:
        raise Unreadable("too-many", what="people", most=MAX_PEOPLE)
    note = "\n".join(filter(None, texts["note"]))
    if len(note) > MAX_NOTE_LENGTH:
        raise Unreadable("too-many", what="note", most=MAX_NOTE_LENGTH)
    rules = {key: value for key, value in settings.items() if key in house_rules.KEYS.values()}
    return NewGame(
        name and checked_name(name),
        tuple(people["players"]),
        tuple(bots),
        tuple(people["spectators"]),
        tuple(item for item in settings.items() if item[0] not in rules),
        note or None,
        tuple(rules.items()),
        tuple(teams),
    )
