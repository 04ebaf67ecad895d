"""Roboto, and the machine's own fonts for the letters that it lacks. Fontconfig finds those."""

import math
import subprocess
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, repeat

from font_roboto import font_files
from PIL import Image, ImageDraw, ImageFont

_FORMAT = "--format=%{outline}\t%{color}\t%{index}\t%{charset}\t%{file}\n"


@dataclass(frozen=True, eq=False)
class _Face:
    path: str
    index: int = 0
    ranges: tuple[range, ...] = ()

    def has(self, letter: str) -> bool:
        return any(ord(letter) in codes for codes in self.ranges)


_ROBOTO = _Face(font_files["RobotoBold"])


@dataclass(frozen=True)
class Font:
    """Sets one line of text, each part of it in a font that has its letters."""

    size: int

    def getlength(self, text: str) -> float:
        return sum(_length(face, self.size, part) for face, part in _runs(text))

    def write(self, draw: ImageDraw.ImageDraw, text: str, x: float, y: int, grow: int = 0) -> None:
        """Draw the text with the middle of its baseline at x, y."""
        x -= self.getlength(text) / 2
        for face, part in _runs(text):
            if face is _ROBOTO:
                # It has no kerning or joining here, and pasting is far quicker than setting.
                for letter in part:
                    mask, left, top = _glyph(letter, self.size, grow)
                    draw.bitmap((math.floor(x + 0.5) + left, y + top), mask, 255)
                    x += _advance(self.size, letter)
            else:
                font, width = _sized(face, self.size), _length(face, self.size, part)
                draw.text((x + width / 2, y), part, 255, font, "ms", stroke_width=grow)
                x += width


def _length(face: _Face, size: int, text: str) -> float:
    if face is _ROBOTO:
        return sum(map(_advance, repeat(size), text))
    return _sized(face, size).getlength(text)


@lru_cache(maxsize=4096)
def _advance(size: int, letter: str) -> float:
    return _sized(_ROBOTO, size).getlength(letter)


@lru_cache(maxsize=1024)
def _glyph(letter: str, size: int, grow: int) -> tuple[Image.Image, int, int]:
    """A letter of Roboto, and where its corner lies from the start of its baseline."""
    font = _sized(_ROBOTO, size)
    left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls", stroke_width=grow))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), letter, 255, font, "ls", stroke_width=grow)
    return mask, left, top


@lru_cache(maxsize=256)
def _sized(face: _Face, size: int) -> ImageFont.FreeTypeFont:
    # Other scripts need Pillow's best layout, which joins letters and writes from the right.
    engine = ImageFont.Layout.BASIC if face is _ROBOTO else None
    return ImageFont.truetype(face.path, size, face.index, layout_engine=engine)


@lru_cache(maxsize=4096)
def _runs(text: str) -> list[tuple[_Face, str]]:
    """The parts of a line from left to right, each with its font."""
    if text.isascii():
        return [(_ROBOTO, text)]
    own, others = _installed()
    lacking = {letter for letter in text if not own.has(letter)}
    # One font for all of a name looks better than the best font for each letter.
    others = sorted(others, key=lambda face: -sum(map(face.has, lacking)))
    letters: list[tuple[_Face, str]] = []
    for letter in text:
        last = letters[-1][0] if letters else _ROBOTO
        if last.has(letter) and not letter.isalpha():
            letters.append((last, letter))
        elif letter not in lacking:
            letters.append((_ROBOTO, letter))
        elif face := next((face for face in others if face.has(letter) and _opens(face)), None):
            letters.append((face, letter))
        elif unicodedata.category(letter) != "Mn":  # a missing accent is better than a box
            letters.append((_ROBOTO, letter))
    runs = [(face, "".join(c for _, c in run)) for face, run in groupby(letters, lambda e: e[0])]
    strong = (way for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL"))
    return runs if next(strong, "L") == "L" else runs[::-1]


@cache
def _opens(face: _Face) -> bool:
    try:
        _sized(face, 12)
    except OSError:
        return False
    return True


@cache
def _installed() -> tuple[_Face, list[_Face]]:
    """Roboto with its letters, and the machine's fonts from the most like it to the least."""
    own = _ask_fontconfig("fc-query", _ROBOTO.path)
    if not own:
        return _Face(_ROBOTO.path, 0, (range(0x110000),)), []
    return own[0], _ask_fontconfig("fc-match", "--sort", "sans-serif:bold")


def _ask_fontconfig(program: str, *arguments: str) -> list[_Face]:
    try:
        answer = subprocess.run(
            [program, _FORMAT, *arguments], capture_output=True, timeout=30, check=True
        ).stdout.decode(errors="surrogateescape")
    except (OSError, subprocess.SubprocessError):
        return []
    rows = (line.split("\t", 4) for line in answer.splitlines())
    return [
        _Face(row[4], int(row[2]), tuple(map(_codes, row[3].split())))
        for row in rows
        if len(row) == 5 and row[0] == "True" and row[1] != "True"  # text is drawn in one colour
    ]


def _codes(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first, 16), int(last or first, 16) + 1)
