"""Every near-best ordering, by dynamic programming over subsets.

An ordering is a path from the empty set to the full one that adds a variable at each step. With the best
cost from the start to each set, and from each set to the end, the best ordering through any step is known.
So all parent sets within the slack are found without listing orderings.
"""

from __future__ import annotations

import heapq

import numpy as np
from numba import njit

from equidag.search.order_score import TIE, NearBest, Problem


class ExactSearch:
    def __init__(self, problem: Problem, largest_slack: float, most_dags: int) -> None:
        self._bits = 1 << np.arange(len(problem.allowed))
        allowed, required, before = (rule @ self._bits for rule in problem[3:])
        log_det = _log_determinants(problem.correlation, problem.start)
        cost, chosen = _best_parents(log_det, np.diff(problem.start), problem.n, allowed, required)
        self._parents, self._excess, self._cut_at = _witnesses(
            cost, chosen, before, largest_slack + TIE, most_dags
        )

    def within(self, slack: float) -> NearBest:
        kept = self._excess <= slack + TIE
        parents = self._parents[kept, :, None] & self._bits > 0
        return NearBest(parents, self._excess[kept], slack + TIE < self._cut_at)


@njit(cache=True, nogil=True)
def _log_determinants(correlation: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Of every set of nodes, depth first: a set extends a smaller one by eliminating its last node."""
    size, columns = len(start) - 1, len(correlation)
    log_det = np.zeros(1 << size)
    residual = np.empty((size + 1, columns, columns))  # lower triangles
    for i in range(columns):
        for j in range(i + 1):
            residual[0, i, j] = correlation[i, j]
    path = np.empty(size, np.int64)
    depth = nodes = v = 0
    while depth or v < size:
        if v == size:
            depth -= 1
            v = path[depth]
            nodes ^= 1 << v
        else:
            total, source = log_det[nodes], depth
            for k in range(start[v], start[v + 1]):
                pivot = residual[source, k, k]
                total += np.log(pivot)
                for i in range(k + 1, columns):
                    factor = residual[source, i, k] / pivot
                    for j in range(k + 1, i + 1):
                        residual[depth + 1, i, j] = residual[source, i, j] - factor * residual[source, j, k]
                source = depth + 1
            nodes |= 1 << v
            log_det[nodes], path[depth] = total, v
            depth += 1
        v += 1
    return log_det


@njit(inline="always")
def _slot(nodes: int, v: int) -> int:
    """Where v's tables hold a set of other nodes: its bits, with v's own squeezed out."""
    return nodes & ((1 << v) - 1) | nodes >> (v + 1) << v


@njit(cache=True, nogil=True)
def _best_parents(
    log_det: np.ndarray, width: np.ndarray, n: float, allowed: np.ndarray, required: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each node and set of predecessors: the best score, and the parents that give it."""
    size, half = len(width), len(log_det) // 2
    columns = np.zeros(len(log_det), np.int32)
    for v in range(size):
        for nodes in range(1 << v):
            columns[nodes | 1 << v] = columns[nodes] + width[v]
    cost, chosen = np.empty((size, half)), np.empty((size, half), np.int32)
    for v in range(size):
        penalty, own, parents = np.log(n) * width[v], cost[v], chosen[v]
        for slot in range(half):
            nodes = slot & ((1 << v) - 1) | slot >> v << (v + 1)
            own[slot], parents[slot] = np.inf, nodes
            if not (nodes & ~allowed[v] or required[v] & ~nodes):
                own[slot] = n * (log_det[nodes | 1 << v] - log_det[nodes]) + penalty * columns[nodes]
        for u in range(size - 1):  # the minimum over subsets, a member at a time
            for block in range(0, half, 2 << u):
                for slot in range(block, block + (1 << u)):
                    if own[slot] <= own[slot + (1 << u)]:
                        own[slot + (1 << u)], parents[slot + (1 << u)] = own[slot], parents[slot]
    return cost, chosen


@njit(cache=True, nogil=True)
def _witnesses(
    cost: np.ndarray, chosen: np.ndarray, before: np.ndarray, slack: float, most: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """DAGs as in `NearBest`, their excess, and the excess of the first that there was no room for."""
    size, half = cost.shape
    full = 2 * half - 1
    to_here, from_here = np.full(full + 1, np.inf), np.full(full + 1, np.inf)
    last, following = np.zeros(full + 1, np.int64), np.zeros(full + 1, np.int64)
    to_here[0] = from_here[full] = 0.0
    for nodes in range(full):
        rest = full - 1 - nodes
        for v in range(size):
            if not (nodes >> v & 1 or before[v] & ~nodes):
                total = to_here[nodes] + cost[v, _slot(nodes, v)]
                if total < to_here[nodes | 1 << v] - TIE / 100:
                    to_here[nodes | 1 << v], last[nodes | 1 << v] = total, v
            if not (rest >> v & 1 or before[v] & ~rest):
                total = from_here[rest | 1 << v] + cost[v, _slot(rest, v)]
                if total < from_here[rest] - TIE / 100:
                    from_here[rest], following[rest] = total, v

    # The best step for each feature of v: a parent set (at its slot), or no arrow from an earlier u (after).
    best, where = np.empty(half + size), np.zeros(half + size, np.int64)
    steps = []
    for v in range(size):
        best[:] = np.inf
        for slot in range(half):
            nodes = slot & ((1 << v) - 1) | slot >> v << (v + 1)
            excess = to_here[nodes] + cost[v, slot] + from_here[nodes | 1 << v] - to_here[full]
            if excess <= slack and not before[v] & ~nodes:
                excess = np.floor(excess / TIE + 0.5) * TIE
                feature, unused = _slot(chosen[v, slot], v), nodes & ~chosen[v, slot]
                if excess < best[feature]:
                    best[feature], where[feature] = excess, nodes
                for u in range(size):
                    if unused >> u & 1 and excess < best[half + u]:
                        best[half + u], where[half + u] = excess, nodes
        for feature in range(half + size):
            if best[feature] < np.inf:
                steps.append((best[feature], v, feature, where[feature]))
    heapq.heapify(steps)

    dags, excesses = np.empty((most, size), np.int64), np.empty(most)
    covered = np.zeros((size, half + size), np.bool_)
    count = 0
    while steps:
        excess, v, feature, nodes = heapq.heappop(steps)
        if covered[v, feature]:
            continue
        if count == most:
            return dags, excesses, excess
        dag, earlier, later = dags[count], nodes, nodes | 1 << v
        dag[v] = chosen[v, _slot(nodes, v)]
        while earlier:
            u = last[earlier]
            earlier ^= 1 << u
            dag[u] = chosen[u, _slot(earlier, u)]
        while later != full:
            u = following[later]
            dag[u] = chosen[u, _slot(later, u)]
            later |= 1 << u
        for u in range(size):
            covered[u, _slot(dag[u], u)] = True
            for w in range(size):
                covered[u, half + w] |= not (dag[u] >> w | dag[w] >> u) & 1
        excesses[count] = excess
        count += 1
    return dags[:count], excesses[:count], np.inf
