"""Charts of the data themselves: distributions, missing values and the flow of rows."""

import numpy as np
import pandas as pd

from equidag.analysis import Analysis
from equidag.data.describe import row_flow
from equidag.data.distributions import histogram
from equidag.data.prepare import analysed, recorded
from equidag.data.recipe import Variable
from equidag.errors import InputError
from equidag.output.chart import BLUE, GREY, ORANGE, Axis, Cells, Chart, Panel, Series
from equidag.output.labels import brief

PALE = "#D5DDE3"
MOST_PATTERNS = 15
MOST_MAPPED = 40


def distribution_chart(analysis: Analysis, name: str) -> Chart:
    """One variable, before and after its transform."""
    variable = analysis.study.preparation.settings[name]
    column = recorded(analysis.data, variable, analysis.prepared.kept)
    forms = {
        "As recorded": Variable(name, variable.label, variable.kind, "none", variable.unit, variable.levels)
    }
    if variable.transform != "none":
        forms["As analysed"] = variable
    panels, numbers = [], []
    for title, form in forms.items():
        values, _, levels = analysed(column, form)
        middles, counts = histogram(values, levels)
        if levels:
            panels.append(Panel([Series("bars", counts, middles)], Axis("Rows"), Axis(labels=levels)))
        else:
            across = Axis(form.shown + (f" ({form.shown_unit})" if form.shown_unit else ""))
            bars = Series("bars", middles, counts, colour=BLUE if form == variable else GREY)
            panels.append(Panel([bars], across, Axis("Rows"), title if len(forms) > 1 else ""))
        numbers.append(pd.DataFrame({"scale": title, "value": levels or middles, "rows": counts}))
    caption = f"{variable.label or name}: {column.count():,} values, and {column.isna().sum():,} missing."
    return Chart(
        panels, pd.concat(numbers, ignore_index=True), caption, height=max(300, 60 + 20 * len(levels))
    )


def missing_chart(analysis: Analysis) -> Chart | None:
    """Which variables are missing together, and how often. None if nothing is missing."""
    table = analysis.prepared.searched
    if not isinstance(table, pd.DataFrame):
        raise InputError("A matrix has no missing values to show.")
    counts = (len(table) - table.count()).sort_values(ascending=False, kind="stable")
    counts = counts[counts > 0].head(MOST_MAPPED)
    if counts.empty:
        return None
    patterns = table[counts.index].isna().value_counts()
    common = patterns.head(MOST_PATTERNS)
    grid = common.index.to_frame().to_numpy(float).T
    labels = [analysis.labels[name] for name in counts.index]
    rows, places = np.arange(len(labels)), np.arange(len(common))
    shares = 100 * counts.to_numpy() / len(table)
    bars = Series("bars", shares, rows, colour=ORANGE, hover=[f"{count:,} rows" for count in counts])
    cells = Cells(grid, places, rows, [("Present", PALE), ("Missing", ORANGE)])
    panels = [
        Panel([bars], Axis("Missing (%)"), Axis(labels=brief(labels))),
        Panel(
            [cells],
            Axis("Rows with this pattern", [f"{count:,}" for count in common]),
            Axis(labels=brief(labels)),
            weight=3,
        ),
    ]
    numbers = pd.DataFrame(grid.T.astype(int), columns=labels)
    numbers.insert(0, "rows", common.to_numpy(), allow_duplicates=True)
    caption = (
        "Missing values. Each column on the right is one pattern of gaps, the commonest first; "
        f"these {len(common)} cover {common.sum() / len(table):.0%} of the rows."
    )
    return Chart(panels, numbers, caption, share_y=True, height=130 + 24 * len(labels))


def flow_chart(analysis: Analysis) -> Chart:
    flow = row_flow(analysis.prepared)
    labels = [f"{step}: {rows:,}" for step, rows in zip(flow["Step"], flow["Rows"], strict=True)]
    bars = Series(
        "bars", flow["Rows"], np.arange(len(flow)), hover=[f"{fewer:,} fewer" for fewer in flow["Fewer by"]]
    )
    panel = Panel([bars], Axis("Rows"), Axis(labels=labels))
    return Chart(
        [panel],
        flow,
        "Rows from the file to the analysis. Columns that are not in use cost no row.",
        height=80 + 36 * len(flow),
    )
