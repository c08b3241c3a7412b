"""Is the middle of an unshielded triple a collider? By one separating set, or by a vote among many."""

from functools import lru_cache
from math import comb
from typing import Literal

import numpy as np
from numba import njit

from equidag import progress
from equidag.graph.orientation_kernel import AMBIGUOUS, COLLIDER, NON_COLLIDER, adjacency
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
    """Of the subsets of a's neighbours and of c's: how many separate the two, and how many also hold b."""
    start, neighbour, _ = adjacency(constraints.size, edges)
    nodes = np.arange(constraints.size)
    usable = constraints.may_condition(nodes.repeat(start[1:] - start[:-1]), neighbour)
    bounds, member, role, pools, places = _ballot(start, neighbour, usable, np.ascontiguousarray(triples))
    sizes = pools.tolist()
    largest = [largest_set(pool, measure.vote_budget) for pool in sizes]
    votes = measure.vote(rule, Batch(nodes, bounds, member, role), np.array(largest))
    capped = sum(0 <= most < pool for most, pool in zip(largest, sizes, strict=True))
    return *_tally(*votes, places), capped


@njit(cache=True)
def _ballot(
    start: np.ndarray, neighbour: np.ndarray, usable: np.ndarray, triples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A batch in which each end of a triple asks about the other, and the size of each node's pool.

    Last, for each triple and end: the entry of the other end, and b's place in the pool (or −1).
    """
    size = len(start) - 1
    first_end, next_end = (
        np.full(size, -1),
        np.empty(2 * len(triples), np.int64),
    )  # a linked list for each node
    for end in range(2 * len(triples)):
        node = triples[end // 2, end % 2 * 2]
        next_end[end], first_end[node] = first_end[node], end
    room, count = len(neighbour) + 2 * len(triples), 0
    bounds, member, role = np.zeros(size + 1, np.int64), np.empty(room, np.int64), np.empty(room, np.int8)
    pools, places = np.zeros(size, np.int64), np.empty((2 * len(triples), 2), np.int64)
    pool_entry, target_entry = np.full(size, -1), np.full(size, -1)
    for node in range(size):
        end = first_end[node]
        for i in range(start[node], start[node + 1] if end >= 0 else 0):
            if usable[i]:
                member[count], role[count], pool_entry[neighbour[i]] = neighbour[i], POOL, count
                count += 1
        pools[node] = count - bounds[node]
        while end >= 0:
            middle, far = triples[end // 2, 1], triples[end // 2, 2 - end % 2 * 2]
            if target_entry[far] < bounds[node]:
                member[count], role[count], target_entry[far] = far, TARGET, count
                count += 1
            places[end, 0], places[end, 1] = target_entry[far], max(pool_entry[middle] - bounds[node], -1)
            end = next_end[end]
        bounds[node + 1] = count
    return bounds, member[:count], role[:count], pools, places


@njit(cache=True)
def _tally(
    separating: np.ndarray, start: np.ndarray, holding: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    sets, with_middle = np.zeros(len(places) // 2, np.int64), np.zeros(len(places) // 2, np.int64)
    for end in range(len(places)):
        sets[end // 2] += separating[places[end, 0]]
        if places[end, 1] >= 0:
            with_middle[end // 2] += holding[start[places[end, 0]] + places[end, 1]]
    return sets, with_middle
