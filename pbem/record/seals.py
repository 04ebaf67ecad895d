"""Checks what stands beside the chain: times, reasons, names and the game's terms.

A seal is the digest of a text and a random key. An event's nonce is made from its time and its
seals, which ties them to the chain. Erasing a text drops its key, so the digest tells nothing.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from pbem.record.format import RecordedEvent, RecordedHolder, RecordedSeal
from pbem.resources import WORDS
from pbem.rules.audit.finding import Finding, Violation

REASON, GAME, TERMS, ART = "reason", "game", "terms", "art"
_MARK = b"pbem"
_ERASED_NAME = re.compile(rf"\d+:[01]:{re.escape(WORDS['former_player'])} \d+")
_CLOCK = ("length", "grace", "timezone", "at", "quiet", "skip_weekends", "holiday_days")
_CALLED = {
    GAME: "the game's name",
    TERMS: "the game's terms (clock, talk, date, and the names of its rules, map and places)",
    ART: "the map's drawing",
}

Seats = Sequence[tuple[Sequence[RecordedHolder], str]]
"""For each seat, its earlier holders and its name today."""


def digest_of(key: bytes, text: str) -> bytes:
    return hashlib.sha256(key + text.encode(errors="replace")).digest()


def terms_text(
    rules: str, talk: str, created_at: datetime, clock: Mapping[str, Any], board: Mapping[str, Any]
) -> str:
    """The terms that the first event's digest leaves out."""
    timing = [float(clock[key]) if key == "grace" else clock.get(key) for key in _CLOCK]
    aliases = [place["aliases"] for place in (*board["territories"], *board["continents"])]
    names = [rules.strip(), board["name"].strip()]
    return json.dumps([*names, talk, _utc(created_at), timing, aliases], separators=(",", ":"))


def name_texts(seats: Seats) -> dict[str, str]:
    """For each holder of each seat: since when, whether by a ruling, and their name."""
    texts = {}
    for seat, (former, present) in enumerate(seats):
        since = [(0, False), *((holder.until, holder.ruled) for holder in former)]
        names = [*(holder.name for holder in former), present]
        for index, ((number, ruled), name) in enumerate(zip(since, names, strict=True)):
            texts[f"name:{seat}:{index}"] = f"{number}:{int(ruled)}:{name}"
    return texts


def check_seals(
    events: Sequence[RecordedEvent],
    texts: Mapping[str, str | None],
    finished_at: datetime | None,
    finding: Finding,
) -> None:
    """Add to the finding of an audit that these events have passed.

    `texts` has each subject but the reasons. None stands for one that is rightly left out.
    """
    try:
        for number, entry in enumerate(events):
            _check_event(number, entry, finding)
        _check_heading(events, texts, finding)
        _check_finish(events, finished_at)
    except Violation as violation:
        finding.problem, finding.event = violation.problem, violation.event
        return
    if older := sum(entry.nonce is not None and not _is_stamped(entry) for entry in events):
        finding.unsealed.append(
            f"The times and reasons of {older} of the events, and any date of finishing among "
            "them: an older pbem wrote them, which did not seal them."
        )


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


def _is_stamped(entry: RecordedEvent) -> bool:
    return bytes.fromhex(entry.nonce or "").startswith(_MARK)


def _fits(seal: RecordedSeal, text: str | None) -> bool:
    key = bytes.fromhex(seal.key or "")
    # A key of another length could hide the start of the text that was really sealed.
    return len(key) == 16 and text is not None and digest_of(key, text).hex() == seal.digest.lower()


def _check_event(number: int, entry: RecordedEvent, finding: Finding) -> None:
    if entry.reason is not None and (entry.event or {}).get("type") != "ruling":
        raise Violation("it has a reason, though it is no ruling", number)
    if not _is_stamped(entry):
        if entry.salt or entry.seals or (entry.leaf and entry.at):
            raise Violation("it has a time or a seal that is not on the chain", number)
        return
    digests = {subject: seal.digest.lower() for subject, seal in entry.seals.items()}
    stamp = json.dumps(
        [entry.at and _utc(entry.at), digests], separators=(",", ":"), sort_keys=True
    )
    nonce = _MARK + digest_of(bytes.fromhex(entry.salt or ""), stamp)[:12]
    if nonce != bytes.fromhex(entry.nonce or ""):
        raise Violation("its time or its seals were changed", number)
    seal = entry.seals.get(REASON)
    if seal and seal.key is None and WORDS["erased"] in (entry.reason or ""):
        finding.unsealed.append(f"The reason at event {number}: part of it is marked as erased.")
    elif not (_fits(seal, entry.reason) if seal else entry.reason is None):
        raise Violation("its reason is not the one that the host gave", number)
    else:
        finding.seals += seal is not None


def _check_heading(
    events: Sequence[RecordedEvent], texts: Mapping[str, str | None], finding: Finding
) -> None:
    seals = {key: seal for entry in events for key, seal in entry.seals.items() if key != REASON}
    if not seals:
        finding.unsealed.append(
            f"The players' names, {', '.join(_CALLED.values())}: this game has not sealed them."
        )
        return
    for subject in seals.keys() - texts.keys():
        raise Violation(f"someone who held a seat is left out ({subject!a:.20})")
    last_public = max(n for n, entry in enumerate(events) if _could_seal(entry))
    for subject, text in texts.items():
        seal, what = seals.get(subject), _CALLED.get(subject) or _name_called(subject, text or "")
        if text is None:
            continue
        if seal and seal.key is None and _ERASED_NAME.fullmatch(text):
            finding.unsealed.append(f"{_capital(what)}: it is marked as erased.")
        elif seal and seal.key is None and subject in _CALLED:
            finding.unsealed.append(f"{_capital(what)}: marked as changed by an import.")
        elif not seal and subject not in _CALLED and int(text.partition(":")[0]) > last_public:
            finding.unsealed.append(f"{_capital(what)}: it is sealed with the next event.")
        elif not (seal and _fits(seal, text)):
            raise Violation(f"there is a change in {what}")
        else:
            finding.seals += 1


def _could_seal(entry: RecordedEvent) -> bool:
    return bool(entry.seals) or (_is_stamped(entry) and "seen_by" not in entry.event)


def _name_called(subject: str, text: str) -> str:
    since, _, name = text.split(":", 2)
    taken = f" from event {since}" if int(since) else ""
    return f"the name in seat {subject.split(':')[1]}{taken}, given as {name}"


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


def _check_finish(events: Iterable[RecordedEvent], finished_at: datetime | None) -> None:
    """A game is finished by its `finish`, or by a later return to it."""
    since: list[RecordedEvent] = []
    for entry in events:
        if since or (entry.event or {}).get("type") == "finish":
            since.append(entry)
    is_sealed = since and all(map(_is_stamped, since))
    if finished_at and is_sealed and finished_at not in (entry.at for entry in since):
        raise Violation("it did not finish at the time that is given")
