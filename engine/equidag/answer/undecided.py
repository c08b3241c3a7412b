"""Covariates that may be confounders or mediators, and how much settling each would change the answer."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from equidag.answer.advice import advice_for
from equidag.answer.rows import by_parent_sets, effect_rows, estimator_of, question_of
from equidag.study import Method, Study

if TYPE_CHECKING:
    from equidag.analysis import Analysis

COLUMNS = [
    "confounder_low",
    "confounder_high",
    "mediator_low",
    "mediator_high",
    "narrowing",
    "shift",
    "leaning",
]


def undecided(analysis: Analysis, method: Method) -> pd.DataFrame:
    """A row for each covariate that the knowledge leaves open, the one that matters most first.

    As a confounder it gives the range of the graph's sets that hold it, and as a mediator the range of the
    rest. Where the data lean one way, so that one kind is lacking, it is put into or taken out of each set.
    `narrowing` is the share of the range that goes, averaged over the two answers; `shift` is how far their
    midpoints lie apart, on the log scale for ratios.
    """
    rows, fits = effect_rows(by_parent_sets(analysis), method), estimator_of(analysis)
    advice = advice_for(analysis, method)
    rows = rows[rows["identified"] & rows["estimate"].notna()]
    sets, ranked = list(rows["adjusted_for"]), {}
    if not sets or advice.graph.is_pag:
        return pd.DataFrame(columns=COLUMNS)
    scale = np.log if fits.is_ratio else np.asarray
    width = np.ptp(scale(rows["estimate"].to_numpy()))
    for each in advice.covariates:
        name = each.name
        if (
            each.action != "Undecided" if advice.is_given else each.timing != "open"
        ) or name in advice.unmeasured:
            continue
        inside, outside = [held for held in sets if name in held], [held for held in sets if name not in held]
        leaning = "" if inside and outside else "adjusts for it" if inside else "leaves it out"
        inside = inside or [(*held, name) for held in sets]
        outside = outside or [tuple(other for other in held if other != name) for held in sets]
        ends = np.array(
            [
                [np.fmin.reduce(points), np.fmax.reduce(points)]
                for points in map(fits.points, (inside, outside))
            ]
        )
        narrowing = 1 - np.diff(scale(ends)).mean() / width if width and not leaning else 0.0
        ranked[name] = [*ends.flat, narrowing, abs(np.diff(scale(ends).mean(axis=1))[0]), leaning]
    table = pd.DataFrame.from_dict(ranked, orient="index", columns=COLUMNS)
    return table.sort_values(["narrowing", "shift"], ascending=False, kind="stable")


def undecided_sentence(analysis: Analysis, method: Method, table: pd.DataFrame) -> str:
    advice = advice_for(analysis, method)
    if table.empty:
        if advice.adjusted is None:
            return "The effect is not identified, so there is no range to narrow."
        if advice.is_given or advice.graph.is_pag:
            return "This graph leaves no variable undecided between confounder and mediator."
        return "Nothing is undecided: your knowledge puts every variable before or after the exposure."
    first, label = table.iloc[0], analysis.labels[table.index[0]]
    lead = f"{label} may come before the exposure or after it"
    if len(table) > 1:
        lead = f"{len(table)} variables may come before the exposure or after it. {label} matters most"
    if first["narrowing"] > 0.995:
        return f"{lead}: settling it would leave a single estimate."
    if first["narrowing"] > 0:
        return f"{lead}: settling it would narrow the range by about {first['narrowing']:.0%}."
    return (
        f"{lead}. The search has chosen a side for it, which is weak evidence."
        if first["leaning"]
        else f"{lead}."
    )


def settled(analysis: Analysis, name: str, role: Literal["confounder", "mediator"]) -> Study:
    """The study with a covariate's role recorded as required arrows. A contradiction is refused."""
    (exposure, outcome), study = question_of(analysis), analysis.study
    arrows = [(name, exposure) if role == "confounder" else (exposure, name)]
    if analysis.knowledge.allows(name, outcome):
        arrows.append((name, outcome))
    study = replace(study, knowledge=replace(study.knowledge, required=(*study.knowledge.required, *arrows)))
    _ = analysis.with_study(study).knowledge
    return study


def decisions(analysis: Analysis) -> dict[str, str]:
    """The role of each covariate that a required arrow alone puts before or after the exposure."""
    (exposure, outcome), known = question_of(analysis), analysis.knowledge
    return {
        a if b == exposure else b: "confounder" if b == exposure else "mediator"
        for a, b in known.required
        if exposure in (a, b) and outcome not in (a, b) and not known.is_earlier(a, b)
    }


def unsettled(analysis: Analysis, name: str) -> Study:
    """The study without the arrows that `settled` requires."""
    (exposure, outcome), study = question_of(analysis), analysis.study
    arrows = {(name, exposure), (exposure, name), (name, outcome)}
    kept = [arrow for arrow in study.knowledge.required if arrow not in arrows]
    return replace(study, knowledge=replace(study.knowledge, required=kept))
