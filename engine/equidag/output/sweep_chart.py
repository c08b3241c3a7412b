"""A whole sweep in one picture, and the list of its changes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from equidag import progress
from equidag.analysis import Analysis
from equidag.answer import effect_rows, units_of
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.output.chart import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    YELLOW,
    Axis,
    Cells,
    Chart,
    Guide,
    Panel,
    Series,
)
from equidag.output.graph_words import edge_text
from equidag.output.labels import brief
from equidag.output.layout import in_time_order
from equidag.output.routes import Pair
from equidag.output.scene import Line, edge_count, lines_of
from equidag.output.study_scene import study_roles
from equidag.output.styles import CHARCOAL, NODE_STYLES, SLATE
from equidag.output.sweep_axis import c_of, dense_first, place_of, sweep_axis
from equidag.study import Method

MOST_ROWS = 70
_ROW_HEIGHT = 15
_CAPTION = (
    " Lines bound the estimates over the possible adjustment sets, and the band covers their 95% intervals;"
    " a gap means that the effect is not identified."
)
_STATES = {
    (TAIL, ARROW): ("First → second", BLUE),
    (ARROW, TAIL): ("First ← second", VERMILION),
    (TAIL, TAIL): ("Direction unknown", "#B4BAC2"),
    (CIRCLE, ARROW): ("First o→ second", "#6F9FBE"),
    (ARROW, CIRCLE): ("First ←o second", "#E8A678"),
    (ARROW, ARROW): ("Hidden common cause", "#5B3A8C"),
    "disputed": ("Direction disputed", "#8A3468"),
    "assumed": ("Assumed", CHARCOAL),
}
_ROLE_COLOURS = {
    "confounder": ORANGE,
    "confounder?": "#F5D999",
    "mediator": GREEN,
    "mediator?": "#99D8C7",
    "either": PURPLE,
    "instrument": SKY,
    "predictor": YELLOW,
    "consequence": SLATE,
}


def sweep_chart(
    analysis: Analysis, method: Method, effects: bool = True, mark: Method | None = None
) -> Chart:
    """The effect, the number of edges, each covariate's role and each edge, at every step.

    `mark` draws a line at one step.
    """
    steps = dense_first(analysis, method)
    x, numbers = [place_of(analysis, step) for step in steps], _step_table(analysis, steps, effects)
    panels = _line_panels(analysis, [(method, x, numbers, BLUE)])
    caption = f"{analysis.method_name(method)} from its densest graph (left) to its sparsest (right)."
    if analysis.has_question:
        roles = [study_roles(analysis, step) for step in steps]
        names = in_time_order(filter(set().union(*roles).__contains__, analysis.labels), analysis.knowledge)
        levels = {role: (_role_name(role), colour) for role, colour in _ROLE_COLOURS.items()}
        rows = [(analysis.labels[name], [step.get(name) for step in roles]) for name in names]
        panels += _rows_panel("Role that the graph suggests", rows, levels, x)
        numbers = _with_rows(numbers, [(f"role of {label}", row) for label, row in rows], levels)
    rows = _edge_rows(analysis, steps)
    panels += _rows_panel("Edges", rows, _STATES, x)
    caption += " An edge is absent where its row is blank; edges can come back." + _CAPTION * (
        "effect_low" in numbers
    )
    if len(rows) > MOST_ROWS:
        caption += f" Of {len(rows)} edges the {MOST_ROWS} longest-lived are drawn; the CSV file has all."
    return _stacked(
        analysis, panels, steps, _with_rows(numbers, rows, _STATES), caption, [mark] if mark else []
    )


def common_axis_chart(analysis: Analysis, methods: Sequence[Method], marks: Sequence[Method] = ()) -> Chart:
    """The effect and the number of edges along the sweeps of PC and e-PC."""
    sweeps = []
    every: list[Method] = []
    for method in {method.kind: method for method in methods}.values():
        steps = dense_first(analysis, method)
        table = _step_table(analysis, steps, effects=True)
        sweeps.append(
            (
                method,
                [place_of(analysis, step) for step in steps],
                table,
                ORANGE if method.kind == "pc" else BLUE,
            )
        )
        every += steps
    numbers = pd.concat([table for _, _, table, _ in sweeps], ignore_index=True)
    caption = (
        "Both rules on one axis. At matching thresholds they give nearly the same graph: what makes the "
        "equivalence rule cautious is that its usual margin matches an α far above 0.05."
    ) + _CAPTION * ("effect_low" in numbers)
    return _stacked(analysis, _line_panels(analysis, sweeps), every, numbers, caption, marks)


def change_points(analysis: Analysis, method: Method) -> pd.DataFrame:
    """A row for each step whose graph differs from the step before. `step` counts along `dense_first`."""
    steps, labels, rows = dense_first(analysis, method), analysis.labels, []
    states = [(step, _lines(analysis, step), study_roles(analysis, step)) for step in steps]
    for number, ((_, old, old_roles), (step, new, roles)) in enumerate(pairwise(states), 1):

        def listed(lines: dict[Pair, Line], pairs: Iterable[Pair]) -> str:
            return "; ".join(edge_text(pair, lines[pair], labels) for pair in sorted(pairs))

        moved = [name for name in labels if roles.get(name) != old_roles.get(name)]
        if old != new or moved:
            rows.append(
                (
                    number,
                    analysis.threshold_text(step),
                    len(new),
                    listed(old, old.keys() - new.keys()),
                    listed(new, new.keys() - old.keys()),
                    listed(new, (pair for pair in new.keys() & old.keys() if new[pair] != old[pair])),
                    "; ".join(f"{labels[name]}: {_role_name(roles.get(name)).lower()}" for name in moved),
                )
            )
    return pd.DataFrame(rows, columns=["step", "threshold", "edges", "went", "came", "turned", "roles"])


def _role_name(style: str | None) -> str:
    return NODE_STYLES[style].legend.format("").capitalize() if style else "No firm role"


def _lines(analysis: Analysis, method: Method) -> dict[Pair, Line]:
    return lines_of(analysis.found(method).graph.without_baseline())


def _step_table(analysis: Analysis, steps: Sequence[Method], effects: bool) -> pd.DataFrame:
    rows = []
    for done, step in enumerate(steps):
        progress.report(done / len(steps))
        row = {
            "method": analysis.method_name(step),
            "threshold": analysis.threshold_text(step),
            "c": c_of(analysis, step),
            "edges": edge_count(analysis.found(step)),
        }
        if effects and analysis.has_question:
            fits = effect_rows(analysis, step)
            factor = units_of(analysis).factor if fits["identified"].all() else np.nan
            fits = fits[["estimate", "low", "high"]].astype(float) * factor
            row |= {"effect_low": fits["estimate"].min(), "effect_high": fits["estimate"].max()}
            row |= {"lower_limit": fits["low"].min(), "upper_limit": fits["high"].max()}
        rows.append(row)
    return pd.DataFrame(rows)


def _line_panels(
    analysis: Analysis, sweeps: Sequence[tuple[Method, list[float], pd.DataFrame, str]]
) -> list[Panel]:
    counts, ranges = [], list[Series | Guide]()
    for method, x, table, colour in sweeps:
        name = analysis.method_name(method) * (len(sweeps) > 1)
        hover = [f"{row.threshold}: {row.edges} edges" for row in table.itertuples()]
        counts.append(Series("steps", x, table["edges"], name, colour, hover=hover))
        if "effect_low" in table:
            limits = table["lower_limit"], table["upper_limit"]
            hover = [
                f"{row.threshold}: {row.effect_low:.3g} to {row.effect_high:.3g}"
                for row in table.itertuples()
            ]
            ranges.append(Series("steps", x, table["effect_low"], name, colour, y_range=limits, hover=hover))
            ranges.append(Series("steps", x, table["effect_high"], name, colour, hover=hover))
    fewest, most = (pick(pick(table["edges"]) for _, _, table, _ in sweeps) for pick in (min, max))
    whole = Axis(ticks=range(fewest, most + 1) if most - fewest < 5 else ())
    panels = [Panel(counts, y=whole, title="Number of edges", weight=90)]
    if ranges:
        units = units_of(analysis)
        known = any(table["effect_low"].notna().any() for _, _, table, _ in sweeps)
        title = units.axis_title if known else "The effect is not identified at any step"
        ranges += [Guide("y", units.null)] * known
        panels.insert(0, Panel(ranges, y=Axis(log=units.is_ratio), title=title, weight=130 if known else 20))
    return panels


def _edge_rows(analysis: Analysis, steps: Sequence[Method]) -> list[tuple[str, list]]:
    """Edges at the exposure and the outcome first, then the longest-lived.

    Of too many, the longest-lived come before all others: the densest step has nearly every pair.
    """
    lines, labels, study = [_lines(analysis, step) for step in steps], analysis.labels, analysis.study
    order = {name: place for place, name in enumerate(in_time_order(labels, analysis.knowledge))}
    rows = []
    for pair in set().union(*lines):
        a, b = sorted(pair, key=order.__getitem__)
        states = [_state(step.get(pair), pair == (a, b)) for step in lines]
        rank = -len({study.exposure, study.outcome} & {a, b}), states.count(None), order[a], order[b]
        rows.append((rank, f"{labels[a]} – {labels[b]}", states))
    rows.sort(key=lambda row: (row[0][1], row[0]))
    rows[:MOST_ROWS] = sorted(rows[:MOST_ROWS], key=lambda row: row[0])
    return [(label, states) for _, label, states in rows]


def _state(line: Line | None, forwards: bool) -> object:
    if line is None:
        return None
    marks = line.marks if forwards else line.marks[::-1]
    return line.kind if line.kind in _STATES else marks if marks in _STATES else (TAIL, TAIL)


def _rows_panel(title: str, rows: list[tuple[str, list]], levels: dict, x: list[float]) -> list[Panel]:
    if not (rows := rows[:MOST_ROWS]):
        return []
    number = {level: index for index, level in enumerate(levels)}
    values = np.array([[number.get(state, np.nan) for state in states] for _, states in rows], float)
    cells = Cells(values, x, range(len(rows)), list(levels.values()))
    labels = brief(label for label, _ in rows)
    return [Panel([cells], y=Axis(labels=labels), title=title, weight=_ROW_HEIGHT * len(rows))]


def _with_rows(numbers: pd.DataFrame, rows: list[tuple[str, list]], levels: dict) -> pd.DataFrame:
    columns = {label: [levels[state][0] if state else "" for state in states] for label, states in rows}
    return pd.concat([numbers, pd.DataFrame(columns)], axis=1)


def _stacked(
    analysis: Analysis,
    panels: list[Panel],
    steps: Sequence[Method],
    numbers: pd.DataFrame,
    caption: str,
    marks: Sequence[Method],
) -> Chart:
    axis = sweep_axis(analysis, steps)
    guides = [
        Guide("x", place_of(analysis, mark), name="Chosen threshold", colour="#222222") for mark in marks
    ]
    panels = [replace(panel, x=axis, layers=[*panel.layers, *guides]) for panel in panels]
    height = round(sum(panel.weight + 38 for panel in panels)) + 150
    return Chart(panels, numbers, caption, stacked=True, height=height)
