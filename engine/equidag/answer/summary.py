"""The answer in a few sentences. They are plain text, which a page must escape."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd

from equidag.answer.rows import effect_rows, estimator_of, knowledge_rows
from equidag.answer.units import Units, listed, units_of
from equidag.effects.estimator import HOLDS_OUTCOME
from equidag.effects.ida import NO_PATH
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis


NARROWER = 0.9  # a range within this share of the knowledge's owes something to the search


def method_title(analysis: Analysis, method: Method) -> str:
    """Such as "e-PC (δ = 0.050)"."""
    threshold = analysis.threshold_text(method)
    return analysis.method_name(method) + (f" ({threshold})" if threshold else "")


def in_sentence(title: str) -> str:
    """A method's name or title in the middle of a sentence."""
    first, space, rest = title.partition(" ")
    return {"Order": "the order", "True": "the true", "Your": "your"}.get(first, first) + space + rest


def _intervals(rows: pd.DataFrame, units: Units) -> str:
    clear = int(((rows["low"] > units.null) | (rows["high"] < units.null)).sum())
    null = "1" if units.is_ratio else "zero"
    if clear in (0, len(rows)):
        return f"Every 95% interval {'excludes' if clear else 'includes'} {null}."
    return f"The 95% interval excludes {null} for {clear:,} of the {len(rows):,} sets."


def graph_sentences(analysis: Analysis, method: Method) -> list[str]:
    """What a method's graph gives. The first sentence can stand alone."""
    rows, units = effect_rows(analysis, method), units_of(analysis)
    name = in_sentence(method_title(analysis, method))
    answered = rows[rows["estimate"].notna()]
    if not rows["identified"].all():
        sentences = [
            f"Under {name} the effect is not identified.",
            rows.loc[~rows["identified"], "note"].iloc[-1],
        ]
        if len(answered):
            span = units.span(answered["estimate"].min(), answered["estimate"].max())
            sentences.append(f"Some of the possible graphs give {span}, but in others it could be anything.")
        return sentences
    if answered.empty:
        return [f"Under {name} no model could be fitted.", rows["note"].iloc[0]]
    if (rows["note"] == HOLDS_OUTCOME).all():
        return [f"Under {name} the outcome causes the exposure, so the exposure has no effect on it."]
    subject = f"Under {name}, the estimated {units.measure} ({units.contrast})"
    if len(rows) == 1:
        sentences = [f"{subject} is {units.of_rows(rows)}."]
    elif rows.attrs["every_set"]:
        sets = f"{len(rows):,} adjustment sets that the graph allows"
        sentences = [f"{subject} is {units.of_rows(rows)}, over the {sets}."]
    else:
        sentences = [
            f"{subject} spans at least {units.of_rows(rows)}.",
            "The graph allows very many adjustment sets, so these ends were searched for.",
        ]
    limits = tuple(rows[["low", "high"]].dropna().to_numpy().flat) if len(rows) == 1 else ()
    sentences.insert(1, units.reading(answered["estimate"].min(), answered["estimate"].max(), limits))
    if len(rows) > 1 and rows.attrs["every_set"]:
        sentences.append(_intervals(answered, units))
    if (others := len(estimator_of(analysis).levels) - 2) > 0:
        sentences.append(
            f"The exposure has {others} more level{'s' * (others > 1)}, listed with the estimates."
        )
    if analysis.found(method).graph.is_pag:
        sentences.append(rows["note"].iloc[0])
    elif method.kind == "order" and analysis.study.settings.hidden_causes:
        sentences.append("The order search cannot allow for unmeasured common causes, and assumes none.")
    if failed := len(rows) - len(answered):
        sentences.append(f"{failed:,} of the models could not be fitted.")
    if rows["note"].str.contains(NO_PATH, regex=False).all():
        sentences.append(
            "This graph has no causal path to the outcome; the regression is shown all the same."
        )
    return list(filter(None, sentences))


def knowledge_sentence(analysis: Analysis, method: Method) -> str:
    """The range with no search, and what a narrower one rests on."""
    rows, units, found = knowledge_rows(analysis), units_of(analysis), effect_rows(analysis, method)
    lead = "Your knowledge alone, with no search,"
    if method.kind in ("drawn", "truth"):
        lead = "Your tiers and arrows alone"
    elif analysis.found(method).graph.is_pag:
        lead = "If there is no hidden cause, your knowledge alone"
    verb_end = "s" * ("knowledge" in lead)
    if rows["estimate"].isna().all():
        return f"{lead} call{verb_end} for a model that could not be fitted. {rows['note'].iloc[0]}"
    if len(rows) == 1:
        return f"{lead} give{verb_end} {units.of_rows(rows)}."
    extent = f"{units.of_rows(rows)}, over {len(rows):,} sets"
    if not rows.attrs["every_set"]:
        extent = f"at least {units.of_rows(rows)}"
    text = f"{lead} allow{verb_end} {extent}."
    widths = [each["estimate"].max() - each["estimate"].min() for each in (found, rows)]
    if verb_end and found["identified"].all() and widths[0] < NARROWER * widths[1]:
        text += " The narrower answer rests on the search, and directions that it finds are often wrong."
    return text


def headline(analysis: Analysis, method: Method) -> str:
    return " ".join([*graph_sentences(analysis, method), knowledge_sentence(analysis, method)])


_MODELS = {
    "linear": "linear regression",
    "binary": "logistic regression, with the risk difference and risk ratio obtained by standardisation",
    "count": "Poisson regression",
    "survival": "Cox regression, with Efron's method for ties",
}


def model_sentence(analysis: Analysis) -> str:
    """The estimator and its intervals, for a methods section."""
    fits, design = estimator_of(analysis), analysis.study.design
    table = analysis.prepared.table
    if not isinstance(table, pd.DataFrame):
        return "Effects were estimated by least squares from the covariance matrix, with classical intervals."

    def label(name: str | None) -> str:
        return analysis.labels.get(str(name), str(name))

    sampling, grouping = fits.samples[0].sampling, fits.samples[0].grouping
    model = [_MODELS[fits.model]]
    if design.time and fits.model == "count":
        model.append(f"with the logarithm of {label(design.time)} as an offset")
    elif design.time and fits.model == "survival":
        model[0] = model[0].replace("with", f"with follow-up given by {label(design.time)} and")
    if grouping == "random":
        model.append(f"with a random intercept for {label(design.group)} (REML)")
    elif grouping == "fixed":
        model.append(f"with a fixed intercept for each level of {label(design.group)}")
    if design.weights:
        model.append(f"weighted by {label(design.weights)}")
    cluster = design.group if grouping == "clustered" else design.cluster
    if sampling.is_survey:
        roles = ("strata", design.strata), ("sampling units", cluster)
        parts = [f"{label(name)} as the {role}" for role, name in roles if name]
        errors = "design-based standard errors" + f", with {' and '.join(parts)}" * bool(parts)
    elif cluster:
        errors = f"standard errors clustered on {label(cluster)}"
    elif grouping == "random":
        errors = "model-based standard errors"
    else:
        errors = f"robust ({'HC3' if fits.model == 'linear' else 'sandwich'}) standard errors"
    sentences = [f"Effects were estimated by {', '.join(model)}.", f"The 95% intervals use {errors}."]
    if lonely := sampling.lonely_strata:
        sentences.append(f"Strata with a single unit ({lonely}) were centred at the grand mean.")
    if len(fits.samples) > 1:
        sentences.append(f"Estimates were pooled over {len(fits.samples)} imputations by Rubin's rules.")
    elif table.isna().any(axis=None):
        rows = "all variables" if design.same_rows else "its own variables"
        sentences.append(f"Each model used the rows that were complete on {rows}.")
    given = {"weights": design.weights, "strata": design.strata, "clusters": design.cluster}
    if ignored := [what for what, name in given.items() if name]:
        ignoring = "The search for the graph" + " and the imputations" * (len(fits.samples) > 1)
        sentences.append(f"{ignoring} ignored the {listed(ignored, {})}.")
    return " ".join(sentences)


def choice_sentence(analysis: Analysis, method: Method) -> str:
    """The bootstrap interval that includes the choice of graph."""
    result = analysis.stability(method)
    if math.isnan(result.low):
        return "No resample gave an estimate, so there is no such interval."
    span = units_of(analysis).span(result.low, result.high)
    return (
        f"With the choice of graph included, the 95% interval is {span} "
        f"({result.runs:,} resamples, each adjusted for the parent sets of its own graph)."
    )
