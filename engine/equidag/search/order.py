"""The order search: the orderings that fit nearly as well as the best, and what they share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from equidag import progress
from equidag.errors import InputError, quoted
from equidag.graph.graph import ARROW, TAIL, Graph
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.measure import Measure
from equidag.knowledge import Knowledge
from equidag.search.discovery import Discovery
from equidag.search.order_evidence import OrderReasons
from equidag.search.order_exact import ExactSearch
from equidag.search.order_local import LocalSearch
from equidag.search.order_score import NearBest, order_problem

EXACT_UP_TO = 18  # variables; each further one doubles the time and the memory
MOST_VARIABLES, MOST_COLUMNS = 100, 300
MOST_DAGS = 1000
STEPS = 12  # of the slider up to the default slack, and as many beyond


def default_slack(n: int) -> float:
    """Just under log n, the BIC's price of an arrow. At that price an arrow that explains nothing gets in."""
    return round(math.log(n) - 0.25, 2)


def slack_steps(n: int) -> list[float]:
    """From 0 to twice the default."""
    return [round(default_slack(n) * step / STEPS, 2) for step in range(2 * STEPS + 1)]


def order_search(
    measure: Measure,
    knowledge: Knowledge,
    slack: float | None = None,
    seed: int = 0,
    exact_up_to: int = EXACT_UP_TO,
) -> Discovery:
    """`graph` holds the edges and arrows that are in every near-best DAG.

    `dags` starts with the best one, and has a witness for each parent set that occurs within the slack.
    """
    linear = _checked(measure, slack, exact_up_to)
    slack = default_slack(linear.n) if slack is None else float(slack)
    largest = max(slack, slack_steps(linear.n)[-1])
    exact = len(linear.names) <= exact_up_to
    key = "order", knowledge, largest, None if exact else seed
    near = linear.cached(key, lambda: _search(linear, knowledge, largest, exact, seed))(slack)
    parents = near.parents
    assumed = np.zeros_like(parents[0])
    for arrow in knowledge.required:
        if arrow[0] not in linear.baseline:
            cause, effect = map(linear.names.index, arrow)
            assumed[cause, effect] = assumed[effect, cause] = True
    shared = _shared(linear.names, parents, assumed)
    dags = (_graph(linear.names, dag | dag.T, dag, assumed).with_baseline(linear.baseline) for dag in parents)
    return Discovery(
        shared.with_baseline(linear.baseline),
        "order",
        knowledge,
        linear,
        reasons=OrderReasons(shared, near, slack),
        limits=_limits(linear, near, exact),
        dags=tuple(dags),
        slack=slack,
    )


def _checked(measure: Measure, slack: float | None, exact_up_to: int) -> PartialCorrelation:
    if not isinstance(measure, PartialCorrelation):
        raise InputError(
            "The order search scores linear models on one correlation matrix, so it cannot use another "
            "measure of association, test-wise deletion or multiple imputation. Choose partial "
            "correlation with the default handling of missing values, or use PC."
        )
    size, columns = len(measure.names), len(measure.moments.correlation)
    if size > MOST_VARIABLES or columns > MOST_COLUMNS:
        raise InputError(
            f"The order search takes up to {MOST_VARIABLES} variables and {MOST_COLUMNS} columns (a category "
            f"has one for each level but the first). These data have {size:,} and {columns:,}. "
            "Use fewer variables, or PC or PenPC."
        )
    if slack is not None and not 0 <= slack < math.inf:
        raise InputError(f"The slack is {slack}. Choose 0 or more, such as {default_slack(measure.n)}.")
    if exact_up_to > 22:
        raise InputError(f"exact_up_to is {exact_up_to}, which needs too much memory. Choose 22 or less.")
    return measure


def _search(
    measure: PartialCorrelation, knowledge: Knowledge, largest_slack: float, exact: bool, seed: int
) -> Callable[[float], NearBest]:
    """Does the work that all slacks share, and returns the function that finishes it for one."""
    progress.report()
    problem, place = order_problem(measure.moments, measure.names, knowledge)
    search = (
        ExactSearch(problem, largest_slack, MOST_DAGS)
        if exact
        else LocalSearch(problem, largest_slack, MOST_DAGS, seed)
    )

    def within(slack: float) -> NearBest:
        near = search.within(slack)
        return near._replace(parents=near.parents[:, place][:, :, place])

    return within


def _graph(names: Sequence[str], joined: np.ndarray, arrows: np.ndarray, assumed: np.ndarray) -> Graph:
    pairs = np.argwhere(joined)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    marks = np.where(arrows[pairs, pairs[:, ::-1]], np.int8(ARROW), np.int8(TAIL))
    return Graph.from_arrays(names, pairs, marks, assumed=assumed[pairs[:, 0], pairs[:, 1]])


def _shared(names: Sequence[str], parents: np.ndarray, assumed: np.ndarray) -> Graph:
    """Part of the best DAG, so it has no cycle."""
    joined, arrows = np.all([parents | parents.transpose(0, 2, 1), parents], axis=1)
    graph = _graph(names, joined, arrows, assumed)
    into = (parents & joined).transpose(1, 2, 0).astype(np.float32)
    sometimes = into @ into.transpose(0, 2, 1) > 0  # [b, a, c]: a → b ← c
    always = arrows[:, :, None] & arrows[:, None, :]
    graph.free_triples = np.argwhere(sometimes & ~always & np.triu(~joined, 1))[:, [1, 0, 2]]
    return graph


def _limits(measure: PartialCorrelation, near: NearBest, exact: bool) -> tuple[str, ...]:
    limits = []
    if not exact:
        limits.append(
            "With this many variables the order search is local, so it may have missed some orderings "
            "that fit as well or better."
        )
    if not near.complete:
        limits.append(
            f"The order search stopped at its limit of {MOST_DAGS:,} graphs, and covers a slack of only "
            f"{near.excess[-1]:.2f}. Lower the slack, or put more variables in tiers."
        )
    moments = measure.moments
    if sparse := [name for v, name in enumerate(measure.names) if moments.rows_with([v]) < 0.75 * moments.n]:
        limits.append(
            f"The order search counts {moments.n:,} rows for every variable, which overstates the evidence "
            f"on those with many gaps: {quoted(sparse)}."
        )
    return tuple(limits)
