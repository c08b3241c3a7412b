"""Charts of the evidence for an edge, the choice of δ, and stability."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from equidag.analysis import Analysis
from equidag.answer import effect_rows, units_of
from equidag.answer.summary import method_title
from equidag.graph.graph import ARROW
from equidag.output.chart import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, Axis, Chart, Guide, Panel, Series
from equidag.output.graph_words import counted, edge_text
from equidag.output.labels import brief
from equidag.output.routes import pair_of
from equidag.output.scene import lines_of
from equidag.study import Method
from equidag.tuning.evidence import PairTest

MOST_ROWS = 70


def evidence_chart(tests: Mapping[str, PairTest]) -> Chart:
    """Each named test's estimate and interval, against ±δ or against 0."""
    layers: list[Series | Guide] = [Guide("x", 0)]
    margins = [test.margin for test in tests.values() if test.margin]
    layers += [Guide("x", -margin, margin, "Negligible (within ±δ)", GREEN) for margin in set(margins)]
    for row, test in enumerate(tests.values()):
        name, colour = ("Drops the edge", VERMILION) if test.separates else ("Keeps the edge", BLUE)
        layers.append(
            Series("points", [test.estimate], [row], name, colour, x_range=([test.low], [test.high]))
        )
    ends = np.array([(test.estimate, test.low, test.high) for test in tests.values()])
    reach = 1.15 * max([np.nanmax(abs(ends)), *margins, 0.01])
    first = next(iter(tests.values()))
    panel = Panel(layers, Axis(first.measure.capitalize(), limits=(-reach, reach)), Axis(labels=list(tests)))
    numbers = pd.DataFrame([{"test": name, **asdict(test)} for name, test in tests.items()])
    rules = dict.fromkeys(
        f"The equivalence rule drops an edge when the whole {test.level:.0%} interval lies within ±δ."
        if test.margin
        else f"The significance rule drops an edge when the {test.level * 100:.3g}% interval covers 0."
        for test in tests.values()
    )
    if any(test.df > 1 for test in tests.values()):
        rules["With unordered categories the estimate is a size without sign or interval."] = None
    return Chart([panel], numbers, " ".join(rules), height=125 + 30 * len(tests))


def delta_text(analysis: Analysis) -> str:
    choice = analysis.delta_choice()
    value = analysis.threshold_text(Method(c=choice.c)) + f" (C = {choice.c:.2f})" * (
        choice.delta is not None
    )
    if (choice.curve["nested"] <= choice.threshold).any():
        return (
            f"The subsampling rule chooses {value}: the first value at which the next graph lies inside this "
            f"one in no more than {choice.threshold:.0%} of {choice.subsamples} subsamples."
        )
    return f"The subsampling rule chooses {value}, the end of its grid: the graphs stayed nested."


def delta_chart(analysis: Analysis) -> Chart:
    choice = analysis.delta_choice()
    curve, (column, title) = (
        choice.curve,
        ("c", "C (standard errors)") if choice.delta is None else ("delta", "δ"),
    )
    chosen = Guide("x", choice.delta or choice.c, name="Chosen value", colour=VERMILION)
    nested: list[Series | Guide] = [
        Series("line", curve[column], 100 * curve["nested"]),
        Guide("y", 100 * choice.threshold, name=f"{choice.threshold:.0%} nested"),
        chosen,
    ]
    panels = [
        Panel(
            nested,
            Axis(title),
            Axis("% of subsamples", limits=(-3, 103)),
            "The next graph lies inside this one",
        ),
        Panel(
            [Series("line", curve[column], curve["edges"]), chosen], Axis(title), Axis("Mean number"), "Edges"
        ),
    ]
    caption = (
        f"Choice of δ from {choice.subsamples} subsamples of 90% of the rows. While a larger δ only removes "
        "edges, the graphs are nested. The rule often stops at the first value that drops anything, so read "
        "the whole curve."
    )
    return Chart(panels, curve, caption, height=320)


def stability_text(analysis: Analysis, method: Method) -> str:
    result, lines = analysis.stability(method), lines_of(analysis.found(method).graph.without_baseline())
    edges = result.edges
    firm = sum(pair_of(row.a, row.b) in lines for row in edges[edges["present"] >= 0.9].itertuples())
    text = "This graph has no edges."
    if lines:
        text = (
            f"Of this graph's {counted(len(lines), 'edge')}, {firm or 'none'} {'are' if firm > 1 else 'is'} "
            f"found in at least 90% of {result.runs:,} resamples."
        )
    if np.isfinite(result.low):
        text += (
            " With the choice of graph included, the 95% interval for the effect is "
            f"{units_of(analysis).span(result.low, result.high)}."
        )
    return text


def edge_stability_chart(analysis: Analysis, method: Method) -> Chart:
    result, labels = analysis.stability(method), analysis.labels
    lines, rows = lines_of(analysis.found(method).graph), []
    for edge in result.edges.itertuples():
        pair = pair_of(edge.a, edge.b)
        name = (
            edge_text(pair, lines[pair], labels) if pair in lines else f"{labels[edge.a]} – {labels[edge.b]}"
        )
        heads = (
            [end for end, mark in zip(pair, lines[pair].marks, strict=True) if mark == ARROW]
            if pair in lines
            else []
        )
        same = (edge.forward if heads == [edge.b] else edge.backward) if len(heads) == 1 else np.nan
        rows.append((name, pair in lines, edge.present, same))
    table = pd.DataFrame(rows, columns=["edge", "in_graph", "present", "same_arrow"])
    shown = table.head(MOST_ROWS)
    inside, outside = shown[shown["in_graph"]], shown[~shown["in_graph"]]
    layers = [
        Series("bars", 100 * inside["present"], inside.index, "Edge of this graph", SKY),
        Series("bars", 100 * outside["present"], outside.index, "Not in this graph", "#B4BAC2"),
        Series(
            "points", 100 * shown["same_arrow"], shown.index, "With the same arrow", BLUE, symbol="diamond"
        ),
    ]
    caption = f"How often {method_title(analysis, method)} finds each edge in {result.runs:,} resamples."
    caption += f" The {MOST_ROWS} most frequent are drawn; the CSV file has all." * (len(table) > MOST_ROWS)
    layers = [layer for layer in layers if len(layer.x)]  # an empty one has no colour for the legend
    panel = Panel(layers, Axis("% of resamples", limits=(0, 102)), Axis(labels=brief(shown["edge"])))
    numbers = pd.concat([table, result.edges.drop(columns="present")], axis=1)
    return Chart([panel], numbers, caption, height=110 + 18 * len(shown))


def role_stability_chart(analysis: Analysis, method: Method) -> Chart:
    roles = analysis.stability(method).roles
    searched = set(roles["variable"]) - set(analysis.knowledge.baseline)  # the baseline's role is assumed
    names = [name for name in analysis.labels if name in searched][:MOST_ROWS]
    rows, panels = Axis(labels=brief(analysis.labels[name] for name in names)), []
    for role, colour in (("confounder", ORANGE), ("mediator", GREEN)):
        shares = roles[roles["role"] == role].set_index("variable")[["in_all", "in_some"]]
        shares, y = 100 * shares.reindex(names, fill_value=0), range(len(names))
        layers = [
            Series("bars", shares["in_all"], y, f"{role.capitalize()} in every possible DAG", colour),
            Series("points", shares["in_some"], y, "In at least one", GREY, symbol="diamond"),
        ]
        panels.append(Panel(layers, Axis("% of resamples", limits=(-2, 102)), rows, role.capitalize()))
    caption = "How often the resampled graph suggests each role. The CSV file has the other roles too."
    return Chart(panels, roles, caption, share_y=True, height=140 + 22 * len(names))


def effect_stability_chart(analysis: Analysis, method: Method) -> Chart:
    result, fits = analysis.stability(method), effect_rows(analysis, method)
    table = pd.DataFrame(
        [
            ("This graph taken as known", fits["low"].min(), fits["high"].max()),
            ("Choice of graph included", result.low, result.high),
        ],
        columns=["interval", "low", "high"],
    )
    units = units_of(analysis)
    table[["low", "high"]] *= units.factor
    ends = [fits["estimate"].min() * units.factor, fits["estimate"].max() * units.factor]
    layers: list[Series | Guide] = [
        Guide("x", units.null),
        Series(
            "points", [np.nan] * 2, [0, 1], "95% interval", BLUE, (table["low"], table["high"]), symbol="none"
        ),
        Series("points", ends * 2, [0, 0, 1, 1], "Smallest and largest estimate", BLUE),
    ]
    caption = (
        "The upper interval spans the 95% intervals of this graph's adjustment sets. The lower one runs from "
        "the 2.5th percentile of each resample's smallest effect to the 97.5th percentile of its largest."
    )
    return Chart(
        [Panel(layers, Axis(units.axis_title, log=units.is_ratio), Axis(labels=list(table["interval"])))],
        table,
        caption,
        height=190,
    )
