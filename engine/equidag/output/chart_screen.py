"""A chart as a plotly figure. Text and grid colours are left to the page, so it suits light and dark."""

from __future__ import annotations

import html
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from equidag.output import chart_geometry as geometry
from equidag.output.chart import GREY, Axis, Cells, Chart, Guide, Panel, Series
from equidag.output.chart_geometry import floats

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Spec = dict[str, Any]

TALL = 800  # pixels, beyond which a legend at the foot would be out of sight
FLAG_ROOM = 38  # above stacked panels, for the flags of the sliders' cursors


def plotly_figure(chart: Chart) -> Figure:
    from plotly.graph_objects import Figure

    titled = any(panel.title for panel in chart.panels)
    top = 18 * titled + FLAG_ROOM * chart.stacked
    legend = {"y": 1 + top / chart.height} if chart.height > TALL else {"y": 0, "yref": "container"}
    layout: Spec = {
        "template": "none",
        "height": chart.height,
        "margin": {"l": 10, "r": 10, "t": 10 + top, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "x": 0} | legend,
        "barmode": "overlay",
        "hovermode": "closest",
        "dragmode": False,
        "shapes": [],
        "annotations": [],
    }
    traces: list[Spec] = []
    for number, (panel, domain) in enumerate(zip(chart.panels, _domains(chart), strict=True)):
        suffix = str(number + 1) if number else ""
        x, y = f"x{suffix}", f"y{suffix}"
        letters = 90 if chart.stacked else max(36, round(90 * (domain[1] - domain[0])))
        across = _axis(chart.panels[-1].x if chart.stacked else panel.x, False, letters) | {"anchor": y}
        shares_y = chart.share_y and number
        upward = _axis(chart.panels[0].y if shares_y else panel.y, upright=True) | {"anchor": x}
        (upward if chart.stacked else across)["domain"] = domain
        if chart.stacked and number < len(chart.panels) - 1:
            across |= {"matches": f"x{len(chart.panels)}", "showticklabels": False, "title": None}
        if shares_y:
            upward |= {"matches": "y", "showticklabels": False, "title": None}
        layout |= {f"xaxis{suffix}": across, f"yaxis{suffix}": upward}
        if panel.title:
            corner = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0, "y": 1, "yanchor": "bottom"}
            title = {"text": f"<b>{_literal(panel.title)}</b>", "showarrow": False, "xanchor": "left"}
            layout["annotations"].append(corner | title)
        for layer in panel.layers:
            if isinstance(layer, Guide):
                layout["shapes"].append(_shape(layer, x, y))
            draw: Any = {Series: _series, Cells: _cells, Guide: _guide}[type(layer)]
            traces += [trace | {"xaxis": x, "yaxis": y} for trace in draw(panel, layer)]
    listed = {""}
    for trace in traces:
        name = trace["name"] = trace["legendgroup"] = _literal(trace.get("name", ""))
        trace["showlegend"] = trace.get("showlegend", True) and name not in listed
        listed |= {name} if trace["showlegend"] else set()
    return Figure({"data": traces, "layout": layout | {"showlegend": len(listed) > 1}})


def _literal(text: object) -> str:
    return html.escape(str(text), quote=False).replace("\n", "<br>")


def _domains(chart: Chart) -> list[tuple[float, float]]:
    gap = 38 / chart.height if chart.stacked else 0.03 if chart.share_y else 0.09
    weights = floats([panel.weight for panel in chart.panels])
    gap = min(gap, 0.5 / len(weights))
    sizes = weights / weights.sum() * (1 - gap * (len(weights) - 1))
    starts = np.cumsum(sizes + gap) - sizes - gap
    spans = np.column_stack([starts, starts + sizes])
    return np.clip(1 - spans[:, ::-1] if chart.stacked else spans, 0, 1).tolist()


def _axis(axis: Axis, upright: bool, letters: int = 70) -> Spec:
    spec: Spec = {
        "title": {"text": _literal(textwrap.fill(axis.title, letters))},
        "type": "log" if axis.log else "linear",
        "automargin": True,
        "zeroline": False,
        "showgrid": not geometry.names_rows(axis),
    }
    if not upright and geometry.names_rows(axis) and sum(map(len, axis.labels)) > 30:
        spec |= {"tickangle": -45, "ticklabeloverflow": "allow"}  # at its own angle plotly drops the last
    if limits := geometry.limits(axis, upright):
        spec["range"] = list(np.log10(limits) if axis.log else limits)
    if ticks := geometry.ticks(axis):
        spec |= {"tickmode": "array", "tickvals": ticks, "ticktext": list(map(_literal, axis.labels)) or None}
    elif axis.log:
        spec |= {"minorloglabels": "complete", "exponentformat": "none"}
    return spec


def _series(panel: Panel, series: Series) -> list[Spec]:
    x, y, colour = floats(series.x), floats(series.y), series.colour
    joined = series.kind in ("line", "steps")
    line = {"color": colour, "width": 2, "dash": "dash" if series.dashed else "solid"}
    shape = {"shape": "hvh" if series.kind == "steps" else "linear"}
    main: Spec
    if series.kind == "bars":
        x, y, width = geometry.bar_places(panel, series)
        orientation = "h" if geometry.names_rows(panel.y) else "v"
        main = {"type": "bar", "width": width, "orientation": orientation, "marker": {"color": colour}}
        line["color"] = GREY
    else:
        marked = geometry.has_markers(series)
        marker = {
            "color": colour,
            "size": 6 if joined else 9,
            "symbol": series.symbol if marked else "line-ew",
        }
        mode = ("lines+markers" if marked else "lines") if joined else "markers"
        main = {"mode": mode, "line": line | shape, "marker": marker}
        main["marker"]["line"] = {"color": colour, "width": 0 if marked else 2}
    main |= {"x": x, "y": y, "name": series.name}
    if len(series.hover):
        main |= {"hovertext": list(map(_literal, series.hover)), "hoverinfo": "text"}
    else:
        main["hovertemplate"] = "%{x:.3~g}, %{y:.3~g}"
    extra = {"mode": "lines", "line": line, "name": series.name, "showlegend": False, "hoverinfo": "skip"}
    ranges = []
    if series.x_range is not None:
        ranges.append(extra | {"x": _segments(*series.x_range), "y": _segments(y, y)})
    if series.y_range is not None and joined:
        low, high = map(floats, series.y_range)
        known = np.isfinite(low) & np.isfinite(high)
        for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(known)) + 1):
            outline = {"x": np.r_[x[run], x[run][::-1]], "y": np.r_[low[run], high[run][::-1]]}
            band = {"fill": "toself", "fillcolor": colour, "opacity": 0.2, "line": shape | {"width": 0}}
            ranges += [extra | outline | band] if known[run].any() else []
    elif series.y_range is not None:
        ranges.append(extra | {"x": _segments(x, x), "y": _segments(*series.y_range)})
    return [*ranges, main]


def _segments(starts: Any, ends: Any) -> np.ndarray:
    return np.column_stack([floats(starts), floats(ends), np.full(len(starts), np.nan)]).ravel()


def _cells(panel: Panel, cells: Cells) -> list[Spec]:
    if not cells.values.size:
        return []
    values, count = floats(cells.values), len(cells.levels)
    grid: Spec = {
        "type": "heatmap",
        "z": values,
        "x": geometry.cell_edges(cells.x, panel.x.log),
        "y": geometry.cell_edges(cells.y, panel.y.log),
        "ygap": 2 if geometry.names_rows(panel.y) else 0,
        "xgap": 2 if geometry.names_rows(panel.x) else 0,
        "hoverongaps": False,
        "showlegend": False,
    }
    if not count:
        bar = {"title": {"text": _literal(cells.name), "side": "right"}, "thickness": 12}
        hover = "%{x}, %{y}: %{z:.3~g}<extra></extra>"
        return [grid | {"colorscale": list(geometry.SCALE), "colorbar": bar, "hovertemplate": hover}]
    names = np.array([*(_literal(name) for name, _ in cells.levels), ""])
    grid |= {
        "colorscale": [
            [(i + end) / count, colour] for i, (_, colour) in enumerate(cells.levels) for end in (0, 1)
        ],
        "zmin": -0.5,
        "zmax": count - 0.5,
        "showscale": False,
        "text": names[np.nan_to_num(values, nan=count).astype(int)].tolist(),
        "hovertemplate": ("%{x}" if geometry.names_rows(panel.x) else "%{y}") + ": %{text}<extra></extra>",
    }
    return [grid, *(_swatch(name, colour) for name, colour in geometry.levels_used(cells))]


def _swatch(name: str, colour: str, opacity: float = 1) -> Spec:
    marker = {"color": colour, "symbol": "square", "size": 12, "opacity": opacity}
    return {"x": [None], "y": [None], "name": name, "mode": "markers", "marker": marker}


def _guide(_panel: Panel, guide: Guide) -> list[Spec]:
    """Its entry in the legend."""
    entry = _swatch(guide.name, guide.colour, 0.3)
    return [entry if guide.to is not None else entry | {"mode": "lines", "line": _dashes(guide)}]


def _dashes(guide: Guide) -> Spec:
    return {"color": guide.colour, "width": 1.5, "dash": "dash"}


def _shape(guide: Guide, x: str, y: str) -> Spec:
    refs, along, other = {"x": x, "y": y}, guide.axis, "y" if guide.axis == "x" else "x"
    end = guide.at if guide.to is None else guide.to
    place = {f"{along}ref": refs[along], f"{along}0": guide.at, f"{along}1": end}
    place |= {f"{other}ref": f"{refs[other]} domain", f"{other}0": 0, f"{other}1": 1}
    if guide.to is None:
        return place | {"type": "line", "line": _dashes(guide), "opacity": 1}
    return place | {
        "type": "rect",
        "fillcolor": guide.colour,
        "opacity": 0.18,
        "line": {"width": 0},
        "layer": "below",
    }
