"""The answer in a few sentences. They are plain text, which a page must escape."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd

from equidag.answer.model_text import cautions
from equidag.answer.rows import effect_rows, estimator_of, knowledge_rows
from equidag.answer.units import Units, units_of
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
        if len(answered) and not answered["n"].any():
            sentences.append(
                "Some of the possible graphs have no effect, and in others it could be anything."
            )
        elif len(answered):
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
    return " ".join(
        [*graph_sentences(analysis, method), knowledge_sentence(analysis, method), *cautions(analysis)]
    )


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
