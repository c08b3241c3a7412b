"""Draws a scene with matplotlib. assets/graph/paint.js is its twin for the screen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from equidag.graph.graph import ARROW, CIRCLE
from equidag.output.boxes import FONT_SIZE, LINE_HEIGHT, NOTE_SIZE, Box
from equidag.output.canvas import INK
from equidag.output.scene import Frame, Scene
from equidag.output.styles import (
    BADGE_SIZE,
    CIRCLE_RADIUS,
    CORNER,
    HEAD_LENGTH,
    HEAD_WIDTH,
    NODE_STYLES,
    SLATE,
    NodeStyle,
    Stroke,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _tinted(colour: str, strength: float) -> tuple[float, ...]:
    """Mixed with white, since some publishers' tools drop transparency."""
    from matplotlib.colors import to_rgb

    return tuple(1 - strength * (1 - channel) for channel in to_rgb(colour))


@dataclass(frozen=True)
class Pen:
    axes: Axes
    scale: float  # points per pixel
    origin: complex = 0j

    def frame(self, scene: Scene, frame: Frame) -> None:
        for band in scene.layout.bands:
            self.box(band, _tinted(SLATE, 0.07))
            self.text(band.x, band.y - band.height / 2 + 14, band.lines[0], NOTE_SIZE, color=SLATE)
        if box := scene.baseline:
            self.box(box, _tinted(SLATE, 0.07), SLATE)
            self.label(box, NOTE_SIZE)
        strokes = {pair: stroke for pair, line in frame.lines.items() if (stroke := line.stroke).width}
        for pair, cell in scene.cells.items():
            fill = _tinted(strokes[pair].colour, 0.22) if pair in strokes else "white"
            self.box(cell, fill, _tinted(SLATE, 0.25), corner=3, width=0.7)
        for pair, stroke in sorted(strokes.items(), key=lambda item: item[1].width):
            self.line(scene.curves[pair], stroke)
        for name, style in frame.nodes.items():
            self.node(scene.layout.nodes[name], NODE_STYLES[style], scene.layout.is_matrix)

    def node(self, box: Box, style: NodeStyle, in_row: bool) -> None:
        solid = style.tint == 1
        self.box(box, _tinted(style.colour, style.tint), style.colour, dashed=style.dashed)
        self.label(box, FONT_SIZE, color="white" if solid else INK)
        if style.badge:
            width, right = 9 + 6.5 * len(style.badge), box.x + box.width / 2
            x, y = (
                (right + width / 2 - 5, box.y) if in_row else (right - width / 2 - 3, box.y - box.height / 2)
            )
            self.box(Box(x, y, width, 13), "white", style.colour, corner=6.5, width=1)
            self.text(x, y, style.badge, BADGE_SIZE, weight="bold")

    def swatch(self, box: Box, style: NodeStyle) -> None:
        self.box(box, _tinted(style.colour, style.tint), style.colour, corner=4, dashed=style.dashed)
        self.text(box.x, box.y, style.badge, BADGE_SIZE, weight="bold")

    def line(self, curve: Iterable[complex], stroke: Stroke) -> None:
        from matplotlib.patches import Circle, PathPatch, Polygon
        from matplotlib.path import Path

        points, marks = list(curve), list[Any]()
        size = 0.8 + stroke.width / 6
        paint: Any = {"edgecolor": stroke.colour, "linewidth": stroke.width * self.scale}
        for end, inner, mark in ((0, 1, stroke.marks[0]), (3, 2, stroke.marks[1])):
            tip, back = points[end], points[inner] - points[end]
            back /= abs(back) or 1
            if mark == ARROW:
                base, wing = tip + back * HEAD_LENGTH * size, 1j * back * HEAD_WIDTH * size / 2
                corners = [self._xy(corner) for corner in (tip, base + wing, base - wing)]
                marks.append(Polygon(corners, facecolor=stroke.colour, linewidth=0))
                points[end] = base - back
            elif mark == CIRCLE:
                centre = self._xy(tip + back * CIRCLE_RADIUS)
                marks.append(Circle(centre, CIRCLE_RADIUS, facecolor="white", **paint))
                points[end] = tip + back * 2 * CIRCLE_RADIUS
        path = Path([self._xy(point) for point in points], [Path.MOVETO, *[Path.CURVE4] * 3])
        dashes = (0, [length / stroke.width for length in stroke.dash]) if stroke.dash else "-"
        for patch in (PathPatch(path, fill=False, linestyle=dashes, **paint), *marks):
            self.axes.add_artist(patch)

    def box(
        self,
        box: Box,
        fill: Any,
        border: Any = "none",
        corner: float = CORNER,
        width: float = 1.3,
        dashed: bool = False,
    ) -> None:
        from matplotlib.patches import FancyBboxPatch

        start = self._xy(complex(box.x - box.width / 2, box.y - box.height / 2))
        patch = FancyBboxPatch(start, box.width, box.height, f"round,pad=0,rounding_size={corner}")
        patch.set(facecolor=fill, edgecolor=border, linewidth=width * self.scale)
        patch.set_linestyle((0, (4 / width, 3 / width)) if dashed else "-")
        self.axes.add_artist(patch)

    def label(self, box: Box, size: float, **style: Any) -> None:
        pitch = LINE_HEIGHT * size / FONT_SIZE
        for number, line in enumerate(box.lines):
            self.text(box.x, box.y + (number - (len(box.lines) - 1) / 2) * pitch, line, size, **style)

    def text(self, x: float, y: float, text: str, size: float, ha: str = "center", **style: Any) -> None:
        if text:
            self.axes.text(
                *self._xy(complex(x, y + 0.35 * size)), text, size=size * self.scale, ha=ha, **style
            )

    def _xy(self, point: complex) -> tuple[float, float]:
        return (point + self.origin).real, (point + self.origin).imag
