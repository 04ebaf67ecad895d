"""pbem mail list and show."""

from typing import Any

from click import argument, option

from pbem.cli.options import flag, json_flag, number, secrets_flag
from pbem.cli.parsing import command
from pbem.cli.server import reading
from pbem.cli.terminal import Json, bare_time, clock_time, say, show, show_list
from pbem.service.referee.mail_records import Filter, MailLog, find_item

_LINE_OUTCOMES = {"fine": "did not run", "unread": "not applied", "ignored": "chat"}


@command("pbem mail list --game friday --player Ada")
@option("--game", metavar="NAME", help="only that game's, with its players' untagged mail")
@option("--player", metavar="NAME|ADDRESS", help="only from and to that player")
@flag("--inbox", help="only mail that came in")
@flag("--outbox", help="only the server's letters")
@flag("--parked", help="only what raised an error, is held or was given up")
@option("--limit", metavar="40", type=number(1, 100_000), default="40", help="how many to list")
@secrets_flag
@json_flag
def list_all(inbox: bool, outbox: bool, secrets: bool, as_json: bool, **given: Any) -> None:
    boxes = inbox or not outbox, outbox or not inbox
    parked, limit = given["parked"], given["limit"]
    wanted = Filter(given["game"], given["player"], *boxes, parked, limit)
    with reading() as work:
        records = MailLog(work, secrets).newest(wanted)
    show_list(as_json, records, _row, "Nothing is parked." if parked else "There is no such mail.")
    if len(records) >= limit and not as_json:
        say(f"These are the newest {limit}. For more, use --limit.")


def _row(record: Json) -> Json:
    return {
        "id": record["id"],
        "time (UTC)": bare_time(record["at"]),
        "game": record["game"],
        "who": record.get("player") or record.get("address"),
        "what": {"inbox": "mail", "games": "the game itself"}.get(record["box"]) or record["kind"],
        "outcome": outcome_of(record)[:100],
    }


def outcome_of(record: Json) -> str:
    outcome = record["outcome"] or record["status"]
    if record.get("undone"):
        outcome = f"{outcome}, and undone by a rollback"
    if record["status"] == "sent" and "came back" not in outcome:
        return str(outcome)
    return f"{outcome}: {record['detail']}" if record["detail"] else str(outcome)


def reading_of(line: Json) -> str:
    """One line of a mail, and how it was read."""
    outcome = _LINE_OUTCOMES.get(line["outcome"], line["outcome"])
    if line.get("by_host"):
        outcome = f"{outcome}, by the host's ruling"
    if line.get("hidden"):
        return f"line {line['number']}: (hidden without --secrets) [{outcome}]"
    text, understood = line["text"], line["understood"]
    read = f" = {understood}" if understood and understood.lower() != text.lower() else ""
    code = f": {line['code']}" if "code" in line else ""
    return f"line {line['number']}: {text}{read} [{outcome}{code}]"


@command("pbem mail show in-7")
@argument("mail_id", metavar="ID")
@secrets_flag
@json_flag
def show_mail(mail_id: str, secrets: bool, as_json: bool) -> None:
    with reading() as work:
        record = MailLog(work, secrets).whole(find_item(work.session, mail_id))
    show(as_json, record, _print_mail)


def _print_mail(record: Json) -> None:
    is_mail = record["box"] == "inbox"
    facts = {
        "Id": record["id"],
        "From" if is_mail else "To": record["address"],
        **{key.capitalize(): record.get(key) for key in ("player", "game", "turn", "kind")},
        "Subject": record["subject"],
        "Arrived" if is_mail else "Written": clock_time(record["at"]),
        "Dated by its sender": record.get("date_header"),
        "Message-ID": record.get("message_id"),
        "Answers": record.get("answers"),
        "That letter's deadline": clock_time(record.get("deadline")),
        "Outcome": outcome_of(record | {"detail": None}),
        "Error" if is_mail else "Last word on it": record["detail"],
        "Attempts": record.get("attempts"),
        "Taken by the relay": clock_time(record.get("sent")),
        "Next try": clock_time(record.get("next_try")),
    }
    for label, value in facts.items():
        if value is not None:
            say(f"{label}: {value}")
    say()
    for line in record.get("lines", ()):
        say(reading_of(line))
    if record["text"] is not None:
        for line in ["The text:", *record["text"].splitlines()]:
            say(line)
    elif not record["kept"]:
        say("The text has been pruned.")
    else:
        say("The whole text may hold secrets of the game. To see it, add --secrets.")
