"""Says what is wrong with a line that TOML refuses, and how to write it."""

import re

_LINE = re.compile(r"\(at line (\d+),")
_PAIR = re.compile(r"""\s*("[^"]*"|'[^']*'|[^=:]+?)\s*([=:])\s*(.*?)\s*""")
_GOOD_KEY = re.compile(r"""([A-Za-z0-9_-]+|"[^"]*"|'[^']*')(\s*\.\s*(?=.)|$)""")
_SECRET = re.compile("password|token|database", re.IGNORECASE)
_CURLY = "“”„‘’«»"
_GENERAL = 'Write each line as key = "text" or key = 5, with straight quotes.'


def explain(text: str, error: str) -> str:
    """The fix for the line that tomllib's error names. It never shows a secret's value."""
    if "\0" in text:
        return "It seems to be UTF-16. Save the file as UTF-8."
    lines = text.rstrip("\n").split("\n")
    place = _LINE.search(error)
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1].strip()[:200]
    if line.startswith("["):
        if "twice" in error:
            return f"The table {line} is there twice. Put its keys under one heading."
        return f"A heading is one word in brackets, like [relay], and not {line}."
    if not (pair := _PAIR.fullmatch(line)):
        return "Close the bracket or quote that is open." if not place else _GENERAL
    key, sign, value = pair.groups()
    if "overwrite" in error or "Duplicate" in error:
        return f"The key {key} is there twice. Remove one."
    good_key = key if not _GOOD_KEY.sub("", key) else f'"{key.strip(_CURLY)}"'
    good_value, why = _mended(value)
    if good_key != key:
        why = "needs straight quotes, as it has more than plain letters, digits and hyphens"
    elif sign == ":":
        why = "needs = in place of the colon"
    elif not why:
        return f"See the value of {key}. A list is written [1, 2], and a table {{ a = 1, b = 2 }}."
    if _SECRET.search(key):
        good_value = f"{good_value[0]}...{good_value[0]}" if good_value[0] in "\"'" else '"..."'
    return f"The key {key} {why}. Write: {good_key} = {good_value}"


def _mended(value: str) -> tuple[str, str]:
    """The value as TOML wants it, and what was wrong with it, if anything."""
    value = re.sub(r"""\s+#[^"']*$""", "", value)
    words = value.strip(_CURLY + "\"'")
    if value.lower() in ("true", "false", "yes", "no", "on", "off"):
        switch = "true" if value.lower() in ("true", "yes", "on") else "false"
        return switch, "" if value == switch else "takes true or false, in lower case"
    if value.startswith(("[", "{")) or re.fullmatch(r"-?[1-9]\d*|0", value):
        return value, ""
    if "\\" in words or '"' in words:
        return f"'{words}'", "has a backslash or a quote in its value, which needs single quotes"
    if value in (f'"{words}"', f"'{words}'"):
        return value, ""
    return f'"{words}"', "needs its value between two straight quotes"
