"""The forest plot: every estimate, beside a grid of who is in each set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equidag.answer.rows import effect_rows, estimator_of, fit_sets, knowledge_rows, own_set
from equidag.answer.summary import method_title
from equidag.answer.units import Units, effect_axis, listed, units_of
from equidag.output.chart import BLUE, GREEN, GREY, ORANGE, PURPLE, Axis, Cells, Chart, Guide, Panel, Series
from equidag.output.labels import brief
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis

MOST_ROWS = 32  # for one method; more are drawn as their two ends
MOST_COLUMNS = 20  # of the grid
CRUDE, EVERYTHING, KNOWLEDGE, OWN = "Crude", "Adjusted for everything", "Knowledge alone", "Your set"
_COLOURS = {"epc": BLUE, "pc": ORANGE}


def effect_table(analysis: Analysis, methods: Sequence[Method]) -> pd.DataFrame:
    """Every row behind the plot, under its `source`, each source in the order of its estimates."""
    covariates, own = estimator_of(analysis).covariates, own_set(analysis)
    sources = {CRUDE: fit_sets(analysis, [()]), EVERYTHING: fit_sets(analysis, [covariates])}
    if own is not None:
        sources[OWN] = fit_sets(analysis, [own])
    sources[KNOWLEDGE] = knowledge_rows(analysis)
    sources |= {method_title(analysis, method): effect_rows(analysis, method) for method in methods}
    parts = [
        rows.sort_values("estimate", kind="stable").assign(
            source=source, every_set=rows.attrs.get("every_set", True)
        )
        for source, rows in sources.items()
    ]
    table = pd.concat(parts, ignore_index=True)
    return table[["source", *table.columns.drop("source")]]


def readable(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """For a file: each set as text."""
    labels = analysis.labels
    return table.assign(
        adjusted_for=["; ".join(labels[name] for name in names) for names in table["adjusted_for"]]
    )


def _drawn(source: str, rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """A source's rows with their titles. Too many are cut to the two ends, and the titles say so."""
    answered = rows[rows["estimate"].notna()]
    if len(rows) <= (1 if source == KNOWLEDGE else most) or len(answered) < 2:
        rows = rows.head(most)
        return rows.assign(title=source)
    count = f"of {len(rows):,}" if rows["every_set"].all() else "found"
    ends = answered.iloc[[0, -1]].assign(title=[f"{source}, lowest {count}", f"{source}, highest {count}"])
    unanswered = rows[rows["estimate"].isna()].drop_duplicates("note")
    return pd.concat([ends, unanswered.assign(title=source)])


def _row_text(row: pd.Series, units: Units) -> str:
    if np.isnan(row["estimate"]):
        result = "model failed" if row["identified"] else "not identified"
    elif row["se"] == 0:
        result = "no effect by this graph's arrows" if row["identified"] else "in some graphs, no effect"
    else:
        result = f"{units.interval(row['estimate'], row['low'], row['high'], short=True)}, n = {row['n']:,}"
        result = result if row["identified"] else f"in some graphs, {result}"
    return f"{row['title']}:  {result}"


def _grid_columns(covariates: Sequence[str], drawn: pd.DataFrame) -> list[str]:
    """Of too many, first those on which the methods' sets differ, then those that they share."""
    sets = drawn.loc[~drawn["source"].isin((CRUDE, EVERYTHING, KNOWLEDGE)), "adjusted_for"]
    counts = Counter(chain.from_iterable(sets))
    ranked = sorted(covariates, key=lambda name: (not counts[name], counts[name] == len(sets)))
    return [name for name in covariates if name in ranked[:MOST_COLUMNS]]


def forest_chart(analysis: Analysis, methods: Sequence[Method], most: int = MOST_ROWS) -> Chart:
    table, units, labels = effect_table(analysis, methods), units_of(analysis), analysis.labels
    colours = {CRUDE: GREY, EVERYTHING: GREY, OWN: PURPLE, KNOWLEDGE: GREEN}
    for method in methods:
        taken = {colours[source] for source in colours if source != OWN}
        choices = (_COLOURS.get(method.kind, PURPLE), BLUE, ORANGE)
        colours.setdefault(method_title(analysis, method), next((c for c in choices if c not in taken), BLUE))
    groups = table.groupby("source", sort=False)
    drawn = pd.concat([_drawn(str(source), rows, most) for source, rows in groups], ignore_index=True)

    units = units.suited_to(drawn[["low", "high"]])
    layers: list[Series | Cells | Guide] = [Guide("x", units.null)]
    known = table.loc[table["source"] == KNOWLEDGE, "estimate"].dropna() * units.factor
    if known.nunique() > 1:
        layers.insert(0, Guide("x", known.min(), known.max(), "Range that knowledge alone allows", GREEN))
    for source, rows in drawn[drawn["estimate"].notna()].groupby("source", sort=False):
        estimate, low, high = (
            rows[column].to_numpy() * units.factor for column in ("estimate", "low", "high")
        )
        hover = [
            f"{units.interval(row.estimate, row.low, row.high)}, adjusted for "
            f"{listed(row.adjusted_for, labels, 6)}. {row.note}".strip()
            for row in rows.itertuples()
        ]
        is_method = source not in (CRUDE, EVERYTHING, KNOWLEDGE, OWN)
        layers.append(
            Series(
                "points",
                estimate,
                rows.index.to_numpy(),
                str(source) if is_method else "",
                colours[str(source)],
                (low, high),
                symbol="circle" if is_method else "square",
                hover=hover,
            )
        )
    rows_axis = Axis(labels=[_row_text(row, units) for _, row in drawn.iterrows()])
    panels = [Panel(layers, effect_axis(drawn, units), rows_axis)]
    fits = estimator_of(analysis)
    covariates = fits.covariates
    if names := _grid_columns(covariates, drawn):
        inside = np.where([[name in held for name in names] for held in drawn["adjusted_for"]], 0, np.nan)
        levels = [("Adjusted for", "#6C7F99")]
        grid = Cells(inside, np.arange(len(names)), np.arange(len(drawn)), levels)
        axis = Axis(labels=brief(labels[name] for name in names))
        panels.append(Panel([grid], axis, rows_axis, weight=min(1.0, 0.1 + 0.07 * len(names))))
    shown = "The grid shows the variables in each set. " * bool(names)
    if len(names) < len(covariates):
        shown = (
            f"The grid shows {len(names)} of the {len(covariates)} covariates; the CSV file has whole sets. "
        )
    caption = (
        f"Estimated {units.measure} ({units.contrast}) under each adjustment set, with 95% intervals. "
        f"{shown}“Knowledge alone” uses the tiers and arrows that were given, and no search."
    )
    if fits.scale in ("odds_ratio", "hazard_ratio"):
        caption += " This ratio is conditional, so it differs between sets even with no confounding."
    if any(sample.grouping in ("random", "fixed") for sample in fits.samples):
        caption += " Every model has the groups' intercepts, the crude one too."
    letters = max(map(len, panels[-1].x.labels), default=0)  # the grid's names stand below it
    height = 220 + 22 * len(drawn) + 5 * max(0, letters - 18)
    return Chart(panels, readable(table, analysis), caption, share_y=True, height=height)
