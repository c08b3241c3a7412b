"""How far the answer depends on its assumptions: unmeasured confounding, and the form of the model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equidag.answer.model_text import unmixed_caution
from equidag.answer.rows import effect_rows, estimator_of, knowledge_rows
from equidag.answer.tables import shown_rows
from equidag.answer.units import listed, units_of
from equidag.effects.doubly_robust import doubly_robust, propensities
from equidag.effects.e_value import e_values, ratio_from_difference, ratio_from_hazard
from equidag.effects.estimator import Estimator
from equidag.output.chart import BLUE, ORANGE, Axis, Chart, Panel, Series
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis

THIN = 0.025  # a chance of exposure within this of 0 or 1 gives a row a weight above 40


def with_e_values(rows: pd.DataFrame, fits: Estimator) -> pd.DataFrame:
    """With the columns e_value and e_value_limit."""
    columns = (
        ["risk_ratio", "risk_ratio_low", "risk_ratio_high"]
        if fits.model == "binary"
        else ["estimate", "low", "high"]
    )
    ratios = rows[columns].to_numpy().T
    with np.errstate(all="ignore"):
        if fits.model == "linear":
            ratios = ratio_from_difference(ratios / fits.outcome_spread)
        elif fits.model == "survival":
            ratios = ratio_from_hazard(ratios, fits.event_share)
        point, limit = e_values(*ratios)
    return rows.assign(e_value=point, e_value_limit=limit)


def e_value_table(analysis: Analysis, method: Method) -> pd.DataFrame:
    rows = effect_rows(analysis, method)
    rows = with_e_values(rows[rows["identified"]], estimator_of(analysis))
    values = {"E-value": rows["e_value"].round(2), "E-value of the interval": rows["e_value_limit"].round(2)}
    return shown_rows(analysis, rows).assign(**values)


def e_value_sentence(analysis: Analysis, method: Method) -> str:
    """For the estimate nearest to no effect. Where the effect is not identified, for the knowledge's."""
    fits, units, rows = estimator_of(analysis), units_of(analysis), effect_rows(analysis, method)
    subject = "the estimate"
    if not rows["identified"].all():
        rows, subject = knowledge_rows(analysis), "the estimate that assumes no hidden cause"
    rows = with_e_values(rows[rows["estimate"].notna()], fits)
    if rows.empty:
        return "There is no estimate, and so no E-value."
    if rows["estimate"].min() <= units.null <= rows["estimate"].max():
        return "The estimates already span no effect, so the E-value is 1: no hidden confounder is needed."
    weakest = rows.loc[rows["e_value"].idxmin()]
    if len(rows) > 1:
        subject += ", at the end of its range nearest to no effect"
    limit = rows["e_value_limit"].min()
    shown = units.numbers(*weakest[["estimate", "low", "high"]])[0] + units.suffix
    if fits.model == "binary" and fits.scale != "risk_ratio":
        shown += f", or a risk ratio of {units_of(analysis, 'risk_ratio').value(weakest['risk_ratio'])}"
    text = (
        f"The E-value is {weakest['e_value']:.2f} for {subject} ({shown}). "
        "To explain it away, an unmeasured confounder would need a risk ratio of at least that with both the "
        "exposure and the outcome, beyond the covariates adjusted for."
    )
    if limit > 1:
        text += f" A ratio of {limit:.2f} could move the 95% interval to no effect."
    elif limit == 1:
        text += f" {'The' if len(rows) == 1 else 'At least one'} 95% interval already includes no effect."
    if fits.model in ("linear", "survival"):
        source = (
            "the difference in standard deviations of the outcome"
            if fits.model == "linear"
            else "the hazard ratio"
        )
        text += f" This is an approximation from {source}."
    if not fits.levels:
        text += f" It refers to the effect {units.contrast}, and grows with that step."
    return text


@dataclass(frozen=True, eq=False)
class DoublyRobust:
    row: pd.DataFrame  # as in `effect_rows`
    sentences: list[str]
    overlap: Chart | None


def doubly_robust_of(analysis: Analysis, names: Sequence[str]) -> DoublyRobust:
    fits, units = estimator_of(analysis), units_of(analysis)
    row = fits.table_of([names], [doubly_robust(fits, names)])
    if row["estimate"].isna().all():
        sentences = [f"There is no doubly robust estimate. {row['note'].iloc[0]}"]
    else:
        kind = " (marginal)" if fits.scale == "odds_ratio" else ""
        sentences = [
            f"The doubly robust estimate{kind} is {units.of_rows(row)}, and the regression gives "
            f"{units.of_rows(fits.table([names]))}. Both adjust for {listed(names, analysis.labels, 12)}."
        ]
        sentences += unmixed_caution(analysis)
    if (scores := propensities(fits, names)) is None:
        return DoublyRobust(row, sentences, None)
    chance, exposed = scores
    thin = int((np.minimum(chance, 1 - chance) < THIN).sum())
    sentences.append(
        f"The estimated chance of being exposed runs from {chance.min():.1%} to {chance.max():.1%}."
        + (
            f" In {thin:,} rows it is within {THIN:.1%} of certain, so a few rows may sway the result."
            if thin
            else ""
        )
    )
    return DoublyRobust(row, sentences, _overlap_chart(chance, exposed, units.arms))


def _overlap_chart(chance: np.ndarray, exposed: np.ndarray, arms: Sequence[str]) -> Chart:
    edges = np.linspace(0, 1, 41)
    middles = (edges[1:] + edges[:-1]) / 2
    shares = [100 * np.histogram(chance[rows], edges)[0] / max(rows.sum(), 1) for rows in (~exposed, exposed)]
    layers = [
        Series("steps", middles, share, arm, colour, symbol="none", y_range=(0 * share, share))
        for share, arm, colour in zip(shares, arms, (BLUE, ORANGE), strict=True)
    ]
    panel = Panel(
        layers, Axis("Estimated chance of being exposed", limits=(0, 1)), Axis("Share of the group (%)")
    )
    numbers = pd.DataFrame(
        {"from": edges[:-1], "to": edges[1:], "unexposed_percent": shares[0], "exposed_percent": shares[1]}
    )
    caption = (
        "Overlap of the propensity score, unweighted. Where only one group is present, the estimate rests on "
        "the model and not on a comparison."
    )
    return Chart([panel], numbers, caption, height=300)
