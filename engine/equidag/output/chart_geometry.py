"""What the two renderers of a chart must agree on."""

import numpy as np

from equidag.output.chart import Axis, Cells, Numbers, Panel, Series

SCALE = ("#F1F6FA", "#56B4E9", "#00466E")  # for cells without levels, from low to high


def floats(numbers: Numbers) -> np.ndarray:
    return np.asarray(numbers, float)


def names_rows(axis: Axis) -> bool:
    """Whether the labels name 0, 1, …"""
    return len(axis.labels) > 0 and len(axis.ticks) == 0


def ticks(axis: Axis) -> list[float]:
    return list(range(len(axis.labels)) if names_rows(axis) else axis.ticks)


def limits(axis: Axis, upright: bool) -> tuple[float, float] | None:
    if not names_rows(axis):
        return axis.limits
    low, high = sorted(axis.limits or (-0.5, len(axis.labels) - 0.5))
    return (high, low) if upright else (low, high)


def cell_edges(centres: Numbers, log: bool) -> np.ndarray:
    at = np.log(floats(centres)) if log else floats(centres)
    padded = np.pad(at, 1, "reflect", reflect_type="odd") if len(at) > 1 else at[0] + np.array([-1, 0, 1])
    edges = (padded[1:] + padded[:-1]) / 2
    return np.exp(edges) if log else edges


def bar_places(panel: Panel, series: Series) -> tuple[np.ndarray, np.ndarray, float]:
    """x, y and width of bars. Those that share a place stand abreast; on named rows they lie flat."""
    flat = names_rows(panel.y)
    group = [layer for layer in panel.layers if isinstance(layer, Series) and layer.kind == "bars"]
    every = np.concatenate([floats(bars.y if flat else bars.x) for bars in group])
    places = np.unique(every)
    width, shift = 0.8 * (np.diff(places).min() if len(places) > 1 else 1), 0.0
    if len(places) < len(every):
        width /= len(group)
        shift = width * ([bars is series for bars in group].index(True) - (len(group) - 1) / 2)
    return floats(series.x) + shift * (not flat), floats(series.y) + shift * flat, float(width)


def has_markers(series: Series) -> bool:
    """A line shows its points only while they are few."""
    return series.symbol != "none" and (
        series.kind == "points" or (series.kind == "line" and len(series.x) <= 25)
    )


def levels_used(cells: Cells) -> list[tuple[str, str]]:
    return [level for number, level in enumerate(cells.levels) if (cells.values == number).any()]
