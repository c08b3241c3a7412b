"""Does a DAG agree with the data? Each missing edge claims an independence, and each claim is tested.

Every pair gets one interval, widened by Bonferroni's correction so that all hold together. Both rules are
read from it: significance (it excludes 0) and equivalence (it lies within ±δ).
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from equidag.analysis import Analysis
from equidag.drawn.claims import Claim, Pair, implied_independences
from equidag.errors import InputError, quoted
from equidag.graph.graph import Graph
from equidag.independence.choose import Data, measure_of
from equidag.independence.measure import Association, Measure
from equidag.independence.rule import Rule, critical_score
from equidag.knowledge import Knowledge
from equidag.parallel import thread_map
from equidag.search.discovery import Discovery, graph_of
from equidag.study import Method

CONTRADICTED, CANNOT_TELL, NEGLIGIBLE = "contradicted", "the data cannot tell", "shown to be negligible"
VERDICTS = (CONTRADICTED, CANNOT_TELL, NEGLIGIBLE)
_COLUMNS = ["a", "b", "given", "estimate", "low", "high", "n", "df", "p", "significant", "verdict"]


@dataclass(frozen=True, eq=False)
class DagCheck:
    tests: pd.DataFrame  # a row for each missing edge that claims something, the worst first
    no_claim: list[Pair]  # missing edges that unmeasured nodes keep associated
    undecided: list[Pair]  # missing edges whose claim depends on the directions of undirected edges
    delta: float
    alpha: float
    measure: Measure

    def count(self, verdict: str) -> int:
        return int((self.tests["verdict"] == verdict).sum())


def check_dag(
    dag: Discovery | Graph,
    data: Data,
    delta: float = 0.1,
    alpha: float = 0.05,
    latent: Collection[str] = (),
    **options: Any,
) -> DagCheck:
    """Tests every missing edge between measured nodes. `options` go to `measure_of`.

    If the DAG and the measure's model are right, any edge at all is contradicted with a chance of at most
    `alpha`. An association that is not 0, yet lies within ±`delta`, counts as negligible.
    """
    whole = graph_of(dag)
    graph = whole.without_baseline()
    hidden = {*latent, *(dag.latent if isinstance(dag, Discovery) else ())}
    if isinstance(data, pd.DataFrame):  # other columns cost no rows, and need not be fit for a search
        data = data[[name for name in data if str(name) in whole.index and str(name) not in hidden]]
    Rule(alpha, delta)  # refuses bad values as they were given, before any correction
    measure = measure_of(data, whole.baseline, **options)
    column = {name: i for i, name in enumerate(measure.names)}
    if unknown := [name for name in graph.names if name not in column and name not in hidden]:
        raise InputError(
            f"The DAG names {quoted(unknown)}, which the data do not have. "
            "Correct the spelling, or mark it as unmeasured."
        )
    testable, no_claim, undecided = implied_independences(graph, hidden)
    level = alpha / max(1, len(testable))

    def row(claim: Claim) -> tuple[object, ...]:
        a, b, given = claim
        x, y = column[a], column[b]
        found = measure.association(x, y, tuple(sorted(column[name] for name in given)))
        significant = np.isfinite(found.t) and not measure.separates(Rule(level), x, y, found)
        negligible = measure.separates(Rule(level / 2, delta), x, y, found)
        verdict = NEGLIGIBLE if negligible else CONTRADICTED if significant else CANNOT_TELL
        p = np.minimum(1, len(testable) * found.p_value)
        sizes = map(measure.natural, _interval(found, level))
        return a, b, given, *sizes, found.n, found.df, p, significant, verdict

    tests = pd.DataFrame(thread_map(row, testable, "Testing the missing edges"), columns=_COLUMNS)
    order = np.lexsort([-tests["estimate"].abs().to_numpy(float), [*map(VERDICTS.index, tests["verdict"])]])
    return DagCheck(tests.iloc[order].reset_index(drop=True), no_claim, undecided, delta, alpha, measure)


def check_drawing(analysis: Analysis) -> DagCheck:
    """The check of the study's own drawing, with the study's measure."""
    study, drawn = analysis.study, Method("drawn")

    def compute() -> DagCheck:
        found = analysis.found(drawn)
        # A baseline variable that is drawn is tested like any other.
        plain = replace(study, knowledge=Knowledge(baseline=found.graph.baseline), exposure=None)
        if study.settings.measure == "odds_ratio":  # two scales, by the kind of pair, cannot share one δ
            plain = replace(plain, settings=replace(study.settings, measure="covariance"))
        return check_dag(found, analysis.with_study(plain).measure, study.check_delta, study.check_alpha)

    return analysis.memo.get("check", check_key(analysis), compute)


def check_key(analysis: Analysis) -> tuple[object, ...]:
    return analysis.graph_key(Method("drawn")), analysis.study.check_delta, analysis.study.check_alpha


def _interval(found: Association, level: float) -> tuple[float, float, float]:
    """The estimate and its limits, on the scale of t."""
    half = critical_score(level) * found.s
    if found.df == 1 or np.isnan(found.t):
        return found.t, found.t - half, found.t + half
    # A category's association has no sign. Its limits invert the two rules' noncentral χ² tests.
    statistic = found.score**2
    low, high = (
        special.chndtrinc(statistic, found.df, below) if special.chdtr(found.df, statistic) > below else 0.0
        for below in (1 - level, level / 2)
    )
    estimate = np.clip(statistic - found.df, low, high)
    return found.s * estimate**0.5, found.s * low**0.5, max(found.s * high**0.5, half)
