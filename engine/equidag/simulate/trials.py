"""Runs the methods on simulated data sets, and scores them against the truth."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from equidag import progress
from equidag.analysis import Analysis
from equidag.effects.adjustment import TooManySets
from equidag.effects.ida import parent_sets
from equidag.graph.graph import Graph
from equidag.graph.orientation import cpdag
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.missing import complete_moments
from equidag.independence.moments import scatter, to_correlation
from equidag.networks.hubs import undirected
from equidag.parallel import parallel_map
from equidag.search.constraints import constraints_of
from equidag.search.discover import discover
from equidag.search.discovery import Discovery, graph_of
from equidag.search.penpc import step_one
from equidag.simulate.scenario import Scenario, scenario_of
from equidag.simulate.scores import RangeScores, score_graph, score_range
from equidag.simulate.settings import Simulation
from equidag.study import Method, Settings, Study

COMPLETE = "complete"  # the graph that drops nothing, which shows what the knowledge alone gives
MOST_SETS = 1024  # a graph with more possible parent sets gets no score for its effect
MOST_FOR_COMPLETE = 30


def run_simulation(settings: Simulation | None = None, analysis: Analysis | None = None) -> pd.DataFrame:
    """A row for each trial, n, method and threshold (α or C), with its scores."""
    return run_trials(scenario_of(settings or Simulation(), analysis))


def run_trials(scenario: Scenario) -> pd.DataFrame:
    trials = parallel_map(partial(_trial, scenario), range(scenario.settings.trials))
    return pd.DataFrame([row for rows in trials for row in rows])


def _trial(scenario: Scenario, trial: int) -> list[dict[str, Any]]:
    model = scenario.model(trial)
    dag, rows = model.dag, []
    constraints = constraints_of(scenario.knowledge, dag.names)
    knowable = cpdag(dag, ~constraints.allows(*dag.pairs.T[::-1]))
    for n in scenario.ns:
        products = scatter(scenario.rows(model, trial, n).to_numpy())[1]
        moments = complete_moments(
            to_correlation(products.copy()), n, np.arange(scenario.size + 1), scenario.size
        )
        # The checks that guard real data would refuse some of the papers' designs as too closely related.
        measure = PartialCorrelation(moments, dag.names)
        score_effect = scenario.question and _effect_scorer(products, dag, *scenario.question)
        for kind, threshold, found in _searches(scenario, measure):
            row = {
                "trial": trial,
                "n": n,
                "method": kind,
                "threshold": threshold,
                "true_edges": len(dag.pairs),
            }
            row |= score_graph(graph_of(found), dag, knowable)._asdict()
            if score_effect and kind != "regressions":
                row |= score_effect(found)._asdict()
            rows.append(row)
    return rows


def _searches(
    scenario: Scenario, measure: PartialCorrelation
) -> Iterator[tuple[str, float, Discovery | Graph]]:
    settings = scenario.settings
    search = partial(discover, measure, knowledge=scenario.knowledge, seed=settings.seed)
    defaults = Analysis(Study(settings=Settings(colliders=settings.colliders)))
    for kind in settings.methods:
        for threshold in settings.thresholds(kind):
            progress.report()
            found: Discovery | Graph
            if kind == "regressions":
                found = undirected(measure.names, step_one(measure))
            elif kind == "pc" or kind == "epc":
                rule: dict[str, Any] = {"c" if kind == "epc" else "alpha": threshold}
                found = search(
                    **rule, colliders=defaults.colliders(Method(kind)), max_depth=settings.max_depth
                )
            else:
                found = search("order") if kind == "order" else search("penpc", threshold)
            yield kind, threshold, found
    if scenario.question and scenario.size <= MOST_FOR_COMPLETE:
        # No test can show so small a margin.
        yield COMPLETE, 0.0, search(c=0.01, max_depth=0, colliders="single")


def _effect_scorer(
    products: np.ndarray, dag: Graph, exposure: str, outcome: str
) -> Callable[[Discovery | Graph], RangeScores]:
    """As in the e-PC paper, the target is the estimate that adjusts for the exposure's true parents."""
    x, y = dag.node(exposure), dag.node(outcome)

    @cache
    def estimate(parents: tuple[str, ...]) -> float:
        columns = [x, *map(dag.node, parents)]
        if y in columns:
            return 0.0
        return float(np.linalg.lstsq(products[np.ix_(columns, columns)], products[columns, y])[0][0])

    def score(found: Discovery | Graph) -> RangeScores:
        try:
            sets = parent_sets(found, exposure, MOST_SETS)
        except TooManySets:
            sets = []
        return score_range(list(map(estimate, sets)), estimate(dag.named(dag.parents[x])))

    return score
