"""Graphs as files for a journal: SVG with editable text, PDF and 300-dpi PNG."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from equidag.errors import InputError
from equidag.graph.graph import Graph
from equidag.output.boxes import NOTE_SIZE, Box, text_width
from equidag.output.canvas import canvas, figure_bytes, styled
from equidag.output.pen import Pen
from equidag.output.scene import Frame, Scene, View, legend_of, single_graph, with_differences
from equidag.output.styles import NodeStyle, Stroke
from equidag.search.discovery import Discovery

if TYPE_CHECKING:
    from equidag.analysis import Analysis
    from equidag.study import Method

PAGE_WIDTH, PAGE_HEIGHT = 7.2 * 72, 9 * 72  # points: a journal's page, across both columns
_SCALES = 0.35, 0.62  # points per pixel. Labels stay between 5 and 9 points, even if the page must grow
_TITLE_ROOM, _PANE_GAP, _LEGEND_ROW, _SAMPLE = 28, 10, 23, 34


def save_figure(found: Discovery | Graph, path: str | Path, *, title: str = "", **options: Any) -> None:
    """Draw one graph to a .svg, .pdf or .png file.

    Options: `exposure` and `outcome` (which colour the nodes by role), `labels`, `knowledge`,
    `positions` as (name, x, y), `latent`, `marked` nodes, and paths to `highlight`.
    """
    path = Path(path)
    content = single_graph_bytes(found, path.suffix.lower().lstrip("."), title=title, **options)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"“{path}” cannot be written: {error.strerror}. Choose another place.") from error


def single_graph_bytes(found: Discovery | Graph, format: str, *, title: str = "", **options: Any) -> bytes:
    scene, frame = single_graph(found, **options)
    return scene_bytes(scene, [(title, frame)], format)


def graph_bytes(
    analysis: Analysis,
    methods: Sequence[Method],
    format: str,
    view: View = View(),  # noqa: B008
    arrange: Literal["row", "column", "left", "right"] = "row",
) -> bytes:
    """One method's graph, or two with their differences marked, as the app shows them.

    A pair is arranged in a row or a column; "left" and "right" take one pane of it, without the marks.
    """
    from equidag.answer.summary import method_title
    from equidag.output.graph_words import counted
    from equidag.output.study_scene import study_frame, study_scene

    frames = [study_frame(analysis, method, view) for method in methods]
    titles = [
        f"{method_title(analysis, method)}: {counted(frame.edges, 'edge')}"
        for method, frame in zip(methods, frames, strict=True)
    ]
    scene = study_scene(analysis, frames, view)
    if arrange in ("left", "right"):
        frames, titles = [frames[arrange == "right"]], [titles[arrange == "right"]]
    if len(frames) == 2:
        frames = [with_differences(*frames), with_differences(*frames[::-1])]
        titles = [f"{letter}   {title}" for letter, title in zip("AB", titles, strict=True)]
    return scene_bytes(scene, list(zip(titles, frames, strict=True)), format, arrange == "column")


def scene_bytes(
    scene: Scene, panes: Sequence[tuple[str, Frame]], format: str, stacked: bool = False
) -> bytes:
    left, top, right, bottom = scene.bounds
    head = _TITLE_ROOM * any(title for title, _ in panes)
    size = complex(
        max(right - left, 420, *(text_width(title, 17) + 30 for title, _ in panes)), head + bottom - top
    )
    pitch = 1j * (size.imag + _PANE_GAP) if stacked else size.real + _PANE_GAP
    whole = size + pitch * (len(panes) - 1)
    width, foot = whole.real, whole.imag
    scale = min(max(min(PAGE_WIDTH / width, PAGE_HEIGHT / (foot + 4 * _LEGEND_ROW)), _SCALES[0]), _SCALES[1])
    text_size = max(NOTE_SIZE, 6 / scale)
    legend = _legend_places(legend_of([frame for _, frame in panes]), width, text_size)
    height = foot + (legend[-1][1] + _LEGEND_ROW / 2 + 4 if legend else 0)
    with styled():
        figure = canvas(width * scale / 72, height * scale / 72)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        for number, (title, frame) in enumerate(panes):
            Pen(axes, scale, number * pitch).text(12, head / 2 + 3, title, 17, ha="left", weight="bold")
            Pen(axes, scale, number * pitch + complex(-left, head - top)).frame(scene, frame)
        pen = Pen(axes, scale, foot * 1j)
        for x, y, text, sample in legend:
            if isinstance(sample, Stroke):
                pen.line([complex(x + _SAMPLE * third / 3, y) for third in range(4)], sample)
            else:
                pen.swatch(Box(x + _SAMPLE / 2, y, _SAMPLE, 17), sample)
            pen.text(x + _SAMPLE + 7, y, text, text_size, ha="left")
        return figure_bytes(figure, format)


def _legend_places(
    entries: list[tuple[str, NodeStyle | Stroke]], width: float, size: float
) -> list[tuple[float, float, str, NodeStyle | Stroke]]:
    """Entries flow like words; those for edges start a new row."""
    places: list[tuple[float, float, str, NodeStyle | Stroke]] = []
    x, y = 12.0, _LEGEND_ROW / 2 + 2
    for text, sample in entries:
        needed = _SAMPLE + 7 + text_width(text, size)
        if places and (x + needed > width - 8 or type(sample) is not type(places[-1][3])):
            x, y = 12.0, y + _LEGEND_ROW
        places.append((x, y, text, sample))
        x += needed + 16
    return places
