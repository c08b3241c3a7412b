"""A chart as an SVG, PDF or PNG file, or its numbers as CSV."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from equidag.output import chart_geometry as geometry
from equidag.output.canvas import canvas, figure_bytes
from equidag.output.chart import Axis, Cells, Chart, Guide, Panel, Series
from equidag.output.chart_geometry import floats
from equidag.output.tables import csv_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH = 7.5  # inches: two columns of a journal
MOST_LETTERS, LETTER = 70, 0.06  # longer row names widen the figure, by these inches a letter
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "none": ""}

Legend = dict[str, Any]


def chart_bytes(chart: Chart, format: str) -> bytes:
    if format == "csv":
        return csv_bytes(chart.numbers)
    weights = [panel.weight for panel in chart.panels]
    letters = max((len(label) for panel in chart.panels for label in panel.y.labels), default=0)
    width = WIDTH + LETTER * max(0, letters - MOST_LETTERS)
    with canvas(width, chart.height / 100 + 0.2, layout="constrained") as figure:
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
            if not (chart.share_y and number):
                _axis(axes, "y", panel.y)
            elif geometry.names_rows(chart.panels[0].y):
                axes.tick_params(axis="y", length=0)
        if legend:
            columns = max(1, 110 // (max(map(len, legend)) + 8))
            figure.legend(legend.values(), list(legend), loc="outside lower center", ncols=columns)
        return figure_bytes(figure, format)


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


def _fit_texts(axes: Axes, axis: Axis, is_narrow: bool) -> None:
    axes.set_xlabel(textwrap.fill(axis.title, 30 if is_narrow else 72))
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
    from matplotlib.colors import LinearSegmentedColormap, ListedColormap
    from matplotlib.patches import Patch

    if not cells.values.size:
        return {}
    edges = geometry.cell_edges(cells.x, panel.x.log), geometry.cell_edges(cells.y, panel.y.log)
    values = np.ma.masked_invalid(floats(cells.values))
    if cells.levels:
        colours = ListedColormap([colour for _, colour in cells.levels])
        mesh = axes.pcolormesh(*edges, values, cmap=colours, vmin=-0.5, vmax=len(cells.levels) - 0.5)
    else:
        mesh = axes.pcolormesh(*edges, values, cmap=LinearSegmentedColormap.from_list("", geometry.SCALE))
        axes.figure.colorbar(mesh, ax=axes, label=cells.name)
    mesh.set(edgecolor="face", linewidth=0.3)  # or a viewer shows a seam between any two cells
    mesh.set_rasterized(values.count() > 2000)  # a shape for each cell would choke a drawing program
    if geometry.names_rows(panel.y):
        axes.hlines(edges[1], edges[0][0], edges[0][-1], color="white", linewidth=1, zorder=1.5)
    if geometry.names_rows(panel.x):
        axes.vlines(edges[0], edges[1][0], edges[1][-1], color="white", linewidth=1, zorder=1.5)
    return {name: Patch(color=colour) for name, colour in geometry.levels_used(cells)}


def _guide(axes: Axes, _panel: Panel, guide: Guide) -> Legend:
    handle: Any
    if guide.to is None:
        line = axes.axvline if guide.axis == "x" else axes.axhline
        handle = line(guide.at, color=guide.colour, linewidth=0.9, linestyle="--", zorder=1.8)
    else:
        band = axes.axvspan if guide.axis == "x" else axes.axhspan
        handle = band(guide.at, guide.to, color=guide.colour, alpha=0.16, linewidth=0, zorder=0)
    return {guide.name: handle}
