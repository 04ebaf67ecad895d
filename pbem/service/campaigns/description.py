"""A campaign's plan as facts, which the host reads before a change and the members after it."""

import zlib
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pbem.durations import format_duration
from pbem.errors import phrase
from pbem.rules.chain import stored_bytes
from pbem.service.campaigns.plan import Plan
from pbem.service.games.creation import Terms


def facts_of(plan: Plan, played: int = 0) -> dict[str, Any]:
    """One entry for each thing that can change. `played` rounds have started."""
    steps = len(plan.rotation)
    return {
        "title": plan.title or plan.name,
        "format": {"format": plan.format, "rounds": plan.rounds}
        | {"finalists": plan.finalists, "advance": plan.advance},
        "starts": plan.starts_at and plan.starts_at.astimezone(plan.zone),
        "pause": plan.break_seconds,
        "points": plan.points.model_dump(),
        "rotation": [
            {"round": number + 1, "every": steps} | _terms(plan.rotation[number % steps])
            for number in range(played, played + steps)
        ],
        "final": plan.final and _terms(plan.final),
    }


def _terms(terms: Terms) -> dict[str, Any]:
    shown = {"map": terms.map.name, "rules": terms.rules_name, "turn": terms.clock.length}
    details = asdict(terms.options) | terms.clock.to_json() | {"talk": terms.talk}
    details["map file"] = f"{zlib.crc32(stored_bytes(terms.map.to_json()) + terms.art):x}"
    return shown | {"most": terms.options.max_players, "details": details}


def differences(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """What has changed, as lines for the host: the old after a -, and the new after a +."""
    lines = []
    for key in (key for key in after if after[key] != before[key]):
        old, new = describe(before, [key]), describe(after, [key])
        lines += [f"- {line}" for line in old if line not in new]
        lines += [f"+ {line}" for line in new if line not in old]
    steps = ([*facts["rotation"], facts["final"]] for facts in (before, after))
    for was, now in zip(*steps, strict=False):
        if was and now and (was["map"], was["rules"]) == (now["map"], now["rules"]):
            for key, value in now["details"].items():
                if key not in ("length", "max_players") and value != was["details"][key]:
                    lines += [f"- {key} = {was['details'][key]}", f"+ {key} = {value}"]
    return list(dict.fromkeys(lines))


def describe(facts: dict[str, Any], keys: Iterable[str]) -> list[str]:
    """Some of the facts, as lines for the host."""
    return [
        phrase("plan-line", key=key, value=value, duration=format_duration).strip()
        for key in keys
        for value in (facts[key] if key == "rotation" else [facts[key]])
    ]
