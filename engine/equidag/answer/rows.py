"""Estimates under a study's model and design. Each set is fitted once for an analysis."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from equidag.data.covariance import Covariance
from equidag.effects.adjustment import MOST_SETS, TooManySets
from equidag.effects.estimator import Estimator
from equidag.effects.ida import Ida, Possibility, fitted, pag_possibilities
from equidag.effects.known import knowledge_graph, known_later
from equidag.effects.question import unmeasured_in
from equidag.errors import InputError, quoted
from equidag.graph.graph import Graph
from equidag.search.discovery import Discovery, graph_of
from equidag.study import Method

if TYPE_CHECKING:
    from equidag.analysis import Analysis

# Beyond these numbers of sets, the range is searched for, unless the user asks for every set.
QUICK_SETS, SLOW_SETS = 4096, 256


def question_of(analysis: Analysis) -> tuple[str, str]:
    exposure, outcome, labels = analysis.study.exposure, analysis.study.outcome, analysis.labels
    if exposure is None or outcome is None or exposure not in labels or outcome not in labels:
        raise InputError("Choose an exposure and an outcome on the Knowledge page.")
    return exposure, outcome


def estimate_key(analysis: Analysis) -> Hashable:
    """Changes whenever the estimate for some set may."""
    study = analysis.study
    design = replace(
        study.design, sets="parents", every_set=False, own_set=None, mediator=None, interaction=True
    )
    imputed = study.settings.missing == "impute" and (study.settings.seed,)
    return analysis.rows_key, study.exposure, study.outcome, design, imputed


def answer_key(analysis: Analysis, method: Method) -> Hashable:
    """Changes whenever a method's rows may."""
    design = analysis.study.design
    return estimate_key(analysis), analysis.graph_key(method), design.sets, design.every_set


def imputes_outcome(analysis: Analysis) -> bool:
    """A count or an event informs the imputations, but their normal model has no time to draw it by."""
    return analysis.study.design.model not in ("count", "survival")


def tables_of(analysis: Analysis) -> list[pd.DataFrame] | Covariance:
    """The prepared rows, or their imputations."""
    prepared, settings = analysis.prepared, analysis.study.settings
    table, searched = prepared.table, prepared.searched
    if isinstance(table, Covariance) or isinstance(searched, Covariance):
        assert isinstance(table, Covariance)
        return table
    if settings.missing != "impute" or not searched.isna().any(axis=None):
        return [table]

    def impute() -> list[pd.DataFrame]:
        from equidag.independence.imputation import imputations

        kept = [] if imputes_outcome(analysis) else [analysis.study.outcome]
        filled = imputations(searched, seed=settings.seed)
        return [table.assign(**{name: each[name] for name in each if name not in kept}) for each in filled]

    return analysis.memo.get("imputed tables", (analysis.rows_key, settings.seed), impute, 1)


def estimator_of(analysis: Analysis) -> Estimator:
    def build() -> Estimator:
        population = analysis.data if isinstance(analysis.data, pd.DataFrame) else None
        (exposure, outcome), design = question_of(analysis), analysis.study.design
        if twice := [
            analysis.labels[name] for name in (design.time, design.weights) if name in analysis.labels
        ]:
            raise InputError(
                f"{quoted(twice)} is the follow-up time or the weight, so it cannot also be in the graph. "
                "Switch it off on the Data page."
            )
        levels = analysis.prepared.levels.get(exposure, ())
        # These may be left from an earlier exposure. Two levels have their order in the preparation.
        if len(levels) < 3 or not {design.level, design.reference} <= {None, *levels}:
            design = replace(design, level=None, reference=None)
        return Estimator(tables_of(analysis), exposure, outcome, analysis.labels, design, population)

    return analysis.memo.get("estimator", estimate_key(analysis), build, 3)


def resampled_units(analysis: Analysis) -> list[str]:
    """Columns that tell which rows a bootstrap draws together. A survey numbers its units within strata."""
    design = analysis.study.design
    if design.cluster:
        return [name for name in (design.strata, design.cluster) if name]
    return [str(design.group)] if analysis.has_question and estimator_of(analysis).compares_groups else []


def fit_sets(analysis: Analysis, sets: Sequence[Sequence[str]]) -> pd.DataFrame:
    """A row like those of `effect_rows` for each of any sets."""
    return estimator_of(analysis).table(sets)


def own_set(analysis: Analysis) -> tuple[str, ...] | None:
    """The user's own choice of covariates, without those that are no longer in use."""
    own = analysis.study.design.own_set
    return None if own is None else tuple(name for name in estimator_of(analysis).covariates if name in own)


def by_parent_sets(analysis: Analysis) -> Analysis:
    study = analysis.study
    return analysis.with_study(replace(study, design=replace(study.design, sets="parents")))


def possibilities(analysis: Analysis, found: Discovery | Graph) -> tuple[list[Possibility], bool]:
    """What a graph says to fit, and whether that is every possible set."""
    exposure, outcome = question_of(analysis)
    graph, labels, design = graph_of(found), analysis.labels, analysis.study.design
    seen = set(graph.names) - set(unmeasured_in(found))
    if absent := [labels[name] for name in (exposure, outcome) if name not in seen]:
        raise InputError(f"This graph has no measured node {quoted(absent)}. Add it on the Your DAG page.")
    optimal, fits = design.sets == "optimal", estimator_of(analysis)
    is_drawn = isinstance(found, Discovery) and found.search == "drawn"
    # Parents never come later than the exposure. Other sets could, on the strength of a dropped edge.
    may_be_late = (optimal or graph.is_pag) and not is_drawn
    later = known_later(analysis.knowledge, graph.names, exposure) if may_be_late else ()
    if graph.is_pag:
        return pag_possibilities(graph, exposure, outcome, labels, later), True
    ida = Ida(found, exposure, outcome, labels, later, labels)
    most = MOST_SETS if design.every_set else QUICK_SETS if fits.is_quick and not optimal else SLOW_SETS
    try:
        return ida.possibilities(ida.parent_sets(most), optimal), True
    except TooManySets:
        return ida.possibilities(ida.extremes(fits.rough_points), optimal), False


def rows_for(analysis: Analysis, found: Discovery | Graph) -> pd.DataFrame:
    """The columns of `possible_effects`. `attrs["every_set"]` is False if the range was searched for."""
    rows, every_set = possibilities(analysis, found)
    fits = estimator_of(analysis)
    # Building a frame costs more than the rest, and most steps of a sweep repeat their neighbour's sets.
    key = estimate_key(analysis), tuple(rows)
    frame = analysis.memo.get("fitted rows", key, lambda: fitted(fits, rows), 100).copy(deep=False)
    frame.attrs["every_set"] = every_set
    return frame


def effect_rows(analysis: Analysis, method: Method) -> pd.DataFrame:
    key = answer_key(analysis, method)
    return analysis.memo.get("effect rows", key, lambda: rows_for(analysis, analysis.found(method)), 300)


def has_answer(analysis: Analysis, method: Method) -> bool:
    """For the method on the left of Compare, whose refusal should not stop the other pages."""
    try:
        effect_rows(analysis, method)
    except InputError:
        return False
    return True


def knowledge_rows(analysis: Analysis) -> pd.DataFrame:
    """The estimate under every parent set that the user's knowledge allows, whatever the data say."""

    def compute() -> pd.DataFrame:
        graph = knowledge_graph(analysis.knowledge, list(analysis.labels), question_of(analysis)[0])
        return rows_for(by_parent_sets(analysis), graph)

    key = estimate_key(analysis), analysis.knowledge, analysis.study.design.every_set
    return analysis.memo.get("knowledge rows", key, compute)
