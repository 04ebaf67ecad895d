"""pbem preview: every kind of letter as files, for a host who changes the templates."""

import html
from pathlib import Path

from click import argument, option

from pbem.cli.options import config_flag, settings_file
from pbem.cli.parsing import command
from pbem.cli.terminal import say
from pbem.errors import UserError
from pbem.letters.trial import try_templates
from pbem.settings import load_settings

_INDEX = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Sample letters</title>
<body style="font:16px/1.5 sans-serif"><h1>Sample letters</h1><ul>
{}
</ul></body></html>
"""
_ENTRY = '<li><a href="{0}.html">{0}</a> (<a href="{0}.txt">text</a>): {1}</li>'


@command("pbem preview letters")
@argument("folder", type=Path)
@option("--templates", metavar="DIR", type=Path, help="your own (default: as in the settings)")
def preview(folder: Path, templates: Path | None) -> None:
    overrides = templates
    if not overrides and (config_flag() or settings_file().exists()):
        overrides = load_settings(settings_file()).templates
    if overrides and not overrides.is_dir():
        raise UserError(f"{overrides}: no such folder of templates.")

    letters, faults = try_templates(overrides)
    files: dict[str, bytes] = {}
    for name, letter in letters.items():
        page = letter.html
        for picture in letter.pictures:
            files[f"{name}-{picture.filename}"] = picture.png
            page = page.replace(f"cid:{picture.cid}", f"{name}-{picture.filename}")
        files[f"{name}.html"] = page.encode()
        # The byte order mark tells a browser that the text is UTF-8.
        files[f"{name}.txt"] = letter.text.encode("utf-8-sig")
    entries = (_ENTRY.format(name, html.escape(letters[name].subject)) for name in sorted(letters))
    files["index.html"] = _INDEX.format("\n".join(entries)).encode()
    _save(folder, files, overrides)

    say(f"Wrote {len(letters)} letters. Open {folder / 'index.html'} in a browser.")
    if faults:
        heading = "These templates are broken, so the shipped ones were used in their place:"
        raise UserError("\n".join([heading, *faults]))


def _save(folder: Path, files: dict[str, bytes], overrides: Path | None) -> None:
    if overrides and folder.resolve().is_relative_to(overrides.resolve()):
        raise UserError(f"{folder} is among your templates. Write the letters somewhere else.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise UserError(
            f"{folder}: cannot write the letters there ({error.strerror}). Name another folder."
        ) from error
