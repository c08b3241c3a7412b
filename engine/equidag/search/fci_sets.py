"""FCI's further candidates: subsets of Possible-D-SEP.

With hidden causes, the set that separates two variables need not lie among their neighbours. It does lie
among the nodes that one of them reaches by a walk whose every triple is a collider or a triangle. Those
pools are found once, from PC's skeleton, so no removal affects another.
"""

from functools import partial

import numpy as np
from numba import njit

from equidag.graph.orientation_kernel import NON_COLLIDER, Triples, adjacency
from equidag.independence.measure import GIVEN, POOL, TARGET, Batch, Measure
from equidag.independence.rule import Rule
from equidag.search.colliders import largest_set
from equidag.search.constraints import Constraints
from equidag.search.fci_screen import screen
from equidag.search.skeleton import Candidates, Skeleton, search_skeleton

SMALL_SETS = 2**10


@njit(cache=True, nogil=True)
def _walk_ends(start: np.ndarray, neighbour: np.ndarray, head: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """What each node reaches through `allowed` ones. `head[a, b]` is 1 for a *→ b, and −1 for no edge."""
    size = len(head)
    reached = np.zeros((size, size), np.bool_)
    walked, stack = np.full(len(neighbour), -1), np.empty((len(neighbour) + 1, 2), np.int64)
    for x in range(size):
        stack[0, 0], stack[0, 1], top = x, x, 1
        while top:
            top -= 1
            a, b = stack[top, 0], stack[top, 1]
            for i in range(start[b], start[b + 1]):
                c = neighbour[i]
                legal = a == b or head[a, c] >= 0 or (head[a, b] == 1 and head[c, b] == 1)
                if legal and walked[i] != x and c != a and c != x and allowed[x, c]:
                    walked[i], reached[x, c] = x, True
                    stack[top, 0], stack[top, 1] = b, c
                    top += 1
    return reached


def possible_d_sep(
    skeleton: Skeleton, triples: Triples, verdicts: np.ndarray, constraints: Constraints
) -> np.ndarray:
    """A row for each node, marking its Possible-D-SEP. A triple in doubt counts as a collider."""
    size, edges = skeleton.size, skeleton.edges
    head = np.full((size, size), -1, np.int8)
    head[edges[:, 0], edges[:, 1]] = head[edges[:, 1], edges[:, 0]] = 0
    colliders = triples.nodes[verdicts != NON_COLLIDER]
    head[colliders[:, 0], colliders[:, 1]] = head[colliders[:, 2], colliders[:, 1]] = 1
    # The set that is sought holds only ancestors, so no walk need pass a later variable.
    allowed = np.ones((size, size), bool)
    if not constraints.is_empty:
        allowed = ~constraints.is_later(*np.indices(allowed.shape)[::-1])
    start, neighbour, _ = adjacency(size, edges)
    return _walk_ends(start, neighbour, head, allowed)


def search_pools(
    measure: Measure,
    rule: Rule,
    skeleton: Skeleton,
    pools: np.ndarray,
    constraints: Constraints,
    max_depth: int | None,
    budget: int,
) -> tuple[Skeleton, np.ndarray]:
    """The thinned skeleton, and a row (pair, node, largest size tried) for each edge left at the budget."""
    size, edges = skeleton.size, skeleton.edges
    targets = np.zeros((size, size), bool)
    targets[edges[:, 0], edges[:, 1]] = targets[edges[:, 1], edges[:, 0]] = True
    # PC has tried every subset of the neighbours. A later target is tested from its own side.
    targets &= pools & (pools > targets).any(axis=1, keepdims=True)
    if constraints.has_arrows:
        required = edges[constraints.is_required(*edges.T)]
        targets[required[:, 0], required[:, 1]] = targets[required[:, 1], required[:, 0]] = False
    node, target, witness = screen(measure, rule, pools, targets)
    if not len(node):
        return skeleton, np.zeros((0, 3), np.int64)

    pair = skeleton.pairs.dot([size, 1]).searchsorted(
        np.minimum(node, target) * size + np.maximum(node, target)
    )
    others = pools.sum(axis=1)[node] - 1
    deepest = np.minimum(others, [largest_set(count + 1, budget) for count in others.tolist()])
    # Where a separating set is in sight, only the small sets come before it.
    sighted = witness.any(axis=1) & (witness.sum(axis=1) <= (size if max_depth is None else max_depth))
    small = np.minimum(deepest, [largest_set(count + 1, SMALL_SETS) for count in others.tolist()])
    first = np.where(sighted, small, deepest)
    subsets = partial(_subsets, pools, node, target, pair)
    skeleton = search_skeleton(measure, rule, skeleton, subsets(np.ones_like(first), first), max_depth)
    if (sighted := sighted & skeleton.alive[pair]).any():
        skeleton = search_skeleton(
            measure, rule, skeleton, _given(node[sighted], target[sighted], pair[sighted], witness[sighted])
        )
        if (sighted & skeleton.alive[pair]).any():
            skeleton = search_skeleton(measure, rule, skeleton, subsets(first + 1, deepest), max_depth)
    left_open = skeleton.alive[pair] & (
        deepest < np.minimum(others, size if max_depth is None else max_depth)
    )
    return skeleton, np.column_stack([pair, node, deepest])[left_open]


def _subsets(
    pools: np.ndarray,
    node: np.ndarray,
    target: np.ndarray,
    pair: np.ndarray,
    fewest: np.ndarray,
    most: np.ndarray,
) -> Candidates:
    """For each node and target, the subsets of the node's pool whose size is in a range."""
    nodes = np.unique(node)
    question, member = np.divmod(np.flatnonzero(pools[nodes]), len(pools))
    start = question.searchsorted(np.arange(len(nodes) + 1))
    entry = (nodes[question] * len(pools) + member).searchsorted(node * len(pools) + target)
    pair_of = np.zeros(len(member), np.int64)
    pair_of[entry] = pair

    def at_level(alive: np.ndarray, level: int) -> tuple[Batch, np.ndarray] | None:
        if not (asked := (most >= level) & (most >= fewest) & alive[pair]).any():
            return None
        role = np.full(len(member), POOL, np.int8)
        role[entry[asked & (fewest <= level)]] += TARGET
        return Batch(nodes, start, member, role), pair_of

    return at_level


def _given(node: np.ndarray, target: np.ndarray, pair: np.ndarray, sets: np.ndarray) -> Candidates:
    """For each node and target, just one set."""
    roles = sets * np.int8(GIVEN)
    roles[np.arange(len(node)), target] = TARGET
    question, member = np.divmod(np.flatnonzero(roles), roles.shape[1])
    batch = Batch(node, question.searchsorted(np.arange(len(node) + 1)), member, roles[question, member])
    return lambda _, level: None if level else (batch, pair[question])
