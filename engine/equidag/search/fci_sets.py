"""FCI's further candidates: subsets of Possible-D-SEP.

With hidden causes, the set that separates two variables need not lie among their neighbours. It does lie among
the nodes that one of them reaches by a walk whose every triple is a collider or a triangle. Those pools are
found once, from PC's skeleton, so no removal affects another.
"""

import numpy as np
from numba import njit

from equidag.graph.orientation_kernel import NON_COLLIDER, Triples, adjacency
from equidag.independence.measure import POOL, TARGET, Batch
from equidag.search.colliders import largest_set
from equidag.search.constraints import Constraints
from equidag.search.skeleton import Candidates, Skeleton


@njit(cache=True, nogil=True)
def _walk_ends(start: np.ndarray, neighbour: np.ndarray, head: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Which nodes each node reaches through `allowed` ones. `head[a, b]` is 1 for a *→ b, and −1 for no edge."""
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


def subsets_of(
    pools: np.ndarray, skeleton: Skeleton, constraints: Constraints, budget: int
) -> tuple[Candidates, dict[int, int]]:
    """The candidates, and for each node that has more than `budget` of them, the largest size it tries."""
    size, pairs = skeleton.size, np.flatnonzero(skeleton.alive)
    a, b = skeleton.pairs[pairs].T
    pair_at = np.full((size, size), -1, np.int32)
    pair_at[a, b] = pair_at[b, a] = pairs
    targets = pair_at >= 0
    further = (pools & ~targets).any(axis=1)  # PC has tried every subset of the neighbours
    owner, member = ((pools | targets) & further[:, None]).nonzero()
    pair, in_pool = pair_at[owner, member], pools[owner, member]
    testable = pair >= 0
    if constraints.has_arrows:
        testable &= ~constraints.is_required(owner, member)
    counts = np.bincount(owner[in_pool], minlength=size)
    largest = np.array([largest_set(count, budget) for count in counts.tolist()])
    deepest = np.where(testable, np.minimum(largest[owner], counts[owner] - in_pool), -1)
    nodes, start, pooled = np.arange(size), owner.searchsorted(np.arange(size + 1)), in_pool.astype(np.int8)

    def at_level(alive: np.ndarray, level: int) -> tuple[Batch, np.ndarray] | None:
        asked = (deepest >= level) & alive[pair]
        if not asked.any():
            return None
        # PC has tried the empty set too.
        role = pooled * np.int8(POOL) + asked * np.int8(TARGET if level else 0)
        return Batch(nodes, start, member, role), pair

    capped = np.unique(owner[testable & (largest[owner] < counts[owner] - in_pool)])
    return at_level, dict(zip(capped.tolist(), largest[capped].tolist(), strict=True))
