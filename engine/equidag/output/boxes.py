"""Rectangles with text. Units are CSS pixels, with y growing downwards."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

FONT_SIZE, LINE_HEIGHT, NOTE_SIZE = 15, 17, 13
_LONGEST_LINE, _MOST_LINES = 22, 4


@dataclass(frozen=True)
class Box:
    """A rectangle about (x, y), with its text."""

    x: float
    y: float
    width: float
    height: float
    lines: tuple[str, ...] = ()

    def overlaps(self, other: Box, gap: float = 12) -> bool:
        apart_x, apart_y = 2 * (abs(self.x - other.x) - gap), 2 * (abs(self.y - other.y) - gap)
        return apart_x < self.width + other.width and apart_y < self.height + other.height

    def at(self, x: float, y: float) -> Box:
        return replace(self, x=round(float(x), 1), y=round(float(y), 1))


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A slight overestimate for Arial, so that layout needs no font files."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "MW%@":
            return 1.0
        if letter in " ijltfrI.,:;'()[]/-|!":
            return 0.32
        return 0.85 if letter in "mw" else 0.72 if letter.isupper() else 0.57

    return size * sum(map(ems, text))


def extent(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    sides = [(b.x - b.width / 2, b.y - b.height / 2, b.x + b.width / 2, b.y + b.height / 2) for b in boxes]
    left, top, right, bottom = zip(*sides or [(0, 0, 200, 100)], strict=True)
    return min(left), min(top), max(right), max(bottom)


def node_box(label: str, roomy: bool) -> Box:
    """The exposure and the outcome are roomy, since many arrowheads meet there."""
    lines = _wrapped(label)
    width = round(max(44, max(map(text_width, lines), default=0) + 18)) + 4 * roomy
    return Box(0, 0, width, 16 + 14 * roomy + LINE_HEIGHT * max(1, len(lines)), lines)


def _wrapped(label: str) -> tuple[str, ...]:
    """A word is broken only if it is longer than any line may be, and then after an underscore if it can."""
    width = min(_LONGEST_LINE, max(11, len(label) // 3 + 4))
    lines: list[str] = []
    for word in re.findall(r"\s*\S+", " ".join(label.split())):
        parts = re.findall(r"[^_-]*[_-]+|[^_-]+", word) if len(word.strip()) > max(width, 14) else [word]
        for part in parts:
            if lines and len(lines[-1] + part) <= width:
                lines[-1] += part
            else:
                lines += textwrap.wrap(part.strip(), _LONGEST_LINE)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"{lines[_MOST_LINES - 1]}…"]
    return tuple(lines)
