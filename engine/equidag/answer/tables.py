"""Rows of estimates as text, for a page or a report."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equidag.answer.rows import estimator_of, possibilities
from equidag.answer.units import listed, units_of
from equidag.effects.ida import fitted
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis


def estimate_columns(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    """Each estimate with its interval, on every scale of the model; n; and any notes."""
    fits, columns = estimator_of(analysis), {}
    for scale in fits.scales:
        units = units_of(analysis, scale)
        names = (
            [scale, f"{scale}_low", f"{scale}_high"] if len(fits.scales) > 1 else ["estimate", "low", "high"]
        )
        units = units.suited_to(rows[names])
        unit = f",{units.suffix}" if units.suffix else ""
        title = f"{scale.replace('_', ' ').capitalize()}{unit} (95% interval)"
        columns[title] = [
            "" if np.isnan(value) else units.interval(value, low, high, short=True)
            for value, low, high in rows[names].to_numpy()
        ]
    table = pd.DataFrame(columns, rows.index).assign(n=rows["n"])
    return table.assign(Note=rows["note"]) if rows["note"].any() else table


def shown_rows(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    labels = analysis.labels
    names = [
        listed(held, labels) if n else "" for held, n in zip(rows["adjusted_for"], rows["n"], strict=True)
    ]
    lead = {"Source": rows["source"]} if "source" in rows else {}
    return pd.DataFrame(lead | {"Adjusted for": names}, rows.index).join(estimate_columns(analysis, rows))


def level_table(analysis: Analysis, method: Method) -> pd.DataFrame:
    """The answer for each level of a categorical exposure, against the reference."""
    fits, units = estimator_of(analysis), units_of(analysis)
    rows, _ = possibilities(analysis, analysis.found(method))
    is_identified = all(row.identified for row in rows)
    answers = [
        units.of_rows(fitted(fits, rows, at)) if is_identified else "not identified"
        for at in range(len(fits.levels) - 1)
    ]
    return pd.DataFrame({"Level": fits.levels[1:], f"Compared with {fits.levels[0]}": answers})
