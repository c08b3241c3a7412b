"""A chart as plain data, so that each is described once for the screen, the journal and the CSV file.

Text in a chart is always literal: the renderers escape it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

Numbers: TypeAlias = Sequence[float] | np.ndarray | pd.Series

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#7F7F7F"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY, YELLOW)


@dataclass(frozen=True)
class Series:
    """Points, a line or bars. Series with the same name share one entry in the legend."""

    kind: Literal["points", "line", "steps", "bars"]
    x: Numbers
    y: Numbers
    name: str = ""
    colour: str = BLUE
    x_range: tuple[Numbers, Numbers] | None = None  # a horizontal interval at each point
    y_range: tuple[Numbers, Numbers] | None = None  # a vertical interval; along a line, a band
    dashed: bool = False
    symbol: Literal["circle", "square", "diamond", "none"] = "circle"
    hover: Sequence[str] = ()


@dataclass(frozen=True)
class Cells:
    """A grid of values at (x[column], y[row]). With `levels`, a value is an index into them; NaN is blank."""

    values: np.ndarray
    x: Numbers
    y: Numbers
    levels: Sequence[tuple[str, str]] = ()  # (name, colour)
    name: str = ""  # of the colour bar, where there are no levels


@dataclass(frozen=True)
class Guide:
    """A reference line across the panel at `at`, or a shaded band from `at` to `to`."""

    axis: Literal["x", "y"]
    at: float
    to: float | None = None
    name: str = ""
    colour: str = GREY


@dataclass(frozen=True)
class Axis:
    title: str = ""
    labels: Sequence[str] = ()  # tick labels. Without `ticks` they name 0, 1, …, on a y axis from the top
    ticks: Sequence[float] = ()
    log: bool = False
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Panel:
    layers: Sequence[Series | Cells | Guide]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    weight: float = 1.0  # its share of the chart's width, or height if the panels are stacked


@dataclass(frozen=True, eq=False)
class Chart:
    panels: Sequence[Panel]
    numbers: pd.DataFrame  # what the CSV download holds; never row-level data
    caption: str
    stacked: bool = False  # panels one above the other, on one x axis; otherwise side by side
    share_y: bool = False  # panels side by side use the first one's y axis
    height: int = 360  # in CSS pixels, at a width of about 900
