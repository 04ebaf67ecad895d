"""pbem doctor"""

import argparse

from pbem.cli.common import Commands, add_command
from pbem.cli.terminal import print_json, printable
from pbem.durations import parse_duration
from pbem.errors import UserError


def register(commands: Commands) -> None:
    summary = "check the set-up and say how to mend it"
    parser = add_command(commands, "doctor", run, summary, shows=True)
    parser.description = (
        "Check the settings, the database, the relay and the listener or mailbox, and\n"
        "send a test letter to the server's own address. The daemon may be running or not."
    )
    parser.add_argument("--dns", action="store_true", help="check MX, SPF, DKIM and DMARC too")
    parser.add_argument("--no-letter", action="store_true", help="send no test letter")
    parser.add_argument(
        "--wait",
        type=_seconds,
        default=60,
        metavar="TIME",
        help="how long the test letter may take, such as 90s or 5m (default: 60s)",
    )


def run(args: argparse.Namespace) -> int:
    import asyncio
    import dataclasses

    from pbem.daemon.doctor.examination import examine
    from pbem.daemon.doctor.finding import Finding
    from pbem.settings import settings_path

    findings: list[Finding] = []

    async def collect() -> None:
        wait = None if args.no_letter else args.wait
        async for finding in examine(settings_path(args.config), wait, args.dns):
            findings.append(finding)
            if not args.json:
                _print_row(f"{finding.status:8}{finding.check}", finding.detail)
                _print_row("", finding.fix)

    asyncio.run(collect())
    failed = list(dict.fromkeys(found.check for found in findings if found.status == "failed"))
    if args.json:
        checks = [dataclasses.asdict(finding) for finding in findings]
        print_json({"ok": not failed, "checks": checks})
    else:
        print(f"\nFailed: {', '.join(failed)}." if failed else "\nNo check failed.")
    return 1 if failed else 0


def _print_row(label: str, text: str) -> None:
    for line in text.splitlines():
        # Other servers' words and DNS records are among these.
        print(f"{label:25} {printable(line)}", flush=True)
        label = ""


def _seconds(text: str) -> int:
    try:
        return parse_duration(f"{text}s" if text.isdigit() else text)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
