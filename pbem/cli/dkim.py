"""pbem dkim"""

import argparse
import itertools
from pathlib import Path

from pbem.cli.common import Commands, add_command
from pbem.cli.terminal import print_json
from pbem.errors import UserError


def register(commands: Commands) -> None:
    summary = "make a signing key and print the DNS records"
    parser = add_command(commands, "dkim", run, summary, shows=True)
    parser.description = (
        "Make a DKIM key if there is none, and print the DNS records and the settings\n"
        "that go with it. Run it again to see them again."
    )
    parser.add_argument(
        "--key-file",
        type=Path,
        metavar="FILE",
        help="default: as in the settings, else dkim.pem beside them",
    )
    parser.add_argument(
        "--selector", metavar="NAME", help="the key's name in DNS (default: as set, else pbem)"
    )
    parser.add_argument(
        "--replace", action="store_true", help="make a new key, and keep the old one as FILE.1"
    )


def run(args: argparse.Namespace) -> None:
    import dataclasses
    import json

    from pbem.files import validate
    from pbem.mail.dkim import Signer
    from pbem.mail.records import dkim_record, dmarc_record, mx_record, spf_record
    from pbem.settings import Dkim, load_settings, settings_path

    path = settings_path(args.config)
    settings = load_settings(path)
    keys = (settings.dkim or Dkim(key_file=path.resolve().with_name("dkim.pem"))).model_dump()
    if args.key_file:
        keys["key_file"] = args.key_file.expanduser().absolute()
    if args.selector:
        keys["selector"] = args.selector
    dkim = validate(Dkim, keys, "pbem dkim")

    made, old = _provide_key(dkim.key_file, args.replace)
    records = [
        dkim_record(Signer(dkim, settings.domain)),
        spf_record(settings.domain, settings.relay.host),
        dmarc_record(settings.domain),
    ]
    if not settings.imap:
        records.append(mx_record(settings.domain))
    table = dkim.model_dump(mode="json", exclude_none=True)

    if args.json:
        listed = [dataclasses.asdict(record) | {"line": record.zone_line} for record in records]
        shown = {"made": made, "old_key": old and str(old), "settings": table, "records": listed}
        print_json(shown)
        return
    if made:
        print(f"Made a key, private to you: {dkim.key_file}")
    else:
        print(f"Kept the key that was there (--replace makes a new one): {dkim.key_file}")
    if old:
        print(f"The old key is now {old}. Publish the new record before you restart pbem.")
    print("\nPublish these DNS records:")
    for record in records:
        print(f"\n; {record.note}\n{record.zone_line}")
    if dkim != settings.dkim:
        print(f"\nThen put this at the end of {path}, in place of any [dkim] table, and restart:")
        print("\n[dkim]")
        for key, value in table.items():
            print(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    print("\nCheck the records with: pbem doctor --dns")


def _provide_key(file: Path, replace: bool) -> tuple[bool, Path | None]:
    """Whether a key was made, and where the one before it went."""
    from pbem.files import write_private
    from pbem.mail.dkim import generate_key

    old = None
    try:
        if file.exists() and not (replace and file.is_file()):
            return False, None
        key = generate_key()
        if file.exists():
            names = (file.with_name(f"{file.name}.{number}") for number in itertools.count(1))
            old = file.rename(next(name for name in names if not name.exists()))
        write_private(file, key)
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}. Name another place with --key-file.") from None
    return True, old
