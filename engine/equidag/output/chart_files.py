"""A chart as an SVG, PDF or PNG file, or its numbers as CSV."""

from __future__ import annotations

import textwrap
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from equidag.output import chart_geometry as geometry
from equidag.output.boxes import text_width
from equidag.output.canvas import canvas, figure_bytes, styled
from equidag.output.chart import Axis, Cells, Chart, Guide, Panel, Series
from equidag.output.chart_geometry import floats
from equidag.output.tables import csv_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 7.5  # inches: two columns of a journal
PAGE, PLOT_WIDTH = 9.0, 4.4  # the height of a page, and the least width that row names must leave
ROW_SIZES = 6.5, 8.0  # points. A chart that is taller than a page has its rows squeezed
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "none": ""}
_SEAMLESS: Any = {"edgecolor": "face", "linewidth": 0.3}  # or a viewer shows a seam between any two cells

Legend = dict[str, Any]

_latest: WeakKeyDictionary[Chart, Figure] = WeakKeyDictionary()  # a report saves each in three formats


def chart_bytes(chart: Chart, format: str) -> bytes:
    if format == "csv":
        return csv_bytes(chart.numbers)
    with styled():
        if chart not in _latest:
            _latest.clear()
            _latest[chart] = _figure(chart)
        return figure_bytes(_latest[chart], format)


def _figure(chart: Chart) -> Figure:
    weights = [panel.weight for panel in chart.panels]
    height = chart.height / 100 + 0.2
    squeeze = float(np.clip(PAGE / height, 0.7, 1))
    row_size = max(ROW_SIZES[0], ROW_SIZES[1] * squeeze)
    names = (text_width(label, row_size) / 72 for panel in chart.panels for label in panel.y.labels)
    width = max(WIDTH, PLOT_WIDTH + max(names, default=0))
    figure = canvas(width, height * squeeze, layout="constrained")
    if chart.stacked:
        grid = figure.subplots(len(weights), 1, sharex=True, height_ratios=weights, squeeze=False)
    else:
        grid = figure.subplots(1, len(weights), sharey=chart.share_y, width_ratios=weights, squeeze=False)
    legend: Legend = {}
    for number, (axes, panel) in enumerate(zip(grid.flat, chart.panels, strict=True)):
        for layer in panel.layers:
            draw: Any = {Series: _series, Cells: _cells, Guide: _guide}[type(layer)]
            legend = legend | {k: v for k, v in draw(axes, panel, layer).items() if k and k not in legend}
        axes.set_title(textwrap.fill(panel.title, 50))
        if not chart.stacked or number == len(weights) - 1:
            _axis(axes, "x", panel.x)
            _fit_texts(axes, panel.x, is_narrow=len(weights) > 1 and not chart.stacked)
        if chart.share_y and number:
            continue
        if geometry.names_rows(panel.y):
            _name_rows(axes, panel.y, row_size)
        else:
            _axis(axes, "y", panel.y)
    if legend:
        columns = max(1, 125 // (max(map(len, legend)) + 8))
        figure.legend(legend.values(), list(legend), loc="outside lower center", ncols=columns)
    return figure


def _axis(axes: Axes, which: str, axis: Axis) -> None:
    from matplotlib import ticker

    line = getattr(axes, f"{which}axis")
    axes.set(**{f"{which}label": axis.title, f"{which}scale": "log" if axis.log else "linear"})
    if limits := geometry.limits(axis, which == "y"):
        axes.set(**{f"{which}lim": limits})
    if axis.log:
        low, high = sorted(line.get_view_interval())
        line.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        line.set_major_formatter("{x:,g}")
        line.set_minor_locator(ticker.NullLocator())
    if ticks := geometry.ticks(axis):
        view = line.get_view_interval().copy()
        line.set_ticks(ticks, list(axis.labels) or None)
        axes.set(**{f"{which}lim": view})
    if geometry.names_rows(axis):
        line.set_tick_params(length=0)


def _name_rows(axes: Axes, axis: Axis, size: float) -> None:
    """As plain text, which is several times quicker to make and to measure than ticks."""
    axes.set(yticks=[], ylim=geometry.limits(axis, upright=True))
    beside = axes.get_yaxis_text1_transform(4)[0]
    for row, name in enumerate(axis.labels):
        axes.text(0, row, name, size=size, ha="right", va="center_baseline", transform=beside)


def _fit_texts(axes: Axes, axis: Axis, is_narrow: bool) -> None:
    axes.set_xlabel(textwrap.fill(axis.title, 34 if is_narrow else 72))
    if not geometry.names_rows(axis):
        return
    if len(axis.labels) * max(map(len, axis.labels)) > (12 if is_narrow else 70):
        axes.tick_params(axis="x", labelrotation=90)
    if is_narrow and len(axis.labels) > 12:
        axes.tick_params(axis="x", labelsize=5.5)


def _series(axes: Axes, panel: Panel, series: Series) -> Legend:
    x, y, colour = floats(series.x), floats(series.y), series.colour
    joined = series.kind in ("line", "steps")
    handle: Any
    if series.kind == "bars":
        x, y, width = geometry.bar_places(panel, series)
        flat = geometry.names_rows(panel.y)
        handle = axes.barh(y, x, width, color=colour) if flat else axes.bar(x, y, width, color=colour)
        colour = "#444444"
    else:
        (handle,) = axes.plot(
            x,
            y,
            color=colour,
            linestyle=("--" if series.dashed else "-") if joined else "",
            linewidth=1.4,
            drawstyle="steps-mid" if series.kind == "steps" else "default",
            marker=_MARKERS[series.symbol] if geometry.has_markers(series) else "",
            markersize=3.5 if joined else 5,
        )
    style: Any = {"color": colour, "linewidth": 1.4, "linestyle": "--" if series.dashed else "-"}
    if series.x_range is not None:
        left, right = map(floats, series.x_range)
        lines = axes.hlines(y, left, right, **style)
        handle = lines if series.symbol == "none" and not joined else handle
    if series.y_range is not None:
        low, high = map(floats, series.y_range)
        if joined:
            step: Any = "mid" if series.kind == "steps" else None
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0, step=step)
        else:
            axes.vlines(x, low, high, **style)
    return {series.name: handle}


def _cells(axes: Axes, panel: Panel, cells: Cells) -> Legend:
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Patch

    if not cells.values.size:
        return {}
    edges = geometry.cell_edges(cells.x, panel.x.log), geometry.cell_edges(cells.y, panel.y.log)
    if cells.levels:
        _blocks(axes, cells, *edges)
    else:
        scale = LinearSegmentedColormap.from_list("", geometry.SCALE)
        mesh = axes.pcolormesh(*edges, floats(cells.values), cmap=scale, **_SEAMLESS)
        axes.figure.colorbar(mesh, ax=axes, label=cells.name)
    if geometry.names_rows(panel.y):
        axes.hlines(edges[1], edges[0][0], edges[0][-1], color="white", linewidth=1, zorder=1.5)
    if geometry.names_rows(panel.x):
        axes.vlines(edges[0], edges[1][0], edges[1][-1], color="white", linewidth=1, zorder=1.5)
    return {name: Patch(color=colour) for name, colour in geometry.levels_used(cells)}


def _blocks(axes: Axes, cells: Cells, x: np.ndarray, y: np.ndarray) -> None:
    """One rectangle for each run of a level along a row. A shape for each cell would choke an editor."""
    from matplotlib.collections import PolyCollection

    corners, colours = [], []
    for row, levels in enumerate(np.nan_to_num(floats(cells.values), nan=-1).astype(int)):
        for start, end in pairwise([0, *np.flatnonzero(np.diff(levels)) + 1, len(levels)]):
            if levels[start] >= 0:
                corners.append(np.column_stack([x[[start, end, end, start]], y[row : row + 2].repeat(2)]))
                colours.append(cells.levels[levels[start]][1])
    blocks = PolyCollection(corners, facecolors=colours, **_SEAMLESS)
    blocks.sticky_edges.x[:] = x[0], x[-1]
    axes.update_datalim([(x[0], y[0]), (x[-1], y[-1])])
    axes.add_collection(blocks)


def _guide(axes: Axes, _panel: Panel, guide: Guide) -> Legend:
    handle: Any
    if guide.to is None:
        line = axes.axvline if guide.axis == "x" else axes.axhline
        handle = line(guide.at, color=guide.colour, linewidth=0.9, linestyle="--", zorder=1.8)
    else:
        band = axes.axvspan if guide.axis == "x" else axes.axhspan
        handle = band(guide.at, guide.to, color=guide.colour, alpha=0.16, linewidth=0, zorder=0)
    return {guide.name: handle}
