"""Bytes to text, believing the charset label only as far as the bytes bear it out."""

import codecs
import re
from encodings import normalize_encoding
from encodings.aliases import aliases

import charset_normalizer

_BOMS = (
    (codecs.BOM_UTF8, "utf_8_sig"),
    (codecs.BOM_UTF32_LE, "utf_32"),
    (codecs.BOM_UTF32_BE, "utf_32"),
    (codecs.BOM_UTF16_LE, "utf_16"),
    (codecs.BOM_UTF16_BE, "utf_16"),
)
# Labels that Python lacks, and labels under which clients send a larger character set.
_MEANT = {
    "latin_1": "cp1252",
    "windows_874": "cp874",
    "tis_620": "cp874",
    "iso_8859_8_i": "iso8859_8",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "x_gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "x_sjis": "cp932",
    "windows_31j": "cp932",
    "x_mac_roman": "mac_roman",
    "koi8_u": "koi8_u",
}
# A sender must not pick any codec at all: punycode, for one, takes quadratic time.
_KNOWN = {*aliases.values(), *_MEANT.values()}
_SAMPLE = 20_000
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]{4}")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def decode_text(data: bytes, label: str = "") -> str:
    """Always succeeds, and gives text that any database can store."""
    return _UNSTORABLE.sub("", _decode(data, _codec(label)))


def _codec(label: str) -> str:
    name = normalize_encoding(label[:40].lower())
    name = aliases.get(name, name)
    name = _MEANT.get(name, name)
    return name if name in _KNOWN else ""


def _decode(data: bytes, codec: str) -> str:
    for bom, marked in _BOMS:
        if data.startswith(bom):
            return data.decode(marked, "replace")
    sample = data[:_SAMPLE]
    if sample.count(0) * 4 > len(sample):
        width = 32 if codec.startswith("utf_32") else 16
        order = "be" if sample[:: width // 8].count(0) * width > len(sample) * 4 else "le"
        return data.decode(f"utf_{width}_{order}", "replace")
    if codec.startswith(("utf_16", "utf_32")):
        codec = ""
    if codec in ("utf_7", "hz") or codec.startswith("iso2022"):
        candidates = [codec, "utf_8"]
    elif b"\x1b$B" in sample:
        candidates = ["iso2022_jp_ext", "utf_8"]
    else:
        # Text in another charset is almost never valid UTF-8, so that overrules the label.
        candidates = ["utf_8", codec]
    for candidate in filter(None, candidates):
        try:
            return data.decode(candidate)
        except (ValueError, LookupError, RuntimeError):
            continue
    return data.decode(_guess(sample), "replace")


def _guess(sample: bytes) -> str:
    as_utf8 = sample.decode("utf_8", "replace")
    damaged = as_utf8.count("\ufffd")
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 2 * damaged:
        return "utf_8"
    # A detector guesses wildly from a few stray accents, dashes and no-break spaces.
    if not _NON_ASCII_RUN.search(sample):
        return "cp1252"
    best = charset_normalizer.from_bytes(sample, cp_exclusion=["utf_16_be", "utf_16_le"]).best()
    return best.encoding if best else "cp1252"
