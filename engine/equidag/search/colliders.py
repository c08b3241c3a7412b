"""Is the middle of an unshielded triple a collider? By one separating set, or by a vote among many."""

from functools import lru_cache
from math import comb
from typing import Literal

import numpy as np

from equidag import progress
from equidag.graph.orientation_kernel import AMBIGUOUS, COLLIDER, NON_COLLIDER
from equidag.independence.measure import POOL, TARGET, Batch, Measure
from equidag.independence.rule import Rule
from equidag.search.constraints import Constraints
from equidag.search.skeleton import Skeleton

Colliders = Literal["majority", "conservative", "single"]


def judge_triples(
    measure: Measure,
    rule: Rule,
    skeleton: Skeleton,
    constraints: Constraints,
    edges: np.ndarray,
    triples: np.ndarray,
    colliders: Colliders,
    or_single: bool = False,
) -> tuple[np.ndarray, tuple[str, ...]]:
    """A verdict on each triple (a, b, c) of the graph `edges`, and in words any budget that was reached.

    With `or_single`, the single set decides where no neighbours separate, as happens with hidden causes.
    """
    if not len(triples):
        return np.zeros(0, np.int8), ()
    if colliders == "single":
        return _by_single_set(skeleton, constraints, triples), ()

    progress.report(text="Orienting the edges")
    separating, holding, capped = _votes(measure, rule, constraints, edges, triples)
    if colliders == "majority":
        collider, non_collider = 2 * holding < separating, 2 * holding > separating
    else:
        collider, non_collider = (holding == 0) & (separating > 0), (holding == separating) & (separating > 0)
    verdicts = np.where(collider, COLLIDER, np.where(non_collider, NON_COLLIDER, AMBIGUOUS))
    if or_single:
        verdicts[separating == 0] = _by_single_set(skeleton, constraints, triples[separating == 0])
    limit = (
        f"{capped} of the variables have so many neighbours that the vote on colliders used only their "
        f"smallest sets, at most {measure.vote_budget:,} each."
    )
    return verdicts.astype(np.int8), (limit,) if capped else ()


def _by_single_set(skeleton: Skeleton, constraints: Constraints, triples: np.ndarray) -> np.ndarray:
    a, b, c = triples.T
    verdicts = np.where(skeleton.holds(a, b, c), NON_COLLIDER, COLLIDER).astype(np.int8)
    if constraints.has_arrows:  # a pair that only knowledge keeps apart says nothing about its triples
        verdicts[~skeleton.is_separated(a, c)] = AMBIGUOUS
    return verdicts


@lru_cache(maxsize=1024)
def largest_set(neighbours: int, budget: int) -> int:
    """The largest size up to which all subsets fit the budget. As in tpc, no neighbours means no vote."""
    if not neighbours:
        return -1
    for size in range(neighbours + 1):
        if (budget := budget - comb(neighbours, size)) < 0:
            return size - 1
    return neighbours


def _votes(
    measure: Measure, rule: Rule, constraints: Constraints, edges: np.ndarray, triples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Over the subsets of a's neighbours and of c's: how many separate the two, and how many of those hold b."""
    size = constraints.size
    node, neighbour = np.concatenate([edges, edges[:, ::-1]]).T
    pool_keys = np.sort((node * size + neighbour)[constraints.may_condition(node, neighbour)])
    near, middle, far = np.concatenate([triples, triples[:, ::-1]]).T

    # The role rides in the lowest two bits, so that one sort lays out the batch.
    target_keys = 4 * (near * size + far) + TARGET
    keys = np.sort(np.concatenate([4 * pool_keys + POOL, target_keys]))
    keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
    firsts = np.arange(size + 1) * size
    batch = Batch(
        np.arange(size), keys.searchsorted(4 * firsts), (keys >> 2) % size, (keys & 3).astype(np.int8)
    )

    pool_start = pool_keys.searchsorted(firsts)
    pools = pool_start[1:] - pool_start[:-1]
    largest = np.array([largest_set(pool, measure.vote_budget) for pool in pools.tolist()])
    votes = measure.vote(rule, batch, largest)

    entry, rank = (
        keys.searchsorted(target_keys),
        pool_keys.searchsorted(near * size + middle) - pool_start[near],
    )
    in_pool = constraints.may_condition(near, middle)
    holding = np.zeros(len(entry), np.int64)
    holding[in_pool] = votes.holding[(votes.start[entry] + rank)[in_pool]]
    capped = np.count_nonzero((largest < pools) & (pools > 0) & (np.bincount(near, minlength=size) > 0))
    return votes.separating[entry].reshape(2, -1).sum(axis=0), holding.reshape(2, -1).sum(axis=0), int(capped)
