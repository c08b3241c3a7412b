"""Does a DAG agree with the data? Each missing edge claims an independence, and each claim is tested.

Every pair gets one interval, widened by Bonferroni's correction so that all hold together. Both rules are
read from it: significance (it excludes 0) and equivalence (it lies within ±δ).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from equidag.analysis import Analysis
from equidag.errors import InputError, quoted
from equidag.graph.extensions import Pdag
from equidag.graph.graph import Graph, members
from equidag.graph.reach import connected, reach, refuse_cycle, step
from equidag.independence.choose import Data, measure_of
from equidag.independence.measure import Association, Measure
from equidag.independence.rule import Rule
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
    no_claim: tuple[tuple[str, str], ...]  # missing edges that unmeasured nodes keep associated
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
    claims = list(implied_independences(graph, hidden))
    testable = [(a, b, given) for a, b, given in claims if given is not None]
    level = alpha / max(1, len(testable))

    def row(claim: tuple[str, str, tuple[str, ...]]) -> tuple[object, ...]:
        a, b, given = claim
        x, y = column[a], column[b]
        found = measure.association(x, y, tuple(sorted(column[name] for name in given)))
        significant = np.isfinite(found.t) and not measure.separates(Rule(level), x, y, found)
        negligible = measure.separates(Rule(level / 2, delta), x, y, found)
        verdict = NEGLIGIBLE if negligible else CONTRADICTED if significant else CANNOT_TELL
        p = np.minimum(1, len(testable) * special.chdtrc(found.df, found.score**2))
        sizes = map(measure.natural, _interval(found, level))
        return a, b, given, *sizes, found.n, found.df, p, significant, verdict

    tests = pd.DataFrame(thread_map(row, testable, "Testing the missing edges"), columns=_COLUMNS)
    order = np.lexsort([-tests["estimate"].abs().to_numpy(float), [*map(VERDICTS.index, tests["verdict"])]])
    no_claim = tuple((a, b) for a, b, given in claims if given is None)
    return DagCheck(tests.iloc[order].reset_index(drop=True), no_claim, delta, alpha, measure)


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


def implied_independences(
    graph: Graph, latent: Collection[str] = ()
) -> Iterator[tuple[str, str, tuple[str, ...] | None]]:
    """Each measured pair with no edge, and measured nodes that d-separate it, or None if no set does.

    The set is the parents of the two (Shipley 2000), with a latent parent replaced by its own. If that
    leaves a path open, all their measured ancestors are tried, which separate if any set does.
    """
    dag, hidden = _as_dag(graph), graph.node_set(latent)
    measured = [node for node in range(len(dag.names)) if not hidden >> node & 1]
    for a, b in combinations(measured, 2):
        if not dag.neighbours[a] >> b & 1:
            pair = 1 << a | 1 << b
            nearest = step(reach(pair, dag.parents, ~hidden), dag.parents)
            candidates = (nodes & ~hidden & ~pair for nodes in (nearest, reach(pair, dag.parents)))
            separating = (
                dag.named(nodes) for nodes in candidates if not connected(dag, 1 << a, nodes) >> b & 1
            )
            yield dag.names[a], dag.names[b], next(separating, None)


def _as_dag(graph: Graph) -> Graph:
    """Undirected edges are given directions that make no new collider. All such DAGs claim the same."""
    if graph.is_pag:
        raise InputError("Only a DAG can be checked. Draw each hidden common cause as an unmeasured node.")
    refuse_cycle(graph)
    if (dag := Pdag.of(graph).extension()) is None or len(graph.free_triples):
        raise InputError(
            "What this graph claims depends on the directions of its undirected edges. "
            "Give each of them a direction."
        )
    names = graph.names
    return Graph(
        names,
        [(names[a], "-->", b) for b, nodes in zip(names, dag.parents, strict=True) for a in members(nodes)],
    )


def _interval(found: Association, level: float) -> tuple[float, float, float]:
    """The estimate and its limits, on the scale of t."""
    if found.df == 1 or np.isnan(found.t):
        half = -special.ndtri(level / 2) * found.s
        return found.t, found.t - half, found.t + half
    # A category's association has no sign. Its limits invert the two rules' noncentral χ² tests.
    statistic = found.score**2
    low, high = (
        special.chndtrinc(statistic, found.df, below) if special.chdtr(found.df, statistic) > below else 0.0
        for below in (1 - level, level / 2)
    )
    estimate = np.clip(statistic - found.df, low, high)
    return found.s * estimate**0.5, found.s * low**0.5, found.s * high**0.5
