"""PenPC (Ha, Sun and Xie 2016), for many more variables than rows.

Step 1 finds the pairs that are dependent given all other variables: the edges, and the parents of a common
child. Step 2 tests the latter away.
"""

from dataclasses import replace
from itertools import combinations
from typing import Literal, get_args

import numpy as np
from scipy.special import binom

from equidag import progress
from equidag.errors import InputError, quoted, refuse_other
from equidag.graph.orientation import unshielded_triples
from equidag.graph.orientation_kernel import adjacency
from equidag.independence.correlation import PartialCorrelation
from equidag.independence.measure import GIVEN, POOL, TARGET, Batch, Measure
from equidag.independence.oracle import Oracle
from equidag.independence.rule import Rule
from equidag.knowledge import Knowledge
from equidag.search.colliders import Colliders
from equidag.search.constraints import Constraints, constraints_of, is_among
from equidag.search.discovery import Discovery
from equidag.search.neighbourhoods import Penalty, selections
from equidag.search.pc import oriented
from equidag.search.penpc_sets import edge_sets
from equidag.search.skeleton import Skeleton, neighbourhoods, search_skeleton

SetRule = Literal["adaptive", "paper"]

BUDGET = 1024  # sets for one edge. Those that leave out one variable are always tried


def penpc(
    measure: Measure,
    rule: Rule,
    knowledge: Knowledge,
    colliders: Colliders | None,
    max_depth: int | None,
    penalty: Penalty = "log",
    candidates: SetRule = "adaptive",
) -> Discovery:
    """`max_depth` limits how many variables are left out of a conditioning set, not how many are in it."""
    refuse_other("candidates", candidates, get_args(SetRule))
    constraints = constraints_of(knowledge, measure.names)
    with progress.stage(0, 0.95):
        pairs = constraints.with_required(step_one(measure, penalty))
    with progress.stage(0.95, 1):
        pairs = _with_missed_spouses(measure, rule, pairs)
        start = Skeleton.starting_from(constraints.size, pairs, rest_given_all=True)
        marginal = search_skeleton(measure, rule, start, neighbourhoods(pairs, constraints), max_depth=0)
        sets = _EdgeSets(measure, rule, pairs, constraints, candidates == "adaptive")
        skeleton = search_skeleton(measure, rule, replace(marginal, cut_short=False), sets, max_depth)
        limits = _budget_note(measure, pairs[sets.over_budget & skeleton.alive])
        return oriented("penpc", measure, rule, knowledge, skeleton, colliders or "single", limits)


def step_one(measure: Measure, penalty: Penalty = "log") -> np.ndarray:
    """The sorted pairs of which either selects the other. A measure keeps them, so a sweep pays once."""
    refuse_other("penalty", penalty, get_args(Penalty))
    if isinstance(measure, Oracle):
        return _moral_pairs(measure)
    if not isinstance(measure, PartialCorrelation):
        raise InputError(
            "PenPC's first step is a linear regression on one correlation matrix. Use partial correlation, "
            "with gaps handled by EM, complete rows or pairwise correlations."
        )

    def select() -> np.ndarray:
        start = measure.moments.start  # a category is joined to whatever any of its dummies is
        nodes = np.searchsorted(start, selections(*regression_moments(measure), penalty), "right") - 1
        return _sorted_pairs(nodes[nodes[:, 0] != nodes[:, 1]], len(measure.names))

    return measure.cached(("step 1", penalty), select)


def regression_moments(measure: PartialCorrelation) -> tuple[np.ndarray, int]:
    """Step 1's correlation matrix and n. A correlation that is not known counts as 0."""
    moments = measure.moments
    matrix, n = moments.correlation, moments.n - moments.adjusted
    if n < 5:
        raise InputError(
            f"The covariates take up {moments.adjusted} of the {moments.n} rows. Use fewer covariates."
        )
    if np.isnan(matrix.sum()):
        matrix = np.nan_to_num(matrix)
        np.fill_diagonal(matrix, 1)
    return np.ascontiguousarray(matrix), n


def _sorted_pairs(pairs: np.ndarray, size: int) -> np.ndarray:
    return np.column_stack(np.divmod(np.unique(pairs.min(axis=1) * size + pairs.max(axis=1)), size))


def _moral_pairs(oracle: Oracle) -> np.ndarray:
    nodes = range(len(oracle.names))
    joined = [
        (x, y)
        for x, y in combinations(nodes, 2)
        if oracle.association(x, y, tuple(z for z in nodes if z not in (x, y))).t
    ]
    return np.array(joined, np.int64).reshape(-1, 2)


def _with_missed_spouses(measure: Measure, rule: Rule, pairs: np.ndarray) -> np.ndarray:
    """Adds the ends of each a − b − c that are independent, yet dependent given b.

    Step 1 often misses the parents of a common child, and a pair that it leaves apart counts as a
    non-collider. The marginal test drops these pairs again at once, so they change only the orientation.
    """
    size = len(measure.names)
    edges = pairs[~_separated(measure, rule, pairs)]
    triples = unshielded_triples(size, edges).nodes[:, [0, 2, 1]]
    triples = triples[~is_among(triples[:, 0] * size + triples[:, 1], pairs[:, 0] * size + pairs[:, 1])]
    triples = triples[_separated(measure, rule, triples[:, :2])]
    missed = triples[~_separated(measure, rule, triples), :2]
    return _sorted_pairs(np.concatenate([pairs, missed]), size)


def _separated(measure: Measure, rule: Rule, tests: np.ndarray) -> np.ndarray:
    """For each row: whether its first two nodes are independent given the rest."""
    if not len(tests):
        return np.zeros(0, bool)
    width = tests.shape[1] - 1
    role = np.tile(np.array([TARGET] + [GIVEN] * (width - 1), np.int8), len(tests))
    batch = Batch(tests[:, 0].copy(), np.arange(len(tests) + 1) * width, tests[:, 1:].flatten(), role)
    return measure.separate(rule, batch, 0).score[::width] < np.inf


class _EdgeSets:
    """The skeleton search's candidates: at level k, each edge given A without k members of C."""

    def __init__(
        self, measure: Measure, rule: Rule, pairs: np.ndarray, constraints: Constraints, adaptive: bool
    ) -> None:
        self.measure, self.rule = measure, rule
        self.pairs, self.constraints, self.adaptive = pairs, constraints, adaptive
        self.has_sets = ~constraints.is_required(*pairs.T)
        self.over_budget = np.zeros(len(pairs), bool)

    def __call__(self, alive: np.ndarray, level: int) -> tuple[Batch, np.ndarray] | None:
        asked = np.flatnonzero(alive & self.has_sets)
        if not len(asked):
            return None
        start, neighbours, _ = adjacency(self.constraints.size, self.pairs[alive])
        first, member, role, far_end = edge_sets(start, neighbours, self.pairs[asked], self.constraints.tier)
        if self.adaptive:
            spare = np.flatnonzero(far_end >= 0)
            role[spare] *= _separated(self.measure, self.rule, np.column_stack([far_end, member])[spare])
        pool = np.add.reduceat(role & POOL, first[:-1], dtype=np.int64)
        sets = binom(pool[:, None], np.arange(level + 1)).sum(axis=1)
        self.over_budget[asked] = (level > 1) & (pool >= level) & (sets > BUDGET)
        self.has_sets[asked] = wanted = (pool >= level) & ~self.over_budget[asked]
        if not wanted.any():
            return None
        entries = np.repeat(wanted, np.diff(first)) & (role > 0)
        asked, counts = asked[wanted], np.add.reduceat(entries, first[:-1], dtype=np.int64)[wanted]
        batch = Batch(self.pairs[asked, 0], np.append(0, counts.cumsum()), member[entries], role[entries])
        return batch, np.repeat(asked, counts)


def _budget_note(measure: Measure, edges: np.ndarray) -> tuple[str, ...]:
    if not len(edges):
        return ()
    named = quoted((f"{measure.names[i]} − {measure.names[j]}" for i, j in edges.tolist()), 3)
    return (
        f"{len(edges):,} of the edges had more than {BUDGET:,} conditioning sets, and were kept after those "
        f"that leave out the fewest variables: {named}.",
    )
