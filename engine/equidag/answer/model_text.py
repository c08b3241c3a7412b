"""The outcome model in words: what was fitted, and where that calls for care."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equidag.answer.rows import estimator_of, imputes_outcome, question_of
from equidag.answer.units import listed, number, units_of

if TYPE_CHECKING:
    from equidag.analysis import Analysis

FEW_CLUSTERS = 40
USUAL_STEPS = 0.01, 4  # in standard deviations of the exposure
_MODELS = {
    "linear": "linear regression",
    "binary": "logistic regression",
    "count": "Poisson regression",
    "survival": "Cox regression",
}


def _label(analysis: Analysis, column: str | None) -> str:
    variable = analysis.study.preparation.settings.get(str(column))
    return (variable and variable.label) or str(column)


def model_sentence(analysis: Analysis) -> str:
    """The estimator and its intervals, for a methods section."""
    if estimator_of(analysis).matrix:
        return "Effects were estimated by least squares from the covariance matrix, with classical intervals."
    return " ".join([*_model(analysis), *_errors(analysis), *_gaps(analysis), *_ignored(analysis)])


def _model(analysis: Analysis) -> Iterator[str]:
    fits, design = estimator_of(analysis), analysis.study.design
    sample, time, group = fits.samples[0], _label(analysis, design.time), _label(analysis, design.group)
    terms = [
        (fits.model == "survival", f"{time} as the follow-up time, Efron's method for ties"),
        (fits.model == "count" and design.time, f"the logarithm of {time} as an offset"),
        (sample.grouping == "random", f"a random intercept for {group} (REML)"),
        (sample.grouping == "fixed", f"a fixed intercept for each level of {group}"),
        (True, "main terms only (no curves or interactions)"),
    ]
    weighted = f", weighted by {_label(analysis, design.weights)}" * bool(design.weights)
    used = listed((text for applies, text in terms if applies), {})
    yield f"Effects were estimated by {_MODELS[fits.model]}{weighted}, with {used}."
    if fits.model in ("binary", "survival"):
        levels = analysis.prepared.levels.get(fits.outcome) or ["its higher value"]
        event = f"{analysis.labels[fits.outcome]} = {levels[-1]}"
        yield f"The event was {event} ({fits.event_share:.1%} of rows)."
    if fits.model == "binary":
        change = "" if fits.levels else ", with every row's exposure raised by one step"
        yield f"Risks were standardised to the sample{change}; odds ratios are conditional."


def _errors(analysis: Analysis) -> Iterator[str]:
    fits, design = estimator_of(analysis), analysis.study.design
    sampling, grouping = fits.samples[0].sampling, fits.samples[0].grouping
    cluster = design.group if grouping == "clustered" else design.cluster
    if sampling.is_survey:
        roles = ("strata", design.strata), ("sampling units", cluster)
        parts = [f"{_label(analysis, name)} as the {role}" for role, name in roles if name]
        errors = "design-based standard errors" + f", with {' and '.join(parts)}" * bool(parts)
    elif cluster:
        errors = f"standard errors clustered on {_label(analysis, cluster)}"
    elif grouping == "random":
        errors = "model-based standard errors"
    else:
        errors = f"robust ({'HC3' if fits.model == 'linear' else 'sandwich'}) standard errors"
    yield f"The 95% intervals use {errors}."
    if lonely := sampling.lonely_strata:
        yield f"Strata with a single unit ({lonely}) were centred at the grand mean."


def _gaps(analysis: Analysis) -> Iterator[str]:
    fits, design, table = estimator_of(analysis), analysis.study.design, analysis.prepared.table
    assert isinstance(table, pd.DataFrame)
    if len(fits.samples) > 1:
        yield (
            f"Estimates were pooled by Rubin's rules over {len(fits.samples)} imputations from a joint "
            "normal model of the variables in the graph."
        )
        if not imputes_outcome(analysis) and table[fits.outcome].isna().any():
            yield "Rows with no outcome were left out."
    elif table.isna().any(axis=None):
        rows = "all variables" if design.same_rows else "its own variables"
        yield f"Each model used the rows that were complete on {rows}."
    unusable = {"weight": design.weights, "follow-up time": fits.model == "count" and design.time}
    for what, name in unusable.items():
        if name and (count := int((pd.to_numeric(table[name].astype(object)) == 0).sum())):
            yield f"Rows with a {what} of zero ({count:,}) were left out."


def _ignored(analysis: Analysis) -> Iterator[str]:
    design, is_imputed = analysis.study.design, len(estimator_of(analysis).samples) > 1
    given = {
        "weights": design.weights,
        "strata": design.strata,
        "clusters": design.cluster,
        "groups": design.group not in analysis.labels and design.group,
    }
    if ignored := [what for what, name in given.items() if name]:
        steps = "The imputations and any search" if is_imputed else "Any search"
        yield f"{steps} for the graph ignored the {listed(ignored, {})}."


def cautions(analysis: Analysis) -> list[str]:
    """What a reader of the estimate must know about its model."""
    return [*_step_caution(analysis), *_grouping_caution(analysis), *_cluster_caution(analysis)]


def _step_caution(analysis: Analysis) -> Iterator[str]:
    fits, (least, most) = estimator_of(analysis), USUAL_STEPS
    if fits.levels or least <= (steps := fits.design.per / fits.exposure_spread) <= most:
        return
    size = "reaches far beyond the data" if steps > most else "is too small to mean much"
    yield (
        f"The effect {units_of(analysis).contrast} {size}: the standard deviation of "
        f"{analysis.labels[question_of(analysis)[0]]} is {number(fits.exposure_spread)}. Choose a step near "
        "that under “Model and study design”."
    )


def _grouping_caution(analysis: Analysis) -> Iterator[str]:
    for sample in estimator_of(analysis).samples[:1]:
        if instead := _in_place_of_random(analysis, sample.grouping):
            yield (
                "No random intercept was fitted: that takes a linear model with no weights, clusters or "
                f"strata. Here {instead}."
            )


def unmixed_caution(analysis: Analysis) -> list[str]:
    """For mediation and the doubly robust estimate, which lack the main model's random intercept."""
    fits = estimator_of(analysis)
    if fits.samples[0].grouping != "random":
        return []
    instead = _in_place_of_random(analysis, fits.plain_samples[0].grouping)
    return [f"No random intercept was fitted here, so {instead}."]


def _in_place_of_random(analysis: Analysis, grouping: str | None) -> str | None:
    group = _label(analysis, analysis.study.design.group)
    return {
        "fixed": f"each level of {group} has a fixed intercept instead",
        "clustered": f"the intervals are clustered on {group} instead, which by itself does not adjust for "
        "differences between the groups",
    }.get(grouping or "")


def _cluster_caution(analysis: Analysis) -> Iterator[str]:
    """A stratified survey is designed to do with few units."""
    for sample in estimator_of(analysis).samples[:1]:
        if sample.sampling.unit is None or analysis.study.design.strata:
            return
        if (count := len(np.unique(sample.sampling.unit[sample.rows_with(())]))) < FEW_CLUSTERS:
            yield f"With only {count} clusters the 95% intervals may be too narrow."
